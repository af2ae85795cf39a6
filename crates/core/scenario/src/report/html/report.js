// A cursor on each timeline, with the values under it. The page is complete without this.

/** The value of a curve at `x` percent of the time: that of its last point before. */
function valueAt(curve, x) {
  for (const { points } of curve.children) {
    const all = Array.from(points);
    if (x >= all[0].x && x <= all.at(-1).x) {
      return String(Number((0 - all.findLast((point) => point.x <= x).y).toPrecision(6)));
    }
  }
  return "unknown";
}

function moveCursor(timeline, clientX) {
  const overlay = timeline.querySelector(".overlay").getBoundingClientRect();
  const cursor = timeline.querySelector(".cursor");
  const share = (clientX - overlay.left) / overlay.width;
  cursor.hidden = !(share >= 0 && share <= 1);
  const x = cursor.hidden ? 100 : 100 * share;
  cursor.style.left = `${x}%`;
  cursor.firstChild.value = `${Number(((x / 100) * timeline.dataset.seconds).toPrecision(4))} s`;
  const readouts = timeline.querySelectorAll(".legend output");
  timeline.querySelectorAll("svg g").forEach((curve, place) => (readouts[place].value = valueAt(curve, x)));
  for (const readout of timeline.querySelectorAll(".name output")) {
    const bar = Array.from(readout.parentNode.nextSibling.children).findLast((it) => parseFloat(it.style.left) <= x);
    readout.value = cursor.hidden ? "" : bar.title.split(",")[0];
  }
}

for (const timeline of document.querySelectorAll(".timeline")) {
  timeline.addEventListener("pointermove", (event) => moveCursor(timeline, event.clientX));
  timeline.addEventListener("pointerleave", () => moveCursor(timeline, NaN));
}

function openLinkedRun() {
  document.getElementById(location.hash.slice(1))?.setAttribute("open", "");
}
addEventListener("hashchange", openLinkedRun);
openLinkedRun();
