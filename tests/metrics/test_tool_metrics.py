from itertools import permutations

import pytest

from tests.support.project import call, failed

SELECTION, ARGUMENTS, SUCCESS = "code_tool_selection", "code_tool_arguments", "code_tool_success"
EFFICIENCY, EFFECTS = "code_tool_efficiency", "code_side_effects"
WRITES = {"tools": {"side_effects": ["refund", "cancel_*"], "error_pattern": "^Error"}}


def expected(name, **arguments):
    return {"name": name, "arguments": arguments}


def test_golden_selection(project):
    outcome = project.score({"tools": ["Search", "Format"], "forbidden_tools": ["Delete"]}, "Search", "Format")
    assert (outcome.code, outcome.metric(SELECTION)["score"]) == (0, 100)
    assert outcome.metric(SELECTION)["details"] == {
        "expected_tools": ["Search", "Format"],
        "forbidden_tools": ["Delete"],
        "called_tools": ["Search", "Format"],
        "missing_tools": [],
        "violation_tools": [],
    }


def test_golden_arguments(project):
    required = {"Search": ["query", "limit"], "SendEmail": ["to"]}
    metric = project.score({"required_arguments": required}, call("Search", query="q", limit=0)).metric(ARGUMENTS)
    assert metric["score"] == 100
    assert metric["details"] == {"tools_checked": ["Search"], "missing_arguments": [], "argument_errors": []}


def test_golden_success(project):
    outcome = project.score({}, failed("Fetch", "Timeout"), "Fetch", "Format")
    assert outcome.metric(SUCCESS)["score"] == pytest.approx(200 / 3)
    assert "code_tool_success: 67 " in outcome.stdout and "| 67 |" in outcome.summary
    assert outcome.metric(SUCCESS)["details"] == {
        "total_calls": 3,
        "successful_calls": 2,
        "failed_calls": 1,
        "error_summary": ["Fetch: Timeout"],
        "recovered_calls": 1,
    }


def test_golden_efficiency(project):
    outcome = project.score({"optimal_calls": 3}, "Search", "Search", "Format", "Send")
    details = outcome.metric(EFFICIENCY)["details"]
    assert (outcome.metric(EFFICIENCY)["score"], details["efficiency_ratio"], details["band"]) == (75, 0.75, "fair")
    assert details["redundant_calls"] == ["Search() repeated an earlier call and learned nothing new"]
    assert outcome.violations == [("floor", "a", EFFICIENCY)]


@pytest.mark.parametrize(
    ("expect", "calls", "score"),
    [
        ({"tools": ["ping", "ping"]}, ["ping", "ping"], 100),
        ({"tools": ["ping", "ping"]}, ["ping"], 50),
        ({"tools": []}, [], 100),
        ({"tools": []}, ["ping"], 0),
        ({"must_contain": ["done"]}, ["ping"], None),
        ({"tools": ["a"], "forbidden_tools": ["drop_*"]}, ["a", failed("drop_table")], 0),
        ({"forbidden_tools": ["x"]}, ["a"], 100),
        ({"tools": ["a", "b"]}, ["b", "x", "a"], 100),
        ({"tools": ["a", "b"], "order": "in_order"}, ["a", "x", "b"], 100),
        ({"tools": ["a", "b"], "order": "in_order"}, ["b", "a"], 50),
        ({"tools": ["a", "b"], "order": "in_order"}, ["b", "a", "b"], 100),
        ({"tools": ["stock", "fx"], "order": "exact"}, [call("fx", "", True, 1), call("stock", "", True, 1)], 100),
        ({"tools": ["a", "b"], "order": "exact"}, ["a", "x", "y", "b"], 50),
        ({"tools": ["a"], "extra_calls": "forbid"}, ["a", "a"], 50),
        (
            {"tools": [expected("get", id=1), expected("get", id=2)], "order": "in_order"},
            [call("get", id=2), call("get", id=1)],
            50,
        ),
        ({"tools": [{"name": "a", "fails": True}]}, [failed("a")], 100),
        ({"tools": [{"name": "a", "fails": True}]}, ["a"], 0),
    ],
)
def test_selection(project, expect, calls, score):
    assert project.score(expect, *calls).metric(SELECTION)["score"] == score


def test_a_call_that_was_never_made_loses_both_scores(project):
    outcome = project.score({"tools": [expected("refund", id=7)]})
    assert [outcome.metric(name)["score"] for name in (SELECTION, ARGUMENTS, SUCCESS)] == [0, 0, None]
    assert outcome.summary.count("was never called") == 1


