// Time, and the car as a whole: fast-forward, a soak in the sun, and a new car.

import { html } from "../lib/dom.js";
import { change, fastForward } from "../lib/server.js";
import { button, card, confirmed } from "../lib/widgets.js";

const SKIPS_MIN = [1, 5, 20];

export function bay({ student }) {
  const skips = SKIPS_MIN.map((minutes) =>
    button(`+${minutes} min`, () => fastForward(minutes * 60), { name: "fast-forward", value: minutes }),
  );
  const stop = button("Stop", () => fastForward(0), { name: "fast-forward", value: 0 });
  const soak = button("Heat-soak", () => change("bay", { do: "heat-soak" }), {
    name: "heat-soak",
    title: "This car, with the key off, after two hours shut in the sun",
  });
  const newCar =
    !student &&
    confirmed("New car", "Clear all faults and codes?", () => change("bay", { do: "new-car" }), {
      name: "new-car",
    });
  return {
    element: card(
      "bay",
      "Car and time",
      html("div.buttons", soak, newCar),
      html(
        "div.buttons.skips",
        { role: "group", "aria-label": "Fast-forward" },
        html("span", "Fast-forward"),
        skips,
        stop,
      ),
    ),
    update({ fastForwardS }) {
      stop.disabled = !fastForwardS;
    },
  };
}
