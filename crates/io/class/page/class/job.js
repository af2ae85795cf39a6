// The job's card, above the dashboard's own: the complaint, hints, and handing the car back.

import { html, refiller, setText } from "../lib/dom.js";
import { measure } from "../lib/format.js";
import { change, request } from "../lib/server.js";
import { button, card, setStatus } from "../lib/widgets.js";
import { lookIn } from "./look-in.js";
import { address, home, jobTitle, link, query, worded } from "./shared.js";

export const isLookingIn = query.has("key");

if (isLookingIn) setText(document.getElementById("audience"), "Instructor");

// Before the touch screen's sheet, which overrides the rest.
document
  .querySelector('[href="styles/touch.css"]')
  .before(html("link", { rel: "stylesheet", href: "class/class.css" }));

/** Only what the student can see for themselves. */
function looseEnds({ values, job: { hasPassedTest } }) {
  return [
    values["workshop.job"] !== "none" && "The cart has not finished its work.",
    values["workshop.unplugged"]?.length > 0 && "Something is still unplugged.",
    values["workshop.clutch_jumper"] && "The jumper is still on the clutch.",
    !hasPassedTest && "It has not passed the performance test since your last work on it.",
  ].filter(Boolean);
}

function handingBack() {
  const warnings = html("ul.rules");
  async function handBack() {
    try {
      location.assign(address("./", await request("hand-back", {})));
    } catch (error) {
      warnings.replaceChildren(html("li.trouble", error.message));
    }
  }
  const dialog = html(
    "dialog",
    { "aria-label": "Hand the car back" },
    html("h3", "Hand the car back?"),
    html("p", "The job is then marked, and cannot be taken up again."),
    warnings,
    html(
      "div.buttons",
      button("Hand it back", handBack, { class: "primary", name: "confirm-hand-back" }),
      button("Not yet", () => dialog.close(), { autofocus: "" }),
    ),
  );
  return {
    element: dialog,
    ask(state) {
      warnings.replaceChildren(...looseEnds(state).map((it) => html("li.trouble", it)));
      dialog.showModal();
    },
  };
}

/** A hint may come while the card is out of sight. */
function news() {
  const text = html("span");
  const element = html(
    "div.news",
    { role: "status", hidden: "" },
    text,
    button("OK", () => (element.hidden = true)),
  );
  let seen = null;
  return {
    element,
    update(notes) {
      if (seen != null && notes.length > seen && !isLookingIn) {
        setText(text, worded(notes.at(-1)));
        element.hidden = false;
      }
      seen = notes.length;
    },
  };
}

function jobCard() {
  let latest = null;
  const [body, proof, leaving, notice] = [html("div.job-sheet"), html("span.status"), handingBack(), news()];
  const hint = button("Hint", () => change("own-hint", {}), { name: "own-hint", hidden: "" });
  const handBack = button("Hand the car back", () => leaving.ask(latest), {
    class: "primary",
    name: "hand-back",
  });
  const show = refiller(body, ({ heading, description, airC, complaint, notes }) => [
    html("p.note", `${jobTitle(heading)} · ${heading.lab} · ${heading.vehicle} · ${measure(airC, "°C")}`),
    html("p.complaint", html("q", worded(complaint.join(" ")))),
    html("p.note", description),
    html(
      "ul.notes",
      notes.map((it) => html("li", worded(it))),
    ),
  ]);
  const own = isLookingIn ? link("All benches", home()) : [link("My jobs", home()), hint, handBack];
  return {
    element: card(
      "job-card",
      "The customer says",
      [proof, html("div.buttons", own)],
      body,
      leaving.element,
      notice.element,
    ),
    update(state) {
      handBack.disabled = !state.job;
      if (!state.job) return;
      latest = state;
      const { hasPassedTest, ...sheet } = state.job;
      show(sheet);
      notice.update(sheet.notes);
      hint.hidden = sheet.heading.number != null;
      setStatus(
        proof,
        hasPassedTest ? "good" : "idle",
        `Performance test ${hasPassedTest ? "passed" : "not passed yet"}`,
      );
    },
  };
}

export const jobCards = isLookingIn ? [jobCard, lookIn] : [jobCard];
