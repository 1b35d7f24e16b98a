"""Applies every rule and reaches the verdict. It fails closed: what was not checked is never a pass."""

from typing import get_args

from agenteval_action.gate import messages, noise, suite_rules, summaries
from agenteval_action.gate.advice import advise
from agenteval_action.gate.case_rules import rule_on
from agenteval_action.model.figures import scored, under
from agenteval_action.model.results import CaseResult, MetricResult, Results, Status, Undecided, Violation

SEVERITY = {status: rank for rank, status in enumerate(get_args(Status))}


def decide(results: Results) -> None:
    """Fill in the statuses, the violations and the verdict. Deciding again changes nothing."""
    results.violations, results.undecided = [], []
    results.rules.noisy = noise.shows_noise(results.rules, results.cases)
    if results.interrupted:
        results.undecided.append(Undecided("interrupted", None, None, "The run was interrupted before it finished."))
    if results.baseline.state == "unavailable":
        cause = results.baseline.note or "The baseline could not be fetched."
        results.undecided.append(Undecided("baseline", None, None, cause))
    for case in results.cases:
        _decide_case(case, results)
    summaries.summarise_metrics(results)
    results.undecided += suite_rules.lapsed_in_sample(results)
    checked = results.policies or any(summary.cases for summary in results.metrics.values())
    if not checked and not results.undecided and results.shard is None:
        cause = "Nothing was checked. Give the cases expectations that the free metrics can score, or run the judge."
        results.undecided.append(Undecided("error", None, None, cause))
    declines = suite_rules.sample_declines if results.section == "sample" else suite_rules.broad_declines
    if results.shard is None:  # a shard sees too little of the suite; `merge` tests the whole
        results.violations += list(declines(results))
    results.violations += suite_rules.weakenings(results)
    results.counts, results.totals = summaries.count_cases(results), summaries.add_up(results.cases)
    results.advice = list(advise(results))
    results.verdict = "fail" if results.violations else "inconclusive" if results.undecided else "pass"


def _decide_case(case: CaseResult, results: Results) -> None:
    for name, metric in case.metrics.items():
        if results.section == "sample" and metric.score is not None:
            metric.status, metric.note = "new", "under its floor" if under(metric.score, metric.floor) else None
        else:
            _decide_metric(name, case, metric, results)
        if metric.error:
            results.undecided.append(Undecided("error", case.id, name, metric.error))
    statuses = {metric.status for metric in case.metrics.values()}
    if case.baseline_tools is not None and "new" in statuses:  # the case is known; only one of its metrics is not
        statuses = statuses - {"new"} | {"unchanged" if "unchanged" in statuses else "changed"}
    if case.breaches:
        results.violations += [Violation("policy", case.id, None, breach.text) for breach in case.breaches]
        statuses.add("failing")
    results.undecided += [Undecided("error", case.id, None, error) for error in case.errors]
    if case.errors or any(metric.error for metric in case.metrics.values()):
        statuses.add("errored")
    case.status = min(statuses, key=SEVERITY.__getitem__, default="not_applicable")
    wants_calls = case.baseline_tools is not None or "code_tool_efficiency" in case.metrics
    if case.status == "not_applicable" and results.policies and not wants_calls:
        case.status = "unchanged" if results.baseline.state == "found" else "new"
    elif case.status == "not_applicable" and results.section != "sample":
        case.status = "errored"
        results.undecided.append(Undecided("error", case.id, None, "No check applied to this run, as it made no call."))


def _decide_metric(name: str, case: CaseResult, metric: MetricResult, results: Results) -> None:
    metric.status, broken, metric.note, _ = rule_on(case, metric, results.rules)
    if metric.status == "regressed" and _lost_its_reruns(case, metric, results):
        metric.status, broken = "errored", ()
    for kind in broken:
        if kind == "floor" and _may_be_known(results):
            metric.status = "errored"
            continue
        message = (
            messages.floor_message(name, metric, results) if kind == "floor" else messages.delta_message(name, metric)
        )
        results.violations.append(Violation(kind, case.id, name, message))
    if metric.status == "unconfirmed":
        metric.note = messages.unconfirmed_message(name, case, metric, results)
        if results.rules.unconfirmed == "block":
            results.undecided.append(Undecided("unconfirmed", case.id, name, metric.note))


def _lost_its_reruns(case: CaseResult, metric: MetricResult, results: Results) -> bool:
    """One trial is all that shows the drop, since the re-runs that it is due were interrupted or crashed."""
    interrupted = results.interrupted and results.source == "live" and len(metric.trials) == 1
    crashed = bool(case.errors) and case.runs > case.first_round and len(scored(metric.trials)) == 1
    return interrupted or (crashed and not results.rules.noisy)


def _may_be_known(results: Results) -> bool:
    """Without the baseline, a known failure cannot be told from a new one, and red must mean worse."""
    return results.baseline.state == "unavailable" and results.rules.known_failures == "allow"
