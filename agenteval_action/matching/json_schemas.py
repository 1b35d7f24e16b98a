"""Checks values against users' JSON Schemas, with no network and with patterns under our time limit."""

import json
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

import jsonschema
from jsonschema.exceptions import UnknownType
from referencing import Registry
from referencing.exceptions import Unresolvable

from agenteval_action import patterns
from agenteval_action.errors import InvalidValue
from agenteval_action.files.validation import dotted
from agenteval_action.matching.wording import as_json
from agenteval_action.model.score import ticked


def check_schema(schema: dict[str, Any]) -> None:
    _check(as_json(schema))


@lru_cache(maxsize=1024)
def _check(text: str) -> None:
    """Many cases share one schema, and checking it takes far longer than applying it."""
    schema = json.loads(text)
    try:
        _dialect(schema).check_schema(schema, format_checker=None)
    except jsonschema.SchemaError as error:
        place = f" at `{dotted(error.path)}`" if error.path else ""
        raise InvalidValue(f"the JSON Schema is invalid{place}: {error.message}", "Correct the schema.") from None
    except ValueError:
        raise InvalidValue("the JSON Schema's `$schema` is not a URI", "Correct it, or leave it out.") from None
    except RecursionError:
        raise InvalidValue("the JSON Schema is nested too deeply", "Move its inner parts into `$defs`.") from None


def schema_errors(schema: dict[str, Any], value: Any) -> list[tuple[str, str]]:
    """The path and the words of each fault."""
    validator = _validator(as_json(schema))
    try:
        return [(dotted(error.absolute_path), _explain(error)) for error in validator.iter_errors(value)]
    except Unresolvable as error:
        raise InvalidValue(
            f"a JSON Schema refers to `{error.ref}`, which it does not hold", "Copy the definition into `$defs`."
        ) from None
    except RecursionError:
        raise InvalidValue("a JSON Schema refers to itself without end", "Break the cycle of `$ref`.") from None
    except OverflowError:
        return [("", "a number is too large to check against `multipleOf`")]
    except (AttributeError, TypeError, ValueError, re.error, UnknownType) as error:
        cause = f"a JSON Schema cannot be applied: {type(error).__name__}"
        raise InvalidValue(cause, "Check that each `$ref` points at a schema, and each `$id` is a URI.") from None


@lru_cache(maxsize=1024)
def _validator(text: str) -> Any:
    schema = json.loads(text)
    dialect = _dialect(schema)
    schema.pop("$schema", None)  # where a `$ref` leads back to it, the library would switch to an untimed validator
    return _with_timed_patterns(dialect)(schema, registry=Registry())


def _explain(error: jsonschema.ValidationError) -> str:
    if error.validator in ("required", "additionalProperties"):
        return error.message
    if error.validator is None:  # the schema is `false`
        return f"the schema does not allow {ticked(as_json(error.instance))}"
    # The library's own message quotes values as Python does, which would get past the masking.
    return f"expected `{error.validator}: {as_json(error.validator_value)}`, got {ticked(as_json(error.instance))}"


def _dialect(schema: dict[str, Any]) -> Any:
    if not isinstance(schema.get("$schema", ""), str):
        return jsonschema.Draft202012Validator  # whose check says what is wrong
    return jsonschema.validators.validator_for(schema, default=jsonschema.Draft202012Validator)


@cache
def _with_timed_patterns(dialect: Any) -> Any:
    def pattern(_: Any, expression: str, instance: Any, __: Any) -> Iterator[jsonschema.ValidationError]:
        if isinstance(instance, str) and patterns.search(expression, instance) is None:
            yield jsonschema.ValidationError("no match")

    def matching(expression: str, instance: Any) -> list[str]:
        keys = instance if isinstance(instance, dict) else ()
        return [key for key in keys if patterns.search(expression, key) is not None]

    def pattern_properties(validator: Any, schemas: dict[str, Any], instance: Any, _: Any) -> Iterator[Any]:
        for expression, schema in schemas.items():
            for key in matching(expression, instance):
                yield from validator.descend(instance[key], schema, path=key, schema_path=expression)

    def additional_properties(validator: Any, allowed: Any, instance: Any, schema: dict[str, Any]) -> Iterator[Any]:
        matched = (key for each in schema.get("patternProperties", ()) for key in matching(each, instance))
        known = {*schema.get("properties", ()), *matched}
        extra = [key for key in instance if key not in known] if isinstance(instance, dict) else []
        if allowed is not False:
            for key in extra:
                yield from validator.descend(instance[key], allowed, path=key)
        elif extra:
            yield jsonschema.ValidationError(f"the schema does not allow {ticked(', '.join(map(as_json, extra)))}")

    timed = {"pattern": pattern, "patternProperties": pattern_properties, "additionalProperties": additional_properties}
    return jsonschema.validators.extend(dialect, timed)  # type: ignore[no-untyped-call]
