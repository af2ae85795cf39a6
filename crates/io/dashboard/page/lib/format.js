// Numbers and names as people read them.

import { baseOf, INHG_PER_MPA, unitFor } from "./units.js";

export const UNKNOWN = "—";

/** The ECUs, from the setup's titles. By their names they stand as a request passes through them. */
export function ecusOf(titles) {
  return Object.keys(titles)
    .filter((node) => node !== "plant")
    .sort();
}

export function number(value, decimals) {
  if (value == null) return UNKNOWN;
  const digits = Math.abs(value).toFixed(decimals);
  return value < 0 && Number(digits) > 0 ? `−${digits}` : digits;
}

/** A number that the server gave in `base`, in the user's unit. Those who read psi read a vacuum in inHg. */
export function figureAndUnit(value, base, decimals) {
  const unit = unitFor(base);
  const inHg = -value * INHG_PER_MPA;
  if (unit.symbol === "psi" && inHg >= 0.5)
    return [number(inHg, Math.min(unit.decimals(decimals), 1)), "inHg vacuum"];
  return [number(unit.of(value), unit.decimals(decimals)), unit.symbol];
}

export function measure(value, base, decimals = 0) {
  return value == null ? UNKNOWN : figureAndUnit(value, base, decimals).join(" ").trim();
}

/** A value of any kind. */
export function withUnit(value, spec) {
  if (typeof value === "boolean") return value ? "on" : "off";
  if (Array.isArray(value)) return value.join(" ") || "none";
  return typeof value === "string" ? value : measure(value, baseOf(spec), spec.decimals);
}

/** One of the server's sentences, with its figures in the user's units. */
export function inOwnUnits(text) {
  return text.replace(/(-?\d+(?:\.(\d+))?) (MPa|°C|K|km\/h|g)\b/g, (_, figure, places = "", base) =>
    measure(Number(figure), base, places.length),
  );
}

/** Seconds as 4:05, or 1:04:05. */
export function clock(seconds) {
  const whole = Math.floor(seconds);
  const two = (count) => String(count % 60).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes)}`}:${two(whole)}`;
}

export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function sentence(text) {
  return capital(text) + (/[.?!]$/.test(text) ? "" : ".");
}
