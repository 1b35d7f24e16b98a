"""An agent's process. Threads serve its pipes, so that nothing it does can block us or fill our memory."""

import os
import shutil
import signal
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO

from agenteval_action import limits
from agenteval_action.agents.driver import LOG_CHARACTERS, REPLY_BYTES, TOO_LONG, AgentFailure, Watch, in_background
from agenteval_action.agents.process_tree import end_tree, start_tree

_KEPT_LOG_BYTES = 4 * LOG_CHARACTERS  # enough for that many characters in any script
_PIPE_SECONDS = 0.5  # for the last output of a process that has exited


def find_program(names: list[str], root: Path, environ: Mapping[str, str]) -> str | None:
    """The first of these programs that a shell in `root` would find. Links are kept: they make a virtualenv."""
    for folder in os.get_exec_path(environ):
        for name in names:
            is_path = "/" in name or os.sep in name
            path = root.absolute() / (os.path.expanduser(name) if is_path else Path(folder, name))  # noqa: PTH111
            if found := shutil.which(path.name, path=path.parent):
                return found
    return None


class Process:
    def __init__(self, command: str | list[str], root: Path, environ: Mapping[str, str]) -> None:
        try:
            self._child = start_tree(command, root, environ)
        except (OSError, ValueError) as error:
            raise AgentFailure(f"the agent could not be started: {getattr(error, 'strerror', error)}") from None
        self.output = bytearray()
        self.ended = threading.Event()
        self._log = bytearray()
        self._logged = 0
        self._watch = Watch()
        self._readers = [
            in_background(self._read, self._child.stdout, self._keep_output),
            in_background(self._read, self._child.stderr, self._keep_log),
        ]
        in_background(self._reap)

    @property
    def log(self) -> str:
        return self._log.decode(errors="replace")

    @property
    def status(self) -> int | None:
        return self._child.returncode

    def send(self, data: bytes, *, last: bool = False) -> None:
        """Start an exchange: earlier output is forgotten."""
        if not last:
            self.output, self._log, self._logged = bytearray(), bytearray(), 0
        in_background(self._write, data, last)

    def wait(self, watch: Watch, answered: Callable[[], bool] = lambda: False) -> None:
        """Until it has answered or exited. If it is too slow or prints too much, end it."""
        self._watch = watch
        try:
            watch.until(lambda: answered() or self.ended.is_set() or self._excess())
            if cause := self._excess():
                raise AgentFailure(cause)
        except AgentFailure as failure:
            self.end()
            raise AgentFailure(failure.cause, self.log) from None

    def crash(self) -> AgentFailure:
        status = self.status or 0
        how = f"was killed by signal {-status} ({signal.strsignal(-status)})" if status < 0 else None
        log = self.log if self.log.strip() else self.output.decode(errors="replace")
        return AgentFailure(f"the agent {how or f'exited with status {status}'}", log)

    def end(self) -> None:
        if not self.ended.is_set():
            end_tree(self._child)
            self.ended.wait(4 * _PIPE_SECONDS)

    def _excess(self) -> str | None:
        if self._logged > limits.DOCUMENT_BYTES:
            return f"the agent printed more than the limit of {limits.DOCUMENT_BYTES // limits.MB} MB"
        return TOO_LONG if len(self.output) > REPLY_BYTES else None

    def _keep_output(self, chunk: bytes) -> None:
        if len(self.output) <= REPLY_BYTES:
            self.output += chunk

    def _keep_log(self, chunk: bytes) -> None:
        log = self._log
        log += chunk
        del log[:-_KEPT_LOG_BYTES]
        self._logged += len(chunk)

    def _read(self, pipe: IO[bytes], keep: Callable[[bytes], None]) -> None:
        with pipe:
            while chunk := os.read(pipe.fileno(), 64 * 1024):
                keep(chunk)
                self._watch.wake()

    def _write(self, data: bytes, last: bool) -> None:
        assert self._child.stdin
        with suppress(OSError, ValueError):  # an agent need not read its input
            try:
                self._child.stdin.write(data)
                self._child.stdin.flush()
            finally:
                if last:
                    self._child.stdin.close()

    def _reap(self) -> None:
        self._child.wait()
        # Something that it left behind may hold the pipes open for ever.
        self._readers[0].join(_PIPE_SECONDS)
        end_tree(self._child)
        for reader in self._readers:
            reader.join(_PIPE_SECONDS)
        in_background(self._write, b"", True)
        self.ended.set()
        self._watch.wake()
