// Builds the cards for the vehicle that the server names, and hands them each state.
// A card is a function of the setup that gives `{ element, update(state) }`.

import { airFlow } from "./cards/air-flow.js";
import { bay } from "./cards/bay.js";
import { bus } from "./cards/bus.js";
import { charts } from "./cards/charts.js";
import { driving } from "./cards/driving.js";
import { gauges } from "./cards/gauges.js";
import { leakDetector } from "./cards/leak-detector.js";
import { panel } from "./cards/panel.js";
import { performanceTest } from "./cards/performance.js";
import { pipes } from "./cards/pipes.js";
import { scanTool } from "./cards/scan-tool.js";
import { senses } from "./cards/senses.js";
import { service } from "./cards/service.js";
import { wiring } from "./cards/wiring.js";
import { html } from "./lib/dom.js";
import { showOutage, showSetup, showState } from "./lib/header.js";
import { paced } from "./lib/pacer.js";
import { samples } from "./lib/samples.js";
import { follow } from "./lib/server.js";

const NOTHING_KNOWN = { timeS: null, values: {}, frames: [], nodes: [], faults: [], forced: [], chain: null };

/** The driver's seat, which stays in sight on a wide screen; then the steps of a job. Each has an id and a title. */
const SEAT = ["seat", "Controls", [bay, panel, driving]];
const STEPS = [
  ["check", "Check", [performanceTest, senses, airFlow, charts]],
  ["refrigerant", "Refrigerant", [gauges, pipes, leakDetector]],
  ["electrics", "Electrics", [wiring, scanTool, bus]],
  ["repair", "Repair", [service]],
];

/** The cards that a lab may withhold, with the tool that each is. */
const TOOLS = new Map([
  [gauges, "gauges"],
  [pipes, "pipe-thermometer"],
  [leakDetector, "leak-detector"],
  [wiring, "meter"],
  [scanTool, "scan-tool"],
  [bus, "can-tool"],
]);

let cards = [];
let latest = NOTHING_KNOWN;
let builtFor = null;

async function build(setup) {
  const { network, faults, faultTitle } = setup.student ? {} : await import("./instructor/cards.js");
  const { jobCards, isLookingIn } = setup.isInClass ? await import("./class/job.js") : {};
  // A scan tool sends, so it is not for one who only looks.
  const isAtHand = (make) =>
    (!TOOLS.has(make) || setup.tools.includes(TOOLS.get(make))) && !(isLookingIn && make === scanTool);
  const steps = (setup.student ? STEPS : [["problem", "Faults", [network, faults]], ...STEPS])
    .map(([id, title, makers]) => [id, title, makers.filter(isAtHand)])
    .filter(([, , makers]) => makers.length > 0);
  const above = jobCards ? [["job", "Job", jobCards], SEAT] : [SEAT];
  cards = [];
  const group = ([id, title, makers]) => {
    const own = makers.map((make) => make({ ...setup, faultTitle }));
    cards.push(...own);
    return html(
      "section.group",
      { id, "aria-label": title },
      own.map((it) => it.element),
    );
  };
  const main = document.querySelector("main");
  main.classList.toggle("student", setup.student);
  main.replaceChildren(...above.map(group), html("div.steps", steps.map(group)));
  const link = ([id, title]) => html("a", { href: `#${id}` }, title);
  document.querySelector("nav").replaceChildren(...[...above, ...steps].map(link));
  showSetup(setup);
  builtFor = setup;
}

const show = paced(({ state: known, outage }) => {
  latest = { ...NOTHING_KNOWN, ...known };
  showState(latest);
  if (!known) showOutage(outage);
  for (const card of cards) card.update(latest);
});

// Scales and fields are laid out for their units, so the cards are made anew.
document.addEventListener("units", async () => {
  if (!builtFor) return;
  const scrolledTo = scrollY;
  await build(builtFor);
  for (const card of cards) card.update(latest);
  scrollTo({ top: scrolledTo });
});

follow({
  async onLine(line) {
    if (line.setup) {
      samples.clear();
      // After a reconnection the same cards stay, with whatever the user had open in them.
      if (JSON.stringify(line.setup) !== JSON.stringify(builtFor)) await build(line.setup);
    }
    if (line.samples) samples.append(line.samples);
    if (line.state) show(line);
  },
  onLoss: (outage) => show({ outage }),
});
