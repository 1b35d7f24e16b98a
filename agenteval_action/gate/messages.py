"""What the gate says about a case."""

from agenteval_action.gate import noise
from agenteval_action.model.figures import figure, mean, plural, scored, trials_in_words, under
from agenteval_action.model.results import CaseResult, MetricResult, Results

RECORD_MORE_TRIALS = "Record the baseline with more trials: `trials: 10` in the release workflow, or `--trials 10`."


def floor_message(name: str, metric: MetricResult, results: Results) -> str:
    finding = f"`{name}` is {figure(metric.score, metric.floor)}, under its floor of {metric.floor:g}{_trials(metric)}."
    return " ".join(filter(None, [finding, _first_reason(metric), floor_remedy(metric, results)]))


def floor_remedy(metric: MetricResult, results: Results) -> str | None:
    """How a team that knows of the failure gets past it."""
    allowed = results.rules.known_failures == "allow"
    if results.baseline.state != "found":
        setting = "" if allowed else "with `known_failures: allow` under `gate`, "
        return (
            f"With no baseline, every floor applies; {setting}the first baseline can be published with such cases in "
            "it, and after that they do not block."
        )
    if metric.baseline is None:
        return "A new or changed case must meet its floors, unless it is given a `known_failure` reason."
    if under(mean(metric.baseline), metric.floor):
        return "A score that was under its floor in the baseline too passes with `known_failures: allow` under `gate`."
    return None


def delta_message(name: str, metric: MetricResult) -> str:
    return f"{_drop(name, metric)}, more than the {metric.max_drop:g} points allowed. {_first_reason(metric)}".rstrip()


def unconfirmed_message(name: str, case: CaseResult, metric: MetricResult, results: Results) -> str:
    before, now = metric.baseline or [], scored(metric.trials)
    needed = noise.trials_to_confirm(before, now, results.rules)
    if needed is None:
        remedy = f"A baseline of {plural(len(before), 'trial')} is too few to confirm it. {RECORD_MORE_TRIALS}"
    elif results.source == "recorded":
        remedy = f"Record {plural(needed - len(now), 'more trial')} of this case to settle it."
    elif case.errors or results.interrupted or needed <= noise.trial_cap(before, results.rules):
        remedy = f"Run it again with `--trials {needed}` to settle it."
    else:
        remedy = f"Set `max_trials: {needed}` under `gate` to settle it."
    return f"{_drop(name, metric)}, which noise could still explain. {remedy}"


def _drop(name: str, metric: MetricResult) -> str:
    before, now = mean(metric.baseline or []), metric.score or 0
    shown_now = figure(now, metric.floor, before - metric.max_drop)
    return f"`{name}` dropped from {figure(before, now + metric.max_drop)} to {shown_now}{_trials(metric)}"


def _trials(metric: MetricResult) -> str:
    now = scored(metric.trials)
    many = len(now) > 1 or len(metric.baseline or ()) > 1
    return f" ({trials_in_words(metric.baseline, now, metric.floor)})" if many else ""


def _first_reason(metric: MetricResult) -> str:
    return metric.reasons[0].text if metric.reasons else ""
