// After a job: the mark and its reasons, the fault, a short way to it, and the student's own steps.

import { html } from "../lib/dom.js";
import { clock } from "../lib/format.js";
import { request } from "../lib/server.js";
import { card } from "../lib/widgets.js";
import { home, jobTitle, link, query, worded } from "./shared.js";

const signed = (points) => (points > 0 ? `+${points}` : String(points).replace("-", "−"));

export function markLines({ lines }) {
  const row = ({ title, points, reason }) =>
    html(
      "tr",
      html("th", { scope: "row" }, title),
      html("td", worded(reason)),
      html("td.points", signed(points)),
    );
  return html("table.mark", html("tbody", lines.map(row)));
}

function clue({ step, found, sound }) {
  const verdict = found === sound ? "As it should be." : `A sound car: ${worded(sound)}`;
  const tone = { "data-tone": found === sound ? "good" : "bad" };
  return html(
    "li",
    html("p", worded(step)),
    html("p.found", tone, html("b", worded(found)), html("span.note", verdict)),
  );
}

export function faultSummary({ fault, description }) {
  return html("p", html("b", description), " ", html("code", fault));
}

export function shortWay({ short_way: clues, repair }) {
  const jobs = [...repair, "Run the performance test again"].map((it) => html("li", html("p", `${it}.`)));
  return html("ol.way", clues.map(clue), jobs);
}

export function ownSteps(steps) {
  const row = ({ time_s: timeS, text }) => html("li", html("time", clock(timeS)), html("span", worded(text)));
  return steps.length > 0 ? html("ol.own-steps", steps.map(row)) : html("p.note", "None.");
}

function faultCard(known, place) {
  const about =
    place === 0
      ? html("p.note", "The customer said: ", html("q", worded(known.complaint.join(" "))))
      : html("p.note", "The readings are those of a car with this fault alone.");
  const title = place === 0 ? "The fault" : "The instructor's fault";
  return card(
    `fault-${place}`,
    title,
    null,
    faultSummary(known),
    about,
    html("h3", "A short way to it"),
    shortWay(known),
  );
}

export async function debrief() {
  const { name, debrief: told } = await request("debrief");
  const { heading, cases, mark, steps } = told;
  const isInstructor = query.has("key");
  return [
    card(
      "mark",
      `Debrief · ${jobTitle(heading)}`,
      link(isInstructor ? "All benches" : "Go on", home(), { class: "action primary", name: "home" }),
      html("h3.title", { id: "points" }, `${mark.points} of ${mark.out_of}`),
      html("p.note", html("bdi", name), ` · ${heading.lab} · ${heading.vehicle}`),
      markLines(mark),
    ),
    ...cases.map(faultCard),
    card("steps", isInstructor ? "Their steps" : "Your steps", null, ownSteps(steps)),
  ];
}
