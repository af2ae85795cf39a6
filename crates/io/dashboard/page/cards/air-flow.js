// The air's way from intake to outlets. Each stream is as wide as its flow, and each door stands where it really is.

import { html, setAttribute, setText, svg } from "../lib/dom.js";
import { measure } from "../lib/format.js";
import { MODE_NAMES } from "../lib/symbols.js";
import { card } from "../lib/widgets.js";

const AXIS = 150;
const WIDTH_PER_M3H = 0.1;
const OUTLETS = [
  ["plant.defroster_pct", "Defroster"],
  ["plant.centre_vent_pct", "Centre vents"],
  ["plant.side_vent_pct", "Side vents"],
  ["plant.rear_vent_pct", "Rear vents"],
  ["plant.front_foot_pct", "Front feet"],
  ["plant.rear_foot_pct", "Rear feet"],
];
const OTHER_DOORS = [
  ["passenger-air-mix", "plant.passenger_air_mix_door_pct", "Passenger's air mix"],
  ["rear-air-mix", "plant.rear_air_mix_door_pct", "Rear air mix"],
  ["defroster", "plant.defroster_door_pct", "Defroster door"],
];
const LETTERED_DOORS = ["ventilator", "max_cool", "defroster", "foot"];

/** A smooth line through the points, level at each. */
function curve([start, ...points]) {
  const bend = ([x, y], place) => {
    const [fromX, fromY] = points[place - 1] ?? start;
    return `C${(fromX + x) / 2},${fromY} ${(fromX + x) / 2},${y} ${x},${y}`;
  };
  return `M${start}${points.map(bend).join("")}`;
}

/** Where each share lies within a stream of that width, side by side, and how wide it is. */
function sideBySide(shares, width) {
  let top = AXIS - width / 2;
  return shares.map((share) => {
    top += share * width;
    return { y: Number((top - (share * width) / 2).toFixed(1)), width: share * width };
  });
}

