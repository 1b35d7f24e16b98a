"""The sentences and figures that every report opens with."""

from collections import Counter
from typing import NamedTuple

from agenteval_action.model.baseline import Totals
from agenteval_action.model.figures import figure, plural
from agenteval_action.model.results import MetricSummary, Results, SuiteChange

VERDICT_WORDS = {"pass": "Passed", "fail": "Blocked", "inconclusive": "Inconclusive"}
STATUS_WORDS = {
    "regressed": "regressed",
    "failing": "failing",
    "errored": "errored",
    "unconfirmed": "unconfirmed",
    "inherited": "already failing on the default branch",
    "accepted": "accepted",
    "flaky": "flaky",
    "improved": "improved",
    "unchanged": "unchanged",
    "changed": "changed",
    "new": "new",
    "removed": "removed",
    "not_run": "not run",
    "not_applicable": "with nothing to score",
}


class MetricLine(NamedTuple):
    name: str
    mean: str
    change: str
    passing: str
    pass_k: str


def headline(results: Results) -> str:
    """The verdict and its consequence, with a number."""
    findings = {"pass": _why_passed, "fail": _why_blocked, "inconclusive": _why_undecided}[results.verdict](results)
    return f"{VERDICT_WORDS[results.verdict]}: {findings}"


def status_words(results: Results) -> dict[str, str]:
    """With nothing to compare against, every case is new, which is not worth saying."""
    if results.section == "sample":
        return STATUS_WORDS | {"new": "sampled"}
    if results.baseline.state != "found":
        return STATUS_WORDS | {"new": "not blocking" if results.counts.get("known_failure") else "passing"}
    return STATUS_WORDS


def case_counts(results: Results) -> list[str]:
    if results.section == "sample":
        low = results.counts.get("known_failure", 0)
        return [f"{plural(len(results.cases), 'trace')} sampled", f"{low:,} with a score under its floor"]
    words = status_words(results)
    counts = [f"{results.counts[status]:,} {word}" for status, word in words.items() if results.counts.get(status)]
    if known := results.counts.get("known_failure"):
        counts.append(f"{plural(known, 'known failure')} among them")
    return counts


def failed_checks(results: Results) -> int:
    """As JUnit counts them: a score that breaks both floor and delta is one, as are one case's policies."""
    return len({(v.case, v.metric, v.message if v.kind == "weakening" else None) for v in results.violations})


def notes(results: Results) -> list[str]:
    """An unavailable baseline is no note: it is listed with what is undecided."""
    baseline = results.baseline
    on_baseline = [baseline.note] if baseline.note and baseline.state != "unavailable" else []
    return [*results.warnings, *results.advice, *on_baseline]


def suite_changes(results: Results) -> list[SuiteChange]:
    """Those that weaken the gate come first."""
    return sorted(results.review.changes if results.review else [], key=lambda change: not change.weakens)


def needs_label(results: Results) -> bool:
    return any(violation.kind == "weakening" for violation in results.violations)


def metric_lines(results: Results) -> list[MetricLine]:
    return [
        _metric_line(name, summary, results)
        for name, summary in results.metrics.items()
        if summary.cases or (summary.by_judge and results.judge is None)
    ]


def spending(results: Results) -> list[str]:
    """Cost and latency, each beside the baseline's where that is known."""
    now, before = _measures(results.totals), _measures(results.baseline.totals or Totals())
    lines = [
        f"{value} {name}" + (f" (baseline {before[name]})" if name in before else "") for name, value in now.items()
    ]
    if judge := results.judge:
        spent = "cost unknown" if judge.spent_usd is None else f"{dollars(judge.spent_usd)} spent"
        saved = f", {dollars(judge.saved_usd)} saved" if judge.saved_usd else ""
        calls = f"{plural(judge.calls, 'call')}, {judge.cache_hits:,} from the cache"
        lines.append(f"judge `{judge.model}`: {calls}, {spent}{saved}")
    return [f"{plural(results.totals.runs, f'{results.source} run')}", *lines]


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 1 or amount == 0 else f"${amount:.4f}" if amount >= 0.0001 else "<$0.0001"


