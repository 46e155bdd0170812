const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [320, 180, 42, 12, 8, 20];
const MOST_CLASS_ROWS = 20;
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const short = (value) => String(Number(value.toPrecision(4)));

// Round ticks that span the values, and a function from a value to its place between two pixels.
function axis(values, from, to) {
  let [low, high] = [Math.min(...values), Math.max(...values)];
  if (high - low <= 1e-3 * Math.abs(high)) [low, high] = [low - (Math.abs(low) / 10 || 1), high + (Math.abs(high) / 10 || 1)];
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = power * [1, 2, 5, 10].find((factor) => (high - low) / (factor * power) <= 5.001);
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  const ticks = Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
  return { ticks, place: (value) => from + ((value / step - first) / (last - first)) * (to - from) };
}

function chart({ title, series, unit = "kimg" }) {
  const all = series.flatMap((one) => one.points);
  const x = axis(all.map((point) => point[0]), LEFT, WIDTH - RIGHT);
  const y = axis(all.map((point) => point[1]), HEIGHT - BOTTOM, TOP);
  const plot = svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title });
  for (const tick of y.ticks) {
    const at = y.place(tick);
    plot.append(svg("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: at, y2: at }));
    plot.append(svg("text", { x: LEFT - 4, y: at + 3, "text-anchor": "end" }, short(tick)));
  }
  for (const tick of x.ticks) plot.append(svg("text", { x: x.place(tick), y: HEIGHT - 6, "text-anchor": "middle" }, short(tick)));
  const marks = series.map(({ points }, index) => {
    const path = points.map(([a, b]) => `${x.place(a)},${y.place(b)}`).join(" ");
    const dot = svg("circle", { r: 3, class: `series${index}` });
    plot.append(svg("polyline", { points: path, class: `series${index}` }), dot);
    return { dot, key: html("span", { class: `key series${index}` }) };
  });
  const where = html("span", { class: "faint key" });
  function read(pixel) {
    const gap = (point) => Math.abs(x.place(point[0]) - pixel);
    series.forEach(({ name, points }, index) => {
      const [a, b] = points.reduce((best, point) => (gap(point) < gap(best) ? point : best));
      filled(marks[index].dot, { cx: x.place(a), cy: y.place(b) }, []);
      marks[index].key.textContent = `${name} ${short(b)}`;
      where.textContent = `at ${short(a)} ${unit}`;
    });
  }
  plot.onpointermove = (event) => read((event.offsetX * WIDTH) / plot.clientWidth);
  plot.onpointerleave = () => read(WIDTH);
  read(WIDTH);
  return html("figure", {}, html("b", {}, title), plot, ...marks.map((mark) => mark.key), where);
}

function showFrame() {
  const frame = content.frames[byId("time").value];
  byId("frame").src = frame.image;
  byId("moment").textContent = `${frame.kimg} kimg`;
}

document.title = byId("title").textContent = content.title;
byId("length").textContent = `${content.kimg} thousand images (kimg) seen`;
byId("warnings").append(...content.warnings.map((text) => html("p", { class: "warning", role: "alert" }, text)));

byId("samples").hidden = !content.frames.length;
byId("legend").hidden = !content.classes.length;
byId("classes").append(...content.classes.slice(0, MOST_CLASS_ROWS).map((name) => html("li", {}, name)));
if (content.frames.length) {
  byId("time").max = content.frames.length - 1;
  byId("time").value = content.frames.length - 1;
  byId("time").oninput = showFrame;
  showFrame();
}

for (const { kimg, protocol, rows, charts } of content.scores) {
  const method = html("p", { class: "faint" }, `At ${kimg} kimg: ${protocol}`);
  byId("scores").append(table(rows), method, html("div", { class: "tiles" }, ...charts.map(chart)));
}
if (!content.scores.length) byId("scores").append(html("p", { class: "faint" }, "None yet: kgan evaluate adds them."));

byId("curves").hidden = !content.charts.length;
byId("charts").append(...content.charts.map(chart));
byId("nearest").hidden = !content.neighbours.length;
for (const { image, caption } of content.neighbours) {
  byId("neighbours").append(html("figure", {}, html("img", { src: image, alt: caption }), html("figcaption", {}, caption)));
}
byId("settings").append(table(content.settings));
