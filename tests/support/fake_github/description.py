"""GitHub's REST description, from the npm package @octokit/openapi, which `.ci/run` installs."""

import json
from functools import cache

from tests.support import ROOT

FILE = ROOT / ".tools/npm/node_modules/@octokit/openapi/generated/api.github.com.json"
BLANKS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": []}


@cache
def description():
    return json.loads(FILE.read_bytes())


def resolved(node):
    while "$ref" in node:
        _, _, kind, name = node["$ref"].split("/")
        node = description()["components"][kind][name]
    return node


def check_request(method, route, query, body):
    operation = description()["paths"][route][method.lower()]
    known = {resolved(parameter)["name"] for parameter in operation.get("parameters", [])}
    assert set(query) <= known, f"{method} {route} takes no {set(query) - known}"
    if isinstance(body, dict):
        _validate(operation["requestBody"]["content"]["application/json"]["schema"], body)


def checked_reply(method, route, status, reply):
    """The reply, with blanks for the required fields that the fake does not model. It may invent no field."""
    response = resolved(description()["paths"][route][method.lower()]["responses"][str(status)])
    if not isinstance(reply, dict | list):
        return reply
    schema = response["content"]["application/json"]["schema"]
    reply = _completed(schema, reply)
    _validate(schema, reply)
    return reply


def _validate(schema, value):
    from openapi_schema_validator import OAS30Validator  # slow to import, and most tests do without it

    OAS30Validator({**schema, "components": description()["components"]}).validate(value)


def _completed(schema, value):
    schema = resolved(schema)
    for choices in (schema.get("oneOf"), schema.get("allOf")):
        schema = resolved(choices[0]) if choices else schema
    if isinstance(value, list):
        return [_completed(schema["items"], item) for item in value]
    if not isinstance(value, dict):
        return value
    fields = schema.get("properties", {})
    assert set(value) <= set(fields), f"GitHub sends no {set(value) - set(fields)} in {schema.get('title')}"
    blanks = {
        name: _blank(fields.get(name, {"nullable": True})) for name in schema.get("required", []) if name not in value
    }
    return blanks | {name: _completed(fields[name], item) for name, item in value.items()}


def _blank(schema):
    schema = resolved(schema)
    if schema.get("nullable") and "allOf" not in schema:
        return None
    if "enum" in schema:
        return schema["enum"][0]
    return BLANKS[schema["type"]] if schema.get("type") in BLANKS else _completed(schema, {})
