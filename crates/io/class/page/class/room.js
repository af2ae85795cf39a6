// The instructor's page: how to join, and every bench at a glance.

import { html, refiller, setAttribute, setText } from "../lib/dom.js";
import { clock, measure } from "../lib/format.js";
import { change, request } from "../lib/server.js";
import { card, confirmed, setStatus } from "../lib/widgets.js";
import { address, jobTitle, link, poll, showTrouble, worded } from "./shared.js";

function standing({ bench, isAttending, mayRejoin, finished }, lab) {
  if (mayRejoin) return ["warn", "May join again"];
  if (bench) return isAttending ? ["good", "At work"] : ["warn", "Away"];
  const marked = finished.filter(({ heading }) => heading.lab === lab.name && heading.number).length;
  return ["idle", marked > 0 && marked >= lab.jobs ? "Finished" : "No car"];
}

function progress({ faults, outcome }, showsAnswers) {
  const chip = (text, isBad) => html(isBad ? "span.chip.bad" : "span.chip", text);
  const isRepaired = outcome.shortcomings.length === 0;
  return [
    showsAnswers && faults.map((it) => chip(it)),
    showsAnswers && chip(isRepaired ? "repaired" : "not repaired"),
    outcome.has_passed_test && chip("test passed"),
    showsAnswers && outcome.wasted.length > 0 && chip(`${outcome.wasted.length} wasted`, true),
    outcome.vented_g > 0 && chip(`${measure(outcome.vented_g, "g")} vented`, true),
  ].flat();
}

function tile({ id: student, name }) {
  const [status, job, lastStep] = [html("span.status"), html("p"), html("p.note.last-step")];
  const [chips, marks] = [html("div.buttons.chips"), html("div.buttons.marks-so-far")];
  const look = link("Look in", address("bench", { student }), { name: "look-in" });
  const errand = (label, question, path) =>
    confirmed(label, question, () => change(path, {}, { student }), { name: path });
  const more = html(
    "details",
    html("summary", "More"),
    html(
      "div.buttons",
      errand("Let them join again", "Their address stops working. Go on?", "let-rejoin"),
      errand("Remove", "Delete them, with their marks?", "remove"),
    ),
  );
  const showChips = refiller(chips, ([bench, showsAnswers]) => (bench ? progress(bench, showsAnswers) : []));
  const showMarks = refiller(marks, (finished) =>
    finished.map(({ heading, points, outOf }, place) =>
      link(`${jobTitle(heading)}: ${points}/${outOf}`, address("instructor", { student, job: place }), {
        title: heading.lab,
      }),
    ),
  );
  const heading = html("div.heading", html("h3", html("bdi", name)), status);
  return {
    element: html(
      "li.card.tile",
      { "data-student": student },
      heading,
      job,
      chips,
      lastStep,
      marks,
      html("div.foot", look, more),
    ),
    update(now, lab, showsAnswers) {
      const { bench, finished } = now;
      setStatus(status, ...standing(now, lab));
      setText(
        job,
        bench ? `${jobTitle(bench.heading)} · ${bench.heading.vehicle} · ${clock(bench.outcome.time_s)}` : "",
      );
      setText(lastStep, bench?.lastStep ? worded(bench.lastStep.text) : "");
      setAttribute(look, "hidden", bench ? null : "");
      showChips([bench, showsAnswers]);
      showMarks(finished);
    },
  };
}

function invitation({ lab, code, url, warnings }) {
  const isLocal = /^(localhost|127\.|\[::1\])/.test(new URL(url).hostname);
  return card(
    "invitation",
    "The class",
    link("Download the marks", address("api/marks.csv"), { name: "marks", download: "marks.csv" }),
    html("h3.title", lab.name),
    html(
      "p.invite",
      html("a", { href: url }, new URL(url).origin),
      html("span", "Code ", html("b", { id: "code" }, code)),
    ),
    isLocal &&
      html(
        "p.note",
        "That address works on this machine alone. To open the class to a room, start it with --listen 0.0.0.0.",
      ),
    warnings.length > 0 &&
      html(
        "details",
        html("summary", "What is left out of this lab, or may be unfair"),
        html(
          "ul.rules",
          warnings.map((it) => html("li", it)),
        ),
      ),
  );
}

export async function room() {
  let latest = await request("room");
  const [tiles, list, count] = [new Map(), html("ul.tiles"), html("h2", { id: "count" })];
  const answers = html("input", { type: "checkbox", name: "answers", change: () => show(latest) });
  function show(now) {
    latest = now;
    showTrouble("");
    const students = now.students.toSorted((a, b) =>
      a.name.localeCompare(b.name, undefined, { numeric: true }),
    );
    const atWork = students.filter((it) => it.bench && it.isAttending).length;
    setText(
      count,
      students.length > 0 ? `${students.length} joined, ${atWork} at work` : "Nobody has joined yet",
    );
    for (const it of students) {
      if (!tiles.has(it.id)) tiles.set(it.id, tile(it));
      tiles.get(it.id).update(it, now.lab, answers.checked);
    }
    const wanted = students.map((it) => tiles.get(it.id).element);
    const isSame =
      wanted.length === list.children.length && wanted.every((it, place) => it === list.children[place]);
    if (!isSame) list.replaceChildren(...wanted);
  }
  show(latest);
  poll(list, "room", show, (error) => showTrouble(`${error.message} Trying again every second.`));
  document.querySelector("main").classList.add("wide");
  return [
    invitation(latest),
    html("div.heading", count, html("label.check", answers, "Show the answers")),
    list,
  ];
}
