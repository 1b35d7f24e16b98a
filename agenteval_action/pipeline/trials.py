"""A scored run, and how a case's trials fold into its result."""

import math
from dataclasses import dataclass, field

from agenteval_action.files.digests import digest
from agenteval_action.masking import Masker
from agenteval_action.metrics.base import Metric
from agenteval_action.model.case import Case
from agenteval_action.model.results import CaseResult, Evidence, MetricResult
from agenteval_action.model.run import Run
from agenteval_action.model.score import Reason, Score

_REASONS_KEPT = 20


@dataclass(slots=True)
class Trial:
    order: tuple[bool, float, int]  # re-runs last, then by trial number, then as they came
    tools: list[str]
    duration_ms: float | None
    cost_usd: float | None
    tokens: float | None
    error: str | None = None
    partial: bool = False
    scores: dict[str, Score] = field(default_factory=dict)
    breaches: list[Reason] | None = None
    evidence: Evidence | None = None
    run: Run | None = None  # kept only while a judge may need it again

    def rank(self) -> tuple[float, ...]:
        """Lowest for the trial that best shows what went wrong."""
        lost = sum(100 - score.value for score in self.scores.values() if score.value is not None)
        return not self.breaches, -lost, not self.scores, *self.order


@dataclass(slots=True)
class Tally:
    """One case while its runs come in."""

    case: Case
    result: CaseResult
    metrics: list[Metric]  # those that run
    fingerprints: dict[str, str] | None  # of the judge's metrics, before it is known which judge answers
    trials: list[Trial] = field(default_factory=list)

    def repeats_a_trial(self) -> bool:
        numbers = [trial.order[1] for trial in self.trials if trial.order[1] != math.inf]
        return len(set(numbers)) < len(numbers)

    def fold(self, masker: Masker, plain_names: bool = False) -> None:
        """Bring the result up to date with the trials, leaving the baseline's part of it alone.

        `plain_names` says that no tool's name needs masking.
        """
        result, trials = self.result, self.trials
        if not trials:
            return
        worst = trials[0]
        if len(trials) == 1:
            result.duration_ms, result.cost_usd, result.tokens = worst.duration_ms, worst.cost_usd, worst.tokens
        else:
            trials.sort(key=lambda trial: trial.order)
            worst = min(trials, key=Trial.rank)
            for name in ("duration_ms", "cost_usd", "tokens"):
                values = [getattr(trial, name) for trial in trials]
                setattr(result, name, None if None in values else sum(values) / len(values))
        result.tools, result.evidence = worst.tools, worst.evidence or result.evidence
        result.runs, result.first_round = len(trials), 0
        result.errors, result.breaches = [], []
        for number, trial in enumerate(trials):
            result.first_round += not trial.order[0]
            result.partial |= trial.partial
            if trial.error:
                result.errors.append(f"Trial {number}: {trial.error}" if len(trials) > 1 else trial.error)
            if trial.breaches and not result.breaches:
                result.breaches = _fit_to_show(trial.breaches, masker)
        for metric in self.metrics:
            scores = [trial.scores.get(metric.name, _UNSCORED) for trial in trials]
            _fold_scores(result.metrics[metric.name], scores, masker, plain_names and metric.plain_details)
            if self.fingerprints and metric.name in self.fingerprints:
                scorers = sorted({score.scorer for score in scores if score.value is not None} - {""})
                result.metrics[metric.name].fingerprint = digest(self.fingerprints[metric.name], scorers)


_UNSCORED = Score()


def _fold_scores(result: MetricResult, scores: list[Score], masker: Masker, plain_details: bool) -> None:
    worst = scores[0]
    if len(scores) == 1:
        result.score, result.trials, error = worst.value, [worst.value], worst.error
    else:
        result.trials = [score.value for score in scores]
        values = [value for value in result.trials if value is not None]
        result.score = min(100.0, sum(values) / len(values)) if values else None
        worst = scores[result.trials.index(min(values))] if values else worst
        error = next((score.error for score in scores if score.error), None)
    result.error = error and masker.sentence(error)
    as_they_are = (plain_details and not worst.reasons) or not masker.would_change(worst.details)
    result.details = worst.details if as_they_are else masker.data(worst.details)
    if worst.reasons:
        result.reasons = _fit_to_show(worst.reasons, masker)


def _fit_to_show(reasons: list[Reason], masker: Masker) -> list[Reason]:
    distinct = list({reason.text: reason for reason in reasons}.values())
    kept = [Reason(masker.sentence(r.cause, 200), masker.sentence(r.text)) for r in distinct[:_REASONS_KEPT]]
    if len(distinct) > _REASONS_KEPT:
        kept.append(Reason(kept[0].cause, f"And {len(distinct) - _REASONS_KEPT:,} more."))
    return kept
