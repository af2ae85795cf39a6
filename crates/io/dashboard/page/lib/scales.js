// Round numbers for an axis.

const STEPS = [0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 25, 50, 100, 200, 500, 1000, 2000];

/** Round values that take in all the numbers. Its `decimals` are those that tell them apart. */
export function roundTicks(numbers, mostDivisions, leastStep = 0) {
  const [least, most] = [Math.min(...numbers), Math.max(...numbers)];
  const ends = (step) => {
    // 0.15 / 0.05 is a hair under 3.
    const first = Math.floor(least / step + 1e-9);
    return [first, Math.max(Math.ceil(most / step - 1e-9), first + 1)];
  };
  const fits = (step) => step >= leastStep && ends(step)[1] - ends(step)[0] <= mostDivisions;
  const step = STEPS.find(fits) ?? STEPS.at(-1);
  const [first, last] = ends(step);
  const ticks = Array.from({ length: last - first + 1 }, (_, place) => (first + place) * step);
  return Object.assign(ticks, { decimals: Math.max(0, -Math.floor(Math.log10(step))) });
}
