"""What a stand-in model needs from the runner, so that it can tell concurrent trials apart."""

from collections.abc import Callable, Mapping
from typing import Protocol

from agenteval_action.model.case import Case
from agenteval_action.model.run import Run


class Lane(Protocol):
    """Serves one trial at a time. Each concurrent slot of the runner takes one lane and keeps it."""

    @property
    def environment(self) -> Mapping[str, str]:
        """Added to the agent's environment: base URLs and dummy keys. It is fixed for the lane's life."""

    def begin(self, case: Case, trial: int, abort: Callable[[], None]) -> None:
        """A trial starts, with all its turns. `abort` ends it at once, from any thread."""

    def finish(self, run: Run) -> Run:
        """Given the agent's own run, which may be crashed, aborted or empty, return the one to score."""
