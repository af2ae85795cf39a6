// The vehicle's own A/C panel: only the controls that it has.

import { html, setAttribute, setText } from "../lib/dom.js";
import { dragging, set } from "../lib/server.js";
import { MODE_NAMES, symbol } from "../lib/symbols.js";
import { unitFor } from "../lib/units.js";
import { button, card, settling } from "../lib/widgets.js";
import { display, setTemperature, TOP_FAN } from "./panel-display.js";

const HALF_DEGREE = 0.5;
/** Each switch: what it sets, its label, the pin that has its state, and that of its LED if it is another. */
const SWITCHES = [
  ["panel.auto", "AUTO", "pin.ShowAuto"],
  ["panel.ac", "A/C", "pin.ShowAc", "pin.AcLed"],
  ["panel.max_ac", "MAX A/C", "pin.ShowMaxAc"],
  ["panel.max_def", "MAX DEF", "pin.ShowMaxDef"],
  ["panel.dual", "DUAL", "pin.ShowDual"],
];
const TEMPERATURES = [
  ["panel.temp_c", "Driver", "pin.ShowTemp"],
  ["panel.passenger_temp_c", "Passenger", "pin.ShowPassengerTemp"],
  ["panel.rear_temp_c", "Rear", "pin.ShowRearTemp"],
];

/** A button with an LED. `isOn` reads that LED from the values. */
function key(label, attributes, press, isOn) {
  const element = button([html("i.led"), label], press, { class: "key", ...attributes });
  const isLit = (values) => values["pin.AllIndicators"] || isOn(values);
  return { element, update: (values) => setAttribute(element, "aria-pressed", Boolean(isLit(values))) };
}

function toggleKey([name, label, statePin, ledPin = statePin]) {
  const current = settling();
  const press = () => {
    current.want(!current.value);
    set(name, current.value);
  };
  const { element, update } = key(label, { name }, press, (values) => values[ledPin]);
  return {
    element,
    update(values) {
      current.report(values[statePin]);
      update(values);
    },
  };
}

function selectKey(name, pin, value, label) {
  const isChosen = (values) => values["pin.DisplayLit"] && values[pin] === value;
  // The amp drives DEF's lamp by itself, as it also flashes during a door reset.
  const isOn = value === "def" ? (values) => values["pin.DefLamp"] : isChosen;
  return key([symbol(value), html("small", label)], { name, value }, () => set(name, value), isOn);
}

/** Two buttons that step a setting. `shows` the setting between them, where the display has no place for it. */
function rocker([name, label, pin], { min, max }, step, shows) {
  const [current, caption] = [settling(), html("span", label)];
  /** A self-test takes each press as a step and leaves the setting alone, so every press counts from that. */
  let inSelfTest = null;
  const push = (direction, sign, word) => {
    const press = () => {
      const from = inSelfTest ?? current.value ?? min;
      // A half degree Celsius is under one Fahrenheit, so now and then it takes two to move the display.
      const isUnseen = setTemperature(from + direction * step) === setTemperature(from);
      current.want(Math.min(Math.max(from + direction * step * (isUnseen ? 2 : 1), min), max));
      set(name, current.value);
    };
    return button(sign, press, { class: "key", name, value: word, "aria-label": `${label} ${word}` });
  };
  return {
    element: html("div.rocker", push(-1, "−", "down"), caption, push(1, "+", "up")),
    update(values) {
      current.report(values[pin]);
      inSelfTest = values["pin.ShowTest"] === "none" ? null : values[pin];
      const setting = `${setTemperature(values[pin])}\u00a0${unitFor("°C").symbol}`;
      if (shows) setText(caption, values["pin.DisplayLit"] ? `${label} ${setting}` : label);
    },
  };
}

/** The temperature dial of a manual panel, which has no degrees on it. */
function dial([name, , pin], { min, max }) {
  const current = settling();
  const send = dragging(name);
  const input = () => {
    current.want(lever.valueAsNumber);
    send(lever.value);
  };
  const lever = html("input", {
    type: "range",
    name,
    min,
    max,
    step: HALF_DEGREE,
    "aria-label": "Temperature, cold to hot",
    input,
  });
  return {
    element: html("div.dial", html("span", "COLD"), lever, html("span", "HOT")),
    update(values) {
      current.report(values[pin]);
      lever.value = current.value ?? min;
    },
  };
}

/** A mouse cannot hold two buttons and turn the key, so these stay down until they are pressed again. */
function selfTest({ buttons, key: position, windowS, holdS }) {
  let isDown = false;
  const names = buttons.join(" + ").toUpperCase();
  const latch = button(`Hold ${names}`, () => set("panel.held", isDown ? "none" : buttons.join(" ")), {
    name: "panel.held",
  });
  const how = `Self-diagnosis: hold for ${holdS}\u00a0s, within ${windowS}\u00a0s of turning the key from OFF to ${position}.`;
  return {
    element: html("div.self-test", latch, html("p.note", how)),
    update(values) {
      isDown = buttons.every((name) => values["panel.held"]?.includes(name));
      setAttribute(latch, "aria-pressed", isDown);
    },
  };
}

export function panel(setup) {
  const { specs, isAutomatic, selfTests } = setup;
  const isFitted = ([name]) => name in specs;
  const screen = display(setup);
  const temperature = (row) => rocker(row, specs[row[0]], HALF_DEGREE, row[0] === "panel.rear_temp_c");
  const temperatures = isAutomatic
    ? TEMPERATURES.filter(isFitted).map(temperature)
    : [dial(TEMPERATURES[0], specs["panel.temp_c"])];
  const fan = rocker(["panel.fan", "Fan", "pin.ShowFan"], { min: 0, max: TOP_FAN }, 1);
  const off = {
    element: button("OFF", () => set("panel.fan", 0), { class: "key", name: "panel.fan", value: 0 }),
    update() {},
  };
  const intakes = [
    ["recirc", "REC"],
    ["fresh", "FRE"],
  ].map((it) => selectKey("panel.intake", "pin.ShowIntake", ...it));
  const modes = specs["panel.mode"].names.map((mode) =>
    selectKey("panel.mode", "pin.ShowMode", mode, MODE_NAMES[mode]),
  );
  const rows = [
    temperatures.slice(0, 2),
    [...temperatures.slice(2), fan, off],
    [...SWITCHES.filter(isFitted).map(toggleKey), ...intakes],
    modes,
  ];
  const tests = selfTests.map(selfTest);
  const elements = (parts) => parts.map((it) => it.element);
  const fascia = html(
    "fieldset.fascia",
    { "aria-labelledby": "panel-title" },
    screen.element,
    rows.map((row) => html("div.row", elements(row))),
  );
  return {
    element: card(
      "panel",
      "A/C panel",
      html("span.note", isAutomatic ? "automatic" : "manual"),
      fascia,
      elements(tests),
    ),
    update({ values, timeS }) {
      fascia.disabled = timeS == null;
      for (const part of [screen, ...rows.flat(), ...tests]) part.update(values);
    },
  };
}
