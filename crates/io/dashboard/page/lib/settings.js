// The header's menu of units.

import { html } from "./dom.js";
import { capital } from "./format.js";
import { CHOICES, chooseUnit, chosenUnit } from "./units.js";
import { choice } from "./widgets.js";

function row([quantity, symbols]) {
  const pick = (symbol) => {
    chooseUnit(quantity, symbol);
    group.show(symbol);
  };
  const group = choice(
    capital(quantity),
    symbols.map((it) => [it, it]),
    pick,
  );
  group.show(chosenUnit(quantity));
  return [html("span", capital(quantity)), group.element];
}

document.getElementById("units").append(...CHOICES.flatMap(row));
