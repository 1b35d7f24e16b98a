"""Copies into the results all that the gate may compare them with. A score is comparable if its fingerprint is."""

from dataclasses import replace

from agenteval_action.files.digests import digest
from agenteval_action.gate.noise import disagree, is_eligible
from agenteval_action.model.baseline import Baseline, BaselineSection
from agenteval_action.model.figures import mean, passes, scored
from agenteval_action.model.results import BaselineInfo, MetricResult, Results

_SECTION_WORDS = {"live": "live or recorded runs", "script": "scripted runs", "replay": "replayed runs"}


def attach_baseline(results: Results, baseline: Baseline | None, info: BaselineInfo) -> None:
    results.baseline = replace(info)
    section = baseline.sections.get(results.section) if baseline else None
    if baseline and section is None:
        what = _SECTION_WORDS.get(results.section, "sampled traces")
        results.baseline = replace(info, state="none", note=f"The baseline {info.label} has no scores for {what}.")
    elif section:
        results.baseline.state, results.baseline.totals = "found", section.totals
        # A release that is scored again keeps its provenance, and so its id and the drops accepted against it.
        scores = () if section.provenance.commit else (section.totals, _all_scores(section))
        results.baseline.id = "b" + digest(section.provenance, results.section, scores)
    if results.section == "sample":
        _attach_sample(results, section)
        return
    earlier = section.cases if section else {}
    for case in results.cases:
        entry = earlier.get(case.id)
        case.baseline_tools = entry.tools if entry else None
        for name, metric in case.metrics.items():
            before = entry.metrics.get(name) if entry else None
            metric.baseline = before.trials if before and before.fingerprint == metric.fingerprint else None
            metric.baseline_changed = before is not None and metric.baseline is None
            metric.accepted = metric.accepted_because = None
    if results.accepted and results.baseline.state != "unavailable":
        _attach_accepted(results)
    suite_ids = {*results.filtered_out, *(case.id for case in results.cases)}
    results.removed = [case_id for case_id in earlier if case_id not in suite_ids]
    # Taken over the whole baseline, so that a shard or a single case is judged as the full run would judge it.
    judged = results.judge is not None
    all_trials = [
        score.trials
        for entry in earlier.values()
        for name, score in entry.metrics.items()
        if name in results.metrics and (judged or not results.metrics[name].by_judge)
    ]
    results.rules.eligible = sum(map(is_eligible, all_trials))
    results.rules.noisy_baseline = any(map(disagree, all_trials))


def attach_main(results: Results, main: Results) -> None:
    """The trials behind each violation that the default branch already has."""
    if main.section != results.section:
        return
    broken = {(violation.case, violation.metric) for violation in main.violations}
    on_main = {case.id: case.metrics for case in main.cases}
    for case in results.cases:
        for name, metric in case.metrics.items():
            theirs = on_main.get(case.id, {}).get(name)
            if theirs and theirs.fingerprint == metric.fingerprint and {(case.id, name), (None, name)} & broken:
                metric.main = scored(theirs.trials) or None


def _attach_accepted(results: Results) -> None:
    metrics: dict[str, dict[str, MetricResult]] = {case.id: case.metrics for case in results.cases}
    current = (results.section, results.baseline.reference)
    for drop in results.accepted:
        metric = metrics.get(drop.case, {}).get(drop.metric)
        if metric and (drop.section, drop.baseline, drop.fingerprint) == (*current, metric.fingerprint):
            metric.accepted, metric.accepted_because = drop.trials or [drop.score], drop.reason


def _all_scores(section: BaselineSection) -> list[float]:
    return [sum(score.trials) for entry in section.cases.values() for score in entry.metrics.values()]


def _attach_sample(results: Results, section: BaselineSection | None) -> None:
    """Two samples have no trace in common, so only their pass rates are compared."""
    for name, summary in results.metrics.items():
        now = [case.metrics[name] for case in results.cases if name in case.metrics]
        fingerprints = {metric.fingerprint for metric in now}
        before = [
            mean(score.trials)
            for entry in (section.cases.values() if section else ())
            if (score := entry.metrics.get(name)) and score.fingerprint in fingerprints
        ]
        summary.baseline_cases = len(before) or None
        summary.baseline_passed = passes(before, now[0].floor) if before else None
