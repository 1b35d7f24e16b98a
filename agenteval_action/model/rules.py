"""Annotations that tell `files.validation` what a field accepts."""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, TypeVar

from agenteval_action import limits

T = TypeVar("T")

# Field metadata: the loader fills this field in, and a file may not.
DERIVED = {"derived": True}


class Bounds(NamedTuple):
    """Keyword arguments for the pydantic-core schema of a number, string or list."""

    ge: float | None = None
    gt: float | None = None
    le: float | None = None
    min_length: int | None = None
    max_length: int | None = None


class Shorthand(NamedTuple):
    """Rewrites a short form before validation. `accepts` is that form's type, for the editor's schema."""

    expand: Callable[[Any], Any]
    accepts: Any


class WrittenFloat(float):
    """A number from YAML that remembers its spelling, so that `1.10` stays "1.10" where text is wanted."""

    text: str


def _as_text(value: Any) -> Any:
    if type(value) is WrittenFloat:
        return value.text
    return str(value) if type(value) in (int, float) else value


def _as_whole(value: Any) -> Any:
    """A data frame writes 2 as 2.0 if its column has a gap."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) or value is None else [value]


def under_key(key: str, accepts: Any = str) -> Shorthand:
    """`value` is short for `{key: value}`."""
    return Shorthand(lambda value: value if isinstance(value, dict) else {key: value}, accepts)


Text = Annotated[str, Shorthand(_as_text, float)]
Name = Annotated[str, Bounds(min_length=1), Shorthand(_as_text, float)]
Many = Annotated[list[T], Shorthand(_as_list, str)]
Points = Annotated[float, Bounds(ge=0, le=100)]
Scores = Annotated[list[Points], Bounds(min_length=1)]
Amount = Annotated[float, Bounds(ge=0)]
Seconds = Annotated[float, Bounds(gt=0)]
Count = Annotated[int, Bounds(ge=0), Shorthand(_as_whole, int)]
Positive = Annotated[int, Bounds(ge=1), Shorthand(_as_whole, int)]
Trials = Annotated[int, Bounds(ge=1, le=limits.TRIALS)]
PerMetric = Points | dict[str, Points]
