"""`mode: live` and `agenteval record`: the real provider answers."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from agenteval_action.masking import Masker
from agenteval_action.model.case import Case
from agenteval_action.model.run import Run
from agenteval_action.stand_in.comparison import map_text, relevant
from agenteval_action.stand_in.exchange import Exchange, Reply
from agenteval_action.stand_in.recordings import write_recording
from agenteval_action.stand_in.trial import Trial

Forward = Callable[[Exchange], Reply]


class LiveTrial(Trial):
    mode = "live"

    def __init__(self, case: Case, forward: Forward) -> None:
        super().__init__(case)
        self._forward = forward

    def _answer(self, exchange: Exchange) -> Reply:
        return self._forward(exchange)

    def _conclude(self, run: Run) -> None:
        # An agent that apologises for the provider's outage has not got worse.
        last = next((exchange for exchange in reversed(self.exchanges) if exchange.api), None)
        if last and last.problem:
            run.error = "\n".join(filter(None, (last.problem, run.error)))


class RecordedTrial(LiveTrial):
    """Saves the traffic only if all of it can be replayed, so that a bad run never replaces a good recording."""

    def __init__(self, case: Case, forward: Forward, path: Path, masker: Masker) -> None:
        super().__init__(case, forward)
        self._path = path
        self._masker = masker
        self._mask = cache(masker.mask)  # each request repeats the history

    def _conclude(self, run: Run) -> None:
        super()._conclude(run)
        run.error = run.error or self._obstacle(run)
        if run.error:
            return
        if self._mask(run.output) != run.output:
            run.warnings.append("the answer holds a secret, which is masked in the recording and so in its replays")
        write_recording(self._path, self.case.id, [self._masked(exchange) for exchange in self.exchanges])

    def _obstacle(self, run: Run) -> str | None:
        if not self.exchanges and self.case.script != []:
            return "the agent never called the stand-in model, so there is nothing to record"
        for exchange in self.exchanges:
            if exchange.problem:
                return exchange.problem
            if exchange.response is None or (exchange.body and exchange.request is None):
                return f"`{exchange.method} {exchange.path}` cannot be recorded: it is unfinished, or is not JSON"
        for call in run.tool_calls:
            if call.turn is not None and self._masker.data(call.arguments, None) != call.arguments:
                return (
                    f"the model passed `{call.name}` a secret or a `never_pass` match. A recording may not hold it, "
                    "and a replay without it would hide the fault. Fix the agent, or use a made-up value in the case."
                )
        return None

    def _masked(self, exchange: Exchange) -> Exchange:
        mask = self._mask
        response = relevant(exchange.response) if exchange.api else exchange.response
        return Exchange(
            mask(exchange.path),
            exchange.method,
            request=map_text(relevant(exchange.request), mask),
            response=map_text(response, mask),
        )
