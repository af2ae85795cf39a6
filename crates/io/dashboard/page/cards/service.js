// The service cart and the parts counter. A job's end is all that is told of it: the car shows whether it helped.

import { html, refiller, setAttribute, setText } from "../lib/dom.js";
import { capital, clock, measure } from "../lib/format.js";
import { change, fastForward } from "../lib/server.js";
import { unitFor } from "../lib/units.js";
import { button, card, confirmed, form, tabs } from "../lib/widgets.js";

/** Above this the gauges show that there is refrigerant to lose. */
const CHARGED_MPA = 0.03;
const IN_HAND = {
  replace: "Replacing",
  mend: "Mending",
  clean: "Cleaning",
  recover: "Recovering the refrigerant",
  evacuate: "Evacuating",
  charge: "Charging",
  spray: "Spraying water on the condenser",
};

const order = (job) => change("service", job);
const minutes = (count) => html("small", `${count} min`);

/** Orders a job that opens the circuit, but asks first if that would let refrigerant out. */
function ventWarning() {
  let [job, isCharged] = [null, false];
  const [text, cancel] = [html("p"), button("Cancel", () => dialog.close(), { autofocus: "" })];
  const goOn = (...jobs) => {
    dialog.close();
    jobs.forEach(order);
  };
  const dialog = html(
    "dialog",
    { "aria-label": "The circuit is under pressure" },
    html("h3", "The circuit is under pressure"),
    text,
    html(
      "div.buttons",
      button("Recover first", () => goOn({ do: "recover" }, job), {
        class: "primary",
        name: "recover-first",
      }),
      button("Vent it", () => goOn(job), { class: "danger", name: "vent" }),
      cancel,
    ),
  );
  return {
    element: dialog,
    orderOpening(wanted, doing) {
      if (!isCharged) return order(wanted);
      job = wanted;
      setText(text, `${doing} now lets its refrigerant out into the air.`);
      dialog.showModal();
    },
    update(values) {
      // With no gauges to say otherwise, it is taken to be charged.
      const isPressed = ["low", "high"].some((side) => !(values[`plant.${side}_side_mpa`] <= CHARGED_MPA));
      isCharged = values["workshop.job"] === "charge" || (isPressed && values["workshop.job"] !== "recover");
    },
  };
}

function cartJobs({ specifiedG, grams: range, jobMinutes }, warning) {
  const unit = unitFor("g");
  const shown = (grams) => Number(unit.of(grams).toFixed(unit.decimals(0)));
  const weight = html("input", {
    type: "number",
    name: "weight",
    step: "any",
    required: "",
    min: Math.max(shown(range.min), 0.1),
    max: Math.floor(unit.of(range.max)),
    value: shown(specifiedG),
    "aria-label": `Weight to charge, ${unit.symbol}`,
  });
  // The label's own figure is the specified charge exactly, however its ounces were rounded.
  const grams = () =>
    weight.valueAsNumber === shown(specifiedG) ? specifiedG : unit.toBase(weight.valueAsNumber);
  const job = (action, label, start = order) =>
    button([label, minutes(jobMinutes[action])], () => start({ do: action }), { name: action });
  return html(
    "div.cart-jobs",
    job("recover", "Recover"),
    job("evacuate", "Evacuate", (it) => warning.orderOpening(it, "Evacuating it")),
    form(
      "charge",
      () => order({ do: "charge", grams: grams().toFixed(1) }),
      weight,
      html("span.unit", unit.symbol),
      html("button", { name: "charge" }, "Charge"),
    ),
    job("spray", "Water on the condenser"),
  );
}

function progress({ parts, jobMinutes }) {
  const [title, left, bar] = [
    html("b", { role: "status" }),
    html("span"),
    html("progress", { "aria-label": "The job" }),
  ];
  const [gauges, recovered] = [html("p"), html("p.recovered")];
  let [leftS, longestS] = [0, 0];
  // The next job begins a moment after this one.
  const skip = button("Skip to the end of the job", () => fastForward(Math.ceil(leftS) + 1), {
    name: "skip-job",
  });
  return {
    element: [html("div.cart-display", html("p.job-line", title, left), bar, gauges, recovered), skip],
    update(values) {
      const [action, waiting] = [values["workshop.job"], values["workshop.jobs_waiting"]];
      const part = parts.find((it) => it.name === values["workshop.job_part"] && it.action === action);
      const isWorking = action in IN_HAND;
      const beforeS = leftS;
      leftS = isWorking ? values["workshop.job_left_s"] : 0;
      // A charge takes as long as its weight needs, so its length is the most that was seen of it.
      if (leftS > beforeS) longestS = leftS;
      const wholeS = (part?.minutes ?? jobMinutes[action]) * 60 || longestS;
      const doing = part ? `${IN_HAND[action]}: ${part.title}` : IN_HAND[action];
      setText(title, doing ?? (action == null ? "No car" : "No job in hand"));
      setText(left, isWorking ? `${clock(leftS)} left${waiting > 0 ? `, then ${waiting} more` : ""}` : "");
      setAttribute(bar, "value", isWorking ? (1 - leftS / wholeS).toFixed(3) : 0);
      skip.disabled = !isWorking;
      const [low, high] = ["low", "high"].map((side) => measure(values[`plant.${side}_side_mpa`], "MPa", 3));
      setText(gauges, `Low side ${low} · High side ${high}`);
      setText(recovered, `Last recovered ${measure(values["workshop.recovered_g"], "g")}`);
    },
  };
}

/** Where a part costs marks, it takes two presses to order. */
function counter({ parts }, warning, isMarked) {
  const list = html("ul.parts.scroller");
  const row = ({ name, title, action, minutes: count, opensCircuit }) => {
    const job = { do: action, part: name };
    const start = () => (opensCircuit ? warning.orderOpening(job, "Opening it") : order(job));
    const label = { name: action, value: name, "aria-label": `${capital(action)}: ${title}` };
    const orderIt = isMarked
      ? confirmed(capital(action), "Sure?", start, label)
      : button(capital(action), start, label);
    return html("li", html("span", title), minutes(count), orderIt);
  };
  const show = refiller(list, (group) => parts.filter((it) => it.group === group).map(row));
  const groups = [...new Set(parts.map((it) => it.group))];
  const chooser = tabs(
    "Kind of part",
    groups.map((it) => [it, it]),
    groups[0],
    show,
  );
  return html("div.counter", chooser, list);
}

export function service({ service: offer, isInClass }) {
  const [warning, inHand] = [ventWarning(), progress(offer)];
  const label = html("p.charge-label", "Refrigerant R-134a", html("b", measure(offer.specifiedG, "g")));
  const cart = html("div.cart", inHand.element, cartJobs(offer, warning), label);
  return {
    element: card(
      "service",
      "Service cart and parts",
      null,
      html("div.bench", cart, counter(offer, warning, isInClass)),
      warning.element,
    ),
    update({ values }) {
      warning.update(values);
      inHand.update(values);
    },
  };
}
