"""Users' regular expressions, which run under a time limit."""

import re
from collections.abc import Callable
from functools import lru_cache
from time import perf_counter, thread_time
from typing import TYPE_CHECKING, Any, TypeVar

from agenteval_action import limits
from agenteval_action.errors import InvalidValue, LimitExceeded

if TYPE_CHECKING:
    import regex

T = TypeVar("T")

# What a search may take without counting as slow: some hundred times what an ordinary one needs.
_FREE_SECONDS = 1e-3
_FREE_SECONDS_A_CHARACTER = 1e-5
_REMEDY = "Remove nested repeats such as `(a+)+`, or anchor the pattern."
# A counted repeat, an escape, a set, or any other character.
_TOKENS = r"(?s)\{(\d{1,18})(?:,\d*)?\}|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|."

# Slow searches add to it and quick ones pay it off, so a long run of ordinary searches never reaches the limit.
_overtime = 0.0
# Only CPU time is charged, but reading it costs more than a search, so that starts once one has looked slow.
_WATCHED_SEARCHES = 10_000
_watched = 0


@lru_cache(maxsize=4096)
def compile_pattern(pattern: str, ignore_case: bool = False) -> "regex.Pattern[str]":
    import regex

    if "{" in pattern and _unrolled_size(pattern) - len(pattern) > limits.REGEX_REPEATS:
        cause = f"the pattern `{pattern}` is over the limit of {limits.REGEX_REPEATS:,} counted repeats"
        raise InvalidValue(cause, "Use smaller counts, or `+`.")
    try:
        return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise InvalidValue(
            f"`{pattern}` is not a valid regular expression: {error}",
            "Escape the characters that are meant literally, and in YAML put the pattern in single quotes.",
        ) from None


def search(pattern: str, text: str, *, ignore_case: bool = False) -> str | None:
    """The first match anywhere in the text."""
    match = _timed(pattern, compile_pattern(pattern, ignore_case).search, text)
    return match[0] if match else None


def replace(pattern: str, replacement: str, text: str) -> str:
    return _timed(pattern, compile_pattern(pattern).sub, replacement, text)


def _timed(pattern: str, method: Callable[..., T], *arguments: Any) -> T:
    """The text is the last argument."""
    global _overtime, _watched
    clock = thread_time if _watched else perf_counter
    started = clock()
    try:
        result = method(*arguments, timeout=limits.REGEX_SECONDS)
    except TimeoutError:
        cause = f"the pattern `{pattern}` ran past the limit of {limits.REGEX_SECONDS:g} seconds on one text"
        raise LimitExceeded(cause, _REMEDY) from None
    except MemoryError:
        raise LimitExceeded(f"the pattern `{pattern}` ran out of memory on one text", _REMEDY) from None
    late = clock() - started - _FREE_SECONDS - _FREE_SECONDS_A_CHARACTER * len(arguments[-1])
    _watched = _WATCHED_SEARCHES if late > 0 else _watched - 1 if _watched > 0 else 0
    if clock is thread_time and (late > 0 or _overtime):
        _overtime = max(0.0, _overtime + late)
        if _overtime > limits.REGEX_OVERTIME_SECONDS:
            _overtime = 0.0
            limit = f"{limits.REGEX_OVERTIME_SECONDS:g} seconds"
            raise LimitExceeded(f"the pattern `{pattern}` is slow on many texts, past the limit of {limit}", _REMEDY)
    return result


def _unrolled_size(pattern: str) -> int:
    """The library writes `(a{9}){9}` out 81 times when it compiles, with no limit on time or memory."""
    sizes, last = [0], 0  # of each open group, and of what a repeat would apply to
    for token in re.finditer(_TOKENS, pattern):
        if token[1]:
            sizes[-1] += last * max(int(token[1]) - 1, 0)
        elif token[0] == "(":
            sizes.append(0)
        elif not token[0].isspace():
            last = sizes.pop() if token[0] == ")" and len(sizes) > 1 else 1
            sizes[-1] += last
    return sum(sizes)
