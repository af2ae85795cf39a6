// Strip charts on one axis of simulated time, with the clutch and the faults beneath them.

import { html, setAttribute, setText, svg } from "../lib/dom.js";
import { clock, number } from "../lib/format.js";
import { KEPT_S, samples } from "../lib/samples.js";
import { card, tabs } from "../lib/widgets.js";

/** Each span of the time axis, with the seconds between its ticks. */
const SPANS = new Map([
  [120, 20],
  [600, 120],
  [KEPT_S, 300],
]);
/** Plots are drawn in a square of this side, which CSS stretches. */
const SIDE = 1000;
const STEPS = [0.5, 1, 2, 5, 10, 20, 25, 50, 100];
const MOST_DIVISIONS = 4;

/** Round values that take in all the numbers. */
function ticksFor(numbers, unit) {
  const always = { "%": [0, 100], MPa: [0, 1] }[unit] ?? (numbers.length > 0 ? [] : [0, 40]);
  const [least, most] = [Math.min(...numbers, ...always), Math.max(...numbers, ...always)];
  const ends = (step) => [
    Math.floor(least / step),
    Math.max(Math.ceil(most / step), Math.floor(least / step) + 1),
  ];
  const step = STEPS.find((it) => ends(it)[1] - ends(it)[0] <= MOST_DIVISIONS) ?? STEPS.at(-1);
  const [first, last] = ends(step);
  return Array.from({ length: last - first + 1 }, (_, place) => (first + place) * step);
}

/** The stretches of time in which each name was among `namesAt(sample)`, in order of their start. */
function stretches(shown, namesAt) {
  const [all, open] = [[], new Map()];
  for (const sample of shown) {
    const names = namesAt(sample);
    for (const [name, stretch] of open) {
      stretch.toS = sample.timeS;
      if (!names.includes(name)) open.delete(name);
    }
    for (const name of names.filter((it) => !open.has(it))) {
      open.set(name, { name, fromS: sample.timeS, toS: sample.timeS });
      all.push(open.get(name));
    }
  }
  return all;
}

function placed(element, styles) {
  Object.assign(element.style, styles);
  return element;
}

function strip({ title, unit, decimals, series }) {
  const lines = series.map((_, place) => svg(`path.trace.series-${place}`));
  const readings = series.map(() => html("b"));
  const [grid, shade, cursor] = [svg("path.grid"), svg("path.shade"), svg("path.cursor")];
  const scale = html("div.scale");
  const legend = series.map(({ label }, place) => {
    const swatch = svg("svg", { viewBox: "0 0 18 4" }, svg(`path.trace.series-${place}`, { d: "M0,2h18" }));
    return html("li", swatch, label, readings[place]);
  });
  const area = {
    viewBox: `0 0 ${SIDE} ${SIDE}`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": title,
  };
  return {
    element: html(
      "div.strip",
      html("div.legend", html("h3", title, html("span.unit", unit)), html("ul", legend)),
      html("div.plot", scale, svg("svg", area, shade, grid, lines, cursor)),
    ),
    draw(shown, x, timeTicks, faults) {
      const numbers = shown.flatMap(({ values }) => series.map(({ name }) => values[name]));
      const ticks = ticksFor(
        numbers.filter((it) => it != null),
        unit,
      );
      const y = (value) => Math.round((SIDE * (ticks.at(-1) - value)) / (ticks.at(-1) - ticks[0]));
      const across = ticks.map((tick) => `M0,${y(tick)}h${SIDE}`);
      setAttribute(grid, "d", [...across, ...timeTicks.map((timeS) => `M${x(timeS)},0v${SIDE}`)].join(""));
      setAttribute(
        shade,
        "d",
        faults.map((it) => `M${x(it.fromS)},0H${x(it.toS)}V${SIDE}H${x(it.fromS)}z`).join(""),
      );
      scale.replaceChildren(
        ...ticks.toReversed().map((tick) => html("span", number(tick, ticks[1] - ticks[0] < 1 ? 1 : 0))),
      );
      series.forEach(({ name }, place) => {
        // The pen is lifted wherever the value was not known.
        const stroke = ({ timeS, values }, index) =>
          values[name] == null
            ? ""
            : `${shown[index - 1]?.values[name] == null ? "M" : "L"}${x(timeS)},${y(values[name])}`;
        setAttribute(lines[place], "d", shown.map(stroke).join(""));
      });
    },
    read(values, cursorX) {
      series.forEach(({ name }, place) => setText(readings[place], number(values[name], decimals)));
      setAttribute(cursor, "d", cursorX == null ? null : `M${cursorX},0v${SIDE}`);
    },
  };
}

