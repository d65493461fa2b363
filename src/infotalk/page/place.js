// The reader's place in the explorer, kept in the address so that Back, a reload and a copied link all return to it.

const PLACE_PREFIX = "#explorer?";

// The place that the address names. Where that names another section, the place is in the browser's history.
function savedPlace() {
  const named = location.hash.startsWith(PLACE_PREFIX) ? location.hash.slice(PLACE_PREFIX.length) : history.state?.place;
  return named ? Object.fromEntries(new URLSearchParams(named)) : null;
}

function savePlace(place, { inAddress }) {
  const named = String(new URLSearchParams(Object.entries(place).filter(([, value]) => value)));
  const hash = inAddress ? PLACE_PREFIX + named : location.hash;
  if (named !== history.state?.place || hash !== location.hash) history.replaceState({ place: named }, "", hash);
}
