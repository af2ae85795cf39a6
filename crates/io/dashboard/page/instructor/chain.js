// The path from the key to the clutch, drawn as switches in series.

import { html, setAttribute, setText, svg } from "../lib/dom.js";
import { inOwnUnits } from "../lib/format.js";

const WORDS = { ok: "closed", blocked: "blocks it", idle: "open", unknown: "unknown" };

function link({ label }) {
  const contact = svg(
    "svg",
    { viewBox: "0 0 48 30", "aria-hidden": true },
    svg("path.lever", { d: "M6,20h36" }),
    svg("circle.in", { cx: 6, cy: 20, r: 4 }),
    svg("circle.out", { cx: 42, cy: 20, r: 4 }),
  );
  const [word, detail] = [html("span.word"), html("p")];
  const element = html(
    "li.link",
    { "data-label": label },
    html("div.contact", contact),
    html("h3", label, word),
    detail,
  );
  return {
    element,
    update(now = { state: "unknown", detail: "" }) {
      setAttribute(element, "data-state", now.state);
      setAttribute(detail, "title", inOwnUnits(now.detail));
      setText(word, WORDS[now.state]);
      setText(detail, inOwnUnits(now.detail));
    },
  };
}

export function chain({ links, titles }) {
  const items = links.map(link);
  const owners = [];
  for (const [place, { node }] of links.entries()) {
    if (node !== links[place - 1]?.node) owners.push(html("span", titles[node]));
    owners.at(-1).style.gridColumnEnd = place + 2;
    owners.at(-1).style.gridColumnStart ||= place + 1;
  }
  const element = html(
    "div.chain",
    html("div.owners", owners),
    html(
      "ol",
      items.map((it) => it.element),
    ),
  );
  element.style.setProperty("--links", links.length);
  return {
    element,
    update: (explanation) => items.forEach((it, place) => it.update(explanation?.links[place])),
  };
}
