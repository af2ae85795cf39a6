// What a technician calls the things that the server knows by name.

import { capital } from "./format.js";

/** The words of a name that are not written as they are spelt there. */
const SPELLINGS = {
  ac: "A/C",
  acamp: "A/C amp",
  bcm: "BCM",
  ecm: "ECM",
  ecv: "control valve",
  ipdm: "IPDM E/R",
  led: "LED",
  pbr: "position sensor",
  rpm: "speed",
};
const UNIT_ENDING = /_(c|k|v|g|s|pct|mpa|kph|kw|wm2|m3h)$/;

/** For the ECUs' data, where the name's own words would mislead, or two names would read alike. */
const DATA = {
  ac_on: "A/C ON signal",
  blower_on: "Blower ON signal",
  ac_led: "A/C switch LED",
  mode: "Mode door, command",
  intake: "Intake door, command",
  air_mix_pct: "Air-mix door, command",
  passenger_air_mix_pct: "Passenger's air-mix door, command",
  rear_air_mix_pct: "Rear air-mix door, command",
  defroster_pct: "Defroster door, command",
  mode_door_pct: "Mode door, position",
  air_mix_door_pct: "Air-mix door, position",
  intake_door_pct: "Intake door, position",
  fan_strength_pct: "Cooling fan request",
  cooling_fan_pct: "Cooling fan duty",
  ambient_c: "Ambient temperature",
  in_vehicle_c: "In-vehicle temperature",
  intake_c: "Evaporator temperature",
  coolant_c: "Coolant temperature",
  target_c: "Target temperature",
  sun_wm2: "Sunload",
  passenger_sun_wm2: "Passenger's sunload",
  battery_v: "Battery voltage",
  pressure_mpa: "Refrigerant pressure",
  speed_kph: "Vehicle speed",
  pedal_pct: "Accelerator pedal",
  engine_runs: "Engine running",
  clutch_feed_v: "Voltage to the clutch",
};

/** `ac-relay-open` as "A/C relay open". */
export function spelt(name) {
  const words = name.replace(UNIT_ENDING, "").split(/[-_]/);
  const text = words.map((word) => SPELLINGS[word] ?? word).join(" ");
  return capital(text.replace("in vehicle", "in-vehicle").replace("air mix", "air-mix"));
}

/** For a value such as `ecm.pressure_mpa`. */
export function titleOf(name) {
  const own = name.replace(/^\w+\./, "");
  return DATA[own] ?? spelt(own);
}
