"""The suite's JSON Schema, made from the models that the loader checks it with."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from agenteval_action.files.core_schemas import fields_of, schema_for
from agenteval_action.judges.catalog import judge_metrics
from agenteval_action.metrics import FREE_METRICS
from agenteval_action.model.agent import AgentSettings
from agenteval_action.model.case import Case
from agenteval_action.model.judge import JudgeSettings, Prices
from agenteval_action.model.stand_in import ModelSettings
from agenteval_action.model.suite import GateSettings, Settings

# Besides ours: a rubric of the suite's own, and a custom metric as `module:function` or by its function's name.
_METRIC = {"anyOf": [{"enum": [*FREE_METRICS, *judge_metrics(None)]}, {"type": "string", "pattern": "^(?!code_)|:"}]}
_LISTS_OF_METRICS = {Settings: ("metrics", "skip_metrics")}
_NUMBERS_BY_METRIC = {GateSettings: ("floor", "max_drop"), Case: ("floor",)}
_READ_THE_ENVIRONMENT = (AgentSettings, ModelSettings, JudgeSettings, Prices)
_VARIABLE = {"type": "string", "pattern": r"\$\{[A-Za-z_]\w*\}"}


def suite_schema() -> dict[str, Any]:
    generator = _Generator()
    return {
        "$schema": generator.schema_dialect,
        **generator.generate(schema_for(Settings)),
        "title": "AgentEval suite",
        "description": "The cases, checks and gate for one agent.",
    }


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        inner = schema["schema"]
        if inner["type"] == "list":  # one item may stand for the list
            return self.get_union_of_schemas([self.generate_inner(inner), self.generate_inner(inner["items_schema"])])
        return super().function_before_schema(schema)

    def tagged_union_schema(self, schema: core_schema.TaggedUnionSchema) -> JsonSchemaValue:
        return self.get_union_of_schemas([self.generate_inner(choice) for choice in schema["choices"].values()])

    def dataclass_schema(self, schema: core_schema.DataclassSchema) -> JsonSchemaValue:
        cls, generated = schema["cls"], super().dataclass_schema(schema)
        keys = {name: generated["properties"][name] for name in fields_of(cls)}
        for name in _LISTS_OF_METRICS.get(cls, ()):
            keys[name] = {"anyOf": [{"type": "array", "items": _METRIC}, _METRIC]}
        for name in _NUMBERS_BY_METRIC.get(cls, ()):
            by_metric = next(choice for choice in keys[name]["anyOf"] if choice["type"] == "object")
            by_metric["propertyNames"] = _METRIC
        if cls in _READ_THE_ENVIRONMENT:
            keys = {name: {"anyOf": [key, _VARIABLE]} for name, key in keys.items()}
        return generated | {"properties": keys, "additionalProperties": False}
