// The page's two ways to the server: one stream in, and JSON requests out.

import { sentence } from "./format.js";
import { latestOnly, pause } from "./pacer.js";

const SILENCE_MS = 5000;
const RETRY_MS = 1000;
const DRAG_PERIOD_MS = 80;
const REFUSAL_SHOWN_MS = 8000;
const NO_ANSWER = "The server does not answer.";

/** The page's own query goes with it, since in a class that says who is asking. */
export function withQuery(path, more = {}) {
  const query = new URLSearchParams({ ...Object.fromEntries(new URLSearchParams(location.search)), ...more });
  return query.size > 0 ? `${path}?${query}` : path;
}

async function call(path, options, query) {
  const response = await fetch(withQuery(`api/${path}`, query), options).catch(() =>
    Promise.reject(new Error(NO_ANSWER)),
  );
  if (!response.ok) throw new Error(sentence(await response.text()), { cause: response.status });
  return response;
}

/** A GET, or with a body a POST. It throws the server's reason for a refusal, with the status as its cause. */
export async function request(path, body, query) {
  const post = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  return (await call(path, body && post, query)).json();
}

let lastChange = Promise.resolve();
let refusalTimer;

/** Posts changes in the order in which the user made them, and shows a refusal. Gives whether it was made. */
export function change(path, body, query) {
  const notice = document.getElementById("refusal");
  lastChange = lastChange.then(async () => {
    const refusal = await request(path, body, query).then(
      () => null,
      (error) => error.message,
    );
    notice.textContent = refusal;
    notice.hidden = !refusal;
    clearTimeout(refusalTimer);
    refusalTimer = setTimeout(() => (notice.hidden = true), REFUSAL_SHOWN_MS);
    return !refusal;
  });
  return lastChange;
}

export function set(name, value) {
  return change("set", { name, value: String(value) });
}

/** For a control that is dragged: it sends the newest value, at a rate that a class's server admits. */
export function dragging(name) {
  return latestOnly((value) => Promise.all([set(name, value), pause(DRAG_PERIOD_MS)]));
}

export function fastForward(seconds) {
  return change("bay", { do: "fast-forward", seconds });
}

/** Reads the stream until it ends, falls silent, or the page is hidden. It throws if there is none. */
async function read(onLine) {
  const stop = new AbortController();
  const abort = () => stop.abort();
  document.addEventListener("visibilitychange", () => document.hidden && abort(), { signal: stop.signal });
  let watchdog = setTimeout(abort, SILENCE_MS);
  try {
    const response = await call("stream", { signal: stop.signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (;;) {
      const { value } = await reader.read().catch(() => ({}));
      if (value === undefined) return;
      clearTimeout(watchdog);
      watchdog = setTimeout(abort, SILENCE_MS);
      const lines = (unfinished + value).split("\n");
      unfinished = lines.pop();
      for (const line of lines) await onLine(JSON.parse(line));
    }
  } finally {
    clearTimeout(watchdog);
    abort();
  }
}

/** Follows the server for ever. A hidden page lets go, as a browser has only six connections to a host. */
export async function follow({ onLine, onLoss }) {
  for (;;) {
    const reason = await read(onLine).then(
      () => NO_ANSWER,
      (error) => error.message,
    );
    onLoss(document.hidden ? null : reason);
    await new Promise((resume) => {
      if (document.hidden) document.addEventListener("visibilitychange", resume, { once: true });
      else setTimeout(resume, RETRY_MS);
    });
  }
}
