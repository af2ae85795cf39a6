// The refrigerant circuit, with the temperature of each pipe and any frost.

import { html, setAttribute, setText, svg } from "../lib/dom.js";
import { measure } from "../lib/format.js";
import { lookUp } from "../lib/saturation.js";
import { card, readout } from "../lib/widgets.js";

/** Each pipe: its side, its path, and where an arrow shows its flow. */
const PIPES = [
  ["high", "M60,108V46H128", [60, 72, -90]],
  ["high", "M232,46H300V72", [280, 46, 0]],
  ["high", "M300,108V150", [300, 128, 90]],
  ["low", "M300,174V206H232", [266, 206, 180]],
  ["low", "M128,206H60V152", [60, 176, -90]],
];
/** Each thermometer: its value, its label, where it is clamped, and where its text stands. */
const THERMOMETERS = [
  ["plant.discharge_line_c", "Discharge", [84, 46], [74, 14]],
  ["plant.liquid_line_c", "Liquid line", [256, 46], [274, 14]],
  ["plant.drier_outlet_c", "Drier outlet", [300, 116], [250, 114]],
  ["plant.evaporator_outlet_c", "Evaporator outlet", [114, 206], [100, 236]],
  ["plant.suction_line_c", "Suction", [60, 192], [20, 184]],
];
const FROST = [
  ["plant.drier_frost", "the drier's outlet", [322, 118]],
  ["plant.expansion_valve_frost", "the expansion valve", [326, 162]],
  ["plant.suction_line_frost", "the suction line", [82, 186]],
];

function coil(y, title) {
  const fins = Array.from({ length: 12 }, (_, place) => `M${136 + place * 8},${y - 14}v28`).join("");
  return [
    svg("path.part", { d: `M128,${y - 14}h104v28h-104z` }),
    svg("path.fins", { d: fins }),
    svg("text", { x: 180, y: y < 100 ? y + 27 : y - 24 }, title),
  ];
}

function drawing() {
  return [
    PIPES.map(([side, d, [x, y, turn]]) => [
      svg(`path.pipe.${side}`, { d }),
      svg(`path.flow.${side}`, { d: "M-5,-6L6,0L-5,6z", transform: `translate(${x},${y}) rotate(${turn})` }),
    ]),
    coil(46, "Condenser"),
    coil(206, "Evaporator"),
    svg("circle.part", { cx: 60, cy: 130, r: 22 }),
    svg("path.fins", { d: "M43,144L52,110M77,144L68,110" }),
    svg("text", { x: 122, y: 130 }, "Compressor"),
    svg("rect.part", { x: 290, y: 70, width: 20, height: 38, rx: 7 }),
    svg("text", { x: 330, y: 88 }, "Drier"),
    svg("path.part", { d: "M289,150h22l-22,24h22z" }),
    svg("text", { x: 240, y: 160 }, "Expansion valve"),
  ];
}

function thermometer([name, label, [cx, cy], [x, y]]) {
  const figure = svg("tspan.figure", { x, dy: 15, "data-value": name });
  return {
    element: [svg("circle.clamp", { cx, cy, r: 3.5 }), svg("text", { x, y }, label, figure)],
    update: (values) => setText(figure, measure(values[name], "°C", 1)),
  };
}

function frost([name, where, [x, y]]) {
  const arms = [0, 60, 120].map((turn) =>
    svg("path", { d: "M0,-9V9M-3,-8l3,3l3,-3M-3,8l3,-3l3,3", transform: `rotate(${turn})` }),
  );
  const element = svg(
    "g.frost",
    { transform: `translate(${x},${y})` },
    svg("title", `Frost on ${where}`),
    arms,
  );
  return { element, update: (values) => setAttribute(element, "display", values[name] ? null : "none") };
}

const SUPERHEAT = {
  name: "superheat",
  unit: "K",
  doc: "The evaporator's outlet, less the boiling point on the low-side gauge.",
};

/** As a technician works it out. The model's own figure is taken before the suction line's drop in pressure. */
function superheat(values, saturation) {
  const boilsC = lookUp(saturation, 1, values["plant.low_side_mpa"]);
  const outletC = values["plant.evaporator_outlet_c"];
  return boilsC == null || outletC == null ? null : Math.max(0, outletC - boilsC);
}

export function pipes({ specs, saturation }) {
  const marks = [...THERMOMETERS.map(thermometer), ...FROST.map(frost)];
  const readouts = [
    readout(specs["plant.subcooling_k"], "Subcooling", 1),
    readout(SUPERHEAT, "Superheat", 1),
  ];
  const elements = (parts) => parts.map((it) => it.element);
  const frame = { viewBox: "-14 2 366 258", role: "group", "aria-label": "The refrigerant circuit" };
  return {
    element: card(
      "pipes",
      "Pipe temperatures",
      null,
      svg("svg", frame, drawing(), elements(marks)),
      html("dl.readouts", elements(readouts)),
    ),
    update({ values }) {
      const shown = { ...values, superheat: superheat(values, saturation) };
      for (const part of [...marks, ...readouts]) part.update(shown);
    },
  };
}
