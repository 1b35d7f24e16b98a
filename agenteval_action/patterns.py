"""Users' regular expressions, which run under a time limit."""

from functools import lru_cache
from typing import TYPE_CHECKING

from agenteval_action import limits
from agenteval_action.errors import InvalidValue, LimitExceeded

if TYPE_CHECKING:
    import regex


@lru_cache(maxsize=4096)
def compile_pattern(pattern: str, ignore_case: bool = False) -> "regex.Pattern[str]":
    import regex

    try:
        return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, RecursionError, OverflowError, ValueError) as error:
        raise InvalidValue(
            f"`{pattern}` is not a valid regular expression: {error}",
            "Escape the characters that are meant literally, and in YAML put the pattern in single quotes.",
        ) from None


def search(pattern: str, text: str, *, ignore_case: bool = False) -> str | None:
    """The first match anywhere in the text."""
    try:
        match = compile_pattern(pattern, ignore_case).search(text, timeout=limits.REGEX_SECONDS)
    except TimeoutError:
        raise _too_slow(pattern) from None
    return match[0] if match else None


def replace(pattern: str, replacement: str, text: str) -> str:
    try:
        return compile_pattern(pattern).sub(replacement, text, timeout=limits.REGEX_SECONDS)
    except TimeoutError:
        raise _too_slow(pattern) from None


def _too_slow(pattern: str) -> LimitExceeded:
    return LimitExceeded(
        f"the pattern `{pattern}` ran past the limit of {limits.REGEX_SECONDS:g} seconds on one text",
        "Remove nested repeats such as `(a+)+`, or anchor the pattern.",
    )
