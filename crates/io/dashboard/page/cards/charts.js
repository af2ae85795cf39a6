// Strip charts on one axis of simulated time, with the clutch and the faults beneath them.

import { html, setAttribute, setText, svg } from "../lib/dom.js";
import { clock, number } from "../lib/format.js";
import { KEPT_S, samples } from "../lib/samples.js";
import { roundTicks } from "../lib/scales.js";
import { unitFor } from "../lib/units.js";
import { card, tabs } from "../lib/widgets.js";

/** Each span of the time axis, with the seconds between its ticks. */
const SPANS = new Map([
  [120, 20],
  [600, 120],
  [KEPT_S, 300],
]);
/** Plots are drawn in a square of this side, which CSS stretches. */
const SIDE = 1000;
const MOST_DIVISIONS = 4;
const LEAST_STEP = 0.5;
/** What an axis takes in, whatever the values. */
const ALWAYS_SHOWN = { "%": [0, 100], MPa: [0, 1] };
/** Samples further apart than this say nothing of the time between them. */
const LONGEST_GAP_S = 120;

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

function strip({ title, unit: base, decimals, series }) {
  const unit = unitFor(base);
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
      html("div.legend", html("h3", title, html("span.unit", unit.symbol)), html("ul", legend)),
      html("div.plot", scale, svg("svg", area, shade, grid, lines, cursor)),
    ),
    draw(shown, x, timeTicks, faults) {
      const numbers = shown.flatMap(({ values }) => series.map(({ name }) => values[name]));
      const known = [...numbers.filter((it) => it != null), ...(ALWAYS_SHOWN[base] ?? [])];
      const ticks = roundTicks((known.length > 0 ? known : [0, 40]).map(unit.of), MOST_DIVISIONS, LEAST_STEP);
      const y = (value) => Math.round((SIDE * (ticks.at(-1) - value)) / (ticks.at(-1) - ticks[0]));
      const across = ticks.map((tick) => `M0,${y(tick)}h${SIDE}`);
      setAttribute(grid, "d", [...across, ...timeTicks.map((timeS) => `M${x(timeS)},0v${SIDE}`)].join(""));
      setAttribute(
        shade,
        "d",
        faults.map((it) => `M${x(it.fromS)},0H${x(it.toS)}V${SIDE}H${x(it.fromS)}z`).join(""),
      );
      scale.replaceChildren(...ticks.toReversed().map((tick) => html("span", number(tick, ticks.decimals))));
      series.forEach(({ name }, place) => {
        // The pen is lifted wherever the value was not known.
        const stroke = ({ timeS, values }, index) => {
          if (values[name] == null) return "";
          const before = shown[index - 1];
          const goesOn = before?.values[name] != null && timeS - before.timeS <= LONGEST_GAP_S;
          return `${goesOn ? "L" : "M"}${x(timeS)},${y(unit.of(values[name]))}`;
        };
        setAttribute(lines[place], "d", shown.map(stroke).join(""));
      });
    },
    read(values, cursorX) {
      const figure = (name) => number(unit.of(values[name]), unit.decimals(decimals));
      series.forEach(({ name }, place) => setText(readings[place], figure(name)));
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

  function titleOfFault(nodeAndName) {
    const [node, name] = nodeAndName.split(" ");
    return `${setup.titles[node]}: ${setup.faultTitle(name)}`;
  }

  function draw() {
    drawn = samples.all;
    fromS = Math.max(0, (drawn.at(-1)?.timeS ?? 0) - spanS);
    const shown = drawn.filter((sample) => sample.timeS >= fromS);
    const [tickS, timeTicks] = [SPANS.get(spanS), []];
    for (let timeS = Math.ceil(fromS / tickS) * tickS; timeS <= fromS + spanS; timeS += tickS)
      timeTicks.push(timeS);
    // In a fast-forward the samples are far apart, so the lanes start with how the last one before the span left them.
    const before = drawn.findLast((sample) => sample.timeS < fromS);
    const fromTheEdge = before ? [{ ...before, timeS: fromS }, ...shown] : shown;
    const faults = stretches(fromTheEdge, (sample) => (sample.faults ?? []).map(titleOfFault));
    for (const it of strips) it.draw(shown, x, timeTicks, faults);

    const engaged = stretches(fromTheEdge, ({ values }) =>
      values["plant.clutch"] ? ["Clutch engaged"] : [],
    );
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
