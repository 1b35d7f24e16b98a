import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from agenteval_action.authoring.editor_schema import suite_schema
from agenteval_action.errors import AgentEvalError
from agenteval_action.files.yaml_text import read_yaml
from agenteval_action.metrics import FREE_METRICS
from agenteval_action.suite import load_suite

EVERY_KEY = r"""
name: support
agent: {command: python agent.py, timeout: 60, concurrency: 8}
runs: runs/*.jsonl
model: {mode: script}
trials: 1
tools: {side_effects: [issue_refund, cancel_*], error_pattern: "^Error"}
policies:
  - never_call: [DeleteRecord, DropTable]
  - must_confirm_before: [SendEmail, UpdateDatabase]
  - never_pass: '\d{3}-\d{2}-\d{4}'
metrics: [code_leak, llm_task_completion]
skip_metrics: []
gate:
  floor: {code_tool_efficiency: 80, llm_tone: 50}
  max_drop: 5
  known_failures: block
  unconfirmed: block
  weakening: block
  max_trials: 20
judge: {model: openai/gpt-4.1, budget_usd: 5, rubrics: {llm_tone: "Is the answer polite?"}}
cases:
  - id: q3-report
    input: Find sales data for Q3
    tags: [reports]
    context: [A passage]
    script:
      - tool_calls: [{name: SearchDatabase, arguments: {query: sales Q3}}]
      - content: Q3 sales were $1.2M.
    known_failure: waiting for the new search index
    expect:
      tools: [SearchDatabase, {name: FormatResults, arguments: {format: {$icase: report}}, fails: false}]
      order: any
      extra_calls: allow
      forbidden_tools: [DeleteRecord]
      required_arguments: {SearchDatabase: [query, limit]}
      optimal_calls: 2
      must_contain: [Q3]
      must_not_contain: ["I don't know"]
      json: false
      reference: Q3 sales were $1.2M.
      max_duration_ms: 5000
      max_cost_usd: 0.10
      max_tokens: 20000
"""
CASE = "\ncases: [{id: a}]"
ACCEPTED = [
    EVERY_KEY,
    "cases: {id: 7, input: 42, tags: smoke, floor: 50, known_failure: true}",
    "cases: [{id: a, expect: {tools: ping, must_contain: {$regex: a}, must_not_contain: 404, json: {type: object}}}]",
    "cases: [{id: a, turns: [hi, 2], expect: {tools: {name: ping}, required_arguments: {ping: host}}}]",
    "runs: {path: [a, b], fields: {case: task_id}}\nmetrics: code_leak" + CASE,
    "runs: [a, b]\nagent: {http: 'http://localhost/chat', timeout: '${SECONDS}'}" + CASE,
]
REFUSED = [
    "trails: 3" + CASE,
    "trials: 0" + CASE,
    "gate: {max_drops: 5}" + CASE,
    "gate: {floor: {code_leek: 5}}" + CASE,
    "gate: {known_failures: alow}" + CASE,
    "metrics: [code_leek]" + CASE,
    "agent: {command: x, timeut: 5}" + CASE,
    "runs: {path: a, fields: {mesages: traj}}" + CASE,
    "policies: [{never_cal: x}]" + CASE,
    "cases: [{input: no id}]",
    "cases: [{id: a, location: here}]",
    "cases: [{id: a, expect: {tool: [ping]}}]",
    "cases: [{id: a, expect: {tools: [{name: ping, args: {}}]}}]",
]


@pytest.fixture(scope="module")
def editor():
    return Draft202012Validator(suite_schema())


@pytest.mark.parametrize("text", ACCEPTED + REFUSED)
def test_the_schema_agrees_with_the_loader(editor, tmp_path, text):
    path = tmp_path / "agenteval.yml"
    path.write_text(text)
    try:
        loads = bool(load_suite(path, environ={"SECONDS": "5"}))
    except AgentEvalError:
        loads = False
    assert editor.is_valid(read_yaml(path).value) == loads == (text in ACCEPTED)


def test_the_command_prints_a_schema_that_offers_the_metrics(agenteval):
    assert agenteval("schema") == 0
    schema = json.loads(agenteval.output)
    Draft202012Validator.check_schema(schema)
    assert {*FREE_METRICS, "llm_task_completion"} <= set(
        schema["properties"]["metrics"]["anyOf"][0]["items"]["anyOf"][0]["enum"]
    )
    agenteval("init")
    Draft202012Validator(schema).validate(read_yaml(Path("agenteval.yml")).value)


def test_the_corpus_suites_are_accepted(editor, corpus):
    suites = list(corpus.glob("runs/*/agenteval.yml"))
    assert suites
    for suite in suites:
        editor.validate(read_yaml(suite).value)
