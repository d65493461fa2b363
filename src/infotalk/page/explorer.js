// The explorer's keys, menus and buttons, and its start.

const MOVES_BY_KEY = {
  ArrowDown: () => stepRow(1),
  ArrowUp: () => stepRow(-1),
  ArrowRight: () => stepWord(1),
  ArrowLeft: () => stepWord(-1),
  Home: () => goTo(drawn.transcript.rows[0]),
  End: () => goTo(drawn.transcript.rows.at(-1)),
  n: () => stepPeak(1),
  p: () => stepPeak(-1),
  t: () => stepTopic(1),
  T: () => stepTopic(-1),
};

function handleKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/") {
    event.preventDefault();
    byId("search")?.focus();
  } else if (MOVES_BY_KEY[event.key]) {
    event.preventDefault();
    MOVES_BY_KEY[event.key]();
    if (isSelectionInSight()) revealSelection();
    const word = transcriptPane.querySelector(".current");
    if (word) showWordTip(word);
  }
}

// The button stays under the pointer for the next click, even if the menus above it take another line.
function onPress(id, move) {
  byId(id)?.addEventListener("click", ({ currentTarget: button }) => {
    const { top } = button.getBoundingClientRect();
    move();
    scrollBy(0, button.getBoundingClientRect().top - top);
  });
}

for (const pane of [chartPane, transcriptPane]) pane.addEventListener("keydown", handleKey);
onPress("zoom-in", () => zoomBy(1 / 2));
onPress("zoom-out", () => zoomBy(2));
onPress("whole", () => showSpan(null));
for (const [name, step] of Object.entries({ topic: stepTopic, peak: stepPeak, match: stepMatch })) {
  onPress(`next-${name}`, () => step(1));
  onPress(`previous-${name}`, () => step(-1));
}
byId("dialogue").addEventListener("change", ({ target }) => turnToDialogue(corpus.dialogues[target.selectedIndex]));
for (const name of ["speaker", "value", "topics"]) {
  byId(name).addEventListener("change", ({ target }) => choose({ [name]: target.value }));
}
for (const name of ["search", "scope"]) {
  byId(name)?.addEventListener("input", ({ target }) => {
    view[name] = target.value;
    showSearch();
    savePlace();
  });
}
byId("search")?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return; // in Chinese or Japanese, Enter also settles a character
  stepMatch(event.shiftKey ? -1 : 1);
  if (isSelectionInSight()) revealSelection();
});
// Not at each repeat of a held key: browsers limit how often the address may change.
for (const type of ["change", "click", "pointerup", "keyup"]) byId("explorer").addEventListener(type, () => savePlace());
window.addEventListener("hashchange", followAddress);
window.addEventListener("resize", () => showSpan(view.span));

offer("dialogue", corpus.dialogues.map(({ name }) => [name, name]));
followAddress();
