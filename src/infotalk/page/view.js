// What the explorer shows, and the moves that change it. The chart and the transcript are kept in step here.

const byId = (id) => document.getElementById(id);
const corpus = JSON.parse(byId("data").textContent);
const [chartPane, transcriptPane] = [byId("chart"), byId("transcript")];

const view = {
  dialogue: null,
  // What the reader has chosen. An empty choice is the default.
  speaker: "",
  value: "",
  topics: "",
  search: "",
  scope: "",
  // The reader's place. It outlasts a choice of speaker that hides it.
  row: null,
  word: null,
  top: 0, // the first row in sight
  span: null,
};
// What was last drawn from the view.
const drawn = { choices: null, plotted: [], chart: null, transcript: null, scrollTop: 0 };
const placesLeft = new Map(); // by dialogue

const lastRow = () => view.dialogue.speaker.length - 1;
const isListed = (row) => drawn.transcript.items.has(row);

function isSelectionInSight() {
  const [first, last] = drawn.transcript.inSight();
  return view.row !== null && first <= view.row && view.row <= last;
}

function middleInSight() {
  const [first, last] = drawn.transcript.inSight();
  const rows = drawn.transcript.rows.filter((row) => first <= row && row <= last);
  return rows[rows.length >> 1] ?? first;
}

// Fills a menu with pairs of a value and its label. Without the `chosen` value, it shows the first.
function offer(id, options, chosen) {
  const menu = byId(id);
  menu.replaceChildren(...options.map(([value, label]) => new Option(label, value, false, value === chosen)));
  menu.parentElement.hidden = !options.length;
  return menu.value;
}

// Shows the view's choices in the menus, and returns what they come to in this dialogue.
function applyChoices() {
  const { values, speaker, speakers, topics, peaks } = view.dialogue;
  view.speaker = offer("speaker", [["", "everyone"], ...speakers.map((name) => [name, name])], view.speaker);
  const topicKind = offer("topics", Object.keys(topics).map((kind) => [kind, kind]), view.topics);
  const valueName = offer("value", corpus.values.map(({ name, label }) => [name, label]), view.value);
  const value = corpus.values.find(({ name }) => name === valueName);
  return {
    values: values[valueName] ?? speaker.map(() => null),
    label: value?.label ?? "",
    unit: value?.unit ?? "",
    shading: shadingFor(view.dialogue, value?.shading ?? "context"),
    topics: topics[topicKind] ?? [],
    peaks: valueName === corpus.peaksOf ? peaks : [], // they say nothing of the other values
    speaker: view.speaker ? speakers.indexOf(view.speaker) : null,
  };
}

function drawKeys({ peaks, topics, shading }) {
  for (const part of document.querySelectorAll(".of-peaks")) part.hidden = !peaks.length;
  for (const part of document.querySelectorAll(".of-topics")) part.hidden = !topics.length;
  byId("scale").hidden = !shading;
  byId("scale-name").textContent = shading?.name;
  byId("scale-top").textContent = shading?.darkest;
}

function showSpan(span) {
  view.span = withEnoughPoints(drawn.plotted, span);
  drawn.chart = drawChart(chartPane, view.dialogue, { ...drawn.choices, span: view.span ?? [0, lastRow()] });
  drawn.chart.ring(view.row);
  drawn.chart.underline(drawn.transcript.inSight());
  byId("zoom-in").disabled = pointsIn(drawn.plotted, view.span) <= FEWEST_POINTS;
  byId("zoom-out").disabled = byId("whole").disabled = !view.span;
}

function showSelection() {
  transcriptPane.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  transcriptPane.querySelector(".current")?.classList.remove("current");
  const item = drawn.transcript.items.get(view.row);
  const word = drawn.transcript.wordsOf(view.row)[view.word];
  item?.setAttribute("aria-selected", "true");
  word?.classList.add("current");
  transcriptPane.setAttribute("aria-activedescendant", item?.id ?? "");
  drawn.chart.ring(view.row);
  const ofWord = word ? `“${isolated(word.textContent)}”: ${word.dataset.bits} · ` : "";
  byId("readout").textContent = item ? ofWord + describeUtterance(view.dialogue, drawn.choices, view.row) : "";
}

function redraw() {
  const choices = applyChoices();
  const isPlotted = (row) => choices.values[row] !== null && [null, view.dialogue.speaker[row]].includes(choices.speaker);
  drawn.transcript?.stop();
  drawn.choices = choices;
  drawn.plotted = [...choices.values.keys()].filter(isPlotted);
  drawn.transcript = drawTranscript(transcriptPane, view.dialogue, choices, corpus.tags);
  drawn.transcript.scrollTo(view.top, "top");
  drawn.scrollTop = transcriptPane.scrollTop;
  drawKeys(choices);
  showSpan(view.span);
  showSelection();
  showSearch();
}

// Changes the speaker, the value or the kind of topics, and leaves the reader where they were.
function choose(changes) {
  const wasInSight = isListed(view.row) && isSelectionInSight();
  Object.assign(view, changes);
  redraw();
  if (wasInSight && isListed(view.row) && !isSelectionInSight()) scrollToRow(view.row, "middle");
}

