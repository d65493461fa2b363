// The chart: a lane for each speaker, all on one scale.

// Okabe and Ito's colours. Lanes and names say who speaks too, so nothing rests on colour alone.
const COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"];
// Readers aim at peaks, so a peak counts as this many pixels nearer than it is. A finger aims less well than a mouse.
const PEAK_PULL = { touch: 12, mouse: 3 };
const FEWEST_FOR_A_MEAN = 5; // points; a running mean of fewer is only a flat line
const MARGIN = { left: 54, right: 12, top: 4, bottom: 34, name: 20 };

function shape(parent, tag, attributes, text) {
  const node = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (text !== undefined) node.textContent = text;
  return parent.appendChild(node);
}

// The lanes' names and colours, and each speaker's lane. Those who say least share the last one if there are too many.
function lanesOf(dialogue) {
  const counts = dialogue.speakers.map(() => 0);
  for (const speaker of dialogue.speaker) counts[speaker]++;
  const crowded = counts.length > COLOURS.length;
  const byTalk = [...counts.keys()].sort((a, b) => counts[b] - counts[a]);
  const named = byTalk.slice(0, COLOURS.length - crowded).sort((a, b) =>
    dialogue.speakers[a].localeCompare(dialogue.speakers[b], undefined, { numeric: true }));
  const names = named.map((speaker) => dialogue.speakers[speaker]);
  if (crowded) names.push(`${counts.length - named.length} others`);
  const of = counts.map((_, speaker) => (named.includes(speaker) ? named.indexOf(speaker) : named.length));
  return { names, of, colours: crowded ? COLOURS : named.map((speaker) => dialogue.colours[speaker]) };
}

function extent(values, floor = Infinity) {
  const known = values.filter((value) => value !== null);
  if (!known.length) return [0, 1];
  const low = known.reduce((a, b) => Math.min(a, b), floor);
  const high = known.reduce((a, b) => Math.max(a, b));
  return high > low ? [low, high] : [low, low + 1];
}

function ticks([low, high], count, least = 0) {
  const power = 10 ** Math.floor(Math.log10((high - low) / count));
  const step = Math.max(least, [1, 2, 5, 10].map((n) => n * power).find((size) => size >= (high - low) / count));
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, n) => Number(((first + n) * step).toPrecision(10)));
}

function scale([low, high], from, to) {
  return (value) => from + ((value - low) / (high - low)) * (to - from);
}

function runningMean(points, reach) {
  const sums = [0];
  for (const point of points) sums.push(sums.at(-1) + point.y);
  return points.map((point, n) => {
    const [from, to] = [Math.max(0, n - reach), Math.min(points.length, n + reach + 1)];
    return `${point.x.toFixed(1)},${((sums[to] - sums[from]) / (to - from)).toFixed(1)}`;
  }).join(" ");
}

// A speaker's points, parted wherever they are silent for long: over a tenth of the chart and several of their usual gaps.
function stretchesOf(points, width) {
  const sorted = [...points].sort((a, b) => a.x - b.x);
  const gaps = sorted.map((point, n) => point.x - sorted[Math.max(0, n - 1)].x);
  const longest = Math.max(width / 10, 4 * [...gaps].sort((a, b) => a - b)[gaps.length >> 1]);
  const stretches = [[]];
  sorted.forEach((point, n) => (gaps[n] > longest ? stretches.push([point]) : stretches.at(-1).push(point)));
  return stretches;
}

function drawLane(svg, points, peaks, colour, width) {
  const group = shape(svg, "g", { fill: colour, "fill-opacity": 0.5 });
  const radius = points.length > 400 ? 1.6 : points.length > 80 ? 2.3 : 3.2;
  for (const { row, x, y } of points.filter((point) => !peaks.has(point.row))) {
    shape(group, "circle", { cx: x.toFixed(1), cy: y.toFixed(1), r: radius, "data-row": row });
  }
  const reach = Math.max(2, Math.round(points.length / 30));
  for (const stretch of stretchesOf(points, width).filter(({ length }) => length >= FEWEST_FOR_A_MEAN)) {
    shape(svg, "polyline", { class: "mean", stroke: colour, points: runningMean(stretch, reach) });
  }
  for (const { row, x, y } of points.filter((point) => peaks.has(point.row))) {
    shape(svg, "path", { class: "peak", d: `M${x},${y - 5}l4.5,8h-9z`, "data-row": row });
  }
}

// Where each utterance stands along the chart, and the title of that axis.
function axisOf({ start, speaker }) {
  if (!start || start.includes(null)) return { places: speaker.map((_, n) => n + 1), title: "Utterance", leastStep: 1 };
  if (extent(start)[1] < 180) return { places: start, title: "Seconds" };
  return { places: start.map((seconds) => seconds / 60), title: "Minutes" };
}

