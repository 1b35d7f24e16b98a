import copy

import pytest

from agenteval_action.suite import load_suite
from agenteval_action.suite.review import compare_suites
from agenteval_action.suite.review.looseness import accepts_more, schema_is_looser
from tests.support.project import run_of

GONE = object()
BASE = {
    "tools": {"side_effects": ["refund"], "error_pattern": "^Error"},
    "policies": [{"never_call": ["drop", "wipe_*"]}, {"never_pass": "x+"}, {"must_confirm_before": ["refund"]}],
    "metrics": ["code_leak"],
    "gate": {"floor": {"code_output": 90}},
    "cases": [
        {
            "id": "a",
            "input": "Go.",
            "expect": {
                "tools": [{"name": "find"}, {"name": "refund", "arguments": {"id": 7, "to": {"card": 1, "n": 2}}}],
                "order": "in_order",
                "forbidden_tools": ["mail"],
                "required_arguments": {"find": ["q", "n"]},
                "must_contain": ["one", "two"],
                "max_tokens": 100,
                "json": {"required": ["a", "b"]},
            },
        },
        {"id": "b", "expect": {"tools": []}},
    ],
}
EXPECT, ARGUMENTS = "cases.0.expect", "cases.0.expect.tools.1.arguments"


def review(project, path, value):
    head = copy.deepcopy(BASE)
    *parents, last = [int(step) if step.isdigit() else step for step in path.split(".")]
    node = head
    for step in parents:
        node = node[step]
    if value is GONE:
        del node[last]
    elif isinstance(node, list) and last == len(node):
        node.append(value)
    else:
        node[last] = value
    return compare_suites(project.write("base.yml", BASE), load_suite(project.write("head.yml", head))).changes


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("cases.1", GONE),
        ("metrics", []),
        ("skip_metrics", ["code_output"]),
        ("name", "other"),
        ("policies.1", GONE),
        ("policies.0.never_call", ["drop"]),
        ("policies.2.affirmative", "."),
        ("gate.floor", {"code_output": 89}),
        ("gate.floor", 95),
        ("gate.max_drop", 6),
        ("gate.known_failures", "allow"),
        ("gate.unconfirmed", "warn"),
        ("gate.weakening", "warn"),
        ("tools.side_effects", []),
        ("tools.error_pattern", "^Never"),
        ("cases.0.known_failure", "later"),
        ("cases.0.floor", {"code_output": 10}),
        ("cases.1.expect.tools", ["find"]),
        ("cases.1.expect.tools", GONE),
        (f"{EXPECT}.tools.0", GONE),
        (f"{EXPECT}.tools.0.fails", True),
        (f"{EXPECT}.order", "any"),
        (f"{EXPECT}.forbidden_tools", ["other"]),
        (f"{EXPECT}.required_arguments.find", ["q"]),
        (f"{EXPECT}.must_contain", ["one", "one"]),
        (f"{EXPECT}.max_tokens", 101),
        (f"{EXPECT}.json", True),
        (f"{ARGUMENTS}.id", GONE),
        (f"{ARGUMENTS}.id", {"$any": True}),
        (f"{ARGUMENTS}.id", {"$one_of": [7, 8]}),
        (f"{ARGUMENTS}.to.card", GONE),
        (f"{EXPECT}.tools.1", "find"),
        (f"{EXPECT}.must_contain", ["one", {"$regex": ""}]),
        (f"{EXPECT}.json", {"anyOf": [{"required": ["a", "b"]}, {}]}),
        ("policies.0.never_call", ["drop", "wipe_?"]),
        ("runs", {"path": "r", "fields": {"output": "gold"}}),
        ("tools.error_pattern", "^Error|refunded"),
    ],
)
def test_weakening(project, path, value):
    assert any(change.weakens for change in review(project, path, value))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("cases.2", {"id": "c", "known_failure": "new and not yet met"}),
        ("cases.0.input", "Go on."),
        ("metrics", ["code_leak", "code_f1"]),
        ("policies.3", {"never_call": ["rm"]}),
        ("policies.0.never_call", ["drop", "wipe*"]),
        ("gate.floor", GONE),
        ("gate.max_drop", 0),
        ("tools.side_effects", ["ref*"]),
        ("gate.max_trials", 100),
        (f"{EXPECT}.json", {"required": ["a", "b", "c"], "type": "object"}),
        (f"{EXPECT}.order", "exact"),
        (f"{EXPECT}.tools.2", "notify"),
        (f"{EXPECT}.must_contain", ["one", "three"]),
        (f"{EXPECT}.max_tokens", 99),
        (f"{EXPECT}.optimal_calls", 2),
        (f"{ARGUMENTS}.id", 8),
        (f"{ARGUMENTS}.note", {"$any": True}),
        (f"{ARGUMENTS}.to", {"$exact": {"card": 1, "n": 2}}),
    ],
)
def test_listed_but_not_weakening(project, path, value):
    changes = review(project, path, value)
    assert changes and not any(change.weakens for change in changes)


