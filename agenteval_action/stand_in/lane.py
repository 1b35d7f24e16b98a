"""One concurrent slot's own address, so that its traffic can belong to only one trial."""

from collections.abc import Callable, Mapping

from agenteval_action.model.case import Case
from agenteval_action.model.run import Run
from agenteval_action.stand_in.exchange import Exchange, Reply, refusal
from agenteval_action.stand_in.trial import Trial


class Lane:
    def __init__(self, environment: Mapping[str, str], new_trial: Callable[[Case], Trial]) -> None:
        self.environment = environment
        self._new_trial = new_trial
        self._current: tuple[Trial, Callable[[], None]] | None = None

    def begin(self, case: Case, trial: int, abort: Callable[[], None]) -> None:
        self._current = (self._new_trial(case), abort)

    def finish(self, run: Run) -> Run:
        assert self._current, "finish() follows begin()"
        (trial, _), self._current = self._current, None
        return trial.finish(run)

    def handle(self, exchange: Exchange) -> Reply:
        if not (current := self._current):
            return refusal("no case is running")
        trial, abort = current
        reply = trial.handle(exchange)
        if trial.stopped and current is self._current:
            abort()
        return reply
