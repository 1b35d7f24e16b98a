"""An agent that is a program: one process a turn, with the request on stdin and the reply on stdout."""

from collections.abc import Mapping
from pathlib import Path

from agenteval_action.agents.driver import CannotStart, Reply, Request, Watch
from agenteval_action.agents.process import Process, find_program


class CommandDriver:
    def __init__(self, command: str | list[str], root: Path, environ: Mapping[str, str]) -> None:
        self._command = command
        self._root = root
        self._environ = environ

    def start(self, watch: Watch) -> None:
        if isinstance(self._command, list):
            name, *arguments = self._command
            program = find_program([name], self._root, self._environ)
            if program is None:
                raise CannotStart(f"the agent could not be started: `{name}` was not found, or is not executable")
            self._command = [program, *arguments]

    def ask(self, request: Request, watch: Watch) -> Reply:
        process = Process(self._command, self._root, self._environ)
        process.send(request.encode(), last=True)
        process.wait(watch)
        if process.status:
            raise process.crash()
        return Reply(process.output.decode(errors="replace"), process.log)

    def close(self) -> None:
        """No process outlives its turn."""
