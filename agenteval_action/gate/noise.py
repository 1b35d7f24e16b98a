"""Whether one case's drop is more than noise explains."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal

from agenteval_action.gate.statistics import fisher
from agenteval_action.model.figures import TOLERANCE, passes, scored, under
from agenteval_action.model.results import CaseResult, GateRules

CASE_ALPHA = 0.02  # shared by all the scores that could become suspects
# The share of its baseline trials that must beat a case for it to be a suspect, and the share for which the default
# cap is enough to confirm it. With fewer, an unchanged agent would too often be stuck under one lucky trial.
PASS_OR_FAIL_SHARES, GRADED_SHARES = (0.7, 0.8), (0.5, 0.5)
FEWEST_TRIALS, MOST_TRIALS = 10, 64

Standing = Literal["confirmed", "suspect", "cleared", "ordinary"]


def disagree(trials: Sequence[float]) -> bool:
    return len(trials) > 1 and max(trials) - min(trials) > TOLERANCE


def shows_noise(rules: GateRules, cases: Iterable[CaseResult]) -> bool:
    return rules.noisy_baseline or any(
        disagree(scored(metric.trials)) for case in cases if case.runs > 1 for metric in case.metrics.values()
    )


def is_eligible(before: Sequence[float]) -> bool:
    """Whether any run could make a suspect of a score with these baseline trials."""
    return _is_suspect(before, 0)


def standing(before: Sequence[float], now: Sequence[float], back_at: float, rules: GateRules) -> Standing:
    """Weigh a dropped score. A trial at `back_at` or above is one that shows no drop."""
    best = max(now)
    # A trial that is back clears a case, unless there are enough trials to show that it has become the exception.
    if not under(best, back_at):
        chance = fisher(passes(before, back_at), len(before), passes(now, back_at), len(now))
        return "confirmed" if _is_rare(chance, rules) else "cleared"
    if _is_rare(fisher(_beating(before, best), len(before), 0, len(now)), rules):
        return "confirmed"
    return "suspect" if _is_suspect(before, best) else "ordinary"


def trials_to_confirm(before: Sequence[float], now: Sequence[float], rules: GateRules) -> int | None:
    """How many trials in all confirm a suspect, if none of them does better. None: more than is sensible."""
    return _trials_needed(_beating(before, max(now)), len(before), rules)


def trial_cap(before: Sequence[float], rules: GateRules) -> int:
    if rules.max_trials:
        return rules.max_trials
    needed = _trials_needed(math.ceil(_shares(before)[1] * len(before) - TOLERANCE), len(before), rules)
    return max(FEWEST_TRIALS, needed or MOST_TRIALS)


def _shares(before: Sequence[float]) -> tuple[float, float]:
    return PASS_OR_FAIL_SHARES if set(before) <= {0, 100} else GRADED_SHARES


def _is_suspect(before: Sequence[float], best_now: float) -> bool:
    return _beating(before, best_now) >= _shares(before)[0] * len(before) - TOLERANCE


def _trials_needed(better: int, baseline_trials: int, rules: GateRules) -> int | None:
    counts = range(1, max(MOST_TRIALS, rules.max_trials or 0) + 1)
    return next((count for count in counts if _is_rare(fisher(better, baseline_trials, 0, count), rules)), None)


def _beating(before: Sequence[float], score: float) -> int:
    """For graded scores, counting these makes Fisher's test a precedence test (Nelson 1963), which is still exact."""
    return sum(under(score, trial) for trial in before)


def _is_rare(chance: float, rules: GateRules) -> bool:
    return chance <= CASE_ALPHA / max(1, rules.eligible) * (1 + TOLERANCE)