// A dialogue opens where the reader left it, unless a `place` is given.
function openDialogue(dialogue, place = placesLeft.get(dialogue)) {
  placesLeft.set(view.dialogue, { row: view.row, word: view.word, top: view.top, span: view.span });
  Object.assign(view, { dialogue, row: null, word: null, top: 0, span: null }, place);
  byId("dialogue").selectedIndex = corpus.dialogues.indexOf(dialogue);
  byId("notice").hidden = true;
  redraw();
}

// Takes note of where the transcript has been scrolled to.
function noteScroll() {
  const inSight = drawn.transcript.inSight();
  drawn.scrollTop = transcriptPane.scrollTop;
  view.top = inSight[0];
  drawn.chart.underline(inSight);
}

function scrollToRow(row, where) {
  drawn.transcript.scrollTo(row, where);
  noteScroll();
}

function panTo(row) {
  showSpan(spanAround(drawn.plotted, row, pointsIn(drawn.plotted, view.span)));
}

// When the reader scrolls the transcript past an edge of the chart, the chart follows.
function followScroll() {
  noteScroll();
  if (!view.span) return;
  const [first, last] = drawn.transcript.inSight();
  const [isPastStart, isPastEnd] = [first < view.span[0], last > view.span[1]];
  if (isPastStart !== isPastEnd) panTo(middleInSight());
}

function zoomBy(factor) {
  const middle = isSelectionInSight() ? view.row : middleInSight();
  showSpan(spanAround(drawn.plotted, middle, factor * pointsIn(drawn.plotted, view.span)));
}

function select(row, word = null) {
  if (!isListed(row)) return;
  Object.assign(view, { row, word });
  hideTip();
  if (view.span && (row < view.span[0] || row > view.span[1])) panTo(row);
  showSelection();
}

function goTo(row, where = "middle") {
  if (!isListed(row)) return;
  select(row);
  scrollToRow(row, where);
}

// Scrolls the page too, if it must: in a narrow window the transcript lies below the chart.
function revealSelection() {
  const selection = transcriptPane.querySelector(".current") ?? drawn.transcript.items.get(view.row);
  if (!selection) return;
  selection.scrollIntoView({ block: "nearest" });
  noteScroll();
}

// A step starts from the selected row or, if the reader has scrolled away from that, from just above what is in sight.
function stepOrigin() {
  return isSelectionInSight() ? view.row : drawn.transcript.inSight()[0] - 0.5;
}

// Goes to the next of some rows, in the `direction` 1 or -1.
function stepAmong(rows, direction, where) {
  const origin = stepOrigin();
  const isAhead = (row) => isListed(row) && direction * (row - origin) > 0;
  goTo(direction > 0 ? rows.find(isAhead) : rows.findLast(isAhead), where);
}

const stepRow = (direction) => stepAmong(drawn.transcript.rows, direction);
const stepPeak = (direction) => stepAmong(drawn.choices.peaks, direction);
const stepTopic = (direction) => stepAmong(drawn.choices.topics.map(([first]) => first), direction, "top");

function stepWord(direction) {
  if (!isListed(view.row)) stepRow(1);
  const words = drawn.transcript.wordsOf(view.row);
  if (!words.length) return;
  const forward = getComputedStyle(words[0]).direction === "rtl" ? -direction : direction;
  select(view.row, Math.max(0, Math.min(words.length - 1, (view.word ?? -1) + forward)));
}

// Each utterance that the search finds, as its dialogue's number and its row. A chosen speaker holds in every dialogue.
function searchMatches() {
  const query = queryOf(view.search);
  if (!query) return [];
  return corpus.dialogues.flatMap((dialogue, number) => {
    if (view.scope !== "all" && dialogue !== view.dialogue) return [];
    const isOwn = (row) => !view.speaker || dialogue.speakers[dialogue.speaker[row]] === view.speaker;
    return rowsFound(dialogue, query).filter(isOwn).map((row) => ({ number, row }));
  });
}

// Typing only marks and counts. The reader is moved by Enter and the arrows alone.
function showSearch() {
  if (!view.dialogue.words) return;
  const [query, count] = [queryOf(view.search), searchMatches().length];
  const counted = count ? `${count.toLocaleString("en")} ${count > 1 ? "matches" : "match"}` : "No match";
  byId("matches").textContent = query ? counted : "";
  drawn.transcript.mark(query);
}

// After the last match comes the first.
function stepMatch(direction) {
  const [matches, here, origin] = [searchMatches(), corpus.dialogues.indexOf(view.dialogue), stepOrigin()];
  if (!matches.length) return;
  const isAhead = ({ number, row }) => direction * (number === here ? row - origin : number - here) > 0;
  const match = direction > 0 ? matches.find(isAhead) ?? matches[0] : matches.findLast(isAhead) ?? matches.at(-1);
  if (match.number !== here) turnToDialogue(corpus.dialogues[match.number]);
  goTo(match.row);
  const [place, count] = [matches.indexOf(match) + 1, matches.length].map((number) => number.toLocaleString("en"));
  byId("matches").textContent = `${place} of ${count}`;
}
