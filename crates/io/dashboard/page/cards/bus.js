// One row for each ID and kind: its rate, its bytes with those that have just changed marked, and its signals.

import { html, refiller, setAttribute, setText } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { card, tabs } from "../lib/widgets.js";

const BUS_TITLES = { vcan0: "vcan0 · vehicle", vcan1: "vcan1 · harness" };
const COLUMNS = ["ID", "Message", "Sender", "Rate", "Data", "Signals"];
const BYTES_PER_LINE = 8;

function row({ id, kind, name, sender }) {
  const [rate, dataCell, signals] = [html("td.rate"), html("td.bytes"), html("td.signals")];
  const bytes = [];
  const makeRoom = (count) => {
    while (bytes.length < count) {
      const line = Array.from({ length: BYTES_PER_LINE }, () => html("span"));
      dataCell.append(html("div", line));
      bytes.push(...line);
    }
  };
  makeRoom(BYTES_PER_LINE);
  const showSignals = refiller(signals, ({ flaw, decoded }) => [
    flaw && html("span.status", { "data-tone": "bad" }, flaw),
    ...decoded.map(([signal, text]) => html("span", `${signal} `, html("b", text))),
  ]);
  const cells = [
    html("th.id", { scope: "row" }, id),
    html("td", name ?? kind ?? "not in the DBC"),
    html("td", sender),
  ];
  const element = html("tr", { "data-id": id }, cells, rate, dataCell, signals);
  return {
    element,
    update({ hz, silentS, data, changed, flaw, details, signals: decoded }) {
      setAttribute(element, "data-silent", silentS != null);
      setText(rate, silentS != null ? `silent ${silentS} s` : `${number(hz, hz < 9.5 ? 1 : 0)} Hz`);
      makeRoom(data.length);
      bytes.forEach((byte, place) => {
        setText(byte, place < data.length ? data[place].toString(16).toUpperCase().padStart(2, "0") : "");
        byte.classList.toggle("changed", changed.includes(place));
      });
      showSignals({ flaw, decoded: [...details, ...decoded] });
    },
  };
}

export function bus({ buses }) {
  const [body, total] = [html("tbody"), html("span.note")];
  let [shownBus, rows] = [buses[0], new Map()];
  const chooser = tabs(
    "Bus",
    buses.map((name) => [name, BUS_TITLES[name]]),
    shownBus,
    (name) => (shownBus = name),
  );
  const head = html(
    "thead",
    html(
      "tr",
      COLUMNS.map((title) => html("th", { scope: "col" }, title)),
    ),
  );
  return {
    element: card(
      "bus",
      "CAN bus",
      [total, chooser],
      html("div.scroller", { tabindex: 0 }, html("table", head, body)),
    ),
    update({ frames }) {
      const shown = frames.filter((frame) => frame.bus === shownBus);
      const keys = shown.map((frame) => `${frame.bus} ${frame.id} ${frame.kind}`);
      if (keys.join() !== [...rows.keys()].join()) {
        rows = new Map(keys.map((key, place) => [key, rows.get(key) ?? row(shown[place])]));
        body.replaceChildren(...[...rows.values()].map((it) => it.element));
      }
      keys.forEach((key, place) => rows.get(key).update(shown[place]));
      const hz = shown.reduce((sum, frame) => sum + frame.hz, 0);
      const idCount = new Set(shown.map((frame) => frame.id)).size;
      setText(total, idCount > 0 ? `${idCount} IDs · ${number(hz, 0)} frames/s` : "Nothing heard");
    },
  };
}
