// The multimeter: its dial, its display, and the least and greatest since it was last moved.

import { html, setText } from "../lib/dom.js";
import { number, UNKNOWN } from "../lib/format.js";
import { set } from "../lib/server.js";
import { choice } from "../lib/widgets.js";

const RANGES = [
  ["off", "OFF"],
  ["volts", "V"],
  ["ohms", "Ω"],
  ["amps", "A clamp"],
];

/** As a meter with four digits that picks its own range. */
function display(reading, range) {
  if (range === "volts") return [number(reading, Math.abs(reading) < 6 ? 3 : 2), "V"];
  if (range === "amps") return [number(reading, Math.abs(reading) < 6 ? 3 : 2), "A"];
  const [size, symbol] = [
    [1e6, "MΩ"],
    [1e3, "kΩ"],
  ].find(([it]) => Math.abs(reading) >= it) ?? [1, "Ω"];
  const scaled = reading / size;
  return [number(scaled, Math.abs(scaled) >= 60 ? 1 : Math.abs(scaled) >= 6 || size === 1 ? 2 : 3), symbol];
}

export function meter() {
  const dial = choice("Meter", RANGES, (range) => set("workshop.meter", range));
  const [digits, unit, extremes] = [html("b"), html("span.unit"), html("small")];
  let [placing, least, most] = [null, Infinity, -Infinity];
  return {
    display: html("div.meter", extremes, html("output", { "aria-live": "off" }, digits, unit)),
    dial: dial.element,
    update(values) {
      const [range, reading] = [values["workshop.meter"], values["workshop.reading"]];
      const now = ["meter", "red", "black", "unplugged"].map((name) => values[`workshop.${name}`]).join();
      if (now !== placing) [placing, least, most] = [now, Infinity, -Infinity];
      if (reading != null) [least, most] = [Math.min(least, reading), Math.max(most, reading)];
      const blank = range == null ? UNKNOWN : range === "off" ? "" : "OL";
      const [figure, symbol] = reading == null || range === "off" ? [blank, ""] : display(reading, range);
      const both = [least, most].map((it) => display(it, range).join(" "));
      dial.show(range);
      setText(digits, figure);
      setText(unit, symbol);
      setText(extremes, range !== "off" && least <= most ? `min ${both[0]}\nmax ${both[1]}` : "");
    },
  };
}
