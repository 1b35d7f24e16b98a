"""Turns runs into judge scores: from the cache at once, or else from a pool of workers."""

import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from agenteval_action.errors import AgentEvalError
from agenteval_action.judges import pricing
from agenteval_action.judges.bias import judge_warnings
from agenteval_action.judges.budget import Budget
from agenteval_action.judges.cache import Cache, cache_folder
from agenteval_action.judges.record import Recorder
from agenteval_action.judges.request import Request, build_request, unmasked_key, with_address
from agenteval_action.judges.rubrics import Rubric, rubrics_of
from agenteval_action.judges.throttle import Stopped
from agenteval_action.judges.verdict import Verdict
from agenteval_action.masking import Masker
from agenteval_action.memory import expect_garbage
from agenteval_action.model.case import Case
from agenteval_action.model.judge import JudgeSettings
from agenteval_action.model.results import JudgeUsage
from agenteval_action.model.run import Run
from agenteval_action.model.score import Score

if TYPE_CHECKING:
    from agenteval_action.judges.caller import Caller

QUEUED_PER_WORKER = 4
SECOND_OPINIONS = 2  # with the first verdict that makes three, and the middle one stands


@contextmanager
def open_judge(settings: JudgeSettings, root: Path, environ: Mapping[str, str], masker: Masker) -> Iterator["Judge"]:
    """Leaving the block never waits: queued requests end as errors, and calls in flight are abandoned."""
    pricing.require_litellm()
    cache = Cache(cache_folder(root, environ))
    judge = Judge(settings, cache, environ, masker)
    try:
        judge.check_settings()
        yield judge
        cache.prune()
    finally:
        judge.close()


