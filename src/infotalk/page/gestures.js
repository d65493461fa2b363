// What a mouse or a finger does in the chart and the transcript.

const LEAST_DRAG = 16; // pixels; a finger may slip nearly this far in a tap
let press = null; // the event that began the click or drag in the chart
let isDragging = false;

function showWordTip(word) {
  showTip(word.dataset.bits, word.getBoundingClientRect());
}

chartPane.addEventListener("pointerdown", (event) => {
  if (event.button !== 0 || !event.isPrimary) return;
  [press, isDragging] = [event, false];
  chartPane.setPointerCapture(event.pointerId); // a drag may end beyond the chart
});
chartPane.addEventListener("pointermove", (event) => {
  if (event.isPrimary && chartPane.hasPointerCapture(event.pointerId)) {
    isDragging ||= Math.abs(event.clientX - press.clientX) >= LEAST_DRAG;
    if (isDragging) drawn.chart.shade(press.clientX, event.clientX);
    return hideTip();
  }
  const row = drawn.chart.nearest(event);
  if (row === undefined || event.pointerType === "touch") return;
  showTip(describeUtterance(view.dialogue, drawn.choices, row), new DOMRect(event.clientX + 10, event.clientY));
});
chartPane.addEventListener("pointerup", (event) => {
  if (!isDragging || !chartPane.hasPointerCapture(event.pointerId)) return;
  const rows = drawn.chart.shade(press.clientX, event.clientX);
  if (!rows.length) return;
  showSpan([rows[0], rows.at(-1)]);
  scrollToRow(rows[0], "top");
});
chartPane.addEventListener("lostpointercapture", () => drawn.chart.shade(0, 0));
// Not at pointerup: a tap's click comes after that, and would land on whatever had been scrolled under the finger.
chartPane.addEventListener("click", () => {
  if (isDragging || !press) return;
  goTo(drawn.chart.nearest(press));
  revealSelection();
});

transcriptPane.addEventListener("mouseover", ({ target }) => (target.dataset.bits ? showWordTip(target) : hideTip()));
transcriptPane.addEventListener("click", ({ target }) => {
  const row = Number(target.closest("li")?.dataset.row);
  const word = drawn.transcript.wordsOf(row).indexOf(target);
  select(row, word < 0 ? null : word);
  if (word >= 0) showWordTip(target); // a finger cannot hover
});
transcriptPane.addEventListener("scroll", () => {
  if (transcriptPane.scrollTop === drawn.scrollTop) return; // it was the explorer that scrolled, not the reader
  hideTip();
  followScroll();
  savePlaceSoon();
});
for (const pane of [chartPane, transcriptPane]) {
  for (const type of ["mouseleave", "blur"]) pane.addEventListener(type, hideTip);
}
