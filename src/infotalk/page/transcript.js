// The transcript. Its text only ever goes into textContent and attributes, so markup in it stays text.

const DARKEST_BITS = 20;

function element(parent, tag, className, text) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function textOf(words) {
  return typeof words === "string" ? words : words.join("");
}

function describeBits(bits, index) {
  const kinds = { context: "in context", alone: "alone" };
  const known = Object.keys(kinds).filter((kind) => Number.isFinite(bits[kind]?.[index]));
  return known.map((kind) => `${bits[kind][index].toFixed(1)} bits ${kinds[kind]}`).join(", ") || "not scored";
}

// Text as it is searched: without case, accents or vowel points.
function folded(text) {
  return text.normalize("NFD").replace(/(?=\p{Mn})\p{Diacritic}/gu, "").toLowerCase();
}

// For each of an utterance's words, whether a match of the folded text `wanted` runs through it.
function wordsFound(words, wanted) {
  const parts = words.map(folded);
  const [text, starts] = [parts.join(""), []];
  for (let at = wanted ? text.indexOf(wanted) : -1; at >= 0; at = text.indexOf(wanted, at + 1)) starts.push(at);
  let end = 0;
  return parts.map((part) => {
    const start = end;
    end += part.length;
    return starts.some((at) => at < end && at + wanted.length > start);
  });
}

// The rows of a dialogue's utterances that have the folded text `wanted` in them.
function rowsFound(dialogue, wanted) {
  dialogue.searched ??= dialogue.words.map((words) => folded(textOf(words)));
  return dialogue.searched.flatMap((text, row) => (wanted && text.includes(wanted) ? [row] : []));
}

// Lists a dialogue's utterances: those of one `speaker`, or all. `describe` gives what stands for an utterance where
// there is no text.
function drawTranscript(list, dialogue, { topics, peaks, speaker }, describe) {
  const [marked, lanes] = [new Set(peaks), lanesOf(dialogue)];
  const shades = dialogue.bits?.context ?? dialogue.bits?.alone;
  const firstWord = [0];
  for (const words of dialogue.words ?? []) firstWord.push(firstWord.at(-1) + (Array.isArray(words) ? words.length : 0));
  let wanted = "";

  function markFound(row) {
    const words = [...items[row].lastChild.children];
    if (words.length) wordsFound(dialogue.words[row], wanted).forEach((is, n) => words[n].classList.toggle("found", is));
  }

  // A long dialogue has too many words to give each an element, so that waits until its row is near the view.
  function wordsOf(row) {
    const said = items[row].lastChild;
    if (Array.isArray(dialogue.words?.[row]) && !said.children.length) {
      said.replaceChildren();
      dialogue.words[row].forEach((text, n) => {
        const word = element(said, "span", "word", text.trimEnd());
        said.append(text.slice(word.textContent.length));
        word.dataset.bits = describeBits(dialogue.bits, firstWord[row] + n);
        if (shades) word.style.setProperty("--depth", 0.85 * Math.min(1, shades[firstWord[row] + n] / DARKEST_BITS));
      });
      markFound(row);
    }
    return [...said.children];
  }
  const watcher = new IntersectionObserver(
    (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => wordsOf(entry.target.dataset.row)),
    { root: list, rootMargin: "600px" },
  );

  const fragment = new DocumentFragment();
  const items = dialogue.speaker.map((who, row) => {
    const item = Object.assign(element(fragment, "li", "", ""), { id: `utterance-${row + 1}`, role: "option" });
    item.dataset.row = row;
    item.hidden = speaker !== null && who !== speaker;
    element(item, "span", "position", `${marked.has(row) ? "▲ " : ""}${row + 1}`);
    element(item, "bdi", "who", dialogue.speakers[who]).style.borderColor = lanes.colours[lanes.of[who]];
    const text = dialogue.words ? textOf(dialogue.words[row]) : describe(row);
    element(item, "span", text.trim() ? "said" : "said wordless", text.trim() ? text : "(no words)").dir = "auto";
    if (dialogue.words) watcher.observe(item);
    return item;
  });
  for (const [first, label, end] of topics) {
    const heading = items.slice(first, end).find((item) => !item.hidden);
    if (heading) heading.dataset.topic = label;
  }
  const longestName = dialogue.speakers.reduce((most, name) => Math.max(most, name.length), 0);
  list.style.setProperty("--name-width", `${longestName + 2}ch`);
  list.replaceChildren(fragment);
  return {
    items,
    wordsOf,
    stop: () => watcher.disconnect(),
    mark(text) {
      wanted = text;
      items.forEach((_, row) => markFound(row));
    },
  };
}
