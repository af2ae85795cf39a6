// The manifold gauges, with this vehicle's cut-offs marked, and the thermometers beside them.

import { html, setAttribute, setText, svg } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { card } from "../lib/widgets.js";

const SWEEP_DEG = 250;
const RADIUS = 80;
const PSI_PER_MPA = 145.038;
const LOW_SIDE = {
  side: "low",
  title: "Low side",
  min: -0.1,
  max: 1.4,
  tick: 0.05,
  ticksPerLabel: 4,
  decimals: 3,
};
const HIGH_SIDE = {
  side: "high",
  title: "High side",
  min: -0.1,
  max: 4,
  tick: 0.1,
  ticksPerLabel: 5,
  decimals: 2,
};
const READOUTS = [
  ["plant.vent_c", "Centre vent", 1],
  ["plant.cabin_c", "Cabin", 1],
  ["plant.coolant_c", "Coolant", 0],
  ["plant.engine_rpm", "Engine", 0],
  ["plant.fan_speed_pct", "Fan speed", 0],
  ["plant.charge_pct", "Charge", 0],
];

function gauge({ side, title, min, max, tick, ticksPerLabel, decimals }, marks) {
  const degrees = (mpa) => ((Math.min(Math.max(mpa, min), max) - min) / (max - min) - 0.5) * SWEEP_DEG;
  const point = (mpa, radius) => {
    const angle = (degrees(mpa) * Math.PI) / 180;
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  };
  const ray = (mpa, from, to) => `M${point(mpa, from)}L${point(mpa, to)}`;
  const arc = (from, to, radius) =>
    `M${point(from, radius)}A${radius},${radius} 0 ${+(degrees(to) - degrees(from) > 180)} 1 ${point(to, radius)}`;
  const label = (classes, mpa, radius, text) => {
    const [x, y] = point(mpa, radius);
    return svg(`text.${classes}`, { x, y }, text);
  };

  const scale = [];
  for (let count = Math.round(min / tick); count <= Math.round(max / tick); count++) {
    const [mpa, isMajor] = [count * tick, count % ticksPerLabel === 0];
    scale.push(
      svg(isMajor ? "path.tick.major" : "path.tick", {
        d: ray(mpa, RADIUS - (isMajor ? 11 : 7), RADIUS - 2),
      }),
    );
    if (isMajor) scale.push(label("scale", mpa, RADIUS - 22, mpa === 0 ? "0" : mpa.toFixed(1)));
  }
  const marked = marks.map(({ mpa, letter }) => [
    svg("path.mark", { d: ray(mpa, RADIUS - 11, RADIUS + 7) }),
    label("letter", mpa, RADIUS + 14, letter),
  ]);

  const needle = svg("g.needle", svg("path", { d: `M-2.6,12L-0.7,${8 - RADIUS}h1.4L2.6,12z` }));
  const [reading, psi] = [svg("text.reading", { y: 40 }), svg("text.scale", { y: 58 })];
  const face = svg(
    "svg",
    {
      viewBox: "-100 -86 200 168",
      role: "meter",
      "aria-label": `${title}, MPa`,
      "aria-valuemin": min,
      "aria-valuemax": max,
    },
    svg("path.rim", { d: arc(min, max, RADIUS) }),
    scale,
    marked,
    needle,
    svg("circle.hub", { r: 5.5 }),
    reading,
    psi,
    svg("text.name", { y: 74 }, title),
  );
  return {
    element: html(`div.gauge.${side}`, face),
    update(values) {
      const mpa = values[`plant.${side}_side_mpa`];
      setAttribute(needle, "visibility", mpa == null ? "hidden" : null);
      needle.style.rotate = `${degrees(mpa ?? 0).toFixed(1)}deg`;
      setAttribute(face, "aria-valuenow", mpa);
      setText(reading, number(mpa, decimals));
      setText(psi, mpa == null ? "MPa" : `MPa · ${number(mpa * PSI_PER_MPA, 0)} psi`);
    },
  };
}

function readout(name, label, decimals, { unit, doc }) {
  const digits = html("b");
  return {
    element: html("div", { title: doc }, html("dt", label), html("dd", digits, html("span.unit", unit))),
    update: (values) => setText(digits, number(values[name], decimals)),
  };
}

export function gauges({ specs, pressureMarks }) {
  const marks = pressureMarks.map((mark, place) => ({ ...mark, letter: "ABCD"[place] }));
  const dials = [gauge(LOW_SIDE, []), gauge(HIGH_SIDE, marks)];
  const readouts = READOUTS.filter(([name]) => specs[name]).map((row) => readout(...row, specs[row[0]]));
  const legend = marks.map(({ letter, mpa, label }) =>
    html("li", html("span.letter", letter), html("span", html("b", `${mpa} MPa`), label)),
  );
  const held = html("span.status", { "data-tone": "warn" });
  const venting = html("span.status", { "data-tone": "bad" }, "Relief valve venting");
  return {
    element: card(
      "gauges",
      "Manifold gauges",
      [held, venting],
      html(
        "div.manifold",
        dials.map((it) => it.element),
        html("ul.marks", legend),
      ),
      html(
        "dl.readouts",
        readouts.map((it) => it.element),
      ),
    ),
    update({ values, forced }) {
      setText(held, forced.length > 0 ? `Forced: ${forced.join(", ").replaceAll("plant.", "")}` : "");
      venting.hidden = !values["plant.relief_valve_open"];
      for (const part of [...dials, ...readouts]) part.update(values);
    },
  };
}
