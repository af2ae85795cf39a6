// The parts that several cards are made of.

import { html, setAttribute, setText } from "./dom.js";
import { set } from "./server.js";

/** How long the user's own setting stands before the server's value may replace it. */
const SETTLE_MS = 1200;

/** `tools` stand at the right of the title. */
export function card(id, title, tools, ...body) {
  const heading = html("div.heading", html("h2", { id: `${id}-title` }, title), tools);
  return html("section.card", { id, "aria-labelledby": `${id}-title` }, heading, body);
}

export function button(label, click, ...parts) {
  return html("button", { type: "button", click }, label, parts);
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

/** A `choice` that only the page cares about. It starts by choosing `first`. */
export function tabs(label, options, first, onChoose) {
  const choose = (value) => {
    group.show(value);
    onChoose(value);
  };
  const group = choice(label, options, choose);
  queueMicrotask(() => choose(first));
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

/** A field for a value of that spec: a list of its names, on and off, or a number. */
export function field(spec, value, label) {
  const names = spec.kind === "flag" ? ["on", "off"] : spec.names;
  const range = { type: "number", min: spec.min, max: spec.max, step: "any", required: "" };
  const input = names
    ? html(
        "select",
        names.map((name) => html("option", name)),
      )
    : html("input", range);
  input.ariaLabel = label;
  input.value = value ?? names?.[0] ?? spec.max;
  return input;
}

export function form(classes, onSubmit, ...parts) {
  const submit = (event) => {
    event.preventDefault();
    onSubmit(event.target);
  };
  return html(`form.${classes}`, { submit }, parts);
}
