"""Turns our dataclasses into pydantic-core schemas.

Pydantic would do the same, but importing it costs half of a small run. Its validator alone is quick to load, and its
JSON Schema generator takes these schemas too.
"""

import dataclasses
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic_core import CoreSchema
from pydantic_core import core_schema as schemas

from agenteval_action.model.rules import Bounds, Shorthand

_TAGS = {dict: "<mapping>", list: "<list>", bool: "<boolean>"}
_TAG_WORDS = {"<mapping>": "a mapping", "<list>": "a list", "<boolean>": "true or false"}


def fields_of(cls: Any) -> dict[str, dataclasses.Field[Any]]:
    """The fields that a file may set."""
    return {field.name: field for field in dataclasses.fields(cls) if not field.metadata.get("derived")}


def is_union(hint: Any) -> bool:
    return get_origin(hint) in (Union, UnionType)


def bare(hint: Any) -> Any:
    return get_args(hint)[0] if get_origin(hint) is Annotated else hint


def tag_of(hint: Any) -> str:
    """Union members are told apart by the kind of value, so that an error is about the member that was meant."""
    hint = bare(hint)
    return "<mapping>" if dataclasses.is_dataclass(hint) else _TAGS.get(get_origin(hint) or hint, "<scalar>")


def schema_for(hint: Any, *, ignore_unknown: bool = False, **bounds: Any) -> CoreSchema:
    def inner(hint: Any, **bounds: Any) -> CoreSchema:
        return schema_for(hint, ignore_unknown=ignore_unknown, **bounds)

    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        for rule in arguments[1:]:
            if isinstance(rule, Bounds):
                bounds |= {name: bound for name, bound in rule._asdict().items() if bound is not None}
        schema = inner(arguments[0], **bounds)
        for rule in arguments[1:]:
            if isinstance(rule, Shorthand):
                either = schemas.union_schema([schema, inner(rule.accepts)])
                schema = schemas.no_info_before_validator_function(rule.expand, schema, json_schema_input_schema=either)
        return schema
    if is_union(hint):
        members = [member for member in arguments if member is not NoneType]
        schema = inner(members[0]) if len(members) == 1 else _union({tag_of(m): inner(m) for m in members}, members)
        return schemas.nullable_schema(schema) if NoneType in arguments else schema
    if origin is Literal:
        return schemas.literal_schema(list(arguments))
    if origin is list:
        return schemas.list_schema(inner(arguments[0]), strict=True, **bounds)
    if origin is dict:
        return schemas.dict_schema(inner(arguments[0]), inner(arguments[1]), strict=True, **bounds)
    if hint is Any:
        return schemas.any_schema()
    if hint is float:
        return schemas.float_schema(strict=True, allow_inf_nan=False, **bounds)
    if hint is int:  # a larger one would overflow where it is turned into a float
        return schemas.int_schema(strict=True, le=bounds.pop("le", 2**53), **bounds)
    if hint in (str, bool):
        return getattr(schemas, f"{hint.__name__}_schema")(strict=True, **bounds)  # type: ignore[no-any-return]
    return _dataclass(hint, ignore_unknown)


def _union(by_tag: dict[Any, CoreSchema], members: list[Any]) -> CoreSchema:
    words = [_TAG_WORDS.get(tag_of(member), "text" if bare(member) is str else "a number") for member in members]
    return schemas.tagged_union_schema(
        by_tag,
        lambda value: _TAGS.get(type(value), "<scalar>"),
        custom_error_type="wrong_kind",
        custom_error_message=f"Input should be {' or '.join(words)}",
    )


@cache
def _dataclass(cls: Any, ignore_unknown: bool) -> CoreSchema:
    fields = []
    for field in dataclasses.fields(cls):
        settable = field.name in fields_of(cls)
        schema = schema_for(field.type, ignore_unknown=ignore_unknown) if settable else schemas.any_schema()
        if field.default is not dataclasses.MISSING:
            schema = schemas.with_default_schema(schema, default=field.default)
        elif field.default_factory is not dataclasses.MISSING:
            schema = schemas.with_default_schema(schema, default_factory=field.default_factory)
        fields.append(schemas.dataclass_field(field.name, schema, init=settable, kw_only=True))
    return schemas.dataclass_schema(
        cls,
        schemas.dataclass_args_schema(cls.__name__, fields, extra_behavior="ignore" if ignore_unknown else "forbid"),
        [field["name"] for field in fields],
        slots=True,
        post_init=hasattr(cls, "__post_init__"),
    )
