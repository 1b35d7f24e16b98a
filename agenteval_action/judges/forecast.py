"""What a run will take in calls, dollars and time, worked out from earlier runs and the cache. Nothing is spent."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agenteval_action.errors import LimitExceeded
from agenteval_action.judges.cache import Cache
from agenteval_action.judges.record import Recorder
from agenteval_action.judges.request import build_request
from agenteval_action.judges.rubrics import Rubric
from agenteval_action.masking import Masker
from agenteval_action.model.case import Case
from agenteval_action.model.figures import mean
from agenteval_action.model.judge import JudgeSettings, Prices
from agenteval_action.model.run import Run, ToolCall

# Assumed where nothing has been measured.
CHARACTERS_PER_TOKEN = 3.5
REPLY_TOKENS = 150
CALL_SECONDS = 3.0
RESULT_CHARACTERS, ANSWER_CHARACTERS = 500, 400


@dataclass(slots=True)
class Forecast:
    calls: int = 0
    usd: float | None = 0.0  # None: not known
    seconds: float | None = 0.0

    def __add__(self, other: "Forecast") -> "Forecast":
        return Forecast(self.calls + other.calls, _sum(self.usd, other.usd), _sum(self.seconds, other.seconds))

    def __mul__(self, times: int) -> "Forecast":
        return sum([self] * times, Forecast())


def imagined_run(case: Case) -> Run:
    """Stands in for a run that has not been made: the scripted or expected calls, with results of a usual size."""
    names = [call.name for turn in case.script or () for call in turn.tool_calls]
    names = names or [call.name for call in case.expect.tools or ()]
    return Run("." * ANSWER_CHARACTERS, [ToolCall(name, result="." * RESULT_CHARACTERS) for name in names])


def model_calls(case: Case, run: Run) -> int:
    """One for each turn of the model. A call with no recorded turn is taken to have had its own."""
    answers = {message.turn for message in run.conversation if message.role == "assistant"}
    turns = answers | {call.turn for call in run.tool_calls if call.turn is not None}
    unplaced = sum(call.turn is None for call in run.tool_calls)
    return len(turns) + unplaced + (0 if answers else len(case.turns or [case.input]))


def forecast_agent(
    planned: Sequence[tuple[Case, Run]], concurrency: int, prices_of: Callable[[str], Prices | None]
) -> Forecast:
    """Runs of unknown cost or duration count as the mean of the others."""
    costs, durations = [], [run.duration_ms / 1000 for _, run in planned if run.duration_ms is not None]
    for _, run in planned:
        if run.cost_usd is not None:
            costs.append(run.cost_usd)
        elif run.tokens and run.model and (prices := prices_of(run.model)):
            costs.append(prices.cost(run.tokens.input, run.tokens.output))
    return Forecast(
        sum(model_calls(case, run) for case, run in planned),
        mean(costs) * len(planned) if costs else None,
        max(*durations, mean(durations) * len(planned) / concurrency) if durations else None,
    )


class JudgeForecaster:
    def __init__(self, settings: JudgeSettings, rubrics: list[Rubric], cache: Cache, masker: Masker) -> None:
        self._settings, self._rubrics, self._cache = settings, rubrics, cache
        self._recorder = Recorder(masker, settings.max_trace_characters)
        self._seen: set[str] = set()
        self._timings: list[float] = []
        self._all: list[float] = []  # the input tokens of each request
        self._uncached: list[float] = []
        self._largest = 0  # the most input tokens that one request can have
        self.too_long = 0

    @property
    def cache_hits(self) -> int:
        return len(self._all) - len(self._uncached)

    def add(self, case: Case, run: Run, will_recur: bool) -> None:
        """A run that will not recur word for word only lends its size."""
        for rubric in self._rubrics:
            if not rubric.applies(case, run):
                continue
            try:
                request = build_request(case, run, rubric, self._settings, self._recorder)
            except LimitExceeded:
                self.too_long += 1
                continue
            self._all.append((len(request.system) + len(request.user)) / CHARACTERS_PER_TOKEN)
            if verdict := self._cache.verdict(request.key):
                self._timings.append(verdict.seconds)
            if not (will_recur and (verdict or request.key in self._seen)):
                self._uncached.append(self._all[-1])
            self._largest = max(self._largest, request.most_tokens(0).input)
            self._seen.add(request.key)

    def budget_needed(self, prices: Prices, with_cache: bool) -> float:
        """The last call starts only if it would fit at its worst."""
        forecast = self.forecast(prices, with_cache)
        return (forecast.usd or 0) + (prices.cost(self._largest, self._settings.max_tokens) if forecast.calls else 0)

    def forecast(self, prices: Prices | None, with_cache: bool = True) -> Forecast:
        tokens = self._uncached if with_cache else self._all
        if not tokens:
            return Forecast()
        rate = self._settings.requests_per_minute
        seconds = math.ceil(len(tokens) / self._settings.concurrency) * mean(self._timings or [CALL_SECONDS])
        return Forecast(
            len(tokens),
            prices.cost(sum(tokens), REPLY_TOKENS * len(tokens)) if prices else None,
            max(seconds, (len(tokens) - 1) * 60 / rate if rate else 0),
        )


def _sum(one: float | None, other: float | None) -> float | None:
    return None if one is None or other is None else one + other
