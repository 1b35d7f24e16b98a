// The run as a whole: where it came from, what concerns no single case, and each metric's mean.

const NOTICES_OPEN_UP_TO = 3;

function drawOverview(run) {
  const { baseline, provenance } = run;
  const against = {
    found: ["against ", link(code(baseline.label), baseline.url)],
    none: "no baseline",
    unavailable: "baseline unavailable",
  };
  fill($("#counts"), dotted(run.counts));
  fill(
    $("#context"),
    dotted([
      ["Suite ", code(run.suite), run.commit && [" at ", code(run.commit)]],
      run.shard && `shard ${run.shard}`,
      against[baseline.state],
      ...run.spending.map(prose),
      run.runUrl && link("workflow run", run.runUrl),
    ]),
  );
  fill(
    $("#notices"),
    notice("The suite as a whole got worse", "bad", run.violations.map(prose)),
    notice("Undecided", "unsure", run.undecided.map(prose)),
    notice(
      "Changes to the suite",
      run.labelNeeded ? "bad" : "fine",
      run.changes.map(([label, text]) => [label && el("strong", {}, label, ": "), prose(text)]),
      run.labelNeeded && aside("If that is intended, a maintainer can add the ", code(run.labelNeeded), " label."),
    ),
    notice("In the baseline, but no longer in the suite", "fine", run.removed.map(code)),
    notice("Notes", "fine", run.notes.map(prose)),
  );
  fill(
    $("#metrics"),
    run.metrics.map((metric) => metricTile(metric, run.trend)),
  );
  fill($("#history"), trendTable(run.trend));
  fill(
    $("footer"),
    dotted([
      `AgentEval Action ${provenance.version}`,
      moment(provenance.created),
      provenance.models.length > 0 && ["agent's models: ", provenance.models.join(", ")],
    ]),
  );
}

function notice(title, tone, items, remedy) {
  if (!items.length) return null;
  const open = tone !== "fine" || items.length <= NOTICES_OPEN_UP_TO;
  return fold([title, " ", quiet(number(items.length))], { class: `notice ${tone}`, open }, list(items), remedy);
}

function metricTile({ name, mean, change, passing, pass_k }, trend) {
  const tone = { "-": "bad", "+": "good" }[change[0]];
  return el(
    "div",
    { class: "tile" },
    el(
      "div",
      {},
      el("h2", {}, name),
      el(
        "p",
        {},
        unseen("Mean "),
        el("b", {}, mean),
        " ",
        tone && el("span", { class: tone }, unseen("change "), change),
      ),
      aside(dotted([passing && `${passing} meet the floor`, pass_k && `pass^k ${pass_k}`])),
    ),
    trendChart(name, trend),
  );
}
