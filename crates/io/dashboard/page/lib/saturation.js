// R-134a's boiling point against its pressure, from the server's table.

/** Reads a rising table of pairs from one column to the other; nothing beyond its ends. */
export function lookUp(table, from, value) {
  const above = table.findIndex((row) => row[from] > value);
  if (value == null || above < 1) return null;
  const [low, high, to] = [table[above - 1], table[above], 1 - from];
  return low[to] + ((value - low[from]) / (high[from] - low[from])) * (high[to] - low[to]);
}
