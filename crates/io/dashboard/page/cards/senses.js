// What is seen and heard round the car, and what its own instruments show.

import { html, refiller } from "../lib/dom.js";
import { UNKNOWN } from "../lib/format.js";
import { card, readout } from "../lib/widgets.js";

const LAMPS = [
  ["pin.MalfunctionLamp", "The engine warning lamp is lit."],
  ["pin.DoorLamp", "The door warning lamp is lit."],
];
const INSTRUMENTS = [
  ["pin.SpeedNeedle", "Speedometer"],
  ["pin.TachoNeedle", "Tachometer"],
  ["pin.CoolantNeedle", "Temp. gauge"],
];

function sense(name, title, findings, lamps) {
  const list = html("ul.findings");
  const show = refiller(list, (sentences) => sentences.map((text) => html("li", text)));
  return {
    element: html("div", { "data-value": name }, html("h3", title), list),
    update(values) {
      const found = values[name]?.map((it) => findings[it]) ?? [UNKNOWN];
      const all = [...found, ...lamps.filter(([pin]) => values[pin]).map(([, text]) => text)];
      show(all.length > 0 ? all : ["Nothing."]);
    },
  };
}

export function senses({ findings, specs }) {
  const both = [
    sense("workshop.seen", "You see", findings, LAMPS),
    sense("workshop.heard", "You hear", findings, []),
  ];
  const instruments = INSTRUMENTS.map(([name, label]) => readout(specs[name], label, 0));
  const elements = (parts) => parts.map((it) => it.element);
  return {
    element: card(
      "senses",
      "Look and listen",
      null,
      elements(both),
      html("dl.readouts", elements(instruments)),
    ),
    update({ values }) {
      // With the key off the needle lies at the foot of its scale, which is no temperature.
      const isLit = ["on", "run"].includes(values["driver.ignition"]);
      const shown = isLit ? values : { ...values, "pin.CoolantNeedle": null };
      for (const part of [...both, ...instruments]) part.update(shown);
    },
  };
}
