// A scan tool. The server speaks UDS on vcan0 for it, and only while an ECU is chosen.

import { html, refiller, setText } from "../lib/dom.js";
import { ecusOf, withUnit } from "../lib/format.js";
import { change, request } from "../lib/server.js";
import { button, card, field, form, setStatus, tabs } from "../lib/widgets.js";
import { titleOf } from "../lib/words.js";

/** Reading also keeps an active test alive, so a page that closes lets it lapse. */
const POLL_MS = 600;
const SCREENS = [
  ["codes", "Codes"],
  ["data", "Data"],
  ["tests", "Active tests"],
  ["setup", "Work support"],
];

const FLAGS = { true: true, false: false };

const note = (text) => html("p.note.empty", text);

function readings(list) {
  const line = ({ spec, value }) =>
    html("div", { title: spec.doc }, html("dt", titleOf(spec.name)), html("dd", withUnit(value, spec)));
  return html("dl.readings", list.map(line));
}

function codesScreen({ codes }, act) {
  if (codes.length === 0) return note("No codes are stored.");
  const stored = ({ code, doc, failing, status, snapshot }) => {
    const state = html(failing ? "span.chip.bad" : "span.chip", failing ? "current" : "history");
    const title = html("p.note", `Status byte ${status.toString(16).toUpperCase()}. When the code was set:`);
    return html(
      "details.code",
      html("summary", html("b", code), html("span", doc), state),
      title,
      readings(snapshot),
    );
  };
  return [...codes.map(stored), button("Erase codes", () => act({ do: "erase" }))];
}

function jobRow(name, doc, onSubmit, ...controls) {
  return form(
    "job",
    onSubmit,
    { "data-name": name },
    html("div", html("b", titleOf(name)), controls),
    html("small", doc),
  );
}

function testsScreen({ tests }, act, modes) {
  if (tests.length === 0) return note("This ECU has no active tests on this vehicle.");
  return tests.map(({ spec, held }) => {
    const value = held != null && spec.kind === "number" ? Number(held) : (FLAGS[held] ?? held);
    const fitted = spec.name === "acamp.mode" ? { ...spec, names: modes } : spec;
    const input = field(fitted, value, titleOf(spec.name));
    const hold = () => act({ do: "hold", name: spec.name, value: input.text() });
    const release = button("Release", () => act({ do: "release", name: spec.name }));
    const holding = html("span.status", { "data-tone": "warn" }, `Held at ${withUnit(value, spec)}`);
    const doc = held == null ? spec.doc : [holding, release];
    return jobRow(spec.name, doc, hold, input.element, html("button", "Hold"));
  });
}

function setupScreen({ settings, routines }, act) {
  if (settings.length + routines.length === 0)
    return note("This ECU has no settings or routines on this vehicle.");
  const setting = ({ spec, value }) => {
    const input = field(spec, value, titleOf(spec.name));
    const write = () => act({ do: "write", name: spec.name, value: input.text() });
    const doc = `${spec.doc} Now ${withUnit(value, spec)}.`;
    return jobRow(spec.name, doc, write, input.element, html("button", "Write"));
  };
  const routine = ({ name, doc }) =>
    jobRow(name, doc, () => act({ do: "start", name }), html("button", "Start"));
  return [...settings.map(setting), ...routines.map(routine)];
}

const RENDER = {
  codes: codesScreen,
  data: ({ data }) => readings(data),
  tests: testsScreen,
  setup: setupScreen,
};
const UNPLUGGED = "Choose an ECU. The tool's own messages show on the CAN bus.";

export function scanTool({ specs, titles }) {
  const [status, display, receipt] = [
    html("span.status"),
    html("div.screen.scroller", { tabindex: 0 }),
    html("span.note"),
  ];
  let [node, screen, turn, timer] = [null, "codes", 0, null];
  /** The outputs that this page holds. Other pages share the tool, and theirs are left alone. */
  const held = new Set();

  async function act(action) {
    if (!(await change("scan", { node, ...action }))) return;
    if (action.do === "hold") held.add(action.name);
    if (action.do === "release") held.delete(action.name);
    setText(receipt, { erase: "Erased", write: "Written", start: "Started" }[action.do] ?? "");
    poll();
  }

  const show = refiller(display, ({ text, answer, screen: which }) =>
    answer ? RENDER[which](answer, act, specs["panel.mode"].names) : note(text),
  );

  /** Reads now, and goes on reading. It takes the turn from any reading that is under way. */
  async function poll() {
    const ownTurn = ++turn;
    clearTimeout(timer);
    if (!node || !display.isConnected) return;
    const reading = request("scan", { node, do: "read", screen });
    const outcome = await reading.then(
      (answer) => ({ answer, node, screen }),
      (error) => ({ text: error.message }),
    );
    if (ownTurn !== turn) return;
    show(outcome);
    setStatus(status, outcome.answer ? "good" : "bad", outcome.answer ? "Connected" : "No answer");
    timer = setTimeout(poll, POLL_MS);
  }

  function restart() {
    show({ text: node ? "Asking…" : UNPLUGGED });
    setStatus(status, "idle", node ? "Asking" : "Not connected");
    setText(receipt, "");
    poll();
  }

  const choices = ecusOf(titles).map((it) => [it, titles[it]]);
  const ecus = tabs("ECU", [[null, "Off"], ...choices], null, (chosen) => {
    for (const name of held) change("scan", { node, do: "release", name });
    held.clear();
    node = chosen;
    restart();
  });
  const screens = tabs("Screen", SCREENS, screen, (chosen) => {
    screen = chosen;
    restart();
  });
  screens.classList.add("underlined");
  return { element: card("scan", "Scan tool", [receipt, status], ecus, screens, display), update() {} };
}
