"""Every error that a user can cause or fix. The doors turn them into exit code 2."""

from collections.abc import Iterable
from typing import NamedTuple


class Location(NamedTuple):
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


class AgentEvalError(Exception):
    """A cause and its remedy, with the place if there is one."""

    def __init__(self, cause: str, remedy: str, location: Location | None = None) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy
        self.location = location

    def at(self, location: Location) -> "AgentEvalError":
        """Add the place, unless code nearer to the fault already did."""
        self.location = self.location or location
        return self

    @property
    def located_cause(self) -> str:
        return f"{self.location}: {self.cause}" if self.location else self.cause

    def __str__(self) -> str:
        return f"{self.located_cause}\n  {self.remedy}"


class UsageError(AgentEvalError):
    """The command's options or the action's inputs make no sense together."""


class UnreadableFile(AgentEvalError):
    """A file is missing, or is not the text, JSON, YAML or CSV that it should be."""


class InvalidValue(AgentEvalError):
    """A well-formed file holds a key or a value that we do not accept."""


class UnreadableTrace(AgentEvalError):
    """A run is in no known format, or breaks the rules of its format."""


class LimitExceeded(AgentEvalError):
    """An input is larger, deeper or slower than `limits` allows."""


class BrokenTemplate(AgentEvalError):
    """A report template does not compile or render."""


class UnwritableFile(AgentEvalError):
    """A result could not be saved."""


class GitHubError(AgentEvalError):
    """A request to GitHub failed for good. `status` is None when no reply came."""

    def __init__(self, cause: str, remedy: str, status: int | None = None) -> None:
        super().__init__(cause, remedy)
        self.status = status


def describe_exception(error: BaseException) -> str:
    """One that the user's own code raised."""
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A remedy for a misspelt name: the closest choice, or else all of them."""
    import difflib

    by_lower_case = {choice.lower(): choice for choice in choices}
    for close in difflib.get_close_matches(word.lower(), by_lower_case, n=1):
        return f"Did you mean `{by_lower_case[close]}`?"
    listed = sorted(by_lower_case.values())
    return f"Use one of: {', '.join(listed[:30])}{', ...' if len(listed) > 30 else ''}."
