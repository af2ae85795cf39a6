// The pictograms of an A/C panel.

import { svg } from "./dom.js";

const arrow = (x, y) => `M${x},${y}h8m-3,-2.8l3,2.8l-3,2.8`;
const PERSON = "M27,5.5a2.6,2.6 0 1 0 0.01,0M27.5,14l-1.5,7.5l-7,-1.5l-4.5,6";
const FACE = arrow(12, 13.5);
const FEET = arrow(3, 22.5);
const SCREEN = "M1.5,4.5q6.5,-4 13,0l-1.8,6h-9.4zM6,8.5v-3.5M10,8.5v-3.5";
const WAVES = [11, 16, 21].map((x) => `M${x},26c3,-4 -3,-7 0,-13m-2,2l2,-2.5l2,2.5`).join("");
const CAR = "M2,23v-7l6,-2l5,-7h11l6,8v8z";

const PATHS = {
  vent: PERSON + FACE,
  "bi-level": PERSON + FACE + FEET,
  foot: PERSON + FEET,
  "def-foot": PERSON + FEET + SCREEN,
  "vent-def": PERSON + FACE + SCREEN,
  all: PERSON + FACE + FEET + SCREEN,
  def: `M7,20l-4,-12q13,-7 26,0l-4,12${WAVES}`,
  recirc: `${CAR}M13,13h7.5a3,3 0 0 1 0,6h-8.5m2.5,-2.3l-2.5,2.3l2.5,2.3`,
  fresh: `${CAR}M2,8q5,0 8,5t12,5m-3,-2.8l3,2.8l-3,2.8`,
  fan: [0, 1, 2, 3]
    .map((turn) => {
      const [c, s] = [
        [1, 0],
        [0, 1],
        [-1, 0],
        [0, -1],
      ][turn];
      const at = (x, y) => `${x * c - y * s},${x * s + y * c}`;
      return `M16,15c${at(-7, -11)} ${at(9, -14)} 0,0`;
    })
    .join(""),
};

export const MODE_NAMES = {
  "vent-def": "V/D",
  vent: "VENT",
  "bi-level": "B/L",
  all: "ALL",
  foot: "FOOT",
  "def-foot": "D/F",
  def: "DEF",
};

export function symbol(name) {
  return svg("svg.symbol", { viewBox: "0 0 32 29", "aria-hidden": true }, svg("path", { d: PATHS[name] }));
}
