"""Hands runs to the judge while others are still being read or made, and asks again about suspect scores."""

from collections.abc import Iterable
from concurrent.futures import Future
from typing import TYPE_CHECKING

from agenteval_action.gate.case_rules import rule_on
from agenteval_action.masking import Masker
from agenteval_action.model.figures import mean, under
from agenteval_action.model.results import GateRules
from agenteval_action.model.run import Run
from agenteval_action.model.score import Score
from agenteval_action.pipeline.trials import Tally, Trial

if TYPE_CHECKING:
    from agenteval_action.judges.engine import Judge

_SECOND_OPINIONS = 2  # with the first verdict that makes three, and the middle one stands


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
        asked = []
        for tally in tallies:
            for name in tally.fingerprints or ():
                metric = tally.result.metrics[name]
                if not rule_on(tally.result, metric, rules).broken:
                    continue
                fine = max(metric.floor, mean(metric.baseline or [0]) - metric.max_drop)
                for trial in tally.trials:
                    if trial.run and (value := trial.scores[name].value) is not None and under(value, fine):
                        again = [self._judge.submit(tally.case, trial.run, name, True) for _ in range(_SECOND_OPINIONS)]
                        asked.append((tally, trial, name, again))
        for tally, trial, name, again in asked:
            verdicts = [trial.scores[name], *(verdict.result() for verdict in again)]
            if all(verdict.value is not None for verdict in verdicts):
                trial.scores[name] = sorted(verdicts, key=lambda verdict: verdict.value or 0)[len(verdicts) // 2]
                tally.fold(masker)
