// Builds the cards for the vehicle that the server names, and hands them each state.
// A card is a function of the setup that gives `{ element, update(state) }`.

import { airFlow } from "./cards/air-flow.js";
import { bus } from "./cards/bus.js";
import { charts } from "./cards/charts.js";
import { driving } from "./cards/driving.js";
import { gauges } from "./cards/gauges.js";
import { multimeter } from "./cards/multimeter.js";
import { panel } from "./cards/panel.js";
import { scanTool } from "./cards/scan-tool.js";
import { showOutage, showSetup, showState } from "./lib/header.js";
import { paced } from "./lib/pacer.js";
import { samples } from "./lib/samples.js";
import { follow } from "./lib/server.js";

const NOTHING_KNOWN = { timeS: null, values: {}, frames: [], nodes: [], faults: [], forced: [], chain: null };

let cards = [];
let builtFor = "";

async function build(setup) {
  // After a reconnection the same cards stay, with whatever the user had open in them.
  if (JSON.stringify(setup) === builtFor) return;
  const { network, faults } = setup.student ? {} : await import("./instructor/cards.js");
  const inReadingOrder = [
    network,
    panel,
    driving,
    gauges,
    charts,
    faults,
    airFlow,
    multimeter,
    scanTool,
    bus,
  ];
  cards = inReadingOrder.filter(Boolean).map((card) => card(setup));
  const main = document.querySelector("main");
  main.classList.toggle("student", setup.student);
  main.replaceChildren(...cards.map((card) => card.element));
  showSetup(setup);
  builtFor = JSON.stringify(setup);
}

const show = paced(({ state: known, outage }) => {
  const state = { ...NOTHING_KNOWN, ...known };
  showState(state);
  if (!known) showOutage(outage);
  for (const card of cards) card.update(state);
});

follow({
  async onLine(line) {
    if (line.setup) {
      samples.clear();
      await build(line.setup);
    }
    if (line.samples) samples.append(line.samples);
    if (line.state) show(line);
  },
  onLoss: (outage) => show({ outage }),
});
