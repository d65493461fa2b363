// A dotted term shows its meaning when it is pointed at, tapped or reached by the keyboard.
// A report has hundreds of them, so Tab stops at one in each part of the page, and the arrows lead to the others.

const TERM_STEPS = { ArrowRight: 1, ArrowLeft: -1 };

function explainTerm(term, hint = "") {
  showTip(term.dataset.meaning + hint, term.getBoundingClientRect());
}

function linkTerms(terms) {
  const hint = terms.length > 1 ? "\nThe keys ← and → lead to the other terms here." : "";
  terms.forEach((term, index) => {
    term.tabIndex = index ? -1 : 0;
    term.role = "term";
    term.setAttribute("aria-description", term.dataset.meaning);
    for (const type of ["mouseenter", "click"]) term.addEventListener(type, () => explainTerm(term));
    for (const type of ["mouseleave", "blur"]) term.addEventListener(type, hideTip);
    term.addEventListener("focus", () => {
      for (const other of terms) other.tabIndex = other === term ? 0 : -1;
      // The browser scrolls to the term only after this event.
      requestAnimationFrame(() => term.matches(":focus-visible") && explainTerm(term, hint));
    });
    term.addEventListener("keydown", (event) => {
      if (!TERM_STEPS[event.key] || event.altKey || event.metaKey) return;
      event.preventDefault();
      terms.at((index + TERM_STEPS[event.key]) % terms.length).focus();
    });
  });
}

// What can be folded away is a part of its own, so that the arrows never lead to a term that is not shown.
const termsByPart = new Map();
for (const term of document.querySelectorAll(".term")) {
  const part = term.closest("summary, details, article, section, body");
  if (!termsByPart.has(part)) termsByPart.set(part, []);
  termsByPart.get(part).push(term);
}
termsByPart.forEach(linkTerms);
