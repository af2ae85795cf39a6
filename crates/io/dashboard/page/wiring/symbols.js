// What is drawn inside a component, in pixels, with the current along x.

import { svg } from "../lib/dom.js";
import { CELL_PX } from "./layout.js";

/** A symbol reaches this far to each side of its middle. */
const REACH = 18;
const BODY = "M-14,-6h28v12h-28z";
const LEADS = "M-18,0h4M14,0h4";
const SHAPES = {
  fuse: `${BODY}M-18,0h36`,
  switch: "M-18,0h6L12,-10M12,0h6M12,-3v6",
  coil: `M-18,0h2${"a4,6 0 0 1 8,0".repeat(4)}h2`,
  heater: "M-18,0h3l2.5,-6l5,12l5,-12l5,12l5,-12l5,12l2.5,-6h3",
  thermistor: `${BODY}${LEADS}M-16,11h6L10,-11`,
  sensor: `${BODY}${LEADS}M-10,11L10,-11m-6,1l6,-1l-1,6`,
  motor: "M-18,0h5M13,0h5M-13,0a13,13 0 0 0 26,0a13,13 0 0 0 -26,0",
  splice: "M-18,0h36M-2,0a2,2 0 0 0 4,0a2,2 0 0 0 -4,0",
};
/** These two have one terminal, and lie away from it. */
const POSTS = {
  ground: "M-18,0h18M0,-11v22M5,-7v14M10,-3v6",
  battery: "M-18,0h4m0,-13v26m5,-19v12m5,-19v26m5,-19v12m0,-6h14m0,-9v18m4,-14v10m4,-7v4M-24,-11h6m-3,-3v6",
};

const inPixels = (cell) => cell.map((it) => it * CELL_PX);
const shape = (d, [x, y], turn = "") => svg("path", { d, transform: `translate(${x},${y}) ${turn}` });

/** The symbol between two terminals: along the current if they face apart, and else across it. */
function between(symbol, [first, second], middle) {
  const [from, to] = [inPixels(first.edge), inPixels(second.edge)];
  const centre = [middle, (from[1] + to[1]) / 2];
  const isAcross = first.side === second.side;
  const lead = ([x, y], { side }) =>
    isAcross
      ? `M${x},${y}H${middle}V${centre[1] + Math.sign(y - centre[1]) * REACH}`
      : `M${x},${y}H${middle + side * REACH}`;
  return [
    svg("path", { d: lead(from, first) + lead(to, second) }),
    shape(SHAPES[symbol], centre, isAcross ? "rotate(90)" : ""),
  ];
}

/** A long body that every terminal leads to: a sensor's track with its wiper, or a step motor's coils. */
function manyLeads({ terminals, symbol }, middle) {
  const ys = terminals.map((it) => it.edge[1] * CELL_PX);
  const [top, bottom] = [Math.min(...ys) - 8, Math.max(...ys) + 8];
  const leads = terminals.map((it) => `M${inPixels(it.edge)}H${middle + it.side * 11}`).join("");
  return [
    svg("path", { d: leads }),
    svg("rect", { x: middle - 11, y: top, width: 22, height: bottom - top, rx: symbol === "motor" ? 11 : 0 }),
    symbol === "sensor" && shape("M-16,18L16,-18m-7,2l7,-2l-1,7", [middle, (top + bottom) / 2]),
  ];
}

function relay({ terminals }, middle) {
  const numbered = (...numbers) => numbers.map((number) => terminals.find((it) => it.number === number));
  const [contactsY, coilY] = numbered(3, 1).map((it) => it.edge[1] * CELL_PX);
  return [
    between("switch", numbered(3, 5), middle),
    between("coil", numbered(1, 2), middle),
    svg("path.linkage", { d: `M${middle},${contactsY - 4}V${coilY - 9}` }),
  ];
}

export function symbolOf(part) {
  const { symbol, terminals } = part;
  const middle = (part.u + part.length / 2) * CELL_PX;
  if (symbol === "ecu") {
    const tracks = terminals.filter((it) => it.trackFrom);
    return tracks.map((it) => svg("path.track", { d: `M${inPixels(it.back)}L${inPixels(it.edge)}` }));
  }
  if (symbol === "socket") {
    const hole = ({ edge, side }) => `M${inPixels(edge)}H${middle + side * 6}a6,6 0 0 0 ${-side * 12},0a6,6 0 0 0 ${side * 12},0`;
    return svg("path", { d: terminals.map(hole).join("") });
  }
  if (symbol === "relay") return relay(part, middle);
  if (symbol in POSTS) {
    const [{ edge, side }] = terminals;
    const [x, y] = inPixels(edge);
    return [
      svg("path", { d: `M${x},${y}H${middle + side * REACH}` }),
      shape(POSTS[symbol], [middle, y], `scale(${-side},1)`),
    ];
  }
  return terminals.length === 2 ? between(symbol, terminals, middle) : manyLeads(part, middle);
}
