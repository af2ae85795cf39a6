// An electronic leak detector, whose probe is held to one place at a time.

import { html } from "../lib/dom.js";
import { set } from "../lib/server.js";
import { card, choice, setStatus } from "../lib/widgets.js";
import { spelt } from "../lib/words.js";

/** The hoses as the parts counter has them. */
const PLACES = { "discharge-hose": "High-pressure hose", "suction-hose": "Low-pressure hose" };

export function leakDetector({ specs }) {
  const places = specs["workshop.sniffing"].names.map((name) => [name, PLACES[name] ?? spelt(name)]);
  const probe = choice("The probe is at", places, (place) => set("workshop.sniffing", place));
  const alarm = html("span.status", { role: "status" });
  return {
    element: card("leaks", "Leak detector", alarm, probe.element),
    update({ values }) {
      const isFound = values["workshop.leak_alarm"];
      probe.show(values["workshop.sniffing"]);
      if (isFound == null) setStatus(alarm, "idle", "Choose a place for the probe");
      else setStatus(alarm, isFound ? "bad" : "good", isFound ? "Alarm: refrigerant here" : "Quiet");
    },
  };
}
