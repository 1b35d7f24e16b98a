"""Which cases a live agent runs again, and how often."""

from collections.abc import Callable

from agenteval_action.gate import noise
from agenteval_action.gate.case_rules import rule_on
from agenteval_action.model.figures import scored, under
from agenteval_action.model.results import CaseResult, GateRules, Results

FIRST_RERUNS = 2  # to see whether the agent is noisy at all
_MOST_CRASHES = 3


def settle_drops(results: Results, run_again: Callable[[dict[str, int]], None], floors_too: bool = False) -> None:
    """Ask for more trials, by case id, until each drop is cleared, confirmed or at the cap.

    `run_again` adds those trials to the cases in `results`. With `floors_too`, a score that is under its floor without
    having dropped gets the first re-runs as well.
    """
    rules, cases = results.rules, results.cases
    rules.noisy = noise.shows_noise(rules, cases)
    while wanted := {case.id: count for case in cases if (count := _trials_wanted(case, rules, floors_too))}:
        run_again(wanted)
        cases = [case for case in cases if case.id in wanted]
        if not rules.noisy and noise.shows_noise(rules, cases):
            rules.noisy, cases = True, results.cases


def failed_again(results: Results) -> bool:
    """False if all that blocks is floors that every fresh trial met."""
    recovered = {
        (case.id, name)
        for case in results.cases
        for name, metric in case.metrics.items()
        if metric.status == "failing" and (fresh := scored(metric.trials[case.first_round :]))
        if not under(min(fresh), metric.floor)
    }
    return any((violation.case, violation.metric) not in recovered for violation in results.violations)


def _trials_wanted(case: CaseResult, rules: GateRules, floors_too: bool) -> int:
    if case.partial or len(case.errors) >= _MOST_CRASHES:
        return 0
    reruns, wanted = case.runs - case.first_round, 0
    for metric in case.metrics.values():
        ruling = rule_on(case, metric, rules)
        low = floors_too and ruling.status == "failing"
        if not (ruling.dropped or low) or metric.error:
            continue
        if low or not rules.noisy:
            more = min(FIRST_RERUNS - reruns, (rules.max_trials or case.runs + FIRST_RERUNS) - case.runs)
        elif ruling.status == "unconfirmed" and metric.baseline:
            now, cap = scored(metric.trials), noise.trial_cap(metric.baseline, rules)
            needed = noise.trials_to_confirm(metric.baseline, now, rules) or cap
            # Most suspects clear at once. Those that do not get growing batches, which run concurrently.
            more = min(max(1, reruns), max(1, needed - len(now)), cap - case.runs)
        else:
            continue
        wanted = max(wanted, more)
    return wanted
