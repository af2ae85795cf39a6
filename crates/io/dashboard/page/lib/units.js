// The user's units, which the browser remembers. The server only ever speaks in MPa, °C, K, km/h and g.

/** `shown = base × factor + zero`, with `places` more decimals than the base has. */
const QUANTITIES = {
  pressure: {
    psi: { factor: 145.0377, places: -2 },
    bar: { factor: 10, places: -1 },
    kPa: { factor: 1000, places: -3 },
    MPa: {},
  },
  temperature: { "°C": {}, "°F": { factor: 1.8, zero: 32 } },
  speed: { "km/h": {}, mph: { factor: 1 / 1.609344 } },
  weight: { g: {}, oz: { factor: 1 / 28.349523, places: 1 } },
};
const QUANTITY_OF = { MPa: "pressure", "°C": "temperature", "km/h": "speed", g: "weight" };

export const INHG_PER_MPA = 295.3;

/** Each quantity's name, with the symbols to choose from. */
export const CHOICES = Object.entries(QUANTITIES).map(([name, units]) => [name, Object.keys(units)]);

const chosen = {};
for (const [base, quantity] of Object.entries(QUANTITY_OF)) {
  const stored = localStorage.getItem(quantity);
  chosen[quantity] = Object.hasOwn(QUANTITIES[quantity], stored) ? stored : base;
}

export const chosenUnit = (quantity) => chosen[quantity];

export function chooseUnit(quantity, symbol) {
  chosen[quantity] = symbol;
  localStorage.setItem(quantity, symbol);
  document.dispatchEvent(new Event("units"));
}

function unit(symbol, { factor = 1, zero = 0, places = 0 }) {
  return {
    symbol,
    of: (base) => (base == null ? null : base * factor + zero),
    toBase: (shown) => (shown - zero) / factor,
    decimals: (ofBase) => Math.max(0, ofBase + places),
  };
}

/** The user's unit for what the server gives in `base`. K is a difference of temperatures, which has no zero. */
export function unitFor(base) {
  if (base === "K" && chosen.temperature === "°F") return unit("°F", { factor: 1.8 });
  const quantity = QUANTITY_OF[base];
  return quantity ? unit(chosen[quantity], QUANTITIES[quantity][chosen[quantity]]) : unit(base, {});
}

/** The unit of a value's spec, for `unitFor`. A trim is a difference, though its spec says °C. */
export function baseOf({ name, unit: base }) {
  return name?.endsWith("_trim_c") ? "K" : base;
}
