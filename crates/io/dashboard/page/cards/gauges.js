// The manifold gauges, with R-134a's saturation scale and this vehicle's cut-offs, and the thermometers beside them.

import { html, setAttribute, setText, svg } from "../lib/dom.js";
import { figureAndUnit, measure, number } from "../lib/format.js";
import { lookUp } from "../lib/saturation.js";
import { INHG_PER_MPA, unitFor } from "../lib/units.js";
import { card, readout } from "../lib/widgets.js";
import { titleOf } from "../lib/words.js";

const SWEEP_DEG = 250;
const RADIUS = 100;
const SATURATION_RADIUS = 63;
const VACUUM_MPA = -0.1013;
/** A scale is its end, its smallest division and its numbered one. `boiling` are the numbered temperatures. */
const LOW_SIDE = {
  side: "low",
  title: "Low side",
  decimals: 3,
  scales: { psi: [200, 5, 25], bar: [14, 0.5, 2], kPa: [1400, 50, 200], MPa: [1.4, 0.05, 0.2] },
  boiling: { "°C": [-20, 0, 10, 20, 30, 40, 50], "°F": [0, 32, 60, 80, 100, 120] },
};
const HIGH_SIDE = {
  side: "high",
  title: "High side",
  decimals: 2,
  scales: { psi: [600, 20, 100], bar: [40, 1, 5], kPa: [4000, 100, 500], MPa: [4, 0.1, 0.5] },
  boiling: { "°C": [0, 30, 50, 60, 70, 80, 90, 100], "°F": [32, 100, 140, 160, 180, 200] },
};
const READOUTS = [
  ["plant.vent_c", "Centre vent", 1],
  ["plant.cabin_c", "Cabin", 1],
  ["plant.coolant_c", "Coolant", 0],
  ["plant.engine_rpm", "Engine", 0],
  ["plant.fan_speed_pct", "Fan speed", 0],
  ["plant.charge_pct", "Charge", 0],
];

/** Places on a dial that ends at that pressure. */
function dialUpTo(endMpa) {
  const share = (mpa) => (Math.min(Math.max(mpa, VACUUM_MPA), endMpa) - VACUUM_MPA) / (endMpa - VACUUM_MPA);
  const degrees = (mpa) => (share(mpa) - 0.5) * SWEEP_DEG;
  const point = (mpa, radius) => {
    const angle = (degrees(mpa) * Math.PI) / 180;
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  };
  return {
    degrees,
    ray: (classes, mpa, from, to) => svg(`path.${classes}`, { d: `M${point(mpa, from)}L${point(mpa, to)}` }),
    arc: (classes, radius) =>
      svg(`path.${classes}`, {
        d: `M${point(VACUUM_MPA, radius)}A${radius},${radius} 0 1 1 ${point(endMpa, radius)}`,
      }),
    label(classes, mpa, radius, text) {
      const [x, y] = point(mpa, radius);
      return svg(`text.${classes}`, { x, y }, text);
    },
  };
}

function pressureScale(dial, unit, [end, small, numbered]) {
  const parts = [];
  const first = unit.symbol === "psi" ? 0 : Math.ceil(unit.of(VACUUM_MPA) / small);
  for (let count = first; count <= Math.round(end / small); count++) {
    const [mpa, isMajor] = [unit.toBase(count * small), count % Math.round(numbered / small) === 0];
    parts.push(dial.ray(isMajor ? "tick.major" : "tick", mpa, RADIUS - (isMajor ? 11 : 7), RADIUS - 2));
    if (isMajor)
      parts.push(dial.label("scale", mpa, RADIUS - 22, number(count * small, count && numbered < 1 ? 1 : 0)));
  }
  return parts;
}

/** A gauge in psi reads its vacuum in inches of mercury. */
function vacuumScale(dial) {
  const ticks = [10, 20, 30].map((inHg) =>
    dial.ray("tick.major", -inHg / INHG_PER_MPA, RADIUS - 7, RADIUS - 2),
  );
  return [ticks, dial.label("scale.vacuum", VACUUM_MPA, RADIUS + 16, "30 inHg")];
}

