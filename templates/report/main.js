// The view lives in the address, such as #case=refund&status=regressed, so that any view can be linked to.

const FILTERS = ["q", "status", "tag", "cause", "sort"];
const data = JSON.parse($("#data").textContent);
const { run } = data;
const cases = data.cases.map(caseFrom);
const narrow = matchMedia("(max-width: 1000px)"); // as in grid.css: the grid or the case, not both

let view = {};
let found = [];
let page = 0;
let chosen;

function caseFrom([id, status, positions, tools, baselineTools, tags, [file, line], [runs, firstRound], more]) {
  const scores = positions.map((position) => data.scores[position]);
  const unsaid = { reasons: [], rulings: [], checks: {}, mismatches: [] };
  return {
    id,
    status,
    scores,
    tools,
    baselineTools,
    tags: tags ?? [],
    file,
    line,
    runs,
    firstRound,
    ...unsaid,
    ...more,
  };
}

function addressOf(parts) {
  return `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`;
}

function viewInAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(["case", ...FILTERS].map((name) => [name, parts.get(name) ?? ""]));
}

function show(next) {
  const filtered = FILTERS.some((name) => next[name] !== view[name]);
  view = next;
  if (filtered) found = matching(cases, run, view);
  chosen = view.case ? cases.find((item) => item.id === view.case) : found[0];
  const position = found.indexOf(chosen);
  const wanted = position < 0 ? 0 : Math.floor(position / PAGE);
  $("#workspace").classList.toggle("reading", Boolean(view.case));
  showFilters(view);
  if (filtered || wanted !== page) turnTo(wanted);
  else markRow(chosen);
  fill(
    $("#case"),
    button({ id: "back", click: backToGrid }, "← All cases"),
    chosen ? drawCase(chosen, run) : view.case && aside("This report has no case ", code(view.case), "."),
  );
}

function turnTo(wanted) {
  page = Math.max(0, Math.min(wanted, Math.ceil(found.length / PAGE) - 1));
  drawGrid(found, page, run, view.sort, change);
  markRow(chosen);
}

/** Changing a filter lets go of the case. Only opening one adds to the history, so that Back returns from it. */
function change(parts, { read = false, passing = false } = {}) {
  show({ ...view, case: "", ...parts });
  history[parts.case && !passing ? "pushState" : "replaceState"](null, "", addressOf(view));
  if (!parts.case) return;
  if (read || narrow.matches) $("#case").focus({ preventScroll: true });
  else $("#grid [aria-current]")?.focus({ preventScroll: true });
  $("#workspace").scrollIntoView();
}

function backToGrid() {
  if (narrow.matches) {
    view.case = "";
    history.replaceState(null, "", addressOf(view));
    $("#workspace").classList.remove("reading");
    markRow(chosen);
  }
  ($("#grid a[tabindex='0']") ?? $("#filters input")).focus();
}

function move(steps) {
  const next = found[Math.max(0, Math.min(found.indexOf(chosen) + steps, found.length - 1))];
  if (!next) return;
  const browsing = narrow.matches && !view.case;
  change({ case: next.id }, { passing: true });
  if (browsing) backToGrid();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const search = () => (backToGrid(), $("#filters input").select());
  const anywhere = { j: () => move(1), k: () => move(-1), "/": search, Escape: backToGrid };
  const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }[event.key];
  let action = anywhere[event.key];
  if (event.target.matches("select")) return;
  if (event.target.matches("input")) action = ["Enter", "ArrowDown"].includes(event.key) && backToGrid;
  else if (steps && event.target.closest("#grid tbody")) action = () => move(steps);
  if (!action) return;
  event.preventDefault();
  action();
}

function useTheme(dark) {
  document.documentElement.style.colorScheme = dark ? "dark" : "light";
  fill($("#theme"), dark ? "Light theme" : "Dark theme").onclick = () => useTheme(!dark);
}

const system = matchMedia("(prefers-color-scheme: dark)");
system.onchange = () => useTheme(system.matches);
useTheme(system.matches);
drawOverview(run);
drawFilters(cases, run, change);
show(viewInAddress());
if (view.case) $("#workspace").scrollIntoView();
addEventListener("hashchange", () => show(viewInAddress()));
addEventListener("keydown", onKey);
$("#skip").onclick = backToGrid;
$("#previous-page").onclick = () => turnTo(page - 1);
$("#next-page").onclick = () => turnTo(page + 1);