// Draws the utterances from `span[0]` to `span[1]`, of one `speaker` or of all. Returns ways to find and mark them.
function drawChart(svg, dialogue, { values, label, unit, topics, peaks, speaker, span }) {
  svg.replaceChildren();
  const { width, height } = svg.getBoundingClientRect();
  const lanes = lanesOf(dialogue);
  const named = speaker === null ? [...lanes.names.entries()] : [[lanes.of[speaker], dialogue.speakers[speaker]]];
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const laneHeight = (bottom - MARGIN.top) / named.length;
  const { places, title, leastStep } = axisOf(dialogue);
  const inView = [...places.keys()].slice(span[0], span[1] + 1);
  const [across, up] = [extent(inView.map((row) => places[row])), extent(values, 0)];
  const x = scale(across, MARGIN.left + 6, right);

  topics.forEach(([first, end], n) => {
    const [from, to] = [x(Math.max(places[first], across[0])), x(Math.min(places[end] ?? Infinity, across[1]))];
    const band = { x: from, y: MARGIN.top, width: to - from, height: bottom - MARGIN.top };
    if (to > from) shape(svg, "rect", { class: n % 2 ? "band even" : "band", ...band });
  });
  for (const tick of ticks(across, Math.max(2, width / 80), leastStep)) {
    shape(svg, "text", { x: x(tick), y: bottom + 16, "text-anchor": "middle" }, tick);
  }
  shape(svg, "text", { x: (MARGIN.left + right) / 2, y: height - 3, "text-anchor": "middle" }, title);
  shape(svg, "text", { class: "axis", transform: `translate(11 ${height / 2}) rotate(-90)`, "text-anchor": "middle" }, unit || label);

  const sight = shape(svg, "rect", { class: "sight", y: bottom, height: 4 });
  const [points, peakRows] = [new Map(), new Set(peaks)];
  named.forEach(([lane, name], n) => {
    const top = MARGIN.top + n * laneHeight;
    const y = scale(up, top + laneHeight - 3, top + MARGIN.name);
    shape(svg, "line", { class: "rule", x1: MARGIN.left, x2: right, y1: top + laneHeight, y2: top + laneHeight });
    for (const tick of ticks(up, Math.max(1.5, laneHeight / 40))) {
      shape(svg, "text", { x: MARGIN.left - 4, y: y(tick) + 3, "text-anchor": "end" }, tick);
    }
    const isOwn = (who) => (speaker === null ? lanes.of[who] === lane : who === speaker);
    const rows = inView.filter((row) => values[row] !== null && isOwn(dialogue.speaker[row]));
    const own = rows.map((row) => ({ row, x: x(places[row]), y: y(values[row]) }));
    for (const point of own) points.set(point.row, point);
    drawLane(svg, own, peakRows, lanes.colours[lane], right - MARGIN.left);
    shape(svg, "text", { class: "name", x: MARGIN.left + 4, y: top + 14 }, name);
  });

  const cursor = shape(svg, "path", { class: "cursor" });
  const brush = shape(svg, "rect", { class: "brush", y: MARGIN.top, height: bottom - MARGIN.top });
  return {
    // The row of the point that a pointer is nearest to, if the chart has any.
    nearest({ clientX, clientY, pointerType }) {
      const box = svg.getBoundingClientRect();
      const pull = PEAK_PULL[pointerType] ?? PEAK_PULL.mouse;
      let [nearestRow, least] = [undefined, Infinity];
      for (const { row, x, y } of points.values()) {
        const distance = Math.hypot(box.left + x - clientX, box.top + y - clientY) - (peakRows.has(row) ? pull : 0);
        if (distance < least) [nearestRow, least] = [row, distance];
      }
      return nearestRow;
    },
    // Rings a row's point. A row that has none gets an upright line.
    ring(row) {
      const point = points.get(row);
      const isInSpan = row !== null && span[0] <= row && row <= span[1];
      const line = isInSpan ? `M${x(places[row])},${MARGIN.top}V${bottom}` : "";
      cursor.setAttribute("d", point ? `M${point.x - 8},${point.y}a8,8 0 1 0 16,0a8,8 0 1 0 -16,0` : line);
    },
    // Underlines the rows that the transcript has in sight.
    underline([first, last]) {
      const [from, to] = [Math.max(places[first], across[0]), Math.min(places[last], across[1])];
      sight.setAttribute("x", x(from) - 2);
      sight.setAttribute("width", to >= from ? x(to) - x(from) + 4 : 0);
    },
    // Shades the stretch between two places in the window, and returns the rows in it.
    shade(...clientXs) {
      const [from, to] = clientXs.map((clientX) => clientX - svg.getBoundingClientRect().left).sort((a, b) => a - b);
      brush.setAttribute("x", from);
      brush.setAttribute("width", to - from);
      return inView.filter((row) => x(places[row]) >= from && x(places[row]) <= to);
    },
  };
}
