// A case's calls: against the expected ones, against the baseline's, and in the order that they were made.

const LONG_TEXT = 160;
const JSON_TOKENS = /"(?:[^"\\]|\\.)*"|[{}[\],:]|[^\s{}[\],:"]+/gs;

/** The keys and values of a JSON object, or null. Values stay as written, since parsing rounds long ids. */
function entriesOf(text) {
  try {
    if (!text.startsWith("{") || !JSON.parse(text)) return null;
  } catch {
    return null; // malformed, or shortened
  }
  const entries = [[]];
  let depth = 0;
  for (const token of text.match(JSON_TOKENS).slice(1, -1)) {
    depth += { "{": 1, "[": 1, "}": -1, "]": -1 }[token] ?? 0;
    if (depth === 0 && token === ",") entries.push([]);
    else entries.at(-1).push(token);
  }
  return entries.filter((entry) => entry.length).map(([key, , ...value]) => [JSON.parse(key), spaced(value)]);
}

const spaced = (tokens) => tokens.map((token) => (token === "," || token === ":" ? `${token} ` : token)).join("");

/** `side` is "expected" or "actual". A value is marked if a metric named that very value. */
function argumentList(step, side, mismatches) {
  if (step.text === "null") return side === "expected" ? aside("any arguments") : aside("arguments not recorded");
  const entries = entriesOf(step.text);
  if (!entries) return el("pre", {}, step.text);
  if (!entries.length) return aside(side === "expected" ? "any arguments" : "no arguments");
  function isNamed(key, value) {
    return mismatches.some(({ tool, argument, [side]: named }) => {
      if (tool !== step.tool || !named) return false;
      const written = spaced(named.match(JSON_TOKENS));
      if (argument === key) return value === written;
      return [".", "["].some((next) => argument.startsWith(key + next)) && value.includes(written);
    });
  }
  return pairs(entries.map(([key, value]) => [key, isNamed(key, value) ? el("mark", { class: side }, value) : value]));
}

const pairs = (entries) =>
  el(
    "dl",
    {},
    entries.map(([key, value]) => [el("dt", {}, key), el("dd", {}, value)]),
  );

/** Grouped by tool and not paired: which call answers which is for the metrics to say. Tools at fault come first. */
function expectedAgainstActual(item) {
  const expected = new Set(item.evidence.expected.map((step) => step.tool));
  const isBlamed = (tool) =>
    item.reasons.some(({ text }) => text.includes(`\`${tool}\``) || text.includes(`\`${tool}(`));
  const blamed = [...new Set([...expected, ...item.tools])].filter(isBlamed);
  const rest = [...expected].filter((tool) => !blamed.includes(tool));
  const others = [...new Set(item.tools)].filter((tool) => !expected.has(tool) && !blamed.includes(tool));
  const versus = (tools) =>
    tools.length > 0 &&
    el(
      "div",
      { class: "versus" },
      table(
        ["Expected", "Actual"],
        tools.map((tool) => toolRows(tool, item)),
      ),
    );
  return [
    !expected.size && aside("No call is expected."),
    versus(blamed),
    blamed.length && rest.length ? fold(plural(rest.length, "other expected tool"), {}, versus(rest)) : versus(rest),
    others.length > 0 && el("div", { class: "sequence" }, quiet("Other calls"), toolChips(others)),
  ];
}

function toolRows(name, { evidence, tools, mismatches }) {
  const call = (step, side, label, outcome) =>
    el(
      "div",
      { class: "call" },
      el("div", {}, argumentList(step, side, mismatches), outcome),
      el("span", { class: "label" }, label),
    );
  const failure = (step) => step.failed && el("pre", { class: "result bad" }, sign("failing"), "failed: ", step.result);
  const wanted = evidence.expected.filter((step) => step.tool === name);
  const made = evidence.steps
    .filter((step) => step.kind === "call")
    .map((step, index) => step.tool === name && call(step, "actual", `#${index + 1}`, failure(step)));
  const count = tools.filter((tool) => tool === name).length;
  const tally = count !== wanted.length && quiet(` ${wanted.length} expected, ${count} made`);
  return [
    el("tr", {}, el("th", { colspan: 2 }, code(name), tally)),
    el(
      "tr",
      {},
      el(
        "td",
        {},
        wanted.length ? wanted.map((step) => call(step, "expected", step.failed && "should fail")) : quiet("none"),
      ),
      el("td", {}, count ? made : badge("failing", "never called")),
    ),
  ];
}

/** Runs of one tool are folded. The mark sets apart the tools that the other sequence lacks. */
function toolChips(tools, other = tools, [mark, tone] = []) {
  const known = new Set(other);
  const runs = [];
  for (const tool of tools) {
    if (runs.at(-1)?.tool === tool) runs.at(-1).count++;
    else runs.push({ tool, count: 1 });
  }
  const chip = ({ tool, count }) =>
    el("li", { class: !known.has(tool) && tone }, !known.has(tool) && `${mark} `, tool, count > 1 && ` ×${count}`);
  return runs.length ? el("ol", { class: "chips" }, runs.map(chip)) : quiet("no calls");
}

function sequences({ tools, baselineTools, diff: changes }) {
  const row = (label, chips) => el("div", { class: "sequence" }, quiet(label), chips);
  if (!baselineTools) return row("Now", toolChips(tools));
  if (JSON.stringify(tools) === JSON.stringify(baselineTools)) return row("Now and baseline", toolChips(tools));
  return [
    row("Baseline", toolChips(baselineTools, tools, ["−", "bad"])),
    row("Now", toolChips(tools, baselineTools, ["+", "good"])),
    changes && fold("As a diff", {}, diff(changes)),
  ];
}

function timeline({ evidence: { input, output, steps }, mismatches }) {
  const message = (kind, who, text) => el("li", { class: kind }, el("span", { class: "who" }, who), el("p", {}, text));
  let position = 0;
  function line(step) {
    if (step.kind !== "call") return message(step.kind, { user: "User", assistant: "Agent" }[step.kind], step.text);
    return el(
      "li",
      { class: step.failed ? "tool failed" : "tool" },
      el("span", { class: "who" }, `Call ${++position}`),
      el(
        "div",
        {},
        el(
          "p",
          {},
          el("b", {}, step.tool),
          step.failed && badge("failing", "failed"),
          step.duration_ms !== null && quiet(`${number(Math.round(step.duration_ms))} ms`),
        ),
        argumentList(step, "actual", mismatches),
        step.result && callResult(step),
      ),
    );
  }
  // The answer stands last and in full, so its shortened copy goes.
  const last = steps.at(-1);
  const repeats = output && last?.kind === "assistant" && output.startsWith(last.text.slice(0, LONG_TEXT));
  return el(
    "ol",
    { class: "timeline" },
    input && !steps.some((step) => step.kind === "user") && message("user", "Input", input),
    steps
      .filter((step) => step.text || step.tool)
      .filter((step) => !(repeats && step === last))
      .map(line),
    message("answer", "Answer", output || quiet("none")),
  );
}

function callResult({ result, failed }) {
  if (failed || result.length <= LONG_TEXT) return el("pre", { class: failed ? "result bad" : "result" }, result);
  return fold(result.slice(0, LONG_TEXT), { class: "result" }, el("pre", {}, result));
}
