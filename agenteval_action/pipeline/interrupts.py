"""A cancelled job is treated as Ctrl-C is."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic_core import to_json

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Interrupts:
    """The first SIGINT or SIGTERM raises KeyboardInterrupt. Later ones do not break the cleaning up that follows."""

    def __init__(self) -> None:
        self._holding = self._received = self._raised = False

    @contextmanager
    def held_back(self) -> Iterator[None]:
        """For work that must not be left half done."""
        self._holding = True
        try:
            yield
        finally:
            self._holding = False
        self._raise_once()

    def receive(self, *_: object) -> None:
        self._received = True
        if not self._holding:
            self._raise_once()

    def _raise_once(self) -> None:
        if self._received and not self._raised:
            self._raised = True
            raise KeyboardInterrupt


@contextmanager
def interruptible() -> Iterator[Interrupts]:
    to_json(None)  # its first call imports modules, and panics if that is interrupted
    interrupts = Interrupts()
    ours = _SIGNALS if threading.current_thread() is threading.main_thread() else ()
    earlier = {number: signal.signal(number, interrupts.receive) for number in ours}
    try:
        yield interrupts
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
