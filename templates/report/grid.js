// The case-by-metric grid and its filters. It draws one page, so its speed does not depend on the suite's size.

const PAGE = 100;

const statusOf = (item) => (item.known ? "known_failure" : item.status);
const scoreStatus = (score) =>
  score.low && ["fine", "good"].includes(toneOf(score.status)) ? "known_failure" : score.status;
const causesOf = (item) => [...new Set(item.reasons.map((reason) => reason.cause))].filter(Boolean);

function searchText(item) {
  const steps = [...(item.evidence?.steps ?? []), ...(item.evidence?.expected ?? [])];
  item.searchText ??= [
    [item.id, item.tags, item.tools, item.evidence?.input, item.evidence?.output],
    item.reasons.map((reason) => reason.text),
    Object.values(item.checks).map((check) => check.reasons),
    steps.map((step) => [step.tool, step.text, step.result]),
  ]
    .flat(Infinity)
    .join("\n")
    .toLowerCase();
  return item.searchText;
}

function matching(cases, run, { q, status, tag, cause, sort }) {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const found = cases.filter(
    (item) =>
      (!status || status === item.status || status === statusOf(item)) &&
      (!tag || item.tags.includes(tag)) &&
      (!cause || causesOf(item).includes(cause)) &&
      words.every((word) => searchText(item).includes(word)),
  );
  const column = run.columns.indexOf(sort);
  const rank = (item) => item.scores[column]?.value ?? 101;
  return column < 0 ? found : found.sort((one, other) => rank(one) - rank(other));
}

function drawFilters(cases, run, change) {
  function menu(name, values) {
    const counts = new Map();
    for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
    const options = [...counts]
      .sort((one, other) => other[1] - one[1])
      .map(([value, count]) => new Option(printable(`${value.replaceAll("`", "")} (${number(count)})`), value));
    const attributes = {
      name,
      "aria-label": `Filter by ${name}`,
      change: ({ target }) => change({ [name]: target.value }),
    };
    return options.length > 0 && el("select", attributes, new Option(`Any ${name}`, ""), options);
  }
  const chip = (status, count, ...label) =>
    button(
      { value: status, class: status && toneOf(status), click: () => change({ status }) },
      label,
      " ",
      el("b", {}, number(count)),
    );
  fill(
    $("#filters"),
    el("input", {
      name: "q",
      type: "search",
      placeholder: "Search",
      title: "Ids, tags, tools, reasons, arguments, results and answers",
      "aria-label": "Search the cases",
      input: ({ target }) => change({ q: target.value }),
    }),
    menu("cause", cases.flatMap(causesOf)),
    menu(
      "tag",
      cases.flatMap((item) => item.tags),
    ),
  );
  const statuses = Object.keys(LOOKS).filter((status) => run.statusCounts[status]);
  fill(
    $("#statuses"),
    chip("", cases.length, "all"),
    statuses.map((status) => chip(status, run.statusCounts[status], sign(status), run.statusWords[status])),
  );
}

function showFilters(view) {
  for (const field of $("#filters").children) {
    if (field.value !== view[field.name]) field.value = view[field.name];
  }
  for (const chip of $("#statuses").children) chip.setAttribute("aria-pressed", chip.value === view.status);
}

function drawGrid(found, page, run, sort, change) {
  const start = page * PAGE;
  const rows = found.slice(start, start + PAGE);
  const columns = run.metrics.map(({ name }) => run.columns.indexOf(name));
  const heading = (name) =>
    el(
      "th",
      { scope: "col", "aria-sort": name === sort && "ascending" },
      button(
        { value: name, title: `${name}: lowest first`, click: () => change({ sort: name === sort ? "" : name }) },
        name.replace(/^code_/, "").replaceAll("_", " "),
      ),
    );
  const head = el(
    "tr",
    {},
    el("th", { scope: "col" }, "Case"),
    run.metrics.map(({ name }) => heading(name)),
  );
  const focused = $("#grid thead :focus")?.value;
  fill(
    $("#grid"),
    el(
      "table",
      {},
      el("thead", {}, head),
      el(
        "tbody",
        {},
        rows.map((item) => gridRow(item, columns, run, change)),
      ),
    ),
    !rows.length && aside("No case matches."),
  );
  [...head.querySelectorAll("button")].find(({ value }) => value === focused)?.focus();
  $("#grid").scrollTop = 0;
  const range = found.length > PAGE ? `${number(start + 1)}–${number(start + rows.length)} of ` : "";
  fill($("#shown"), range, plural(found.length, "case"), sort ? `, lowest ${sort} first` : ", worst first");
  $("#previous-page").hidden = $("#next-page").hidden = found.length <= PAGE;
  $("#previous-page").setAttribute("aria-disabled", page === 0);
  $("#next-page").setAttribute("aria-disabled", start + PAGE >= found.length);
}

function gridRow(item, columns, run, change) {
  const status = statusOf(item);
  function open(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    change({ case: item.id }, { read: event.detail === 0 }); // a click made with Enter has no count
  }
  item.row = el(
    "tr",
    { click: open },
    el(
      "th",
      { scope: "row" },
      el("a", { href: addressOf({ case: item.id }), tabindex: -1, title: item.id }, item.id),
      el(
        "span",
        { class: `status ${toneOf(status)}` },
        sign(status),
        run.statusWords[status],
        item.breach && " · policy",
      ),
    ),
    columns.map((column) => scoreCell(item.scores[column], run)),
  );
  return item.row;
}

function scoreCell(score, run) {
  if (!score) return el("td", { class: "quiet", title: "not applicable" }, "–");
  const status = scoreStatus(score);
  const words = [run.statusWords[status], score.baseline && `baseline ${score.baseline}`, `floor ${score.floor}`];
  const title = words.filter(Boolean).join(", ");
  const flagged = toneOf(status) !== "fine";
  const content = [flagged && sign(status), score.text, flagged && unseen(` ${run.statusWords[status]}`)];
  return el("td", { title }, el("span", { class: `score ${toneOf(status)}` }, content));
}

/** Tab stops at one row only; the arrow keys move between them. */
function markRow(item) {
  for (const anchor of document.querySelectorAll("#grid a[tabindex='0']")) {
    anchor.tabIndex = -1;
    anchor.removeAttribute("aria-current");
  }
  const chosen = item?.row?.isConnected ? item.row.querySelector("a") : null;
  (chosen ?? $("#grid a"))?.setAttribute("tabindex", 0);
  if (!chosen) return;
  chosen.setAttribute("aria-current", "true");
  const grid = $("#grid");
  const { offsetTop, offsetHeight } = item.row;
  const highest = offsetTop - $("#grid thead").offsetHeight;
  grid.scrollTop = Math.min(highest, Math.max(grid.scrollTop, offsetTop + offsetHeight - grid.clientHeight));
}