export function airFlow({ doors }) {
  const [drawing, painters] = [
    svg("svg", { viewBox: "0 0 670 300", role: "img", "aria-label": "Air flow" }),
    [],
  ];

  /** `route(y)` gives its points, from its place `y` within the whole stream. */
  function stream(kind, pick, route) {
    const band = svg(`path.stream.${kind}`);
    drawing.append(svg("path.duct", { d: curve(route(AXIS)) }), band);
    painters.push((air) => {
      setAttribute(band, "d", curve(route(pick(air).y)));
      setAttribute(band, "stroke-width", pick(air).width.toFixed(1));
    });
  }

  function caption(classes, x, y, title, read) {
    const figure = svg("tspan.figure", { x, dy: 18 });
    drawing.append(svg(`text${classes}`, { x, y }, title, figure));
    painters.push(({ values }) => setText(figure, read(values)));
  }

  function door(x, length, name, degreesAt) {
    const flap = svg("path.door", { d: `M0,0h${length}` });
    drawing.append(svg("g", { transform: `translate(${x},${AXIS})` }, flap, svg("circle.hinge", { r: 3.5 })));
    painters.push(({ values }) => {
      setAttribute(flap, "visibility", values[name] == null ? "hidden" : null);
      flap.style.rotate = `${degreesAt((values[name] ?? 0) / 100).toFixed(0)}deg`;
    });
  }

  const outletY = (place) => 34 + place * 45;
  stream(
    "outside",
    (air) => air.intake[0],
    (y) => [
      [8, 84],
      [56, 84],
      [150, y],
    ],
  );
  stream(
    "outside",
    (air) => air.intake[1],
    (y) => [
      [8, 216],
      [56, 216],
      [150, y],
    ],
  );
  stream(
    "outside",
    (air) => air.whole,
    (y) => [
      [150, y],
      [256, y],
    ],
  );
  stream(
    "cooled",
    (air) => air.whole,
    (y) => [
      [256, y],
      [290, y],
    ],
  );
  stream(
    "cooled",
    (air) => air.mix[0],
    (y) => [
      [290, y],
      [365, 112],
      [440, y],
    ],
  );
  stream(
    "cooled",
    (air) => air.mix[1],
    (y) => [
      [290, y],
      [365, 196],
    ],
  );
  stream(
    "heated",
    (air) => air.mix[1],
    (y) => [
      [365, 196],
      [440, y],
    ],
  );
  stream(
    "delivered",
    (air) => air.whole,
    (y) => [
      [440, y],
      [468, y],
    ],
  );
  OUTLETS.forEach(([name, title], place) => {
    stream(
      "delivered",
      (air) => air.outlets[place],
      (y) => [
        [468, y],
        [556, outletY(place)],
      ],
    );
    caption("", 564, outletY(place) - 4, title, (values) => measure(values[name], "%"));
  });

  const blades = [0, 60, 120, 180, 240, 300].map((turn) =>
    svg("path.part", { d: "M0,-6q10,-7 5,-21", transform: `rotate(${turn})` }),
  );
  const core = (kind, x, y) => {
    const fins = Array.from({ length: 7 }, (_, place) => `M${x - 11},${y - 27 + place * 9}h22`);
    return svg(`path.part.${kind}`, { d: `M${x - 11},${y - 36}h22v72h-22z${fins.join("")}` });
  };
  drawing.append(
    svg(
      "g",
      { transform: `translate(186,${AXIS})` },
      svg("circle.part", { r: 33 }),
      blades,
      svg("circle.part", { r: 6 }),
    ),
    core("evaporator", 256, AXIS),
    core("heater", 365, 196),
    svg("rect.part", { x: 448, y: AXIS - 36, width: 12, height: 72, rx: 6 }),
  );
  door(126, -46, "plant.intake_door_pct", (fresh) => 62 - 124 * fresh);
  door(340, -42, "plant.air_mix_door_pct", (hot) => 124 * hot - 62);

  const fresh = (values) => values["plant.intake_door_pct"];
  caption("", 8, 26, "Fresh", (values) => measure(fresh(values), "%"));
  caption("", 8, 266, "Recirculated", (values) =>
    measure(fresh(values) == null ? null : 100 - fresh(values), "%"),
  );
  caption(".centred", 180, 206, "Blower", (values) => measure(values["plant.air_flow_m3h"], "m³/h"));
  caption(".centred", 256, 84, "Evaporator", (values) => {
    const [celsius, icePct] = [values["plant.evaporator_c"], values["plant.ice_pct"]];
    return celsius == null
      ? ""
      : measure(celsius, "°C", 1) + (icePct >= 1 ? `, ${measure(icePct, "%")} iced` : "");
  });
  caption(".centred", 365, 52, "Air-mix door", (values) =>
    measure(values["plant.air_mix_door_pct"], "% hot"),
  );
  caption(".centred", 365, 252, "Heater core", (values) => measure(values["plant.coolant_c"], "°C"));
  caption(".centred", 454, 206, "Mode", (values) => MODE_NAMES[values["plant.mode"]] ?? measure(null));

  const others = html("p.note");
  return {
    element: card("air", "Air flow", null, drawing, others),
    update({ values }) {
      const width = (values["plant.air_flow_m3h"] ?? 0) * WIDTH_PER_M3H;
      const share = (name) => (values[name] ?? 0) / 100;
      const [outside, hot] = [share("plant.intake_door_pct"), share("plant.air_mix_door_pct")];
      const air = {
        values,
        whole: { y: AXIS, width },
        intake: sideBySide([outside, 1 - outside], width),
        mix: sideBySide([1 - hot, hot], width),
        outlets: sideBySide(
          OUTLETS.map(([name]) => share(name)),
          width,
        ),
      };
      for (const paint of painters) paint(air);
      const fitted = OTHER_DOORS.filter(([name]) => doors.includes(name));
      const lettered = LETTERED_DOORS.filter((name) => values[`plant.${name}_door`]);
      const letter = (name) => `${name.replace("_", "-")} door ${values[`plant.${name}_door`].toUpperCase()}`;
      setText(
        others,
        [
          ...fitted.map(([, name, title]) => `${title} ${measure(values[name], "%")}`),
          ...lettered.map(letter),
        ].join(" · "),
      );
    },
  };
}
