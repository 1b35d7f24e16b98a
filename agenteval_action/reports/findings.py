"""The cases worth a reader's time, worst first, each with why."""

import shlex
from dataclasses import dataclass

from agenteval_action.gate.summaries import is_known_failure
from agenteval_action.gate.verdict import SEVERITY
from agenteval_action.model.figures import figure, mean, scored, trials_in_words, under
from agenteval_action.model.results import CaseResult, MetricResult, Results
from agenteval_action.model.score import Reason
from agenteval_action.reports.overview import signed

BLOCKING = ("regressed", "failing", "errored", "unconfirmed")
TOLERATED = ("inherited", "accepted", "flaky")
FLAGGED = BLOCKING + TOLERATED
_CONTEXT_CALLS = 2
_DIFF_LINES = 24


@dataclass(slots=True)
class Row:
    """One score, as text."""

    metric: str
    status: str
    baseline: str = ""
    now: str = ""
    change: str = ""
    limit: str = ""
    trials: str = ""


def worst_first(results: Results, statuses: tuple[str, ...]) -> list[CaseResult]:
    return sorted((case for case in results.cases if case.status in statuses), key=_badness)


def known_failures(results: Results) -> list[CaseResult]:
    return sorted(filter(is_known_failure, results.cases), key=_badness)


def notable_metrics(case: CaseResult) -> list[tuple[str, MetricResult]]:
    """Those that gave the case its status, and any other that blocks."""
    notable = [
        (name, metric)
        for name, metric in case.metrics.items()
        if metric.score is not None or metric.error
        if metric.status in FLAGGED or metric.note or metric.status == case.status in ("improved", "changed")
    ]
    return sorted(notable, key=lambda item: SEVERITY[item[1].status])


def rows_of(case: CaseResult) -> list[Row]:
    rows = [Row("policy", "failing", now="breach", limit="none allowed")] if case.breaches else []
    rows += [_row(name, metric) for name, metric in notable_metrics(case)]
    return rows or [Row("", case.status, now="error" if case.errors else "")]


def reasons_of(case: CaseResult) -> list[Reason]:
    """Without repeats: several metrics often see one fault."""
    reasons = list(case.breaches)
    errors = [Reason(_error_cause(case), error) for error in case.errors[:3]]
    for name, metric in notable_metrics(case):
        if metric.error:
            errors.append(Reason(f"`{name}` could not be scored", metric.error))
        if metric.status in FLAGGED or case.status not in FLAGGED:
            reasons += metric.reasons
            if not metric.reasons and not metric.error:
                reasons.append(Reason(f"`{name}` is low", f"`{name}` is {figure(metric.score)}."))
        if metric.note and metric.status in FLAGGED:
            reasons.append(Reason("", metric.note[0].upper() + metric.note[1:]))
    ordered = errors + reasons if case.status == "errored" else reasons + errors
    if not ordered and case.status == "errored":
        return [Reason("the case could not be scored", "Nothing about this case could be decided.")]
    return list({reason.text: reason for reason in ordered}.values())


def tool_diff(case: CaseResult) -> str | None:
    """The calls now against the baseline's, with long stretches that agree folded away."""
    if case.baseline_tools is None or case.baseline_tools == case.tools or (case.errors and not case.tools):
        return None
    import difflib

    before, now = case.baseline_tools[:500], case.tools[:500]
    lines = []
    for group in difflib.SequenceMatcher(None, before, now, autojunk=False).get_grouped_opcodes(_CONTEXT_CALLS):
        lines += ["  …"] * bool(group[0][1])
        for kind, start, end, new_start, new_end in group:
            lines += [f"{' ' if kind == 'equal' else '-'} {tool}" for tool in before[start:end]]
            lines += [f"+ {tool}" for tool in now[new_start:new_end] if kind != "equal"]
    if len(lines) > _DIFF_LINES:
        lines[_DIFF_LINES:] = [f"  … {len(lines) - _DIFF_LINES} more lines"]
    return "\n".join(line.replace("\n", " ") for line in lines) or None


def reproduce_commands(results: Results, case: CaseResult | None) -> list[str]:
    command = list(results.command)
    if results.baseline.state == "found" and results.baseline.file:
        command += ["--baseline", results.baseline.file]
    if case and results.section != "sample":
        command += [f"--case={case.id}"] if case.id.startswith("-") else ["--case", case.id]
    return [shlex.join(words) for words in (results.baseline.fetch, command) if words]


def is_acceptable(case: CaseResult) -> bool:
    return case.status in ("regressed", "failing") and not case.breaches


def accept_command(results: Results, worst: CaseResult | None) -> str | None:
    """For the worst case or, where only the suite as a whole declined, for all."""
    if worst and is_acceptable(worst):
        subject = [worst.id]
    elif results.section != "sample" and (declined := results.declined_metrics):
        subject = ["*", *(word for name in declined for word in ("--metric", name))]
    else:
        return None
    reason = ["--reason", "why this is intended"]
    words = [*reason, "--", *subject] if subject[0].startswith("-") else [*subject, *reason]
    return shlex.join(["agenteval", "accept", *words])


def behind_a_decline(results: Results) -> list[CaseResult]:
    """Drops that noise could explain one by one, but not together."""
    declined = results.declined_metrics
    return [
        case
        for case in (worst_first(results, ("flaky",)) if declined else ())
        if any(name in declined and metric.status == "flaky" for name, metric in case.metrics.items())
    ]


def _error_cause(case: CaseResult) -> str:
    return "the recording is stale" if case.partial else "the run crashed" if case.runs else "there is no run"


def _badness(case: CaseResult) -> tuple[float, ...]:
    scores = [
        (m.score, mean(m.baseline) if m.baseline else m.floor) for m in case.metrics.values() if m.score is not None
    ]
    moves = [score - mark for score, mark in scores]
    worst_move = -max(moves, default=0) if case.status == "improved" else min(moves, default=0)
    return not case.breaches, SEVERITY[case.status], worst_move


def _row(name: str, metric: MetricResult) -> Row:
    row = Row(name, metric.status, now="error" if metric.score is None else figure(metric.score, metric.floor))
    if metric.score is None:
        return row
    limits = [f"floor {metric.floor:g}"] if under(metric.score, metric.floor) else []
    if metric.baseline:
        before = mean(metric.baseline)
        row.baseline, row.change = figure(before, metric.floor), signed(metric.score - before, metric.max_drop)
        limits += [f"drop {metric.max_drop:g}"] if under(metric.score, before - metric.max_drop) else []
    row.limit, row.trials = ", ".join(limits), trials_in_words(metric.baseline, scored(metric.trials), metric.floor)
    return row
