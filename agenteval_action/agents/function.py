"""An agent that is a Python function, called in a long-lived process that runs `worker.py`."""

from collections.abc import Mapping
from pathlib import Path

from agenteval_action.agents.driver import AgentFailure, CannotStart, Reply, Request, Watch
from agenteval_action.agents.process import Process, find_program
from agenteval_action.files.json_text import parse_json

START_SECONDS = 60  # a short `timeout` is meant for answers, and frameworks are slow to import
_EXIT_SECONDS = 1.0  # for the agent's exit handlers
_WORKER = Path(__file__).with_name("worker.py")
_MARK = b"\x1e"  # starts each message, since a launcher or `sitecustomize` can print before the worker runs


class FunctionDriver:
    def __init__(
        self, target: str, interpreter: str | None, timeout: float, root: Path, environ: Mapping[str, str]
    ) -> None:
        self._target = target
        self._interpreters = [interpreter] if interpreter else ["python", "python3"]
        self._start_seconds = max(timeout, START_SECONDS)
        self._root = root
        self._environ = environ
        self._worker: Process | None = None

    def start(self, watch: Watch) -> None:
        if self._worker and self._worker.status is None:
            return
        interpreter = find_program(self._interpreters, self._root, self._environ)
        if interpreter is None:
            raise CannotStart(f"`{self._interpreters[0]}` was not found; set `agent.interpreter` to the agent's Python")
        watch.allow(self._start_seconds, f"the import timed out after {self._start_seconds:g} s")
        try:
            self._worker = Process([interpreter, "-u", str(_WORKER), self._target], self._root, self._environ)
            _receive(self._worker, watch)
        except AgentFailure as failure:
            raise CannotStart(
                f"`{interpreter}` could not load `{self._target}`; {failure.cause}", failure.log
            ) from None

    def ask(self, request: Request, watch: Watch) -> Reply:
        assert self._worker
        self._worker.send(request.encode(everything=True))
        return Reply(_receive(self._worker, watch), self._worker.log, returned=True)

    def close(self) -> None:
        if self._worker:
            self._worker.send(b"", last=True)
            self._worker.ended.wait(_EXIT_SECONDS)
            self._worker.end()


def _receive(worker: Process, watch: Watch) -> str:
    def answered() -> bool:
        return worker.output.endswith(b"\n") and _MARK in worker.output

    worker.wait(watch, answered)
    if not answered():
        raise worker.crash()
    try:
        message = parse_json(bytes(worker.output.rpartition(_MARK)[2]))
    except ValueError:
        worker.end()
        raise AgentFailure("the agent wrote over its worker's reply", worker.log) from None
    if "traceback" in message:
        raise AgentFailure("the agent raised an exception", worker.log + message["traceback"])
    return str(message["reply"])
