// Why the compressor is on or off, and the health and codes of each ECU.

import { html, refiller, setAttribute, setText } from "../lib/dom.js";
import { ecusOf, inOwnUnits, sentence } from "../lib/format.js";
import { setStatus } from "../lib/widgets.js";
import { chain } from "./chain.js";

const ROLES = {
  acamp: "Runs the panel, blower and doors",
  bcm: "Body: key, door and switch wires",
  ecm: "Engine: may veto the compressor",
  ipdm: "Power: A/C relay and cooling fan",
  meter: "Instruments: sends the road speed",
};
const HEALTH = {
  running: ["good", "Running"],
  "not-ready": ["warn", "Not ready"],
  unpowered: ["warn", "No power"],
  "empty-seat": ["idle", "Empty seat"],
  dead: ["bad", "Dead"],
  unknown: ["idle", "Unknown"],
};
const IN_PLACE_OF_CODES = {
  dead: "Its process does not answer",
  "empty-seat": "Left to your own program",
  unknown: "",
};

function codeChip({ code, doc, failing }) {
  return html(
    failing ? "span.chip.bad" : "span.chip",
    { title: doc },
    code,
    !failing && html("small", "history"),
  );
}

function tile(node, title) {
  const [status, codes] = [html("span.status"), html("div.codes")];
  const showCodes = refiller(codes, ({ health, notReady, dtcs }) => {
    const note = notReady
      ? sentence(notReady)
      : dtcs.length === 0 && (IN_PLACE_OF_CODES[health] ?? "No codes");
    return [...dtcs.map(codeChip), note && html("span.note", note)];
  });
  const element = html(
    "li.ecu",
    { "data-node": node },
    html("h3", title),
    status,
    html("p", ROLES[node] ?? ""),
    codes,
  );
  return {
    element,
    update(nodes) {
      const now = nodes.find((it) => it.node === node) ?? { health: "unknown", dtcs: [] };
      setAttribute(element, "data-health", now.health);
      setStatus(status, ...HEALTH[now.health]);
      showCodes(now);
    },
  };
}

export function network(setup) {
  const [headline, reason] = [html("h2", { "aria-live": "polite" }), html("p")];
  const verdict = html("div.verdict", { id: "verdict" }, headline, reason);
  const path = chain(setup);
  const tiles = ecusOf(setup.titles).map((node) => tile(node, setup.titles[node]));
  const ecus = html(
    "ul.ecus",
    { "aria-label": "The ECUs on vcan0" },
    tiles.map((it) => it.element),
  );
  return {
    element: html(
      "section.card",
      { id: "network", "aria-label": "The network" },
      verdict,
      path.element,
      ecus,
    ),
    update({ chain: explanation, nodes }) {
      const isOn = explanation?.compressorOn;
      const [first, ...rest] = inOwnUnits(explanation?.summary ?? "").split(/(?<=\.) /);
      const allClosed = isOn ? "Every link from the key to the clutch is closed." : "";
      setAttribute(verdict, "data-tone", isOn == null ? "idle" : isOn ? "good" : "bad");
      setText(headline, isOn == null ? "Nothing is known of the compressor." : first);
      setText(reason, isOn == null ? first : rest.join(" ") || allClosed);
      path.update(explanation);
      for (const it of tiles) it.update(nodes);
    },
  };
}