class Judge:
    def __init__(self, settings: JudgeSettings, cache: Cache, environ: Mapping[str, str], masker: Masker) -> None:
        self._settings, self._cache, self._environ, self._masker = settings, cache, environ, masker
        self._rubrics, self._keyed = rubrics_of(settings), with_address(settings, environ)
        self._recorder = Recorder(masker, settings.max_trace_characters)
        self._budget = Budget(settings)
        self._caller: Caller | None = None
        self._lock = threading.RLock()
        self._room = threading.Semaphore(settings.concurrency * (1 + QUEUED_PER_WORKER))
        self._jobs: SimpleQueue[tuple[Caller, Request, list[Future[Score]]] | None] = SimpleQueue()
        self._workers = 0
        self._waiting: dict[str, list[Future[Score]]] = {}  # equal requests share one call
        self._opinions: dict[str, list[Future[Score]]] = {}  # and they share their second opinions
        self._answered: dict[str, dict[str, Any]] = {}  # each model's settings
        self._hits = self._shortened = 0
        self._saved: float | None = 0.0

    def check_settings(self) -> None:
        known = self._cache.read(pricing.model_key(self._settings.model), pricing.KnownModel)
        self._budget.prices = self._settings.prices or (known.prices if known else None)
        if known is None or not pricing.is_enforceable(self._settings, self._budget.prices):
            self._connect()

    def submit(self, case: Case, run: Run, metric: str) -> Future[Score]:
        """A provider's fault comes back as Score.error. Blocks while the queue is full."""
        rubric = self._rubrics[metric]
        if not rubric.applies(case, run):
            return _finished(Score())
        key = unmasked_key(case, run, rubric, self._keyed, self._recorder)
        if key and (verdict := self._cache.verdict(key)):
            return _finished(self._score(rubric, 0, verdict, reused=True))
        try:
            return self._ask(self._request(case, run, metric), fresh=False)
        except AgentEvalError as error:
            return _not_judged(error)

    def second_opinions(self, case: Case, run: Run, metric: str) -> list[Future[Score]]:
        """Uncached verdicts on a run that has a score."""
        try:
            request = self._request(case, run, metric)
            if request.key not in self._opinions:
                self._opinions[request.key] = [self._ask(request, fresh=True) for _ in range(SECOND_OPINIONS)]
        except AgentEvalError as error:
            return [_not_judged(error)]
        return self._opinions[request.key]

    def scores_so_far(self, case: Case, run: Run, metric: str) -> list[float]:
        """Every score that the cache holds for a run that has one."""
        return [verdict.score for verdict in self._cache.verdicts(self._request(case, run, metric).key)]

    def usage(self) -> JudgeUsage:
        with self._lock:
            model, used = next(reversed(self._answered.items()), (self._masker.mask(self._settings.model), {}))
            return JudgeUsage(model, self._budget.calls, self._hits, self._budget.known_spend, self._saved, used)

    def warnings(self, agent_models: list[str]) -> list[str]:
        with self._lock:
            warnings = judge_warnings(self._settings.model, self._answered, agent_models)
        if self._shortened:
            warnings.append(
                f"For {self._shortened:,} judge scores, long tool results or passages were shortened to fit "
                "`judge.max_trace_characters`. Their details give `characters_left_out`."
            )
        if self._settings.budget_usd is not None and self._budget.prices is None:
            warnings.append("The judge's price is unknown, so only `judge.max_calls` limits it. Set `judge.prices`.")
        if self._budget.prices and not self._budget.exact:
            warnings.append(
                f"Some judge calls did not state their usage. The cost is ${self._budget.spent:.4f} at most."
            )
        if self._cache.fault:
            warnings.append(f"Verdicts were not cached: {self._cache.fault.cause}. {self._cache.fault.remedy}")
        return [self._masker.mask(warning) for warning in warnings]

    def close(self) -> None:
        if self._caller:
            self._caller.close()
        for _ in range(self._workers):
            self._jobs.put(None)

    def _connect(self) -> "Caller":
        if self._caller is None:
            from agenteval_action.judges.caller import Caller
            from agenteval_action.judges.provider import Provider

            with ExitStack() as on_error:
                provider = on_error.enter_context(closing(Provider(self._settings)))
                known = pricing.KnownModel(provider.listed_prices())
                self._budget.prices = self._settings.prices or known.prices
                if not pricing.is_enforceable(self._settings, self._budget.prices):
                    raise pricing.unknown_price(self._settings)
                key = provider.api_key(self._environ)
                on_error.pop_all()
            expect_garbage()
            self._cache.write(pricing.model_key(self._settings.model), known)
            self._caller = Caller(self._settings, provider, key, self._budget, self._masker)
        return self._caller

    def _request(self, case: Case, run: Run, metric: str) -> Request:
        return build_request(case, run, self._rubrics[metric], self._keyed, self._recorder)

    def _ask(self, request: Request, fresh: bool) -> Future[Score]:
        future: Future[Score] = Future()
        futures = [future]
        with self._lock:
            if not fresh:
                if request.key in self._waiting:
                    self._waiting[request.key].append(future)
                    return future
                if verdict := self._cache.verdict(request.key):
                    return _finished(self._score(request.rubric, request.record.left_out, verdict, reused=True))
            caller = self._connect()
            if not fresh:
                self._waiting[request.key] = futures
            if self._workers < self._settings.concurrency:
                # A daemon thread, where a ThreadPoolExecutor would hold up the exit until its calls return.
                threading.Thread(target=self._work, name="judge", daemon=True).start()
                self._workers += 1
        self._room.acquire()
        self._jobs.put((caller, request, futures))
        return future

    def _work(self) -> None:
        while job := self._jobs.get():
            caller, request, futures = job
            outcome: Verdict | str
            try:
                outcome = caller.judge(request)
                self._cache.add(request.key, outcome)
            except Exception as error:  # whatever it is, someone is waiting for a score
                outcome = str(error) if isinstance(error, Stopped) else f"The judge call broke: {error!r}"
            with self._lock:
                if self._waiting.get(request.key) is futures:
                    del self._waiting[request.key]
            for index, future in enumerate(futures):
                if isinstance(outcome, str):
                    score = Score(error=self._masker.mask(outcome))
                else:
                    score = self._score(request.rubric, request.record.left_out, outcome, reused=index > 0)
                if future.set_running_or_notify_cancel():
                    future.set_result(score)
            self._room.release()

    def _score(self, rubric: Rubric, left_out: int, verdict: Verdict, reused: bool) -> Score:
        with self._lock:
            self._answered[verdict.model] = verdict.settings
            self._shortened += left_out > 0
            if reused:
                self._hits += 1
                known = self._saved is not None and verdict.cost_usd is not None
                self._saved = (self._saved or 0) + (verdict.cost_usd or 0) if known else None
        return verdict.to_score(rubric, left_out)


def _finished(score: Score) -> Future[Score]:
    future: Future[Score] = Future()
    future.set_result(score)
    return future


def _not_judged(error: AgentEvalError) -> Future[Score]:
    return _finished(Score(error=f"Not judged: {error.cause}. {error.remedy}"))
