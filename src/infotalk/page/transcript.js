// The transcript. Its text only ever goes into textContent and attributes, so markup in it stays text.

const DEEPEST_SHADE = 0.85;
const SHADINGS = {
  context: { name: "Words in context:", darkest: 20, bitsOf: (bits, word) => bits.context[word] },
  alone: { name: "Words without context:", darkest: 20, bitsOf: (bits, word) => bits.alone[word] },
  saved: { name: "Saved by the context:", darkest: 10, bitsOf: (bits, word) => bits.alone[word] - bits.context[word] },
};
const LEAST_IN_SIGHT = 12; // pixels; a row of which less shows is not being read

// The shading of that name, or the nearest that the model's scores allow. Null if it scored no word.
function shadingFor({ bits }, name) {
  if (!bits?.alone) return null;
  return SHADINGS[bits.context ? name : "alone"];
}

function element(parent, tag, className, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function addTopicHeading(item, dialogue, [, , label, initiator]) {
  const heading = element(item, "div", "topic");
  element(heading, "bdi", "topic-label", label);
  if (initiator !== null) heading.append(` · initiator: ${isolated(dialogue.speakers[initiator])}`);
}

// Lists a dialogue's utterances, with their `tags`. Returns ways to find and mark them.
// If a speaker is chosen, the line with which another begins a topic stays, so that each heading is in its true place.
function drawTranscript(list, dialogue, choices, tags) {
  const { speaker, shading } = choices;
  const [peaks, lanes] = [new Set(choices.peaks), lanesOf(dialogue)];
  const topicAt = new Map(choices.topics.map((topic) => [topic[0], topic]));
  const isOwn = (row) => speaker === null || dialogue.speaker[row] === speaker;
  const rows = [...dialogue.speaker.keys()].filter((row) => isOwn(row) || topicAt.has(row));
  const firstWord = [0];
  for (const words of dialogue.words ?? []) firstWord.push(firstWord.at(-1) + (Array.isArray(words) ? words.length : 0));
  const [items, wordElements] = [new Map(), new Map()];
  let query = null;

  function markFound(words, row) {
    const found = query && isOwn(row) ? wordsFound(dialogue.words[row], query) : [];
    words.forEach((word, index) => word.classList.toggle("found", Boolean(found[index])));
  }

  function addWord(said, text, index) {
    const word = element(said, "span", "word", text.trimEnd());
    said.append(text.slice(word.textContent.length));
    word.dataset.bits = describeBits(dialogue.bits, index);
    if (shading) {
      const share = shading.bitsOf(dialogue.bits, index) / shading.darkest;
      word.style.setProperty("--depth", DEEPEST_SHADE * Math.max(0, Math.min(1, share)));
    }
    return word;
  }

  // A long dialogue has too many words to give each an element, so that waits until its row is near the view.
  function wordsOf(row) {
    if (!wordElements.has(row) && items.has(row) && Array.isArray(dialogue.words?.[row])) {
      const said = items.get(row).querySelector(".said");
      said.replaceChildren();
      wordElements.set(row, dialogue.words[row].map((text, index) => addWord(said, text, firstWord[row] + index)));
      markFound(wordElements.get(row), row);
    }
    return wordElements.get(row) ?? [];
  }
  const watcher = new IntersectionObserver(
    (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => wordsOf(Number(entry.target.dataset.row))),
    { root: list, rootMargin: "600px" },
  );

  const fragment = new DocumentFragment();
  for (const row of rows) {
    const who = dialogue.speaker[row];
    const item = element(fragment, "li", isOwn(row) ? "" : "of-another");
    Object.assign(item, { id: `utterance-${row + 1}`, role: "option" });
    item.dataset.row = row;
    if (topicAt.has(row)) addTopicHeading(item, dialogue, topicAt.get(row));
    element(item, "span", "position", `${peaks.has(row) ? "▲ " : ""}${row + 1}`);
    element(item, "span", "time", timeOf(dialogue, row));
    element(item, "bdi", "who", dialogue.speakers[who]).style.borderColor = lanes.colours[lanes.of[who]];
    const line = Object.assign(element(item, "div", "line"), { dir: "auto" });
    const text = dialogue.words ? textOf(dialogue.words[row]) : describeValue(choices, row);
    element(line, "span", text.trim() ? "said" : "said wordless", text.trim() ? text : "(no words)");
    for (const tag of dialogue.tags?.[row] ?? []) element(line, "bdi", `tag ${tags[tag].kind}`, tags[tag].label);
    if (dialogue.words) watcher.observe(item);
    items.set(row, item);
  }
  const longest = (texts) => texts.reduce((most, text) => Math.max(most, text.length), 0);
  list.style.setProperty("--name-width", `${longest(dialogue.speakers) + 2}ch`);
  list.style.setProperty("--time-width", `${0.8 * longest(rows.map((row) => timeOf(dialogue, row)))}ch`);
  list.replaceChildren(fragment);

  const topOf = (row) => items.get(row).offsetTop;
  const bottomOf = (row) => topOf(row) + items.get(row).offsetHeight;
  return {
    rows,
    items,
    wordsOf,
    stop: () => watcher.disconnect(),
    // The first and last rows that the reader can see.
    inSight() {
      const first = firstIndexWhere(rows, (row) => bottomOf(row) > list.scrollTop + LEAST_IN_SIGHT);
      const after = firstIndexWhere(rows, (row) => topOf(row) > list.scrollTop + list.clientHeight - LEAST_IN_SIGHT);
      return [rows[first] ?? rows[0], rows[after - 1] ?? rows[0]];
    },
    // Puts a row, or the next that is listed, at the "top" or in the "middle".
    scrollTo(wanted, where) {
      const row = rows.find((listed) => listed >= wanted) ?? rows.at(-1);
      const room = Math.max(0, list.clientHeight - items.get(row).offsetHeight);
      list.scrollTop = topOf(row) - (where === "middle" ? room / 2 : 0);
    },
    mark(newQuery) {
      query = newQuery;
      wordElements.forEach(markFound);
    },
  };
}
