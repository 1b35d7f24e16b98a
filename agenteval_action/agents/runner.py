"""Spreads trials over slots, and ends everything that they started."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from queue import Empty, SimpleQueue

from agenteval_action.agents.driver import CannotStart, Driver, Watch, in_background
from agenteval_action.agents.lane import Lane
from agenteval_action.agents.progress import Progress
from agenteval_action.agents.slot import Slot, blank_run
from agenteval_action.masking import Masker
from agenteval_action.model.agent import AgentSettings
from agenteval_action.model.case import Case
from agenteval_action.model.run import Run

Job = tuple[Case, int]
_POLL_SECONDS = 0.1  # Windows delivers Ctrl-C only between waits
_STOP_SECONDS = 5


def open_runner(
    settings: AgentSettings,
    root: Path,
    environ: Mapping[str, str],
    masker: Masker,
    new_lane: Callable[[], Lane] | None = None,
) -> "closing[Runner]":
    def new_slot() -> Slot:
        lane = new_lane() if new_lane else None
        driver = _driver(settings, root, {**environ, **(lane.environment if lane else {})})
        return Slot(driver, lane, settings.timeout, masker)

    # A server cannot be told which lane to use.
    concurrency = 1 if settings.http and new_lane else settings.concurrency
    return closing(Runner(new_slot, concurrency, masker, Progress(sys.stderr)))


def _driver(settings: AgentSettings, root: Path, environ: Mapping[str, str]) -> Driver:
    if settings.http:
        from agenteval_action.agents.endpoint import EndpointDriver

        return EndpointDriver(settings.http, settings.timeout)
    if settings.python:
        from agenteval_action.agents.function import FunctionDriver

        return FunctionDriver(settings.python, settings.interpreter, settings.timeout, root, environ)
    from agenteval_action.agents.command import CommandDriver

    assert settings.command
    return CommandDriver(settings.command, root, environ)


class Runner:
    def __init__(self, new_slot: Callable[[], Slot], concurrency: int, masker: Masker, progress: Progress) -> None:
        self._new_slot = new_slot
        self._concurrency = concurrency
        self._masker = masker
        self._progress = progress
        self._slots: list[Slot] = []
        self._retired: dict[Slot, CannotStart] = {}
        self._round = _Round(deque(), self._retired)

    def run(self, jobs: Sequence[Job], label: str = "Running") -> Iterator[Run]:
        """One run for each job, in order of completion."""
        if jobs:
            self._progress.begin(label, len(jobs))
        for run in self._play(deque(jobs)):
            self._progress.count(error=run.error is not None)
            yield run

    def close(self) -> None:
        self._round.stop()
        for thread in [in_background(slot.driver.close) for slot in self._slots]:
            thread.join()
        self._progress.close()

    def _play(self, waiting: deque[Job]) -> Iterator[Run]:
        self._round.stop()  # in case its caller stopped reading
        while waiting and (slots := self._slots_for(len(waiting))):
            self._round = _Round(waiting, self._retired)
            yield from self._round.play(slots, self._progress.tick)
        if waiting:  # no slot is left
            error = next(iter(self._retired.values())).describe(self._masker)
            for case, trial in waiting:
                run = blank_run(case, trial)
                run.error, run.duration_ms = error, 0
                yield run

    def _slots_for(self, jobs: int) -> list[Slot]:
        # Once a copy of the agent has failed to start, more copies would only fail too.
        while len(self._slots) < min(jobs, self._concurrency) and not self._retired:
            self._slots.append(self._new_slot())
        return [slot for slot in self._slots if slot not in self._retired][:jobs]


class _Round:
    """A thread for each slot takes jobs until none is left. A slot that cannot start hands its job back."""

    def __init__(self, waiting: deque[Job], retired: dict[Slot, CannotStart]) -> None:
        self._waiting = waiting
        self._retired = retired
        self._finished: SimpleQueue[Run | BaseException | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._watches: dict[Slot, Watch] = {}
        self._lock = threading.Lock()
        self._stopped = False

    def play(self, slots: list[Slot], tick: Callable[[], None]) -> Iterator[Run]:
        for slot in slots:
            self._threads.append(in_background(self._work, slot))
        working = len(slots)
        while working:
            try:
                event = self._finished.get(timeout=_POLL_SECONDS)
            except Empty:
                tick()
                continue
            if isinstance(event, BaseException):
                raise event
            if event is None:
                working -= 1
            else:
                yield event

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for watch in self._watches.values():
                watch.stop("the run was interrupted")
        deadline = time.monotonic() + _STOP_SECONDS
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))

    def _work(self, slot: Slot) -> None:
        try:
            while job := self._take(slot):
                try:
                    self._finished.put(slot.play(*job, self._watches[slot]))
                except CannotStart as failure:
                    self._waiting.appendleft(job)
                    if not self._stopped:
                        self._retired[slot] = failure
                    break
        except BaseException as error:  # ours or a lane's, never the agent's
            self._finished.put(error)
        self._finished.put(None)

    def _take(self, slot: Slot) -> Job | None:
        with self._lock:
            if self._stopped or not self._waiting:
                return None
            self._watches[slot] = Watch()
            return self._waiting.popleft()
