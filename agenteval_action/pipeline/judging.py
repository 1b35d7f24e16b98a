"""Hands runs to the judge while others are still being read or made, and asks again about suspect scores."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import TYPE_CHECKING, NamedTuple

from agenteval_action.gate.case_rules import rule_on
from agenteval_action.masking import Masker
from agenteval_action.model.case import Case
from agenteval_action.model.figures import mean, under
from agenteval_action.model.results import GateRules
from agenteval_action.model.run import Run
from agenteval_action.model.score import Score
from agenteval_action.pipeline.trials import Tally, Trial

if TYPE_CHECKING:
    from agenteval_action.judges.engine import Judge


class _Suspect(NamedTuple):
    trial: Trial
    run: Run
    metric: str
    fine: float  # the lowest score that would raise no alarm


class Judging:
    def __init__(self, judge: "Judge") -> None:
        self._judge = judge
        self._pending: list[tuple[Trial, str, Future[Score]]] = []

    def submit(self, tally: Tally, trial: Trial, run: Run) -> None:
        trial.run = run
        for name in tally.fingerprints or ():
            self._pending.append((trial, name, self._judge.submit(tally.case, run, name)))

    def collect(self, wait: bool) -> None:
        for trial, name, verdict in self._pending:
            finished = wait or (verdict.done() and not verdict.cancelled())
            trial.scores[name] = verdict.result() if finished else Score(error="The judge was interrupted.")
        self._pending = []

    def judge_suspects_again(self, tallies: Iterable[Tally], rules: GateRules, masker: Masker) -> None:
        """One harsh verdict must not raise an alarm."""
        asked = [
            (tally, suspect, self._judge.second_opinions(tally.case, suspect.run, suspect.metric))
            for tally in tallies
            for suspect in _suspects(tally, rules)
        ]
        try:
            for tally, suspect, opinions in asked:
                score = self._settled(tally.case, suspect, [opinion.result() for opinion in opinions])
                suspect.trial.scores[suspect.metric] = score
                tally.result.metrics[suspect.metric].reasons = []  # the fold gives those that still hold
        finally:
            for tally in {tally.case.id: tally for tally, _, _ in asked}.values():
                tally.fold(masker)

    def _settled(self, case: Case, suspect: _Suspect, opinions: list[Score]) -> Score:
        """The middle of three verdicts by one judge. Short of those, a low score stands only if it was given twice."""
        first = suspect.trial.scores[suspect.metric]
        if all(opinion.value is not None and opinion.scorer == first.scorer for opinion in opinions):
            return sorted([first, *opinions], key=lambda score: score.value or 0)[len(opinions) // 2]
        given = [score.value for score in (first, *opinions) if score.value is not None]
        kept = self._judge.scores_so_far(case, suspect.run, suspect.metric)
        if any(sum(under(value, suspect.fine) for value in values) > 1 for values in (given, kept)):
            return first
        obstacle = next((opinion.error for opinion in opinions if opinion.error), "Another model answered. Run again.")
        return Score(error=f"The judge gave {first.value:g} once, and that could not be confirmed. {obstacle}")


def _suspects(tally: Tally, rules: GateRules) -> Iterator[_Suspect]:
    for name in tally.fingerprints or ():
        metric = tally.result.metrics[name]
        ruling = rule_on(tally.result, metric, rules)
        if ruling.broken or ruling.dropped:
            fine = max(metric.floor, mean(metric.baseline or [0]) - metric.max_drop)
            for trial in tally.trials:
                if trial.run and (value := trial.scores[name].value) is not None and under(value, fine):
                    yield _Suspect(trial, trial.run, name, fine)