function saturationScale(dial, boiling, saturation) {
  const unit = unitFor("°C");
  const marks = boiling[unit.symbol].map((shown) => {
    const mpa = lookUp(saturation, 0, unit.toBase(shown));
    return [
      dial.ray("boiling", mpa, SATURATION_RADIUS - 4, SATURATION_RADIUS),
      dial.label("boiling", mpa, SATURATION_RADIUS - 13, number(shown, 0)),
    ];
  });
  return [dial.arc("boiling", SATURATION_RADIUS), marks];
}

function gauge({ side, title, decimals, scales, boiling }, marks, saturation) {
  const unit = unitFor("MPa");
  const scale = scales[unit.symbol];
  const dial = dialUpTo(unit.toBase(scale[0]));
  const needle = svg("g.needle", svg("path", { d: `M-2.6,12L-0.7,${8 - RADIUS}h1.4L2.6,12z` }));
  const [reading, symbol] = [svg("text.reading", { y: 56 }), svg("text.symbol-text", { y: 74 })];
  const boils = svg("text.boiling.saturation", { y: 106 });
  const face = svg(
    "svg",
    {
      viewBox: "-122 -116 244 232",
      role: "meter",
      "aria-label": `${title}, ${unit.symbol}`,
      "aria-valuemin": unit.of(VACUUM_MPA).toFixed(1),
      "aria-valuemax": scale[0],
    },
    dial.arc("rim", RADIUS),
    pressureScale(dial, unit, scale),
    side === "low" && unit.symbol === "psi" && vacuumScale(dial),
    saturationScale(dial, boiling, saturation),
    marks.map(({ mpa, letter }) => [
      dial.ray("mark", mpa, RADIUS - 11, RADIUS + 7),
      dial.label("letter", mpa, RADIUS + 14, letter),
    ]),
    needle,
    svg("circle.hub", { r: 5.5 }),
    reading,
    symbol,
    svg("text.name", { y: 90 }, title),
    boils,
  );
  return {
    element: html(`div.gauge.${side}`, face),
    update(values) {
      const mpa = values[`plant.${side}_side_mpa`];
      const [figure, shownUnit] = figureAndUnit(mpa, "MPa", decimals);
      const boilsC = lookUp(saturation, 1, mpa);
      setAttribute(needle, "visibility", mpa == null ? "hidden" : null);
      needle.style.rotate = `${dial.degrees(mpa ?? 0).toFixed(1)}deg`;
      setAttribute(face, "aria-valuenow", unit.of(mpa)?.toFixed(unit.decimals(decimals)));
      setText(reading, figure);
      setText(symbol, shownUnit);
      setText(boils, boilsC == null ? "" : `R-134a boils at ${measure(boilsC, "°C", 0)}`);
    },
  };
}

export function gauges({ specs, pressureMarks, saturation }) {
  const marks = pressureMarks.map((mark, place) => ({ ...mark, letter: "ABCD"[place] }));
  const dials = [gauge(LOW_SIDE, [], saturation), gauge(HIGH_SIDE, marks, saturation)];
  const readouts = READOUTS.filter(([name]) => specs[name]).map(([name, ...rest]) =>
    readout(specs[name], ...rest),
  );
  const legend = marks.map(({ letter, mpa, label }) =>
    html("li", html("span.letter", letter), html("b", measure(mpa, "MPa", 2)), label),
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
      ),
      html("ul.marks", legend),
      html(
        "dl.readouts",
        readouts.map((it) => it.element),
      ),
    ),
    update({ values, forced }) {
      setText(held, forced.length > 0 ? `Forced: ${forced.map(titleOf).join(", ")}` : "");
      venting.hidden = !values["plant.relief_valve_open"];
      for (const part of [...dials, ...readouts]) part.update(values);
    },
  };
}