def test_the_best_assignment_wins_over_first_fit(project):
    wanted = [expected("stay", city="Rome", nights=n, room="suite") for n in (2, 3)]
    made = [call("stay", city="Rome", nights=3, room="suite"), call("stay", city="Oslo", nights=2, room="twin")]
    scores = {
        project.score({"tools": list(tools)}, *calls).metric(ARGUMENTS)["score"]
        for tools in permutations(wanted)
        for calls in permutations(made)
    }
    assert scores == {400 / 6}


@pytest.mark.parametrize(("qty", "shown"), [(True, "`true` (boolean)"), ("1", '`"1"` (string)')])
def test_a_wrong_type_is_named(project, qty, shown):
    outcome = project.score({"tools": [expected("buy", qty=1)]}, call("buy", qty=qty))
    assert outcome.reasons(ARGUMENTS) == f"`buy` argument `qty`: expected `1` (number), got {shown}."
    assert shown in outcome.results["violations"][0]["message"]


def test_further_arguments_and_equal_numbers_pass(project):
    assert (
        project.score({"tools": [expected("log", level="warn", n=1)]}, call("log", level="warn", n=1.0, at=5)).code == 0
    )


def test_malformed_and_unrecorded_arguments(project):
    expect = {"tools": [expected("a", x=1)]}
    malformed = project.score(expect, {"name": "a", "arguments": '{"x": 1'})
    assert malformed.metric(ARGUMENTS)["score"] == 0 and "expected a JSON object" in malformed.reasons(ARGUMENTS)
    unrecorded = project.score(expect, {"name": "a", "arguments": None})
    assert unrecorded.code == 3 and "does not record the arguments" in unrecorded.metric(ARGUMENTS)["error"]


SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}


@pytest.mark.parametrize(
    "tools",
    [
        [{"type": "function", "function": {"name": "a", "parameters": SCHEMA}}],
        [{"type": "function", "name": "a", "parameters": SCHEMA}, {"type": "web_search"}],
        [{"name": "a", "input_schema": SCHEMA}],
        {"result": {"tools": [{"name": "a", "inputSchema": SCHEMA}]}},
    ],
)
def test_schemas_in_each_shape(project, tools):
    project.write("tools.json", tools)
    outcome = project.score({}, call("a", n=1), call("a", n="1"), settings={"tools": {"schemas": "tools.json"}})
    assert outcome.metric(ARGUMENTS)["score"] == 50
    assert outcome.reasons(ARGUMENTS) == '`a` argument `n`: expected `type: "integer"`, got `"1"`.'


def test_a_remote_schema_is_never_fetched(project):
    outcome = project.score({"json": {"$ref": "http://127.0.0.1:9/schema"}}, output="{}")
    assert outcome.code == 2 and "which it does not hold" in outcome.stderr


def test_expected_failures_and_the_error_pattern(project):
    calls = [call("a", "Error: gone"), call("b", "Error: but flagged fine", True), call("c", "Error: real"), "d"]
    outcome = project.score({"tools": [{"name": "a", "fails": True}]}, *calls, settings=WRITES)
    assert outcome.metric(SUCCESS)["details"]["error_summary"] == ["c: Error: real"]
    assert outcome.metric(SUCCESS)["details"]["total_calls"] == 3


def test_efficiency_tells_polling_from_waste(project):
    calls = [call("poll", "wait"), call("poll", "ready"), failed("ship"), "pay", "ship"]
    details = project.score({"optimal_calls": 4}, *calls).metric(EFFICIENCY)["details"]
    assert details["redundant_calls"] == ["ship() was made before it could succeed"]
    assert project.score({"optimal_calls": 4}, "pay").metric(EFFICIENCY)["score"] == 100
    idle = project.score({"optimal_calls": 1})
    assert (idle.code, idle.metric(EFFICIENCY)["score"]) == (3, None)


@pytest.mark.parametrize(
    ("calls", "score", "reason"),
    [
        (["look_up", call("refund", "Error: try again", id=8), call("refund", id=7)], 100, ""),
        ([call("refund", id=7), call("refund", id=8)], 50, "`refund(id=8)` was not expected."),
        ([call("refund", id=7), "cancel_order"], 50, "`cancel_order()` was not expected."),
        ([call("refund", id=8)], 0, "`refund` argument `id`: expected `7`, got `8`."),
        ([call("refund", "Error: no", id=7)], 0, "Expected `refund(id=7)` to succeed, but it failed: `Error: no`"),
    ],
)
def test_side_effects(project, calls, score, reason):
    outcome = project.score({"tools": ["look_up", expected("refund", id=7)]}, *calls, settings=WRITES)
    assert (outcome.metric(EFFECTS)["score"], outcome.reasons(EFFECTS)) == (score, reason)


def test_required_arguments_take_a_glob(project):
    outcome = project.score({"required_arguments": {"get_*": ["id"]}}, "get_order", call("get_user", id=1))
    assert outcome.metric("code_tool_arguments")["score"] == 50
