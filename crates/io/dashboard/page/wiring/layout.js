// Where a circuit's components and terminals stand, in cells of a grid.
// `u` runs along the current and `v` across it, so the same layout serves lying on a laptop and upright on a phone.

export const CELL_PX = 12;
/** From one terminal to the next, which leaves room for a finger. */
export const PITCH = 4;
/** From a component's edge to the harness's side of its connector. */
export const STUB = 2;
const [UPSTREAM, DOWNSTREAM] = [-1, 1];
const MARGIN = { u: 4, v: 1 };
const ROW_GAP = 2;
const RELAY_SIDES = { 1: UPSTREAM, 2: DOWNSTREAM, 3: UPSTREAM, 5: DOWNSTREAM };

/** A copy of each component, whose terminals know their `owner` and the `peer` that decides their side. */
function linked({ components, wires }) {
  const parts = components.map((it) => ({
    ...it,
    terminals: it.terminals.map((terminal) => ({ ...terminal })),
  }));
  const terminals = new Map();
  for (const owner of parts)
    for (const it of owner.terminals) terminals.set(it.point, Object.assign(it, { owner }));
  for (const { from, to, is_inside: isInside } of wires) {
    const [start, end] = [terminals.get(from), terminals.get(to)];
    start.peer ??= end;
    if (isInside) end.trackFrom = start;
    else end.peer ??= start;
  }
  return { parts, terminals };
}

/** A terminal faces its wire's other end. A track inside a unit comes in at the back. */
function chooseSides(terminals) {
  const towards = (it, other) => Math.sign(other.owner.column - it.owner.column);
  for (const it of terminals) {
    if (it.owner.symbol === "relay") it.side = RELAY_SIDES[it.number];
    else if (it.trackFrom) it.side = -towards(it, it.trackFrom);
    else it.side = towards(it, it.peer ?? it);
  }
  // A wire within one column runs down one side of it. The component with more terminals chooses which.
  const undecided = terminals.filter((it) => !it.side);
  for (const it of undecided.sort((a, b) => b.owner.terminals.length - a.owner.terminals.length)) {
    const balance = it.owner.terminals.reduce((sum, other) => sum + other.side, 0);
    it.side = it.peer?.side || (balance > 0 ? UPSTREAM : DOWNSTREAM);
  }
}

/** Numbers the terminals' rows from 0. Lying, each of an ECU's has a row to itself, for its label. */
function chooseRows(part, isUpright) {
  const rank = (it) => (part.symbol === "relay" ? 0 : (it.peer ?? it).owner.row);
  const inOrder = part.terminals.toSorted((a, b) => rank(a) - rank(b));
  const onSide = (side) => inOrder.filter((it) => it.side === side);
  const needsOwnRows = part.symbol === "ecu" && (!isUpright || inOrder.some((it) => it.trackFrom));
  const runs = needsOwnRows ? [inOrder] : [onSide(UPSTREAM), onSide(DOWNSTREAM)];
  for (const run of runs) run.forEach((it, row) => (it.row = row));
  return Math.max(...runs.map((run) => run.length));
}

/** Where each of a line of slots starts, and after them where the last ends. An empty slot takes no room. */
function starts(sizes, gap, margin) {
  const all = [margin];
  for (const size of sizes) all.push(all.at(-1) + (size > 0 ? size + gap : 0));
  return [...all.slice(0, -1), all.at(-1) - gap];
}

/** Gives each part `u`, `v`, `length`, `breadth` and `heading`, and each terminal its `side`,
 * its `edge`, the cell `at` which its wires end, and the `back` of the part, where a track comes in. */
export function layOut(circuit, isUpright) {
  const { parts, terminals } = linked(circuit);
  chooseSides([...terminals.values()]);
  for (const part of parts) {
    // The title stands over the terminals, or upright beside them, where it needs more room.
    part.heading = isUpright ? 6 : 3;
    part.length = part.symbol === "ecu" && !isUpright ? 12 : 8;
    part.breadth = part.heading + PITCH * chooseRows(part, isUpright);
  }
  const largest = (slot, size) =>
    Array.from({ length: Math.max(...parts.map((it) => it[slot])) + 1 }, (_, place) =>
      Math.max(0, ...parts.filter((it) => it[slot] === place).map((it) => it[size])),
    );
  const lengths = largest("column", "length");
  // A circuit of few parts has room for wires that look like wires.
  const columns = starts(lengths, lengths.length < 3 && !isUpright ? 4 * PITCH : 2 * PITCH, MARGIN.u);
  const rows = starts(largest("row", "breadth"), ROW_GAP, MARGIN.v);
  for (const part of parts) {
    [part.u, part.v] = [columns[part.column], rows[part.row]];
    for (const it of part.terminals) {
      const v = part.v + part.heading + PITCH * it.row + PITCH / 2;
      it.edge = [it.side === UPSTREAM ? part.u : part.u + part.length, v];
      it.at = [it.edge[0] + it.side * STUB, v];
      it.back = [it.edge[0] - it.side * (part.length + 1), v];
    }
  }
  return { parts, terminals, size: [columns.at(-1) + MARGIN.u, rows.at(-1) + MARGIN.v + 1] };
}
