// The explorer's state, and what the mouse and the keys do to it.

const byId = (id) => document.getElementById(id);
const { dialogues, values: valueLabels, peaksOf } = JSON.parse(byId("data").textContent);
const [svg, list, search] = ["chart", "transcript", "search"].map(byId);
const view = { dialogue: null, chart: null, transcript: null, row: null, word: -1, span: null, visited: false };
const PAGE_TITLE = document.title;
const FEWEST_IN_VIEW = 8; // utterances
const LEAST_DRAG = 10; // pixels

function offer(id, options, chosen = byId(id).value) {
  const select = byId(id);
  select.replaceChildren();
  for (const [value, label] of options) select.add(new Option(label, value, false, String(value) === chosen));
  select.parentElement.hidden = !options.length;
}

const lastRow = () => view.dialogue.speaker.length - 1;
const isShown = (row) => view.transcript.items[row]?.hidden === false;
const shownRows = () => [...view.dialogue.speaker.keys()].filter(isShown);

// What the menus ask for. Peaks were looked for in one value, and say nothing of the others.
function choices() {
  const { values, speaker, speakers, topics, peaks } = view.dialogue;
  const who = speakers.indexOf(byId("speaker").value);
  return {
    values: values[byId("value").value] ?? speaker.map(() => null),
    label: byId("value").selectedOptions[0]?.text ?? "",
    topics: topics[byId("topics").value] ?? [],
    peaks: byId("value").value === peaksOf ? peaks : [],
    speaker: who < 0 ? null : who,
    span: view.span,
  };
}

function valueText(row) {
  const value = view.dialogue.values[byId("value").value]?.[row] ?? null;
  return value === null ? "no value" : `${byId("value").value} ${value}`;
}

function summary(row) {
  const { speakers, speaker, start } = view.dialogue;
  const time = start && `${Math.floor(start[row] / 60)}:${String(Math.floor(start[row] % 60)).padStart(2, "0")}`;
  // The marks keep a right-to-left name from reordering what stands around it.
  const who = `\u2068${speakers[speaker[row]]}\u2069`;
  const peak = choices().peaks.includes(row) && "a peak";
  return [`Utterance ${row + 1}`, who, time, valueText(row), peak].filter(Boolean).join(" · ");
}

function showWordTip(word) {
  showTip(word.dataset.bits, word.getBoundingClientRect());
}

function redrawChart() {
  view.chart = drawChart(svg, view.dialogue, choices());
  view.chart.ring(view.row);
  const size = view.span[1] - view.span[0];
  byId("zoom-in").disabled = size <= FEWEST_IN_VIEW;
  byId("zoom-out").disabled = byId("whole").disabled = size === lastRow();
}

// Has the chart show about `size` utterances around the row `middle`.
function zoom(middle, size) {
  const kept = Math.min(lastRow(), Math.max(FEWEST_IN_VIEW, Math.round(size)));
  const first = Math.max(0, Math.min(lastRow() - kept, Math.round(middle - kept / 2)));
  view.span = [first, first + kept];
  redrawChart();
}

const zoomTo = (first, last) => zoom((first + last) / 2, last - first);

function zoomBy(factor) {
  const [first, last] = view.span;
  zoom(view.row ?? (first + last) / 2, (last - first) * factor);
}

function redraw() {
  view.transcript?.stop();
  view.transcript = drawTranscript(list, view.dialogue, choices(), valueText);
  for (const part of document.querySelectorAll(".of-peaks")) part.hidden = !choices().peaks.length;
  if (!isShown(view.row)) {
    view.row = null;
    byId("readout").textContent = "";
    list.removeAttribute("aria-activedescendant");
  }
  redrawChart();
  if (search) countMatches();
  select(view.row);
}

function openDialogue(number, { speaker = "", topics } = {}) {
  const dialogue = dialogues[number];
  Object.assign(view, { dialogue, row: null, span: [0, dialogue.speaker.length - 1] });
  byId("dialogue").value = number;
  offer("speaker", [["", "everyone"], ...dialogue.speakers.map((name) => [name, name])], speaker);
  offer("topics", Object.keys(dialogue.topics).map((kind) => [kind, kind]), topics);
  list.scrollTop = 0;
  redraw();
}

