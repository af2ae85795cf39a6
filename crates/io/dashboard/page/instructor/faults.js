// Each node's catalogue of faults, and those that are active.

import { html, refiller, setAttribute, setText } from "../lib/dom.js";
import { ecusOf, sentence } from "../lib/format.js";
import { change, request } from "../lib/server.js";
import { unitFor } from "../lib/units.js";
import { button, card, form, tabs } from "../lib/widgets.js";
import { spelt } from "../lib/words.js";
import { faultTitle } from "./fault-titles.js";

const RETRY_MS = 2000;

/** The parameters that are named after their unit: a label, the unit as their doc spells it, and as `unitFor` does. */
const MEASURED = {
  mpa: ["Pressure", "MPa", "MPa"],
  celsius: ["Error", "°C", "K"],
  kph: ["Error", "km/h", "km/h"],
  wm2: ["Error", "W/m²", "W/m²"],
  ohms: ["Resistance", "Ω", "Ω"],
};

/** A field that is left empty is not sent, so that the node's own default holds. */
function parameter({ name, doc, default: preset, range, choices }) {
  const [label, spelling, base] = MEASURED[name] ?? [spelt(name)];
  const unit = unitFor(base);
  const shown = (value) => (base && value ? Number(unit.of(Number(value)).toPrecision(3)) : value);
  const options = [html("option", { value: "" }, "default"), choices.map((it) => html("option", it))];
  const placeholder = name === "duration" ? "such as 30s" : shown(preset);
  const input =
    choices.length > 0 ? html("select", options) : html("input", { placeholder, autocomplete: "off" });
  input.name = name;
  const about = base ? doc.replace(spelling, unit.symbol) : doc;
  return {
    element: html(
      "label",
      base ? `${label}, ${unit.symbol}` : label,
      input,
      html("small", about, range && ` ${shown(range[0])} to ${shown(range[1])}.`),
    ),
    given() {
      const text = input.value.trim();
      const isNumber = base && text !== "" && Number.isFinite(Number(text));
      return [name, isNumber ? String(Number(unit.toBase(Number(text)).toFixed(3))) : text];
    },
  };
}

function entry(node, { name, doc, params }) {
  let isActive = false;
  const fields = params.map(parameter);
  const inject = () => {
    const given = fields.map((it) => it.given()).filter(([, text]) => text !== "");
    change("inject", { node, name, params: Object.fromEntries(given) });
  };
  const options = form(
    "options",
    inject,
    { hidden: "" },
    fields.map((it) => it.element),
    html("button.primary", "Inject with these"),
  );
  const toggle = button("Inject", () => (isActive ? change("clear", { node, name }) : inject()), {
    class: "toggle",
  });
  const unfold = () => {
    options.hidden = !options.hidden;
    setAttribute(title, "aria-expanded", !options.hidden);
  };
  const title = button([html("b", faultTitle(name)), html("code", name)], unfold, {
    class: "unfold",
    "aria-expanded": false,
    title: "Parameters",
  });
  const element = html("li", { "data-fault": name }, title, toggle, html("p", doc), options);
  return {
    element,
    update(active) {
      isActive = active.some((fault) => fault.node === node && fault.name === name);
      setAttribute(element, "data-active", isActive);
      setText(toggle, isActive ? "Clear" : "Inject");
      setAttribute(toggle, "aria-label", `${toggle.textContent} ${name}`);
    },
  };
}

function notApplicable(others) {
  const reasons = others.map(([, reason]) => html("p", `${reason}.`));
  return html("li", html("details", html("summary", `${others.length} more do not apply`), reasons));
}

export function faults({ titles }) {
  const [catalogue, activeList] = [
    html("ul.catalogue.scroller"),
    html("ul.active.scroller", { "aria-label": "Active faults" }),
  ];
  let [chosen, entries] = [null, []];

  async function choose(node) {
    chosen = node;
    const answer = await request(`faults/${node}`).catch((error) => ({ error }));
    if (chosen !== node) return;
    entries = (answer.faults ?? []).map((fault) => entry(node, fault));
    catalogue.replaceChildren(...entries.map((it) => it.element));
    catalogue.scrollTop = 0;
    if (answer.notApplicable?.length > 0) catalogue.append(notApplicable(answer.notApplicable));
    if (answer.error) {
      catalogue.append(html("li.note", sentence(answer.error.message)));
      setTimeout(() => chosen === node && catalogue.isConnected && choose(node), RETRY_MS);
    }
  }

  const showActive = refiller(activeList, (active) =>
    active.map(({ node, name, text }) => {
      const clear = button("Clear", () => change("clear", { node, name }), { "aria-label": `Clear ${name}` });
      return html(
        "li",
        html("span", html("b", `${titles[node]}: ${faultTitle(name)}`), " ", html("code", text)),
        html("span.note"),
        clear,
      );
    }),
  );
  const count = html("span.note");
  const clearAll = button("Clear all", () => change("clear", {}), { id: "clear-all" });
  const chooser = tabs(
    "Node",
    [...ecusOf(titles), "plant"].map((node) => [node, titles[node]]),
    "ecm",
    choose,
  );
  return {
    element: card("faults", "Faults", [count, clearAll], chooser, catalogue, activeList),
    update({ faults: active, timeS }) {
      for (const it of entries) it.update(active);
      // The countdowns are left out of the comparison, so that the buttons last and keep their focus.
      showActive(active.map(({ node, name, text }) => ({ node, name, text })));
      activeList.querySelectorAll(".note").forEach((note, place) => {
        const { remainingS, on } = active[place];
        setText(
          note,
          [!on && "resting", remainingS != null && `${Math.ceil(remainingS)} s left`]
            .filter(Boolean)
            .join(", "),
        );
      });
      setText(count, timeS == null ? "" : `${active.length || "None"} active`);
    },
  };
}
