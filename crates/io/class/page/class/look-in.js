// The instructor's card on a student's bench: the answer, the steps so far, a hint, and one more fault.

import { html, refiller, setText } from "../lib/dom.js";
import { change, request } from "../lib/server.js";
import { card, form } from "../lib/widgets.js";
import { faultSummary, markLines, ownSteps, shortWay } from "./debrief.js";
import { poll, worded } from "./shared.js";

function hinting() {
  const text = html("input", {
    type: "text",
    name: "hint",
    required: "",
    maxlength: 300,
    "aria-label": "A hint",
    placeholder: "A hint",
  });
  const send = async () => (await change("hint", { text: text.value })) && (text.value = "");
  return form("errand", send, text, html("button", { name: "send-hint" }, "Give the hint"));
}

function addingFault() {
  const list = html("select", { name: "fault", required: "", "aria-label": "A fault to add" });
  const group = (label, faults) =>
    html(
      "optgroup",
      { label },
      faults.map((it) => html("option", it)),
    );
  const fill = ({ ofLab, every }) =>
    list.append(
      html("option", { value: "" }, "Choose a fault"),
      group("Of this lab", ofLab),
      group("Every fault", every),
    );
  request("faults").then(fill, () => (list.disabled = true));
  const add = async () => (await change("add-fault", { text: list.value })) && (list.value = "");
  return form("errand", add, list, html("button", { name: "add-fault" }, "Add the fault"));
}

/** Each stays folded until it is asked for, as this screen may be the room's projector. */
function folded(title, name, render) {
  const body = html("div.unfolded");
  return {
    element: html("details", { "data-name": name }, html("summary", title), body),
    show: refiller(body, render),
  };
}

export function lookIn() {
  const student = html("bdi");
  const parts = {
    answer: folded("The answer", "answer", ([cases, explanation]) => [
      ...cases.flatMap((it) => [faultSummary(it), shortWay(it)]),
      html("p.note", `Now: ${worded(explanation)}`),
    ]),
    mark: folded("The mark, if it were handed back now", "mark", markLines),
    steps: folded("Their steps so far", "steps", ownSteps),
  };
  const folds = Object.values(parts).map((it) => it.element);
  const element = card(
    "look-in",
    "Looking in",
    html("b", student),
    html("div.errands", hinting(), addingFault()),
    folds,
  );
  function show({ name, debrief: { cases, mark, steps }, explanation }) {
    setText(student, name);
    parts.answer.show([cases, explanation]);
    parts.mark.show(mark);
    parts.steps.show(steps);
  }
  // The page's own notice says why there is no answer.
  poll(element, "look-in", show, () => {});
  return { element, update() {} };
}
