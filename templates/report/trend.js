// The score history: a chart for each metric, and the same figures as a table.

const CHART = { width: 220, height: 52, left: 24, margin: 6 };
const BREAK_WORDS = "the suite or the judge changed";

/** The runs that scored the metric. One is `broken` off if it does not compare with the one before. */
function seriesOf(name, trend) {
  const series = [];
  trend.forEach((point, index) => {
    if (!Object.hasOwn(point.means, name)) return;
    const [value, text, basis] = point.means[name];
    series.push({ point, index, value, text, basis, broken: series.length > 0 && basis !== series.at(-1).basis });
  });
  return series;
}

function trendChart(name, trend) {
  const series = seriesOf(name, trend);
  if (series.length < 2) return null;
  const { width, height, left, margin } = CHART;
  // The axis always ends at 100 and spans 20 points or more, so that a wobble does not look like a fall.
  const bottom = Math.min(80, Math.floor(Math.min(...series.map(({ value }) => value)) / 20) * 20);
  const step = (width - left - margin) / (trend.length - 1);
  const x = (index) => left + index * step;
  const y = (value) => margin + ((100 - value) / (100 - bottom)) * (height - 2 * margin);
  const path = series.map(({ index, value, broken }, at) => `${at && !broken ? "L" : "M"}${x(index)} ${y(value)}`);
  const label = `${name} over ${plural(series.length, "run")}, from ${series[0].text} to ${series.at(-1).text}`;
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    [100, bottom].map((value) => [
      svg("path", { class: "axis", d: `M${left} ${y(value)}H${width - margin}` }),
      svg("text", { x: left - 6, y: y(value) + 3 }, String(value)),
    ]),
    svg("path", { class: "line", d: path.join("") }),
    series.map(({ point, index, value, text, broken }) => [
      broken && svg("path", { class: "break", d: `M${x(index - 0.5)} 0V${height}` }, svg("title", {}, BREAK_WORDS)),
      svg(
        "circle",
        { class: point.verdict, cx: x(index), cy: y(value), r: Math.min(2.6, Math.max(step / 2, 1.2)) },
        svg("title", {}, dotted([text, point.outcome, point.commit, moment(point.created)])),
      ),
    ]),
  );
}

function trendTable(trend) {
  if (trend.length < 2) return null;
  const names = [...new Set(trend.flatMap((point) => Object.keys(point.means)))];
  const columns = names.map((name) => new Map(seriesOf(name, trend).map((entry) => [entry.point, entry])));
  const cell = (entry) => el("td", {}, entry?.text, entry?.broken && quiet(" not comparable with earlier runs"));
  const rows = trend.map((point) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, moment(point.created)),
      el("td", {}, point.commit && code(point.commit)),
      el("td", {}, point.outcome),
      columns.map((column) => cell(column.get(point))),
    ),
  );
  const hasBreak = columns.some((column) => [...column.values()].some((entry) => entry.broken));
  const hasRing = trend.some((point) => point.verdict !== "pass");
  const legend = [hasRing && " · a ring is a run that did not pass", hasBreak && ` · at a dashed line, ${BREAK_WORDS}`];
  const title = [`Trend over ${plural(trend.length, "run")}`, quiet(legend)];
  return fold(title, {}, table(["Run", "Commit", "Verdict", ...names], rows.reverse()));
}
