// A student's way in: joining, and then their jobs and marks.

import { html, setText } from "../lib/dom.js";
import { change, request } from "../lib/server.js";
import { button, card, confirmed, form } from "../lib/widgets.js";
import { address, jobTitle, link, query, worded } from "./shared.js";

/** Where the browser keeps `{ name, seat }`, for a student who comes back by the first page. */
const REMEMBERED = "student";

const remembered = () => JSON.parse(localStorage.getItem(REMEMBERED));

function labelled(label, attributes) {
  return html("label.field", label, html("input", { type: "text", required: "", ...attributes }));
}

/** `hasLostSeat` is for an address that the server no longer knows. */
export function joining(hasLostSeat) {
  if (hasLostSeat && remembered()?.seat === query.get("seat")) localStorage.removeItem(REMEMBERED);
  const trouble = html(
    "p.trouble",
    { role: "alert" },
    hasLostSeat && "That address is no longer a student's. Join again.",
  );
  async function join({ elements: { code, student } }) {
    try {
      const { seat } = await request("join", { code: code.value, name: student.value });
      localStorage.setItem(REMEMBERED, JSON.stringify({ name: student.value, seat }));
      location.assign(`./?seat=${seat}`);
    } catch (error) {
      setText(trouble, error.message);
    }
  }
  const fields = form(
    "joining",
    join,
    labelled("Class code", {
      name: "code",
      value: query.get("code"),
      autocapitalize: "characters",
      autocomplete: "off",
    }),
    labelled("Your name", { name: "student", maxlength: 60, autocomplete: "name" }),
    html("button.primary", { name: "join" }, "Join"),
    trouble,
  );
  const before = remembered();
  const back = before && link(`Go on as ${before.name}`, `./?${new URLSearchParams({ seat: before.seat })}`);
  return [
    before && card("return", "Welcome back", null, back),
    card("join", "Join the class", null, fields),
  ].filter(Boolean);
}

function marking({ repair, proof, per_wasted_part, time_allowed_s, per_10_min_late, per_100_g_vented }) {
  const rules = [
    `${repair} points if you hand the car back sound, and ${proof} more if it has passed the performance test after your repair.`,
    `${per_wasted_part} off for each part or repair that cured nothing, or was more than the fault needed.`,
    `You have ${Math.ceil(time_allowed_s / 60)} minutes on the car's clock, besides the time of the right repair and of one test. Then ${per_10_min_late} off for each 10 minutes. Skipped time counts, and the clock stops while you are away.`,
    worded(`${per_100_g_vented} off for each 100 g of refrigerant that you let into the air.`),
  ];
  return html(
    "ul.rules",
    rules.map((it) => html("li", it)),
  );
}

export async function lobby() {
  const { name, lab, inHand, marked, finished } = await request("lobby");
  const start = async (isMarked) =>
    (await change("start", { marked: isMarked })) && location.assign(address("bench"));
  const next = marked < lab.jobs;
  const actions = inHand
    ? link(`Back to the car: ${jobTitle(inHand)}`, address("bench"), {
        class: "action primary",
        name: "resume",
      })
    : [
        next &&
          button(`Start job ${marked + 1} of ${lab.jobs}`, () => start(true), {
            class: "primary",
            name: "start",
          }),
        lab.practice &&
          button("Practise, with hints and no record in the marks", () => start(false), { name: "practise" }),
      ];
  const row = ({ heading, points, outOf }, job) =>
    html(
      "li",
      html("span", html("b", jobTitle(heading)), ` · ${heading.lab} · ${heading.vehicle}`),
      html("b", `${points} of ${outOf}`),
      link("Debrief", address("./", { job })),
    );
  const leave = confirmed(
    "Sign out of this browser",
    "Only this page's address, or the instructor, gets you back. Go on?",
    () => {
      localStorage.removeItem(REMEMBERED);
      location.replace("./");
    },
  );
  return [
    card(
      "lab",
      "The lab",
      html("span", { id: "student" }, html("bdi", name)),
      html("h3.title", lab.name),
      html("p", lab.description),
      !next && lab.jobs > 0 && html("p.status", { "data-tone": "good" }, "You have done every marked job."),
      html("div.buttons", actions),
    ),
    finished.length > 0 && card("finished", "Your jobs", null, html("ul.rows", finished.map(row))),
    card("marking", "How a job is marked", null, marking(lab.marking)),
    html("div.buttons", leave),
  ];
}
