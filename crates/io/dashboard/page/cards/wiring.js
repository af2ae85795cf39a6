// The wiring diagram, a circuit at a time, with a meter whose two leads go on its test points.

import { html, refiller, setText } from "../lib/dom.js";
import { capital, UNKNOWN } from "../lib/format.js";
import { set } from "../lib/server.js";
import { button, card, checkbox, settling, tabs } from "../lib/widgets.js";
import { drawing, pointTitle } from "../wiring/drawing.js";
import { meter } from "../wiring/meter.js";

const HOW =
  "Tap a test point to put the chosen lead on it. Tap a part to unplug it, and both sides of its connector can be " +
  "probed. Bold terminal numbers are a manual's; dashed wires run inside a unit.";
/** These two are in reach whatever the circuit. */
const POSTS = [
  ["battery", "Lead to battery +"],
  ["ground", "Lead to ground"],
];

/** It outlasts the card, as the choice of a tab does. */
let shownId = "clutch";

/** The titles of every test point and every connector, by their names. */
function titlesIn(circuits) {
  const [points, connectors] = [new Map(), new Map()];
  for (const part of circuits.flatMap((it) => it.components)) {
    if (part.connector) connectors.set(part.connector.name, part.title);
    for (const terminal of part.terminals) {
      points.set(terminal.point, pointTitle(part, terminal, false));
      if (terminal.part_point) points.set(terminal.part_point, pointTitle(part, terminal, true));
    }
  }
  return { points, connectors };
}

export function wiring({ diagram: { circuits } }) {
  const titles = titlesIn(circuits);
  const [instrument, unplugged] = [meter(), settling()];
  const jumper = checkbox("workshop.clutch_jumper", "Jumper from the battery to the clutch");
  let [lead, drawn, bench] = ["red", null, { leads: {}, unplugged: [] }];

  const putLead = (point) => set(`workshop.${lead}`, point);
  function unplug(names) {
    unplugged.want(names);
    set("workshop.unplugged", names.join(" ") || "none");
  }
  function toggle(name) {
    const now = unplugged.value ?? [];
    unplug(now.includes(name) ? now.filter((it) => it !== name) : [...now, name]);
  }

  const sheet = html("div.sheet");
  const draw = refiller(sheet, ([id, widthPx]) => {
    const circuit = circuits.find((it) => it.id === id);
    drawn = drawing(circuit, widthPx, putLead, toggle);
    drawn.update(bench);
    return drawn.element;
  });
  const redraw = () => draw([(shownId = chooser.value), sheet.clientWidth]);
  const options = circuits.map(({ id, title }) =>
    html("option", { value: id, selected: id === shownId ? "" : null }, capital(title)),
  );
  const inOrder = options.toSorted((a, b) => a.text.localeCompare(b.text));
  const chooser = html("select", { name: "circuit", "aria-label": "Circuit", change: redraw }, inOrder);

  const places = { red: html("span"), black: html("span") };
  const leadOption = (colour, title) => [colour, [html("b", title), places[colour]]];
  const leads = tabs(
    "Lead to move",
    [leadOption("red", "Red"), leadOption("black", "Black")],
    lead,
    (it) => (lead = it),
  );
  leads.classList.add("leads");
  const posts = POSTS.map(([point, title]) =>
    button(title, () => putLead(point), { name: "post", value: point }),
  );
  const loose = html("div.loose.buttons");
  const showLoose = refiller(loose, (names) => {
    const plug = (name) =>
      button(`Refit: ${titles.connectors.get(name)}`, () => toggle(name), { value: name });
    return names.map(plug);
  });

  return {
    element: card(
      "wiring",
      "Wiring and multimeter",
      chooser,
      html("div.buttons.meter-setup", instrument.dial, posts, jumper.element),
      html("div.probing", instrument.display, leads),
      sheet,
      loose,
      html("p.note", HOW),
    ),
    update({ values }) {
      unplugged.report(values["workshop.unplugged"]);
      bench = {
        leads: { red: values["workshop.red"], black: values["workshop.black"] },
        unplugged: unplugged.value ?? [],
      };
      for (const [colour, place] of Object.entries(places))
        setText(place, titles.points.get(bench.leads[colour]) ?? UNKNOWN);
      redraw();
      drawn.update(bench);
      showLoose(bench.unplugged);
      instrument.update(values);
      jumper.update(values);
    },
  };
}
