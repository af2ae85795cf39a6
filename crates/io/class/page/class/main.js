// Every page of a class but the bench. The address says which: so each can be reloaded, and bookmarked.

import { debrief } from "./debrief.js";
import { joining, lobby } from "./lobby.js";
import { room } from "./room.js";
import { query, showTrouble } from "./shared.js";

function chosenPage() {
  if (query.has("job")) return debrief;
  if (query.has("key")) return room;
  return query.has("seat") ? lobby : joining;
}

async function build() {
  try {
    document.querySelector("main").replaceChildren(...(await chosenPage()()).filter(Boolean));
  } catch (error) {
    // A seat that has been given up leads back to the first page.
    if (error.cause === 403 && query.has("seat"))
      document.querySelector("main").replaceChildren(...joining(true));
    else showTrouble(`${error.message} Reload the page to try again.`);
  }
}

if (query.has("job")) document.addEventListener("units", build);
// The Back button would show the page as it was left.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
build();
