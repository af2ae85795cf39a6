// A fault's title: the words of its name, unless those would mislead.

import { spelt } from "../lib/words.js";

const TITLES = {
  "high-pressure": "Pressure sensor reads high",
  "low-pressure": "Pressure sensor reads low",
  "high-load": "Pedal sensor reads floored",
  "low-battery": "Flat battery",
  "fan-seized": "Cooling fan seized",
  "fan-relay-open": "Cooling fan relay open",
  "expansion-valve-open": "Expansion valve stuck open",
  "expansion-valve-shut": "Expansion valve stuck shut",
  "thermostat-open": "Thermostat stuck open",
  "blower-open": "Blower motor circuit open",
  "ecv-open": "Control valve circuit open",
  "speed-offset": "Speed sensor reads wrong",
  "intake-wire-corroded": "Intake sensor's wire corroded",
  "in-vehicle-wire-corroded": "In-vehicle sensor's wire corroded",
  "bus-off": "Off the CAN bus",
  "message-drop": "CAN messages lost",
  "message-delay": "CAN messages late",
  "message-period": "CAN messages at the wrong rate",
  "wrong-length": "CAN messages of the wrong length",
  "signal-stuck": "CAN signal stuck",
  "bad-counter": "CAN counter stuck",
  "bad-checksum": "CAN checksum wrong",
  babble: "Floods the CAN bus",
};

export function faultTitle(name) {
  const title = TITLES[name] ?? spelt(name);
  return title
    .replace(/ short$/, " shorted")
    .replace(/ offset$/, " reads wrong")
    .replace(/^(A\/C|Blower) (?=wire|input|output)/, "$1 ON ");
}
