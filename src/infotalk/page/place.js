// The explorer's view, kept in the address so that Back, a reload and a copied link all return to it.
// An address counts utterances and words from 1: #explorer?dialogue=NAME&utterance=12&word=3&search=TEXT

const PLACE_PREFIX = "#explorer?";
const PAGE_TITLE = document.title;
// A report without words has no search, and does not pass on one that came in a link.
const CHOICES = ["speaker", "value", "topics", "search", "scope"].filter(byId);
const SCROLL_PAUSE = 200; // milliseconds; browsers limit how often the address may change
let hasExplored = false;
let pendingSave = null;

// A dialogue may lack what was chosen in another, such as labelled topics.
const isInForce = (choice) => byId(choice).value === view[choice];

function currentPlace() {
  const showsSelection = isListed(view.row) && isSelectionInSight();
  const isUntouched = view.row === null && view.top === 0;
  const place = {
    dialogue: view.dialogue.name,
    utterance: view.row !== null && view.row + 1,
    word: view.word !== null && view.word + 1,
    from: !showsSelection && !isUntouched && view.top + 1,
    zoom: view.span?.map((row) => row + 1).join("-"),
    ...Object.fromEntries(CHOICES.filter(isInForce).map((name) => [name, view[name]])),
  };
  return String(new URLSearchParams(Object.entries(place).filter(([, value]) => value)));
}

// While the address names another section, the place is kept in the browser's history alone.
function savePlace({ inAddress = true, asNewEntry = false } = {}) {
  const place = currentPlace();
  const hash = inAddress ? PLACE_PREFIX + place : location.hash;
  if (asNewEntry) history.pushState({ place }, "", hash);
  else if (place !== history.state?.place || hash !== location.hash) history.replaceState({ place }, "", hash);
  hasExplored = true;
  document.title = `${view.dialogue.name} · ${PAGE_TITLE}`;
}

function savePlaceSoon() {
  clearTimeout(pendingSave);
  pendingSave = setTimeout(savePlace, SCROLL_PAUSE);
}

// Opens another dialogue, so that Back returns to this one.
function turnToDialogue(dialogue) {
  savePlace();
  openDialogue(dialogue);
  savePlace({ asNewEntry: true });
}

// The index that a number in an address stands for, or null if it is not one from 1 to `count`.
function indexNamed(text, count) {
  const number = Number(text);
  return Number.isInteger(number) && number >= 1 && number <= count ? number - 1 : null;
}

// Opens as much of a place as this report has, and returns the names of the parts that it lacks.
function openPlace(place) {
  for (const name of CHOICES) view[name] = place[name] ?? "";
  if (byId("search")) [byId("search").value, byId("scope").value] = [view.search, view.scope === "all" ? "all" : "here"];
  const [opening] = corpus.dialogues;
  const dialogue = corpus.dialogues.find(({ name }) => name === (place.dialogue ?? opening.name));
  if (!dialogue) {
    openDialogue(opening, {});
    return ["dialogue"];
  }
  const rowNamed = (text) => indexNamed(text, dialogue.speaker.length);
  const [row, top] = [rowNamed(place.utterance), rowNamed(place.from)];
  const [first = null, last = null] = place.zoom?.split("-").map(rowNamed) ?? [];
  const span = first !== null && first < last ? [first, last] : null;
  openDialogue(dialogue, { row, word: indexNamed(place.word, Infinity), top: top ?? row ?? 0, span });
  if (row !== null && top === null) scrollToRow(row, "middle");
  const isShown = (name) => (name === "utterance" ? row !== null : byId(name).value === place[name]);
  return ["utterance", "speaker", "value", "topics"].filter((name) => place[name] && !isShown(name));
}

// A link may have been edited, or made from another report. Returns whether all of its place is here.
function returnTo(place) {
  const lacking = openPlace(place).map((name) => `the ${name} “${isolated(place[name])}”`);
  if (!lacking.length) return true;
  byId("notice").textContent = `The link asks for ${new Intl.ListFormat("en-GB").format(lacking)}, which the explorer `
    + `cannot find. You are looking at the dialogue “${isolated(view.dialogue.name)}”.`;
  byId("notice").hidden = false;
  return false;
}

function followAddress() {
  clearTimeout(pendingSave);
  const isInAddress = location.hash.startsWith(PLACE_PREFIX);
  const saved = isInAddress ? location.hash.slice(PLACE_PREFIX.length) : history.state?.place;
  const isHere = saved || !view.dialogue ? returnTo(Object.fromEntries(new URLSearchParams(saved))) : true;
  // An address that leads nowhere stays as it is, for the reader to see and mend.
  if (isHere && (saved || hasExplored)) savePlace({ inAddress: isInAddress || location.hash === "#explorer" });
  if (isInAddress) {
    byId("explorer").scrollIntoView();
    if (isSelectionInSight()) revealSelection();
  }
}
