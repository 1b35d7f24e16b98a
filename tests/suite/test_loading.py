import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agenteval_action.errors import AgentEvalError
from agenteval_action.suite import load_suite
from tests.support.project import run_of

CASE = "runs: runs.jsonl\ncases:\n  - id: a\n"


@pytest.mark.parametrize(
    ("suite", "line", "words"),
    [
        ("runs: runs.jsonl\ncases: []", 2, "has no cases"),
        ("- id: a", 1, "not a suite"),
        ("trials: 0\n" + CASE, 1, "greater than or equal to 1"),
        ("trials: true\n" + CASE, 1, "a whole number"),
        ("gates: {}\n" + CASE, 1, "Did you mean `gate`?"),
        ("floor: 3\n" + CASE, 1, "Did you mean `gate.floor`?"),
        ("gate:\n  floor: .nan\n" + CASE, 2, "must be a number"),
        ("gate:\n  floor: 101\n" + CASE, 2, "less than or equal to 100"),
        ("gate:\n  known_failures: alow\n" + CASE, 2, "Did you mean `allow`?"),
        ("gate:\n  floor:\n    code_tool_eficiency: 1\n" + CASE, 3, "Did you mean `code_tool_efficiency`?"),
        ("metrics:\n  - code_leak\n  - code_blue\n" + CASE, 3, "Did you mean `code_bleu`?"),
        ("metrics:\n  - code_leak\n  - a.py:b\n" + CASE, 3, "does not name a function"),
        ("skip_metrics: [code_outptu]\n" + CASE, 1, "Did you mean `code_output`?"),
        ("tools:\n  error_pattern: '('\n" + CASE, 2, "not a valid regular expression"),
        ("runs:\n  path: r\n  fields: {cas: id}\ncases: [{id: a}]", 3, "Did you mean `case`?"),
        ("cases: [{id: a}]\nruns: nope/*.jsonl", 2, "no file matches"),
        ("runs: runs.jsonl\ncases: nope.csv", 2, "no file matches"),
        ("cases: [{id: a}]", 1, "neither an agent nor recorded runs"),
        ("agent:\n  command: ${NOT_SET_ANYWHERE}\ncases: [{id: a}]", 2, "`NOT_SET_ANYWHERE` is not set"),
        (CASE + "  - id: a", 4, "duplicate case id `a`, first used at agenteval.yml:3"),
        (CASE + "  - input: hi", 4, "`id` is missing"),
        (CASE, 3, "no check applies to case `a`"),
        (CASE + "    expect:\n      tols: [x]", 5, "Did you mean `tools`?"),
        (CASE + "    must_contain: [x]", 4, "Did you mean `expect.must_contain`?"),
        (CASE + "    expect:\n      tools:\n        - {name: x, args: {}}", 6, "unknown key `args`"),
        (CASE + "    expect:\n      order: exact", 4, "check nothing without `tools`"),
        (CASE + "    expect: {tools: [x], forbidden_tools: [x]}", 4, "both expected and forbidden"),
        (CASE + "    expect: {json: {type: objekt}}", 4, "JSON Schema is invalid"),
        (CASE + "    expect: {must_contain: [{$regex: '['}]}", 4, "not a valid regular expression"),
        (CASE + "    floor: {code_outpt: 1}", 4, "Did you mean `code_output`?"),
        (
            CASE + "    expect:\n      tools:\n        - name: x\n          arguments:\n            n: {$rnge: 1}",
            8,
            "`$range`?",
        ),
        (CASE + "    expect: {tools: [{name: x, arguments: {n: {$range: [2, 1]}}}]}", 4, "[low, high]"),
        (CASE + "    expect: {tools: [{name: x, arguments: {n: {$any: true, m: 1}}}]}", 4, "stands alone"),
    ],
)
def test_bad_input_is_exit_2_with_line_cause_and_remedy(project, suite, line, words):
    project.write("agenteval-results/results.json", "old")
    outcome = project.run(suite=suite, runs=[run_of("a")])
    assert outcome.code == 2
    assert outcome.stderr.startswith(f"error: agenteval.yml:{line}: ") and words in outcome.stderr
    assert len(outcome.stderr.splitlines()) == 2
    assert not (outcome.out / "results.json").exists()