def duration(milliseconds: float) -> str:
    return f"{milliseconds:.0f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f} s"


def signed(change: float, *limits: float) -> str:
    size = figure(abs(change), *limits)
    return size if not float(size) else f"{'-' if change < 0 else '+'}{size}"


def _measures(totals: Totals) -> dict[str, str]:
    measures = {}
    if totals.cost_usd is not None and totals.runs:
        measures["a run"] = dollars(totals.cost_usd / totals.runs)
    if totals.tokens is not None and totals.runs:
        measures["tokens a run"] = f"{totals.tokens / totals.runs:,.0f}"
    if totals.median_duration_ms is not None:
        measures["median latency"] = duration(totals.median_duration_ms)
    return measures


def _metric_line(name: str, summary: MetricSummary, results: Results) -> MetricLine:
    if not summary.cases:
        return MetricLine(name, "not run", "", "", "")
    change = "" if summary.change is None else signed(summary.change)
    passing = f"{summary.passed:,}/{summary.cases:,}"
    if summary.baseline_cases and summary.baseline_passed is not None:
        passing += f" (before {summary.baseline_passed:,}/{summary.baseline_cases:,})"
    pass_k = f"{figure(100 * summary.pass_k)}% at k={summary.k}" if summary.k > 1 and summary.pass_k is not None else ""
    return MetricLine(name, figure(summary.mean), change, passing, pass_k)


def _of_all(count: int, results: Results) -> str:
    return f"{count:,} of {plural(len(results.cases), 'trace' if results.section == 'sample' else 'case')}"


def _why_blocked(results: Results) -> str:
    blocked = Counter("policy" if case.breaches else case.status for case in results.cases)
    findings: list[str] = []
    for count, one, many in (
        (blocked["policy"], "broke a policy", "broke a policy"),
        (blocked["regressed"], "got worse", "got worse"),
        (blocked["failing"], "is under a floor", "are under a floor"),
    ):
        if count:
            findings.append(f"{f'{count:,}' if findings else _of_all(count, results)} {one if count == 1 else many}")
    kinds = [violation.kind for violation in results.violations]
    if "suite" in kinds and not findings:
        findings.append(f"{plural(kinds.count('suite'), 'metric')} fell across the suite")
    if weakenings := kinds.count("weakening"):
        findings.append(f"{plural(weakenings, 'change')} to the suite weaken{'s' * (weakenings == 1)} the gate")
    return ", and ".join(findings)


def _why_undecided(results: Results) -> str:
    kinds = {item.kind for item in results.undecided}
    cases = len({item.case for item in results.undecided if item.case is not None})
    if "interrupted" in kinds:
        return f"interrupted, with {_of_all(cases, results)} undecided"
    if "baseline" in kinds:
        return f"the baseline could not be read, so none of {plural(len(results.cases), 'case')} was compared"
    return f"{_of_all(cases, results)} could not be decided" if cases else "nothing was checked"


def _why_passed(results: Results) -> str:
    counts = results.counts
    checked = plural(len(results.cases) - counts.get("not_run", 0), "case")
    if results.section == "sample":
        return f"nothing blocks in {plural(len(results.cases), 'sampled trace')}"
    tolerated = sum(counts.get(status, 0) for status in ("unconfirmed", "inherited", "accepted"))
    if tolerated:
        return f"{checked} checked, {tolerated:,} with a drop that does not block"
    if results.baseline.state == "found" and any(summary.change is not None for summary in results.metrics.values()):
        beyond_noise = f" beyond noise ({counts['flaky']:,} flaky)" if counts.get("flaky") else ""
        changed = sum(case.changed_since_baseline for case in results.cases)
        uncompared = f"; {changed:,} changed, so held to floors only" if changed else ""
        return f"{checked} checked, none got worse{beyond_noise}{uncompared}"
    known = counts.get("known_failure")
    return f"{checked} checked against the floors" + (f", with {plural(known, 'known failure')}" if known else "")
