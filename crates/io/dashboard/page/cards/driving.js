// Ignition, speed and weather.

import { html } from "../lib/dom.js";
import { UNKNOWN } from "../lib/format.js";
import { dragging, set } from "../lib/server.js";
import { unitFor } from "../lib/units.js";
import { card, checkbox, choice, settling } from "../lib/widgets.js";

const KEY_POSITIONS = [
  ["off", "OFF"],
  ["acc", "ACC"],
  ["on", "ON"],
  ["run", "RUN"],
];
const SLIDERS = [
  ["driver.speed_kph", "Speed", 1],
  ["driver.pedal_pct", "Pedal", 1],
  ["env.ambient_c", "Ambient", 1],
  ["env.humidity_pct", "Humidity", 1],
  ["env.sun_wm2", "Sun", 10],
  ["env.sun_bias_pct", "Sun side", 5],
];
const SWITCHES = [
  ["driver.door_open", "Door open"],
  ["driver.windows_open", "Windows open"],
  ["driver.rear_defogger", "Rear defogger"],
  ["driver.lights", "Lights"],
];

function slider(name, label, step, { min, max, unit: base, doc, isSettable }) {
  const [current, unit] = [settling(), unitFor(base)];
  const send = dragging(name);
  const take = ({ target }) => {
    if (target.value === "" || !target.reportValidity()) return;
    current.want(target.valueAsNumber);
    typed.value = dragged.value = target.value;
    send(unit.toBase(target.valueAsNumber).toFixed(2));
  };
  // The server rounds in its own unit, so another is shown to the half, or 100 °F would come back as 100.04.
  const shown = (value) => (unit.symbol === base ? value : Math.round(unit.of(value) * 2) / 2);
  const [least, most] = [Math.ceil(shown(min)), Math.floor(unit.of(max))];
  const common = { min: least, max: most, "aria-label": `${label}, ${unit.symbol}` };
  const dragged = html("input", { ...common, type: "range", step, input: take });
  const typed = html("input", {
    ...common,
    name,
    type: "number",
    step: "any",
    placeholder: UNKNOWN,
    change: take,
  });
  const symbol = html("span.unit", unit.symbol);
  return {
    element: html("div.slider", { title: doc }, html("span", label), dragged, typed, symbol),
    update(values) {
      current.report(values[name] == null ? null : shown(values[name]));
      dragged.disabled = typed.disabled = values[name] == null || !isSettable;
      dragged.value = current.value ?? least;
      if (document.activeElement !== typed) typed.value = current.value ?? "";
    },
  };
}

export function driving({ specs }) {
  const key = choice("Ignition", KEY_POSITIONS, (position) => set("driver.ignition", position));
  const sliders = SLIDERS.map(([name, label, step]) => slider(name, label, step, specs[name]));
  const switches = SWITCHES.map(([name, label]) => checkbox(name, label));
  return {
    element: card(
      "driving",
      "Driver and weather",
      null,
      html("div.ignition", html("span", "Ignition"), key.element),
      sliders.map((it) => it.element),
      html(
        "div.checks",
        switches.map((it) => it.element),
      ),
    ),
    update({ values }) {
      key.show(values["driver.ignition"]);
      for (const control of [...sliders, ...switches]) control.update(values);
    },
  };
}