function select(row, centre = true) {
  if (!isShown(row)) return;
  const [item, [first, last]] = [view.transcript.items[row], view.span];
  list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  list.querySelector(".current")?.classList.remove("current");
  Object.assign(view, { row, word: -1 });
  tip.hidden = true;
  item.setAttribute("aria-selected", "true");
  list.setAttribute("aria-activedescendant", item.id);
  if (centre) list.scrollTop = item.offsetTop - Math.max(0, list.clientHeight - item.offsetHeight) / 2;
  if (row < first || row > last) zoom(row, last - first);
  view.chart.ring(row);
  byId("readout").textContent = summary(row);
}

// The same, and the page follows: in a narrow window the transcript lies below the chart.
function goTo(row) {
  select(row);
  if (isShown(row)) view.transcript.items[row].scrollIntoView({ block: "nearest" });
}

function stepRow(step, among = shownRows()) {
  const isNext = (row) => isShown(row) && (view.row === null || step * (row - view.row) > 0);
  goTo(step > 0 ? among.find(isNext) : among.findLast(isNext));
}

function stepWord(step) {
  if (view.row === null) stepRow(1);
  const words = view.transcript.wordsOf(view.row);
  if (!words.length) return;
  const forward = getComputedStyle(words[0]).direction === "rtl" ? -step : step;
  words[view.word]?.classList.remove("current");
  view.word = Math.max(0, Math.min(words.length - 1, view.word + forward));
  const word = words[view.word];
  word.classList.add("current");
  word.scrollIntoView({ block: "nearest" });
  showWordTip(word);
  byId("readout").textContent = `\u2068${word.textContent}\u2069: ${word.dataset.bits}`;
}

const wantedText = () => folded(search.value.trim());

// Each utterance that the search finds, as [dialogue, row]. The choice of speaker holds only within a dialogue.
function matches() {
  const wanted = wantedText();
  if (byId("scope").value === "all") return dialogues.flatMap((one, number) => rowsFound(one, wanted).map((row) => [number, row]));
  return rowsFound(view.dialogue, wanted).filter(isShown).map((row) => [dialogues.indexOf(view.dialogue), row]);
}

// Typing only marks and counts. The reader is moved by Enter and the arrows alone.
function countMatches() {
  const count = matches().length;
  const found = count ? `${count.toLocaleString("en")} ${count > 1 ? "matches" : "match"}` : "No match";
  byId("matches").textContent = wantedText() && found;
  view.transcript.mark(wantedText());
}

function stepMatch(step) {
  const [found, here] = [matches(), dialogues.indexOf(view.dialogue)];
  if (!found.length) return;
  const isNext = ([number, row]) => step * (number - here || row - (view.row ?? -1)) > 0;
  const next = step > 0 ? found.find(isNext) ?? found[0] : found.findLast(isNext) ?? found.at(-1);
  const [number, row] = next;
  if (number !== here || !isShown(row)) openDialogue(number);
  goTo(row);
  byId("matches").textContent = `${(found.indexOf(next) + 1).toLocaleString("en")} of ${found.length.toLocaleString("en")}`;
}

function notePlace(inAddress) {
  const [first, last] = view.span;
  const place = {
    dialogue: view.dialogue.name,
    utterance: view.row !== null && view.row + 1,
    speaker: byId("speaker").value,
    value: byId("value").selectedIndex > 0 && byId("value").value,
    topics: byId("topics").selectedIndex > 0 && byId("topics").value,
    zoom: last - first < lastRow() && `${first + 1}-${last + 1}`,
  };
  savePlace(place, { inAddress });
  view.visited = true;
  document.title = `${view.dialogue.name} · ${PAGE_TITLE}`;
}

