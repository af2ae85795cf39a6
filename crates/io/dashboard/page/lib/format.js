// Numbers and names as people read them.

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

/** A value of any kind, without its unit. */
export function bare(value, spec) {
  if (typeof value === "boolean") return value ? "on" : "off";
  if (Array.isArray(value)) return value.join(" ") || "none";
  return typeof value === "string" ? value : number(value, spec.decimals);
}

export function withUnit(value, spec) {
  return value == null ? UNKNOWN : `${bare(value, spec)} ${spec.unit}`.trim();
}

/** Seconds as 4:05, or 1:04:05. */
export function clock(seconds) {
  const whole = Math.floor(seconds);
  const two = (count) => String(count % 60).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes)}`}:${two(whole)}`;
}

export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}
