// The charts' past: `{ timeS, values, faults }`, oldest first. The server sends what it has kept, then each new one.

export const KEPT_S = 1800;

export const samples = {
  all: [],

  clear() {
    this.all = [];
  },

  append(added) {
    const fromS = added.at(-1).timeS - KEPT_S;
    this.all = this.all.concat(added).filter((sample) => sample.timeS >= fromS);
  },
};
