"""A bar on a terminal, and a few plain lines in a log."""

import time
from collections.abc import Callable
from typing import TextIO

_BAR_WIDTH = 24
_REDRAW_SECONDS = 0.1
_LINE_SECONDS = 15


class Progress:
    """Rounds in a row with one label share a count, and only the first of them announces itself."""

    def __init__(self, stream: TextIO, clock: Callable[[], float] = time.monotonic) -> None:
        self._stream = stream
        self._clock = clock
        self._terminal = stream.isatty()
        self._label = ""
        self._rounds = self._total = self._done = self._errors = 0
        self._began = self._shown_at = 0.0
        self._unshown = False

    def begin(self, label: str, runs: int) -> None:
        if label != self._label:
            self.close()
            self._label, self._began = label, self._clock()
            self._rounds = self._total = self._done = self._errors = 0
        self._rounds += 1
        self._total += runs
        if self._rounds == 1:
            self._show()

    def count(self, *, error: bool) -> None:
        self._done += 1
        self._errors += error
        self._unshown = True
        if self._done == self._total and self._rounds == 1:
            self._show()
        else:
            self.tick()

    def tick(self) -> None:
        if self._clock() - self._shown_at >= (_REDRAW_SECONDS if self._terminal else _LINE_SECONDS):
            self._show()

    def close(self) -> None:
        if self._unshown:
            self._show()
        if self._terminal and self._label:
            print(file=self._stream)
        self._label = ""

    def _show(self) -> None:
        self._shown_at, self._unshown = self._clock(), False
        errors = f", {self._errors} errored" if self._errors else ""
        state = f"{self._done}/{self._total} runs{errors}, {self._shown_at - self._began:.0f} s"
        if self._terminal:
            bar = "#" * (_BAR_WIDTH * self._done // self._total)
            print(f"\r{self._label} [{bar:<{_BAR_WIDTH}}] {state}", end="", file=self._stream, flush=True)
        else:
            print(f"{self._label}: {state}", file=self._stream, flush=True)