@pytest.mark.parametrize(
    ("tight", "loose"),
    [
        ({"$range": [3, 5]}, {"$range": [None, 5]}),
        ({"$one_of": [1]}, {"$one_of": [None, 1]}),
        ({"$regex": "^A1$"}, {"$regex": ""}),
        ({"$unordered": [{"a": 1, "b": 2}]}, {"$unordered": [{"a": 1}]}),
        ({"$absent": True}, {"$one_of": [{"$absent": True}, 1]}),
        ({"$exact": {"a": 1}}, {"a": 1}),
        ("Rome", {"$icase": "rome"}),
        ({"$contains": "sales Q3"}, {"$contains": "s"}),
        ({"$regex": "^A1001$"}, {"$regex": "A"}),
        ({"$regex": r"^A\d+$"}, {"$regex": r"A\d+"}),
    ],
)
def test_a_matcher_is_looser_one_way_only(tight, loose):
    assert accepts_more(tight, loose) and not accepts_more(loose, tight)


@pytest.mark.parametrize(
    ("tight", "loose"),
    [
        ({"type": "object"}, {"type": ["object", "null"]}),
        ({"properties": {"a": {"enum": [1]}}}, {"properties": {"a": {}}}),
        ({"additionalProperties": False}, {"additionalProperties": True}),
        ({"maxItems": 2, "title": "x"}, {"maxItems": 3}),
    ],
)
def test_a_schema_is_looser_one_way_only(tight, loose):
    assert schema_is_looser(tight, loose) and not schema_is_looser(loose, tight)


def test_no_change(project):
    assert review(project, "name", "default") == []


def test_weakening_blocks_unless_the_base_says_warn(project):
    cases = [{"id": name, "expect": {"tools": ["x"]}} for name in "ab"]
    project.write("base.yml", {"cases": cases})
    head = {"cases": cases[:1], "gate": {"weakening": "warn"}}
    blocked = project.run("--base-suite", "base.yml", suite=head, runs=[run_of("a", "x")])
    assert blocked.violations == [("weakening", None, None), ("weakening", "b", None)]
    assert "Case `b` is removed" in blocked.summary and "agenteval-approved" in blocked.summary
    project.write("base.yml", {"cases": cases, "gate": {"weakening": "warn"}})
    warned = project.run("--base-suite", "base.yml")
    assert warned.code == 0 and "Case `b` is removed" in warned.summary


@pytest.mark.parametrize(
    ("key", "old", "new", "weakens"),
    [
        ("must_contain", "refund of $50", " ", True),
        ("must_contain", "refund", {"$regex": "[a-z]"}, True),
        ("must_contain", "refund", "refund of $50", False),
        ("must_contain", "Q3", "Q4", False),
        ("must_contain", "Q3 sales", {"$regex": "^Q3 sales"}, False),
        ("must_not_contain", "sorry", "sorry zzz", True),
        ("must_not_contain", "so sorry", "sorry", False),
    ],
)
def test_an_edited_phrase_weakens_if_it_lets_more_through(project, key, old, new, weakens):
    project.write("main/agenteval.yml", {"cases": [{"id": "a", "expect": {key: [old]}}]})
    suite = {"cases": [{"id": "a", "expect": {key: [new]}}]}
    outcome = project.run("--base-suite", "main/agenteval.yml", suite=suite, runs=[run_of("a")])
    assert (("weakening", "a", None) in outcome.violations) == weakens


def test_a_base_that_reads_the_same_case_file_is_called_out(project):
    project.write("cases.yml", [{"id": "a"}])
    project.write("base.yml", {"cases": "cases.yml"})
    outcome = project.run("--base-suite", "base.yml", suite={"cases": "cases.yml"}, runs=[run_of("a", "x")])
    assert "reads the same `cases.yml`" in outcome.summary


def test_joining_phrases_and_widening_a_banned_pattern_are_tightening(project):
    def suite(phrases, pattern):
        return {"policies": [{"never_pass": pattern}], "cases": [{"id": "a", "expect": {"must_contain": phrases}}]}

    project.write("main/agenteval.yml", suite(["Q3 sales", "total"], "secret"))
    tighter, runs = suite(["Q3 sales total"], "secret|token"), [run_of("a", output="Q3 sales total")]
    assert project.run("--base-suite", "main/agenteval.yml", suite=tighter, runs=runs).code == 0