CASES = [
    {"id": "007", "input": "Hi, café", "tags": ["x", "y"], "expect": {"tools": ["a", "b"], "order": "in_order"}},
    {"id": "1.10", "input": "Two\nlines", "expect": {"tools": [], "must_contain": ["1,000"], "max_cost_usd": 0.5}},
]
TABLE = 'id,input,tags,tools,order,must_contain,max_cost_usd\n007,"Hi, café",x;y,"a, b",in_order,,\n'
TABLE += '1.10,"Two\nlines",,[],,"1,000",0.5\n'
SPREADSHEET = "\ufeffRelease cases;;\r\n\r\nID;Input;Tags;Expect.Tools;Order;Must contain;Max cost USD;\r\n"
SPREADSHEET += '007;Hi, café;x, y;a|b;In order;;;\r\n;;;;;;;\r\n1.10;"Two\r\nlines";;[];;1,000;0,5\r\n'
YAML = """\
- {id: 007, input: 'Hi, café', tags: [x, y], expect: {tools: [a, b], order: in_order}}
- {id: 1.10, input: "Two\\nlines", expect: {tools: [], must_contain: '1,000', max_cost_usd: .5}}
"""


@pytest.mark.parametrize(
    ("name", "content", "lines"),
    [
        ("c.jsonl", CASES, [1, 2]),
        ("c.json", "[\n" + ",\n".join(map(json.dumps, CASES)) + "]", [2, 3]),
        ("c.yaml", YAML, [1, 2]),
        ("c.yml", "\ufeffcases:\r\n" + YAML.replace("\n", "\r\n"), [2, 3]),
        ("c.csv", TABLE, [2, 3]),
        ("c.CSV", SPREADSHEET, [4, 6]),
        ("c.csv", TABLE.replace("usd\n", "usd,Remarks\n").replace(",,\n", ",,,checked\n"), [2, 3]),
    ],
    ids=lambda value: str(value)[:8],
)
def test_every_format_gives_the_same_cases(project, name, content, lines):
    inline = load_suite(project.write("inline.yml", {"cases": CASES})).cases
    project.write(f"cases/{name}", content)
    cases = load_suite(project.write("suite.yml", "cases: cases/*")).cases
    assert [case.location for case in cases] == [(f"cases/{name}", line) for line in lines]
    for case in inline + cases:
        case.location = None
    assert cases == inline


@pytest.mark.parametrize(
    ("table", "line", "words"),
    [
        ("id,tols\na,x", 1, "Did you mean `tools`?"),
        ("name,tools\na,x", 1, "`id` column"),
        ("id,input\na,Hi\nb,Hi, there", 3, "under no heading"),
        ('id,input\na,"Hi', 2, "invalid CSV"),
        ("id;max_tokens\na;20.000", 2, "thousands or decimals"),
        ("id,optimal_calls\n\na,two", 3, "a whole number"),
        ("id,tools\n", None, "no cases"),
    ],
)
def test_a_bad_table_is_located(project, table, line, words):
    project.write("c.csv", table)
    with pytest.raises(AgentEvalError) as caught:
        load_suite(project.write("suite.yml", "cases: c.csv"))
    assert caught.value.location == ("c.csv", line) and words in str(caught.value)


def test_variables_are_read_only_in_their_sections(project):
    path = project.write(
        "s.yml", "agent: {command: 'run ${A} $${B}', timeout: '${T}'}\ncases: [{id: a, input: '${A}'}]"
    )
    suite = load_suite(path, environ={"A": "value-of-a\n", "T": "5"})
    assert (suite.settings.agent.command, suite.settings.agent.timeout) == ("run value-of-a ${B}", 5)
    assert suite.cases[0].input == "${A}" and "value-of-a" in suite.secrets


KEYS = st.sampled_from(
    [
        "id",
        "input",
        "turns",
        "expect",
        "tools",
        "name",
        "arguments",
        "gate",
        "floor",
        "runs",
        "path",
        "fields",
        "metrics",
        "policies",
        "never_call",
        "judge",
        "model",
        "rubrics",
        "agent",
        "http",
        "command",
        "json",
        "must_contain",
        "$regex",
        "$range",
        "script",
        "tool_calls",
        "schemas",
        "required_arguments",
    ]
)
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 200) | st.sampled_from(["", "a", "(", "*", "a:b", "${X}", "\0"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=6,
)


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["suite", "cases", "case", "expect"]), KEYS, ANYTHING)
def test_any_suite_loads_or_is_refused_with_a_place(project, where, key, value):
    case = {"id": "a", "expect": {key: value} if where == "expect" else {}} | ({key: value} if where == "case" else {})
    suite = {"cases": value if where == "cases" else [case]} | ({key: value} if where == "suite" else {})
    try:
        assert load_suite(project.write("s.yml", suite)).cases
    except AgentEvalError as error:
        assert error.location and error.remedy
