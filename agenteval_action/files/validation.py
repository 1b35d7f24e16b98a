"""Checks parsed data against a model, and words the first fault for the user."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import cache
from types import NoneType
from typing import Any, TypeVar, get_args, get_origin

from pydantic_core import ErrorDetails, SchemaValidator, ValidationError

from agenteval_action.errors import InvalidValue, Location, did_you_mean
from agenteval_action.files.core_schemas import bare, fields_of, is_union, schema_for, tag_of

T = TypeVar("T")
KeyPath = Sequence[str | int]
Locate = Callable[[KeyPath], Location]

_UNKNOWN_KEY = "unexpected_keyword_argument"
_KINDS = {
    "dataclass_type": "a mapping of keys to values",
    "dict_type": "a mapping of keys to values",
    "list_type": "a list",
    "string_type": "text",
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "string_too_short": "text that is not empty",
}


def validate(cls: type[T], data: Any, locate: Locate, *, ignore_unknown: bool = False) -> T:
    """Build `cls` from `data`. A `__post_init__` may raise ValueError(cause, remedy) for a rule that spans fields."""
    try:
        return _validator(cls, ignore_unknown).validate_python(data)  # type: ignore[no-any-return, arg-type]
    except ValidationError as failure:
        errors = failure.errors(include_url=False)
    # A misspelt key also makes the right one go missing, and the spelling is the better clue.
    error = next((error for error in errors if error["type"] == _UNKNOWN_KEY), errors[0])
    path = [part for part in error["loc"] if not _is_marker(part)]
    raise InvalidValue(*_explain(cls, error, path), locate(path))


def dotted(path: KeyPath) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).removeprefix(".")


@cache
def _validator(cls: type, ignore_unknown: bool) -> SchemaValidator:
    return SchemaValidator(schema_for(cls, ignore_unknown=ignore_unknown))


def _is_marker(part: str | int) -> bool:
    return part in ("<mapping>", "<list>", "<boolean>", "<scalar>", "[key]")


def _explain(cls: type, error: ErrorDetails, path: KeyPath) -> tuple[str, str]:
    kind, value = error["type"], error["input"]
    subject = f"`{dotted(path)}`" if path else "the entry"
    within = f" in `{dotted(path[:-1])}`" if path[:-1] else ""
    if kind == _UNKNOWN_KEY:
        return f"unknown key `{path[-1]}`{within}", _key_remedy(str(path[-1]), _hint_at(cls, error["loc"][:-1]))
    if kind == "missing":
        return f"the key `{path[-1]}` is missing{within}", "Add it."
    if kind == "value_error":
        cause, *remedy = error["ctx"]["error"].args
        return f"{subject}: {cause}", remedy[0] if remedy else "Correct it."
    if kind == "literal_error":
        choices = [choice.strip("'") for choice in error["ctx"]["expected"].replace(" or ", ", ").split(", ")]
        if error["loc"][-1] == "[key]":
            return f"unknown key `{value}`{within}", did_you_mean(str(value), choices)
        return f"{subject} cannot be {_described(value)}", did_you_mean(str(value), choices)
    if kind in ("too_long", "too_short"):
        return f"{subject}: {error['msg'].replace(' after validation', '').lower()}", "Change the number of items."
    wanted = _KINDS.get(kind) or error["msg"].removeprefix("Input should be ")
    return f"{subject} cannot be {_described(value)}", f"It must be {wanted}."


def _described(value: Any) -> str:
    if value is None or value == "":
        return "empty"
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    if isinstance(value, str):
        return f"the text `{value}`" if len(value) <= 40 else "text"
    return f"`{str(value).lower()}`"


def _key_remedy(key: str, owner: Any) -> str:
    for name, field in fields_of(owner).items():
        child = _hint_at(field.type, [])
        if dataclasses.is_dataclass(child) and key in fields_of(child):
            return f"Did you mean `{name}.{key}`? Put it under `{name}`."
    return did_you_mean(key, fields_of(owner))


def _hint_at(hint: Any, steps: KeyPath) -> Any:
    """The type that an error's location leads to."""
    hint = bare(hint)
    if is_union(hint):
        members = [member for member in get_args(hint) if member is not NoneType]
        if len(members) == 1:
            return _hint_at(members[0], steps)
        return _hint_at(next(m for m in members if tag_of(m) == steps[0]), steps[1:]) if steps else hint
    if not steps:
        return hint
    return _hint_at(get_args(hint)[-1] if get_origin(hint) else fields_of(hint)[str(steps[0])].type, steps[1:])
