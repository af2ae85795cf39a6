// The performance test: its set-up, and the car's point on the maker's chart.

import { html, refiller, setAttribute, setText, svg } from "../lib/dom.js";
import { clock, measure, number, UNKNOWN } from "../lib/format.js";
import { roundTicks } from "../lib/scales.js";
import { change, fastForward } from "../lib/server.js";
import { unitFor } from "../lib/units.js";
import { button, card, setStatus } from "../lib/widgets.js";

const [WIDTH, HEIGHT] = [200, 130];
const AIR_C = [17.5, 42.5];
/** Each plot: its value, title, unit and decimals, and what its axis takes in even without bands. */
const PLOTS = [
  ["plant.vent_c", "Centre vent", "°C", 1, [5, 25]],
  ["plant.low_side_mpa", "Low side", "MPa", 3, [0.15, 0.35]],
  ["plant.high_side_mpa", "High side", "MPa", 2, [0.8, 1.8]],
];
const ABOUT = "Shade, idle, windows open, full cold, VENT, recirculation and top fan.";

/** `[least, most]` at that air temperature, between the chart's rows; nothing beyond them. */
function bandAt({ bands }, airC) {
  const above = bands.findIndex(([rowC]) => rowC >= airC - 0.05);
  if (above < 0 || airC < bands[0][0] - 0.05) return null;
  const [from, to] = [bands[Math.max(above - 1, 0)], bands[above]];
  const share = from === to ? 0 : (airC - from[0]) / (to[0] - from[0]);
  return [1, 2].map((edge) => from[edge] + share * (to[edge] - from[edge]));
}

/** A humidity on the border of two columns may meet either. */
function together(bands) {
  return bands.length > 0 ? [Math.min(...bands.flat()), Math.max(...bands.flat())] : null;
}

/** A tone and a word. Only a test that has run its time is judged. */
function judge(value, band, isDue) {
  if (!band || !isDue) return ["idle", ""];
  if (value < band[0]) return ["bad", "low"];
  return value > band[1] ? ["bad", "high"] : ["good", "in band"];
}

