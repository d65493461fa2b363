// The words for an utterance's time and value, and for a word's bits.

// The marks keep a right-to-left name or word from reordering what stands around it.
function isolated(text) {
  return `\u2068${text}\u2069`;
}

// When an utterance starts, as 4:07 or 1:04:07. Empty if that is not known.
function timeOf(dialogue, row) {
  const start = dialogue.start?.[row] ?? null;
  if (start === null) return "";
  const seconds = Math.floor(Math.abs(start));
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const twoDigits = (number) => String(number).padStart(2, "0");
  return `${start < 0 ? "−" : ""}${hours ? `${hours}:${twoDigits(minutes)}` : minutes}:${twoDigits(seconds % 60)}`;
}

function describeValue({ values, label, unit }, row) {
  return values[row] === null ? "No value" : `${label}: ${values[row]} ${unit}`.trim();
}

function describeUtterance(dialogue, choices, row) {
  const speaker = isolated(dialogue.speakers[dialogue.speaker[row]]);
  const peak = choices.peaks.includes(row) && "a peak";
  return [`Utterance ${row + 1}`, speaker, timeOf(dialogue, row), describeValue(choices, row), peak].filter(Boolean).join(" · ");
}

function describeBits(bits, index) {
  const kinds = { context: "in context", alone: "alone" };
  const known = Object.keys(kinds).filter((kind) => Number.isFinite(bits[kind]?.[index]));
  return known.map((kind) => `${bits[kind][index].toFixed(1)} bits ${kinds[kind]}`).join(", ") || "not scored";
}
