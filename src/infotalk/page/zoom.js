// Which stretch of a dialogue the chart shows. A span is its first and last row, or null for the whole dialogue.
// Its size is counted in `plotted`, the rows that have a point, so that no zoom ends on an empty chart.

const FEWEST_POINTS = 8;

// The first index of a list at which a condition holds that goes on holding, or else the list's length.
function firstIndexWhere(list, holds) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(list[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

function pointsIn(plotted, span) {
  if (!span) return plotted.length;
  return firstIndexWhere(plotted, (row) => row > span[1]) - firstIndexWhere(plotted, (row) => row >= span[0]);
}

// The span that has the row `middle` in it, and about `count` points around that.
function spanAround(plotted, middle, count) {
  const kept = Math.max(FEWEST_POINTS, Math.round(count));
  if (kept >= plotted.length) return null;
  const before = firstIndexWhere(plotted, (row) => row >= middle) - (kept >> 1);
  const first = Math.max(0, Math.min(plotted.length - kept, before));
  return [Math.min(plotted[first], middle), Math.max(plotted[first + kept - 1], middle)];
}

// The same span, or a wider one if it has too few points.
function withEnoughPoints(plotted, span) {
  if (!span || pointsIn(plotted, span) >= FEWEST_POINTS) return span;
  return spanAround(plotted, (span[0] + span[1]) >> 1, FEWEST_POINTS);
}
