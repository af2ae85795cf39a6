// The parts that several cards are made of.

import { html, setAttribute, setText } from "./dom.js";
import { figureAndUnit } from "./format.js";
import { set } from "./server.js";
import { baseOf, unitFor } from "./units.js";

/** How long the user's own setting stands before the server's value may replace it. */
const SETTLE_MS = 1200;
const QUESTION_STANDS_MS = 5000;

/** `tools` stand at the right of the title. */
export function card(id, title, tools, ...body) {
  const heading = html("div.heading", html("h2", { id: `${id}-title` }, title), tools);
  return html("section.card", { id, "aria-labelledby": `${id}-title` }, heading, body);
}

export function button(label, click, ...parts) {
  return html("button", { type: "button", click }, label, parts);
}

/** A button for what cannot be undone: the first press asks the question, and the second acts. */
export function confirmed(label, question, act, ...parts) {
  let timer = null;
  const ask = (isAsking) => {
    clearTimeout(timer);
    timer = isAsking ? setTimeout(() => ask(false), QUESTION_STANDS_MS) : null;
    setText(element, isAsking ? question : label);
    element.classList.toggle("danger", isAsking);
  };
  const press = () => {
    if (timer) act();
    ask(!timer);
  };
  const element = button(label, press, parts);
  return element;
}

/** A labelled number of the plant's, for a `dl.readouts`. */
export function readout({ name, unit, doc }, label, decimals) {
  const [digits, symbol] = [html("b"), html("span.unit")];
  return {
    element: html("div", { title: doc, "data-value": name }, html("dt", label), html("dd", digits, symbol)),
    update(values) {
      const [figure, shownUnit] = figureAndUnit(values[name], unit, decimals);
      setText(digits, figure);
      setText(symbol, shownUnit);
    },
  };
}

/** For a `.status` element. The tone is good, bad, warn or idle, and each has a shape of its own. */
export function setStatus(element, tone, text) {
  setAttribute(element, "data-tone", tone);
  setText(element, text);
}

/** One of several `[value, label]`. Nothing is shown as chosen until `show` says so. */
export function choice(label, options, onChoose) {
  const buttons = options.map(([value, text]) => button(text, () => onChoose(value), { value }));
  return {
    element: html("div.choice", { role: "group", "aria-label": label }, buttons),
    show(chosen) {
      buttons.forEach((it, place) => setAttribute(it, "aria-pressed", options[place][0] === chosen));
    },
  };
}

/** By their labels, so that a card that is made anew opens where it was. */
const chosenTabs = new Map();

/** A `choice` that only the page cares about. It starts by choosing `first`. */
export function tabs(label, options, first, onChoose) {
  const choose = (value) => {
    chosenTabs.set(label, value);
    group.show(value);
    onChoose(value);
  };
  const group = choice(label, options, choose);
  const before = options.find(([value]) => value === chosenTabs.get(label));
  queueMicrotask(() => choose(before ? before[0] : first));
  return group.element;
}

/** A value that the user sets and the server reports. The user's wins until the server has had time to follow. */
export function settling() {
  let [reported, wanted, wantedUntil] = [null, null, 0];
  return {
    want(value) {
      [wanted, wantedUntil] = [value, performance.now() + SETTLE_MS];
    },
    report(value) {
      reported = value;
    },
    get value() {
      return performance.now() < wantedUntil ? wanted : reported;
    },
  };
}

/** Sets and shows a flag of the plant. */
export function checkbox(name, label) {
  const current = settling();
  const change = () => {
    current.want(box.checked);
    set(name, box.checked);
  };
  const box = html("input", { type: "checkbox", name, change });
  return {
    element: html("label.check", box, label),
    update(values) {
      current.report(values[name]);
      box.disabled = values[name] == null;
      box.checked = current.value;
    },
  };
}

/** A field for a value of that spec: a list of its names, on and off, or a number in the user's unit. */
export function field(spec, value, label) {
  const names = spec.kind === "flag" ? ["on", "off"] : spec.names;
  if (names) {
    const options = names.map((name) => html("option", name));
    const list = html("select", { "aria-label": label }, options);
    list.value = typeof value === "boolean" ? names[value ? 0 : 1] : (value ?? names[0]);
    return { element: list, text: () => list.value };
  }
  const unit = unitFor(baseOf(spec));
  const shown = (base) => Number(unit.of(base).toFixed(2));
  const range = { min: shown(spec.min), max: shown(spec.max), value: shown(value ?? spec.max) };
  const input = html("input", { type: "number", step: "any", required: "", "aria-label": label }, range);
  return {
    element: [input, html("span.unit", unit.symbol)],
    text: () => unit.toBase(input.valueAsNumber).toFixed(spec.decimals),
  };
}

export function form(classes, onSubmit, ...parts) {
  const submit = (event) => {
    event.preventDefault();
    onSubmit(event.target);
  };
  return html(`form.${classes}`, { submit }, parts);
}