export function charts(setup) {
  const strips = setup.charts.map(strip);
  const [clutchLane, faultLane, axis] = [
    html("div.lane.clutch"),
    html("div.lane.faults"),
    html("div.lane.axis"),
  ];
  const readAt = html("span.note");
  let [spanS, fromS, drawn, live, pointedShare] = [120, 0, null, {}, null];
  const x = (timeS) => Math.round((SIDE * (timeS - fromS)) / spanS);
  const percent = (timeS) => (100 * (timeS - fromS)) / spanS;
  const bar = ({ name, fromS: startS, toS }, ...parts) =>
    placed(html("span.stretch", { title: `${name}: ${clock(startS)} to ${clock(toS)}` }, parts), {
      left: `${percent(startS)}%`,
      width: `${percent(toS) - percent(startS)}%`,
    });

  function draw() {
    drawn = samples.all;
    fromS = Math.max(0, (drawn.at(-1)?.timeS ?? 0) - spanS);
    const shown = drawn.filter((sample) => sample.timeS >= fromS);
    const [tickS, timeTicks] = [SPANS.get(spanS), []];
    for (let timeS = Math.ceil(fromS / tickS) * tickS; timeS <= fromS + spanS; timeS += tickS)
      timeTicks.push(timeS);
    const faults = stretches(shown, (sample) => sample.faults ?? []);
    for (const it of strips) it.draw(shown, x, timeTicks, faults);

    const engaged = stretches(shown, ({ values }) => (values["plant.clutch"] ? ["Clutch engaged"] : []));
    clutchLane.replaceChildren(...engaged.map((it) => bar(it)));
    // Each fault has a row of its own, so that no two labels meet.
    const rows = [...Map.groupBy(faults, (it) => it.name)].map(([name, own]) => {
      const [startPct, endPct] = [percent(own[0].fromS), percent(own.at(-1).toS)];
      const label = html("span.name", name);
      if (endPct < 60) label.style.left = `${endPct}%`;
      else if (startPct > 40) label.style.right = `${100 - startPct}%`;
      else placed(label, { left: `${startPct}%` }).classList.add("inside");
      return html(
        "div",
        own.map((it) => bar(it)),
        label,
      );
    });
    faultLane.replaceChildren(...rows);
    axis.replaceChildren(
      ...timeTicks.map((timeS) => placed(html("span", clock(timeS)), { left: `${percent(timeS)}%` })),
    );
  }

  /** The legends give the values under the pointer, or else those of now. */
  function read() {
    const pointed = pointedShare != null && drawn?.findLast((it) => it.timeS <= fromS + pointedShare * spanS);
    for (const it of strips) it.read(pointed ? pointed.values : live, pointed ? x(pointed.timeS) : null);
    setText(readAt, pointed ? `Values at ${clock(pointed.timeS)}` : "");
  }

  function point({ type, clientX }) {
    const { left, width } = axis.getBoundingClientRect();
    pointedShare = type === "pointermove" && clientX >= left ? (clientX - left) / width : null;
    read();
  }

  const spans = tabs(
    "Time shown",
    [...SPANS.keys()].map((it) => [it, `${it / 60} min`]),
    spanS,
    (chosenS) => {
      spanS = chosenS;
      draw();
    },
  );
  const lanes = [["Clutch", clutchLane], !setup.student && ["Faults", faultLane], ["min:s", axis]].filter(
    Boolean,
  );
  const body = html(
    "div.strips",
    { pointermove: point, pointerleave: point },
    strips.map((it) => it.element),
    html(
      "div.lanes",
      lanes.map(([label, lane]) => [html("span", label), lane]),
    ),
  );
  return {
    element: card("charts", "Strip charts", [readAt, spans], body),
    update({ values }) {
      live = values;
      if (drawn !== samples.all) draw();
      read();
    },
  };
}
