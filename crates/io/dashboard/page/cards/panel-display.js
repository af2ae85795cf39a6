// The panel's display. It shows what the amp sends on its pins, and so is dark when the amp is.

import { html, refiller, setAttribute, setText } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { MODE_NAMES, symbol } from "../lib/symbols.js";
import { unitFor } from "../lib/units.js";

export const TOP_FAN = 7;

/** For each self-test: its title, and the decimals and unit of its readout. */
const TESTS = {
  switches: ["Switch test: answers", 0],
  display: ["Step 1: indicators", null],
  sensors: ["Step 2: sensors", 0],
  doors: ["Step 3: doors", 0],
  actuators: ["Step 4: actuators", 0],
  temperatures: ["Step 5: temperatures", 1, "°C"],
  trimmers: ["Trimmer", 1, "K"],
};

/** A set temperature as a panel shows it: in half degrees Celsius, or whole degrees Fahrenheit. */
export function setTemperature(celsius) {
  const unit = unitFor("°C");
  return number(unit.of(celsius), unit.symbol === "°C" ? 1 : 0);
}

export function display({ specs, isAutomatic }) {
  const temperature = (pin, side) => ({ pin, digits: html("b", { "data-pin": pin }), side });
  const temperatures = [
    isAutomatic && temperature("pin.ShowTemp", "driver"),
    specs["panel.passenger_temp_c"] && temperature("pin.ShowPassengerTemp", "pass."),
  ].filter(Boolean);
  const [driver, passenger] = temperatures.map(({ digits, side }) =>
    html("div.setting", digits, html("small", `${unitFor("°C").symbol} ${side}`)),
  );
  const bars = Array.from({ length: TOP_FAN }, () => html("i"));
  const fan = html("div.fan", { role: "img" }, symbol("fan"), bars);
  const mode = html("div.mode");
  const showMode = refiller(mode, (name) => name && [symbol(name), MODE_NAMES[name]]);
  const [testTitle, testReadout] = [html("small"), html("b")];
  const [normal, test] = [
    html("div.normal", driver, html("div.middle", mode, fan), passenger),
    html("div.test", testReadout, testTitle),
  ];
  const [codes, buzzer] = [html("span"), html("span.buzzer", "♪ beep")];
  const element = html("div.display", normal, test, html("div.footer", codes, buzzer));
  return {
    element,
    update(values) {
      const running = TESTS[values["pin.ShowTest"]];
      const isLit = Boolean(values["pin.DisplayLit"]);
      const speed = isLit ? values["pin.ShowFan"] : 0;
      setAttribute(element, "data-lit", isLit);
      [normal.hidden, test.hidden] = [Boolean(running), !running];
      for (const { pin, digits } of temperatures)
        setText(digits, isLit ? setTemperature(values[pin]) : "88.8");
      passenger?.classList.toggle("unused", isLit && !values["pin.ShowDual"]);
      bars.forEach((bar, place) => bar.classList.toggle("lit", place < speed));
      setAttribute(fan, "aria-label", `Fan ${speed} of ${TOP_FAN}`);
      showMode(isLit && values["pin.ShowMode"]);
      if (running) {
        const [title, decimals, base] = running;
        const unit = unitFor(base);
        setText(testTitle, base ? `${title}, ${unit.symbol}` : title);
        setText(
          testReadout,
          decimals == null ? "88.8" : number(unit.of(values["pin.TestReadout"]), decimals),
        );
      }
      const stored = running ? [] : (values["acamp.panel_codes"] ?? []);
      setText(codes, isLit && stored.length > 0 ? `Codes ${stored.join(" ")}` : "");
      buzzer.hidden = !values["pin.Buzzer"];
    },
  };
}
