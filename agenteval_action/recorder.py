"""Captures the tool calls of an agent that keeps no trace of its own."""

import dataclasses
import functools
import inspect
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar, cast, overload

from agenteval_action import limits
from agenteval_action.errors import describe_exception
from agenteval_action.model.run import Run, ToolCall
from agenteval_action.traces.framework_objects import to_plain

Tool = TypeVar("Tool", bound=Callable[..., Any])

_UNTRACEABLE = (
    "`{}` was called from a thread that belongs to no recording while several were open. "
    "Hand the work over with `asyncio.to_thread` or `contextvars.copy_context().run`."
)


@dataclasses.dataclass(eq=False)
class _Recording:
    run: Run
    turn: int = -1
    answered: bool = True  # a call has ended since this turn began, so the next call may depend on it


_lock = threading.Lock()
_around: ContextVar[tuple[_Recording, ...]] = ContextVar("agenteval_recordings", default=())
_open: dict[_Recording, tuple[_Recording, ...]] = {}  # each with itself and those that it is inside


@contextmanager
def record_run() -> Iterator[Run]:
    """A Run that gathers the calls made within the block, and its duration. Set its `output` yourself."""
    recording, start = _Recording(Run()), time.perf_counter()
    outer = _around.get()
    _around.set((*outer, recording))
    with _lock:
        _open[recording] = _around.get()
    try:
        yield recording.run
    except BaseException as error:
        recording.run.error = describe_exception(error)
        raise
    finally:
        recording.run.duration_ms = _ms_since(start)
        with _lock:
            del _open[recording]
        _around.set(outer)  # `reset` would raise for a fixture that ends in another task


@contextmanager
def record_call(name: str, arguments: Mapping[str, Any] | None = None) -> Iterator[ToolCall]:
    """Record the block as one call. Set its `result` yourself. An exception makes it a failed call."""
    call, start = ToolCall(name, _snapshot(arguments or {})), time.perf_counter()
    with _lock:
        recordings = _recordings_for(name)
        if recordings:
            call.turn = _next_turn(recordings)
        for recording in recordings:
            recording.run.tool_calls.append(call)
    try:
        yield call
    except BaseException as error:
        call.success, call.error = False, describe_exception(error)
        raise
    finally:
        call.duration_ms, call.result = _ms_since(start), _snapshot(call.result)
        with _lock:
            for outermost in recordings[:1]:
                outermost.answered = True


@overload
def record_tool(function: Tool, /) -> Tool: ...
@overload
def record_tool(*, name: str) -> Callable[[Tool], Tool]: ...
def record_tool(function: Tool | None = None, /, *, name: str | None = None) -> Any:
    """Decorate a tool, sync or async. Outside `record_run` it is just called."""
    return functools.partial(_recorded, name=name) if function is None else _recorded(function, name)


def _recorded(function: Tool, name: str | None) -> Tool:
    signature, tool = inspect.signature(function), name or function.__name__

    @functools.wraps(function)
    def plain(*args: Any, **kwargs: Any) -> Any:
        if not _open:
            return function(*args, **kwargs)
        with record_call(tool, _named(signature, args, kwargs)) as call:
            call.result = result = function(*args, **kwargs)
        return result

    @functools.wraps(function)
    async def awaited(*args: Any, **kwargs: Any) -> Any:
        if not _open:
            return await function(*args, **kwargs)
        with record_call(tool, _named(signature, args, kwargs)) as call:
            call.result = result = await function(*args, **kwargs)
        return result

    return cast(Tool, awaited if inspect.iscoroutinefunction(function) else plain)


def _recordings_for(tool: str) -> list[_Recording]:
    """A new thread does not inherit its recording. If that leaves a doubt, no run may pass for complete."""
    around = [recording for recording in _around.get() if recording in _open]
    if around or not _open:
        return around
    innermost = [recording for recording in max(_open.values(), key=len) if recording in _open]
    if len(innermost) == len(_open):
        return innermost
    for recording in _open:
        recording.run.error = _UNTRACEABLE.format(tool)
    return []


def _next_turn(recordings: list[_Recording]) -> int:
    """Calls that start before any of them ends share a turn. The outermost recording counts, as it sees them all."""
    outermost = recordings[0]
    outermost.turn += outermost.answered
    outermost.answered = False
    return outermost.turn


def _named(signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """The arguments as they were given, without defaults."""
    try:
        bound = signature.bind_partial(*args, **kwargs).arguments
    except TypeError:
        return kwargs  # the tool itself is about to say what is wrong with them
    named: dict[str, Any] = {}
    for place, (name, value) in enumerate(bound.items()):
        if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
            named |= value
        elif place or name not in ("self", "cls"):
            named[name] = value
    return named


def _snapshot(value: Any, within: tuple[int, ...] = ()) -> Any:
    """JSON data that later changes do not reach. It uses up no generator or file."""
    if id(value) in within or len(within) > limits.NESTING:
        return "..."
    inner = functools.partial(_snapshot, within=(*within, id(value)))
    if isinstance(value, Mapping):
        return {str(inner(key)): inner(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return list(map(inner, value))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: inner(getattr(value, field.name, None)) for field in dataclasses.fields(value)}
    if isinstance(value, Iterator):
        return f"<{type(value).__name__}>"
    try:
        return to_plain(value)
    except Exception:  # recording must never break the tool
        return f"<{type(value).__name__}>"


def _ms_since(start: float) -> float:
    return round((time.perf_counter() - start) * 1000, 3)
