const Z = 1.959964;
const SIDE = 256; // small images are enlarged by a whole factor, to about this
let order, answers;

function wilson(hits, count) {
  const [share, room] = [hits / count, (Z * Z) / count];
  const centre = (share + room / 2) / (1 + room);
  const half = (Z * Math.sqrt((share * (1 - share)) / count + room / (4 * count))) / (1 + room);
  return { hits, count, share, low: Math.max(centre - half, 0), high: Math.min(centre + half, 1) };
}
const percent = (share) => `${(100 * share).toFixed(0)}%`;
const withInterval = (rate) => `${percent(rate.share)} (${percent(rate.low)} to ${percent(rate.high)})`;

function start() {
  order = content.items.map((item) => [Math.random(), item]).sort((a, b) => a[0] - b[0]).map((pair) => pair[1]);
  answers = [];
  show();
}

function answer(real) {
  if (answers.length === order.length) return;
  answers.push(real);
  show();
}

function show() {
  const done = answers.length === order.length;
  [byId("asking").hidden, byId("result").hidden] = [done, !done];
  if (done) return showResult();
  byId("image").src = order[answers.length].image;
  byId("position").textContent = `${answers.length + 1} of ${order.length}`;
}

function showResult() {
  const believed = order.filter((_, index) => answers[index]);
  const fooled = believed.filter((item) => !item.real);
  const half = order.length / 2;
  const [fooling, trust] = [wilson(fooled.length, half), wilson(believed.length - fooled.length, half)];
  const right = wilson(trust.hits + half - fooling.hits, order.length);
  byId("headline").textContent = `Fooling rate: ${withInterval(fooling)}`;
  byId("verdict").textContent =
    right.low > 0.5 ? "You could tell the two kinds apart."
    : right.high < 0.5 ? "You could tell the two kinds apart, but took each for the other."
    : "Your answers are within what guessing would give.";
  const rates = { "Generated, called real": fooling, "Real, called real": trust, "Right answers": right };
  const rows = Object.entries(rates).map(([name, rate]) => [name, `${rate.hits} of ${rate.count}: ${withInterval(rate)}`]);
  byId("rates").replaceChildren(table(rows));
  byId("fooled").hidden = !fooled.length;
  byId("mistakes").replaceChildren(...fooled.map((item) => html("img", { src: item.image, alt: "Taken for real" })));
}

byId("image").onload = ({ target }) => {
  target.width = target.naturalWidth * Math.max(Math.round(SIDE / Math.max(target.naturalWidth, target.naturalHeight)), 1);
};
byId("real").onclick = () => answer(true);
byId("generated").onclick = () => answer(false);
byId("again").onclick = start;
document.onkeydown = (event) => {
  const key = event.key.toLowerCase();
  if (!event.repeat && !event.ctrlKey && !event.metaKey && (key === "r" || key === "g")) answer(key === "r");
};
start();