function plot([name, title, base, decimals, always], chart) {
  const [unit, air] = [unitFor(base), unitFor("°C")];
  const columns = (chart?.columns ?? []).filter((column) => column.value === name);
  const edges = columns.flatMap(({ bands }) => bands.flatMap(([, ...both]) => both));
  const ticks = roundTicks([...always, ...edges].map(unit.of), 6);
  const within = (share) => Math.min(Math.max(share, 0), 1);
  const x = (airC) => (WIDTH * within((airC - AIR_C[0]) / (AIR_C[1] - AIR_C[0]))).toFixed(1);
  const yOfShown = (shown) =>
    (HEIGHT * within((ticks.at(-1) - shown) / (ticks.at(-1) - ticks[0]))).toFixed(1);
  const y = (value) => yOfShown(unit.of(value));

  const airTicks = roundTicks(AIR_C.map(air.of), 6).slice(1, -1);
  const axes = [
    ticks.map((tick) => [
      svg("path.grid", { d: `M0,${yOfShown(tick)}h${WIDTH}` }),
      svg("text.up", { x: -5, y: yOfShown(tick) }, number(tick, ticks.decimals)),
    ]),
    airTicks.map((tick) => [
      svg("path.grid", { d: `M${x(air.toBase(tick))},0v${HEIGHT}` }),
      svg("text", { x: x(air.toBase(tick)), y: HEIGHT + 11 }, tick),
    ]),
    svg("text", { x: WIDTH / 2, y: HEIGHT + 24 }, `Air, ${air.symbol}`),
  ];
  const shapes = columns.map(({ bands, humidityPct }) => {
    const edge = (side) => bands.map((row) => `${x(row[0])},${y(row[side])}`);
    const outline = [...edge(1), ...edge(2).toReversed()].join("L");
    return svg(
      "path.band",
      { d: `M${outline}z` },
      svg("title", `${[...new Set(humidityPct)].join(" to ")} % humidity`),
    );
  });
  const point = svg("path.point");
  const [reading, verdict, wanted] = [html("b"), html("span.status"), html("p.note")];
  const frame = { viewBox: `-34 -8 ${WIDTH + 42} ${HEIGHT + 40}`, role: "img", "aria-label": title };

  /** Off the plot, the point is an arrow at its edge. */
  function markFor(airC, shown) {
    if (shown > ticks.at(-1)) return "M0,-7l6,10h-12z";
    if (shown < ticks[0]) return "M0,7l6,-10h-12z";
    if (airC > AIR_C[1]) return "M7,0l-10,6v-12z";
    return airC < AIR_C[0] ? "M-7,0l10,6v-12z" : "M-4.5,0a4.5,4.5 0 0 0 9,0a4.5,4.5 0 0 0 -9,0z";
  }

  return {
    element: html(
      "div.band-plot",
      { "data-value": name },
      html("h3", title, reading, verdict),
      svg("svg", frame, axes, shapes, point),
      wanted,
    ),
    update(values, isDue) {
      const [value, airC, humidity] = [values[name], values["env.ambient_c"], values["env.humidity_pct"]];
      const applies = ({ humidityPct: [least, most] }) => least <= humidity && humidity <= most;
      const bands = columns.filter(applies).map((column) => bandAt(column, airC));
      const band = value == null ? null : together(bands.filter(Boolean));
      const [tone, word] = judge(value, band, isDue);
      shapes.forEach((shape, place) => setAttribute(shape, "data-applies", applies(columns[place])));
      setAttribute(point, "visibility", value == null ? "hidden" : null);
      setAttribute(point, "d", markFor(airC, unit.of(value)));
      setAttribute(point, "transform", `translate(${x(airC ?? 0)},${y(value ?? 0)})`);
      setAttribute(point, "data-tone", tone);
      setText(reading, measure(value, base, decimals));
      setStatus(verdict, tone, word);
      const span =
        band && `${number(unit.of(band[0]), unit.decimals(decimals))} to ${measure(band[1], base, decimals)}`;
      const lacking =
        !chart || value == null ? "" : `No band at this ${bands.length > 0 ? "air temperature" : "humidity"}`;
      setText(wanted, span ? `Should be ${span}` : lacking);
    },
  };
}

function whose(chart) {
  if (!chart)
    return "This vehicle has no chart of its own here, so its readings are not judged. Compare them with a healthy car's.";
  return chart.from
    ? `The bands are from the manual of the ${chart.from}, a related Nissan, and not this vehicle's own. Its pressures are for 60\u00a0% humidity.`
    : "The bands are what this vehicle reads in this weather when it is sound, with a margin.";
}

export function performanceTest({ performanceChart: chart, specs }) {
  const plots = PLOTS.filter(([name]) => specs[name]).map((it) => plot(it, chart));
  let leftS = 0;
  const setUp = button("Set up the test", () => change("bay", { do: "performance-test" }), {
    name: "performance-test",
    title: ABOUT,
  });
  const skip = button("Skip the wait", () => fastForward(leftS), { name: "skip-test" });
  const progress = html("p.progress-note", { id: "test-state" });
  const showProgress = refiller(progress, ([tone, headline, rest]) => [
    html("span.status", { "data-tone": tone }, headline),
    rest,
  ]);
  return {
    element: card(
      "performance",
      "Performance test",
      html("div.buttons", setUp, skip),
      progress,
      html(
        "div.band-plots",
        plots.map((it) => it.element),
      ),
      html("p.note.whose", whose(chart)),
    ),
    update({ values, performanceTest: test }) {
      const isRunning = test?.heldS != null;
      leftS = isRunning ? Math.max(Math.ceil(test.readAfterS - test.heldS), 0) : 0;
      skip.disabled = leftS === 0;
      if (!test) showProgress(["idle", UNKNOWN, ""]);
      else if (!isRunning) showProgress(["warn", "Conditions not met:", `${test.remedies.join(", ")}.`]);
      else if (leftS > 0) showProgress(["idle", "Settling:", `read it in ${clock(leftS)}.`]);
      else showProgress(["good", "Ready to read:", `the conditions have held for ${clock(test.heldS)}.`]);
      for (const it of plots) it.update(values, isRunning && leftS === 0);
    },
  };
}
