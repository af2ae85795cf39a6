// Finds each wire a way round the components: short, with few bends, and never along another wire.

const STEPS = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
];
const BEND_COST = 4;
const CROSSING_COST = 6;

/** The cells that no wire may enter, and those that only a terminal's own wires may. */
function obstacles({ parts, terminals }) {
  const owners = new Map();
  for (const { u, v, length, breadth } of parts)
    for (let along = u; along <= u + length; along++)
      for (let across = v; across <= v + breadth; across++) owners.set(`${[along, across]}`, null);
  for (const { point, edge, at, side, trackFrom, back } of terminals.values()) {
    owners.set(`${[edge[0] + side, edge[1]]}`, null);
    owners.set(`${at}`, point);
    // A wire that passed close by would seem to touch the test point.
    for (const beside of [-1, 1]) owners.set(`${[at[0], at[1] + beside]}`, null);
    if (trackFrom) owners.set(`${back}`, point);
  }
  return owners;
}

/** Dijkstra's search over cells and headings. `costOf(from, cell, heading)` is `null` where there is no way. */
function cheapest(start, isGoal, costOf) {
  const [queue, seen] = [[STEPS.map((_, heading) => ({ cell: start, heading }))], new Set()];
  for (let cost = 0; cost < queue.length; cost++) {
    for (const state of queue[cost] ?? []) {
      if (seen.has(`${state.cell},${state.heading}`)) continue;
      seen.add(`${state.cell},${state.heading}`);
      if (isGoal(state.cell)) {
        const cells = [];
        for (let it = state; it; it = it.before) cells.push(it.cell);
        return cells;
      }
      STEPS.forEach(([du, dv], heading) => {
        const cell = [state.cell[0] + du, state.cell[1] + dv];
        const more = costOf(state, cell, heading);
        if (more != null) (queue[cost + more] ??= []).push({ cell, heading, before: state });
      });
    }
  }
  return null;
}

function routeInOrder(layout, wires) {
  const [owners, routed] = [obstacles(layout), []];
  /** The cells of the wires so far, each with the axis along which another may cross it, if any. */
  const taken = new Map();

  for (const wire of wires) {
    const ends = [wire.from, wire.to].map((point) => layout.terminals.get(point));
    const cellOf = (end) => (wire.is_inside && end.point === wire.to ? end.back : end.at);
    const sharing = (end) =>
      routed.filter((it) => [it.cells[0], it.cells.at(-1)].some((cell) => `${cell}` === `${cellOf(end)}`));
    const [start, goal] = sharing(ends[0]).length > 0 ? ends.toReversed() : ends;
    const goals = new Set([cellOf(goal), ...sharing(goal).flatMap((it) => it.cells)].map(String));

    const costOf = (from, cell, heading) => {
      const isTurning = heading !== from.heading;
      const isOutside = cell.some((place, axis) => place < 0 || place > layout.size[axis]);
      const isBarred = owners.has(`${cell}`) && ![wire.from, wire.to].includes(owners.get(`${cell}`));
      const wasCrossing = from.before && taken.has(`${from.cell}`);
      if (isOutside || isBarred || (wasCrossing && isTurning)) return null;
      const cost = 1 + (isTurning ? BEND_COST : 0);
      if (goals.has(`${cell}`) || !taken.has(`${cell}`)) return cost;
      return taken.get(`${cell}`) === heading % 2 ? cost + CROSSING_COST : null;
    };
    const way = cheapest(cellOf(start), (cell) => goals.has(`${cell}`), costOf);
    // A wire with no way is still drawn, straight through whatever is in it.
    const cells = way ?? [cellOf(goal), cellOf(start)];
    cells.forEach((cell, place) => {
      const [before, after] = [cells[place - 1], cells[place + 1]];
      const crossingAxis = before && after && [0, 1].find((axis) => before[axis] === after[axis]);
      taken.set(`${cell}`, taken.has(`${cell}`) ? null : crossingAxis);
    });
    routed.push({
      ...wire,
      cells,
      isShutIn: !way,
      junction: `${cells[0]}` === `${cellOf(goal)}` ? null : cells[0],
    });
  }
  return routed;
}

/** Each wire with its `cells`, and the `junction` where it joins another wire of the same terminal. */
export function route(layout, wires, tries = wires.length) {
  const routed = routeInOrder(layout, wires);
  const place = routed.findIndex((it) => it.isShutIn);
  // A wire that the others have shut in gets the first choice.
  return place < 0 || tries === 0
    ? routed
    : route(layout, [wires[place], ...wires.toSpliced(place, 1)], tries - 1);
}
