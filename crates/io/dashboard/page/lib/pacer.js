// Skips what is out of date, so that a slow machine keeps up with the car and with the user.

/** After drawing, the page rests for this many times as long as the drawing took. */
const REST_FACTOR = 3;
const LONGEST_REST_MS = 1000;

const nextFrame = () => new Promise(requestAnimationFrame);
export const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

/** Hands values to `send` one at a time, leaving out those that a newer one has overtaken. */
export function latestOnly(send) {
  let [waiting, isSending] = [[], false];
  return async (value) => {
    waiting = [value];
    if (isSending) return;
    isSending = true;
    while (waiting.length > 0) await send(waiting.pop()).catch(reportError);
    isSending = false;
  };
}

/** Gives a function that has `draw` called soon, with the newest value that it has been given. */
export function paced(draw) {
  return latestOnly(async (value) => {
    await nextFrame();
    const startMs = performance.now();
    draw(value);
    // The browser lays out and paints before this timer fires.
    await pause(0);
    await pause(Math.min(REST_FACTOR * (performance.now() - startMs), LONGEST_REST_MS));
  });
}
