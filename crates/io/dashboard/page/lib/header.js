// The bar at the top: vehicle, clutch, clock and connection.

import { setText } from "./dom.js";
import { clock } from "./format.js";
import { setStatus } from "./widgets.js";

/** A network that reaches less than this share of its speed is said to lag. */
const KEEPING_UP = 0.9;

const byId = (id) => document.getElementById(id);

function showNotice(text) {
  setText(byId("outage"), text);
  byId("outage").hidden = !text;
}

export function showSetup({ vehicle, student }) {
  document.title = `acnet · ${vehicle.name}`;
  setText(byId("vehicle"), vehicle.name);
  byId("audience").hidden = !student;
}

export function showState({ timeS, speed, achievedSpeed, fastForwardS, values }) {
  const hasCar = timeS != null;
  const clutch = values["plant.clutch"];
  byId("clutch").hidden = clutch == null;
  setStatus(byId("clutch"), clutch ? "good" : "idle", clutch ? "Clutch engaged" : "Clutch open");
  const lag = achievedSpeed < speed * KEEPING_UP ? ` (reaches ×${achievedSpeed.toFixed(1)})` : "";
  const pace = fastForwardS ? `, skipping ${clock(fastForwardS)}` : ` at ×${speed}${lag}`;
  setText(byId("clock"), hasCar ? `${clock(timeS)}${pace}` : "");
  setStatus(byId("connection"), hasCar ? "good" : "bad", hasCar ? "Live" : "No car");
  showNotice(
    hasCar ? "" : "The plant does not answer, so there is no car. Waiting for it; acnet up starts one.",
  );
}

/** There is no reason when the page let go by itself. */
export function showOutage(reason) {
  setStatus(byId("connection"), reason ? "bad" : "idle", reason ? "Offline" : "Connecting");
  showNotice(reason ? `${reason} Trying again every second.` : "");
}
