// What the pages of a class have in common.

import { html, setText } from "../lib/dom.js";
import { inOwnUnits } from "../lib/format.js";
import { pause } from "../lib/pacer.js";
import { request } from "../lib/server.js";
import { titleOf } from "../lib/words.js";

const POLL_MS = 1000;

export const query = new URLSearchParams(location.search);

/** The address of a page, for the same student or instructor. */
export function address(path, more = {}) {
  const own = query.has("key") ? { key: query.get("key") } : { seat: query.get("seat") };
  return `${path}?${new URLSearchParams({ ...own, ...more })}`;
}

export const home = () => address(query.has("key") ? "instructor" : "./");

export const link = (label, href, ...parts) => html("a.action", { href }, label, parts);

/** One of the server's sentences, with the titles of its values and in the user's units. */
export function worded(text) {
  return inOwnUnits(text).replace(/`(\w+\.\w+)`/g, (_, name) => `“${titleOf(name)}”`);
}

export function jobTitle({ number }) {
  return number ? `Job ${number}` : "Practice";
}

export function showTrouble(text) {
  const notice = document.getElementById("outage");
  setText(notice, text);
  notice.hidden = !text;
}

/** Asks again and again, for as long as `element` is on the page and that is in sight. */
export async function poll(element, path, onAnswer, onError) {
  do {
    if (!document.hidden) await request(path).then(onAnswer, onError);
    await pause(POLL_MS);
  } while (element.isConnected);
}