// A link may have been edited, or made from another report: what it names in vain is passed over.
function returnTo(place) {
  offer("value", valueLabels, place.value ?? "");
  openDialogue(Math.max(0, dialogues.findIndex(({ name }) => name === place.dialogue)), { topics: "", ...place });
  const [, first, last] = place.zoom?.match(/^(\d+)-(\d+)$/) ?? [];
  if (first) zoomTo(first - 1, last - 1);
  select(place.utterance - 1);
}

function followAddress() {
  const [place, named] = [savedPlace(), location.hash.startsWith(PLACE_PREFIX)];
  if (place || !view.dialogue) returnTo(place ?? {});
  if (place || view.visited) notePlace(named || location.hash === "#explorer");
  if (named) byId("explorer").scrollIntoView();
}

const KEYS = {
  ArrowDown: () => stepRow(1),
  ArrowUp: () => stepRow(-1),
  ArrowRight: () => stepWord(1),
  ArrowLeft: () => stepWord(-1),
  Home: () => goTo(shownRows()[0]),
  End: () => goTo(shownRows().at(-1)),
  n: () => stepRow(1, choices().peaks),
  p: () => stepRow(-1, choices().peaks),
  "/": () => search?.focus(),
  Escape: () => { tip.hidden = true; },
};

for (const pane of [svg, list]) {
  pane.addEventListener("keydown", (event) => {
    if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    KEYS[event.key]();
  });
  for (const type of ["mouseleave", "blur"]) pane.addEventListener(type, KEYS.Escape);
}

let dragStart = null;
svg.addEventListener("pointerdown", (event) => {
  dragStart = event.clientX;
  svg.setPointerCapture(event.pointerId); // a drag may end beyond the chart
});
svg.addEventListener("pointermove", (event) => {
  const row = view.chart.nearest(event);
  if (dragStart !== null) view.chart.shade(dragStart, event.clientX);
  if (row !== undefined) showTip(summary(row), new DOMRect(event.clientX + 10, event.clientY));
});
svg.addEventListener("pointerup", (event) => {
  if (dragStart === null) return;
  const rows = view.chart.shade(dragStart, event.clientX);
  if (Math.abs(event.clientX - dragStart) < LEAST_DRAG) goTo(view.chart.nearest(event));
  else if (rows.length) {
    zoomTo(rows[0], rows.at(-1));
    select(rows.find(isShown));
  }
});
svg.addEventListener("lostpointercapture", () => {
  dragStart = null;
  view.chart.shade(0, 0);
});
list.addEventListener("mouseover", ({ target }) => (target.dataset.bits ? showWordTip(target) : KEYS.Escape()));
list.addEventListener("click", ({ target }) => {
  select(Number(target.closest("li")?.dataset.row), false);
  if (target.dataset.bits) showWordTip(target); // a finger cannot hover
});
byId("dialogue").addEventListener("change", (event) => openDialogue(Number(event.target.value)));
for (const id of ["speaker", "value", "topics"]) byId(id).addEventListener("change", redraw);
byId("zoom-in").addEventListener("click", () => zoomBy(1 / 2));
byId("zoom-out").addEventListener("click", () => zoomBy(2));
byId("whole").addEventListener("click", () => zoomTo(0, lastRow()));
if (search) {
  for (const control of [search, byId("scope")]) control.addEventListener("input", countMatches);
  search.addEventListener("keydown", (event) => event.key === "Enter" && stepMatch(event.shiftKey ? -1 : 1));
  byId("next").addEventListener("click", () => stepMatch(1));
  byId("previous").addEventListener("click", () => stepMatch(-1));
}
// Not at each repeat of a held key: browsers limit how often the address may change.
for (const type of ["change", "click", "pointerup", "keyup"]) byId("explorer").addEventListener(type, () => notePlace(true));
window.addEventListener("hashchange", followAddress);
window.addEventListener("resize", redrawChart);

const { bits } = dialogues[0];
byId("scale").hidden = !bits?.alone;
byId("scale-name").textContent = bits?.context ? "Words in context:" : "Words without context:";
offer("dialogue", dialogues.map((dialogue, number) => [number, dialogue.name]));
followAddress();
