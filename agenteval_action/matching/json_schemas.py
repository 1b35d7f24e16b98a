"""Checks values against users' JSON Schemas, with no network and with patterns under our time limit."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import jsonschema
from referencing import Registry
from referencing.exceptions import Unresolvable

from agenteval_action import patterns
from agenteval_action.errors import InvalidValue
from agenteval_action.files.validation import dotted
from agenteval_action.matching.wording import as_json


def check_schema(schema: dict[str, Any]) -> None:
    try:
        _dialect(schema).check_schema(schema, format_checker=None)
    except jsonschema.SchemaError as error:
        place = f" at `{dotted(error.path)}`" if error.path else ""
        raise InvalidValue(f"the JSON Schema is invalid{place}: {error.message}", "Correct the schema.") from None


def schema_errors(schema: dict[str, Any], value: Any) -> list[tuple[str, str]]:
    """The path and the words of each fault."""
    validator = _with_timed_patterns(_dialect(schema))(schema, registry=Registry())
    try:
        return [(dotted(error.absolute_path), _explain(error)) for error in validator.iter_errors(value)]
    except Unresolvable as error:
        raise InvalidValue(
            f"a JSON Schema refers to `{error.ref}`, which it does not hold", "Copy the definition into `$defs`."
        ) from None
    except RecursionError:
        raise InvalidValue("a JSON Schema refers to itself without end", "Break the cycle of `$ref`.") from None


def _explain(error: jsonschema.ValidationError) -> str:
    if error.validator in ("required", "additionalProperties"):
        return error.message
    # The library's own message quotes values as Python does, which would get past the masking.
    return f"expected `{error.validator}: {as_json(error.validator_value)}`, got `{as_json(error.instance)}`"


def _dialect(schema: dict[str, Any]) -> Any:
    return jsonschema.validators.validator_for(schema, default=jsonschema.Draft202012Validator)


@cache
def _with_timed_patterns(dialect: Any) -> Any:
    def pattern(_: Any, expression: str, instance: Any, __: Any) -> Iterator[jsonschema.ValidationError]:
        if isinstance(instance, str) and patterns.search(expression, instance) is None:
            yield jsonschema.ValidationError("no match")

    return jsonschema.validators.extend(dialect, {"pattern": pattern})  # type: ignore[no-untyped-call]
