// A meter for any pin of any ECU, and the workshop's checks of the wires.

import { html, setAttribute, setText } from "../lib/dom.js";
import { bare, ecusOf, withUnit } from "../lib/format.js";
import { button, card, checkbox, tabs } from "../lib/widgets.js";

const WIRES = "wires";

const isContinuity = (spec) => spec.name.endsWith("_continuity");
const text = (format, value, spec) =>
  isContinuity(spec) && value != null ? (value ? "conducts" : "open") : format(value, spec);
const label = (name) => name.replace(/^\w+\.|_continuity$/g, "");

export function multimeter({ specs, pins, titles }) {
  const workshop = Object.values(specs).filter((spec) => spec.name.startsWith("workshop."));
  const points = { ...pins, [WIRES]: workshop.filter((spec) => !spec.isSettable).map((spec) => spec.name) };
  const jumpers = workshop.filter((spec) => spec.isSettable).map(({ name, doc }) => checkbox(name, doc));
  const [digits, unit, probedName, extremes] = [html("b"), html("span.unit"), html("code"), html("small")];
  const [doc, list] = [
    html("p.note.doc"),
    html("div.points.scroller", { role: "group", "aria-label": "Test points" }),
  ];
  let [probed, least, most, rows] = [null, Infinity, -Infinity, []];

  function probe(name) {
    [probed, least, most] = [name, Infinity, -Infinity];
    setText(probedName, label(name));
    setText(unit, specs[name].unit);
    setText(
      doc,
      isContinuity(specs[name]) ? specs[name].doc.replace(/^The/, "Tests whether the") : specs[name].doc,
    );
    for (const row of rows) setAttribute(row.element, "aria-pressed", row.name === name);
  }

  function showConnector(node) {
    rows = points[node].map((name) => {
      const reading = html("b");
      return {
        name,
        reading,
        element: button([html("code", label(name)), reading], () => probe(name), { name }),
      };
    });
    list.replaceChildren(
      ...rows.map((row) => row.element),
      ...(node === WIRES ? jumpers.map((it) => it.element) : []),
    );
    probe(points[node][0]);
  }

  const connectors = [...ecusOf(titles), WIRES].map((node) => [node, titles[node] ?? "Wires"]);
  const meter = html(
    "div.meter",
    html("div", probedName, extremes),
    html("output", { "aria-live": "off" }, digits, unit),
  );
  return {
    element: card(
      "multimeter",
      "Multimeter",
      null,
      tabs("Connector", connectors, "ecm", showConnector),
      meter,
      doc,
      list,
    ),
    update({ values }) {
      const [value, spec] = [values[probed], specs[probed]];
      if (typeof value === "number") [least, most] = [Math.min(least, value), Math.max(most, value)];
      setText(digits, text(bare, value, spec));
      setText(
        extremes,
        value != null && least <= most ? `min ${bare(least, spec)} · max ${bare(most, spec)}` : "",
      );
      for (const { name, reading } of rows) setText(reading, text(withUnit, values[name], specs[name]));
      for (const jumper of jumpers) jumper.update(values);
    },
  };
}
