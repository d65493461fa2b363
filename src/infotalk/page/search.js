// Searching for whole words, whatever their case, accents and punctuation.

// Any apostrophe parts two words, so that "eau" finds "l’eau". Unicode counts this one as a letter.
const LETTER_APOSTROPHE = "\u02bc";
// Accents, and the vowel points of Hebrew and Arabic. The marks of other scripts, such as Thai or kana, tell words apart.
const OPTIONAL_MARKS = /(?=\p{Mn})[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670]/gu;
// As everywhere in infotalk, each character of a script without spaces is a word.
const UNSPACED_LETTER = /(?=\p{L})[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]\p{M}*/gu;
const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu;

// A text's words in their plainest form, each after a space: "Right, I’m OK" gives " right i m ok".
function plainWords(text) {
  const unaccented = text.replaceAll(LETTER_APOSTROPHE, " ").normalize("NFKD").replace(OPTIONAL_MARKS, "");
  const words = unaccented.toUpperCase().toLowerCase().replace(UNSPACED_LETTER, " $& ").match(WORD) ?? [];
  return words.map((word) => ` ${word}`).join("");
}

// What to look for, or null if nothing is typed. A star at either end stands for the rest of a word.
// What has no word in it, such as a question mark or an emoji, is looked for as it is.
function queryOf(typed) {
  const text = typed.trim();
  const words = plainWords(text).trim();
  if (!words) return text ? { needle: text, isOfWords: false } : null;
  return { needle: (text.startsWith("*") ? "" : " ") + words + (text.endsWith("*") ? "" : " "), isOfWords: true };
}

function textOf(words) {
  return typeof words === "string" ? words : words.join("");
}

// The rows of a dialogue's utterances that a query finds.
function rowsFound(dialogue, { needle, isOfWords }) {
  dialogue.plainTexts ??= dialogue.words.map((words) => `${plainWords(textOf(words))} `);
  const texts = isOfWords ? dialogue.plainTexts : dialogue.words.map(textOf);
  return [...texts.keys()].filter((row) => texts[row].includes(needle));
}

// For each of an utterance's words, whether a match runs through it.
function wordsFound(words, { needle, isOfWords }) {
  const parts = isOfWords ? words.map(plainWords) : words;
  const text = `${parts.join("")} `;
  const matchStarts = [];
  for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + 1)) matchStarts.push(at);
  const matchLength = needle.trimEnd().length; // the last space belongs to the next word
  let end = 0;
  return parts.map((part) => {
    const start = end;
    end += part.length;
    return matchStarts.some((at) => at < end && at + matchLength > start);
  });
}
