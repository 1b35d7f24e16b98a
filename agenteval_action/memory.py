"""Nearly all that a run allocates lives to its end, so collecting and freeing it only slows a large one down."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_THRESHOLDS = (2_000_000, 50, 100)


def own_the_process() -> None:
    gc.set_threshold(*_THRESHOLDS)
    atexit.register(gc.freeze)


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """For a process that is someone else's."""
    before = gc.get_threshold()
    gc.set_threshold(*_THRESHOLDS)
    try:
        yield
    finally:
        if before != _THRESHOLDS:  # or another thread, which came first, is the one to put them back
            gc.set_threshold(*before)


def expect_garbage() -> None:
    """Before work with threads and HTTP clients, which leave cycles behind, and which mostly waits in any case."""
    young, *older = gc.get_threshold()
    gc.set_threshold(min(young, 50_000), *older)


def leave_to_the_system(*values: object) -> None:
    """Never free them: in a cycle they wait for the collector, which `own_the_process` stops at exit."""
    cycle = [*values]
    cycle.append(cycle)
