// One case in full.

const REASONS_IN_VIEW = 5;

const section = (title, ...children) => el("section", {}, el("h3", {}, title), children);

function drawCase(item, run) {
  const status = statusOf(item);
  const place = item.file && `${item.file}${item.line ? `:${item.line}` : ""}`;
  const ofWorst = (title) => [title, item.runs > 1 && quiet(` · worst of ${plural(item.runs, "trial")}`)];
  return [
    el(
      "h2",
      {},
      el("a", { href: addressOf({ case: item.id }) }, item.id),
      [...new Set([item.status, status])].map((each) => [" ", badge(each, run.statusWords[each])]),
    ),
    aside(
      dotted([
        place && link(code(place), item.url),
        item.tags.length > 0 && `tags: ${item.tags.join(", ")}`,
        item.spending && `${item.spending.join(", ")} a run`,
      ]),
    ),
    item.partial &&
      el("p", { class: "notice unsure" }, "A recording went stale, so the scores cover only the calls up to there."),
    why(item, status),
    scoreTable(item, run),
    judgements(item, run),
    item.evidence?.expected && section(ofWorst("Expected against actual calls"), expectedAgainstActual(item)),
    item.runs > 0 && section(ofWorst("Tool sequence"), sequences(item)),
    item.runs > 0 && section(ofWorst("Timeline"), item.evidence ? timeline(item) : noEvidence()),
    nextSteps(item),
  ];
}

function noEvidence() {
  return aside(
    "No timeline was kept: a run keeps them for its first 500 cases with a flaw and its first 100 without. ",
    ["Run this case alone, with ", code("--case"), ", to see it."],
  );
}

function why({ reasons, rulings }, status) {
  if (!reasons.length && !rulings.length) return null;
  const texts = reasons.map((reason) => prose(reason.text));
  const rest = texts.slice(REASONS_IN_VIEW);
  const news = rulings.filter((ruling) => !reasons.some((reason) => reason.text === ruling));
  return el(
    "section",
    { class: `why notice ${toneOf(status)}`, "aria-label": "Why" },
    list(texts.slice(0, REASONS_IN_VIEW)),
    rest.length > 0 && fold(plural(rest.length, "more reason"), {}, list(rest)),
    news.length > 0 && fold("What the gate says", { open: status === "errored" }, list(news.map(prose))),
  );
}

function scoreTable(item, run) {
  const scored = run.columns.map((name, column) => [name, item.scores[column]]).filter(([, score]) => score);
  if (!scored.length) return null;
  const compared = scored.some(([, score]) => score.baseline || score.baselineChanged);
  const repeated = scored.some(([, score]) => score.trials.length > 1 || score.baselineTrials?.length > 1);
  const headings = ["Metric", "Status", compared && "Baseline", "Now", compared && "Change", "Limits"].filter(Boolean);
  const said = new Set(item.reasons.map((reason) => reason.text.toLowerCase()));
  const rows = scored.map(([name, score]) => {
    const status = scoreStatus(score);
    const { reasons = [], judged } = item.checks[name] ?? {};
    const remarks = [score.note, ...(judged ? [] : reasons)].filter((text) => text && !said.has(text.toLowerCase()));
    const below = [repeated && trialRows(score, item), remarks.length > 0 && list(remarks.map(prose))].filter(Boolean);
    return [
      el(
        "tr",
        {},
        el("th", { scope: "row" }, name),
        el("td", {}, el("span", { class: `status ${toneOf(status)}` }, sign(status), run.statusWords[status])),
        compared && el("td", {}, score.baseline ?? (score.baselineChanged && quiet("not comparable"))),
        el("td", {}, el("b", {}, score.text)),
        compared && el("td", {}, score.change),
        el("td", { class: "quiet" }, `floor ${score.floor}`, score.baseline && `, drop ${score.maxDrop}`),
      ),
      below.length > 0 && el("tr", { class: "below" }, el("td", { colspan: headings.length }, below)),
    ];
  });
  const details = Object.entries(item.checks).flatMap(([name, check]) => {
    const entries = entriesOf(check.details ?? "");
    return entries?.length ? [[el("h4", {}, name), pairs(entries)]] : [];
  });
  return section(
    "Scores",
    el("div", { class: "scores" }, table(headings, rows)),
    details.length > 0 && fold("Details of the scores under 100", {}, details),
  );
}

function trialRows({ trials, baselineTrials = [] }, { firstRound }) {
  const pill = ([text, low]) =>
    el("li", { class: low && "bad" }, low && [sign("failing"), unseen("under the floor: ")], text);
  const groups = [
    ["baseline", baselineTrials],
    ["trials", trials.slice(0, firstRound)],
    ["re-runs", trials.slice(firstRound)],
  ];
  const group = ([label, scores]) =>
    el("div", {}, quiet(label), el("ol", { class: "chips", "aria-label": label }, scores.map(pill)));
  return trials.length > 0 && el("div", { class: "trials" }, groups.filter(([, scores]) => scores.length).map(group));
}

function judgements(item, run) {
  const isEmpty = (value) =>
    value === null || value === "" || (typeof value === "object" && !Object.keys(value).length);
  function shown(value) {
    if (Array.isArray(value)) return list(value.map(shown));
    if (value === null || typeof value !== "object") return String(value);
    const entries = Object.entries(value).filter(([, inner]) => !isEmpty(inner));
    return pairs(entries.map(([key, inner]) => [key.replaceAll("_", " "), shown(inner)]));
  }
  const verdicts = Object.entries(item.checks)
    .filter(([, check]) => check.judged)
    .map(([name, { judged, reasons }]) => [
      el("h4", {}, name, " ", quiet(item.scores[run.columns.indexOf(name)].text)),
      isEmpty(judged) ? list(reasons.map(prose)) : shown(judged),
    ]);
  return verdicts.length > 0 && section("The judge's reasons", el("div", { class: "judge" }, verdicts));
}

function nextSteps({ reproduce, accept }) {
  return [
    reproduce?.length > 0 && section("Reproduce it", commands(reproduce)),
    accept &&
      section(
        "Accept it, if the change is intended",
        commands([accept]),
        aside("The case itself may be out of date: if the agent is right, change what it expects."),
      ),
  ];
}
