import pytest

from agenteval_action import AgentEvalError, Run, Tokens, ToolCall, assert_no_leak, score_metric, should

RUN = Run(
    '{"total": "Q3"}',
    [
        ToolCall("SearchDatabase", {"query": "sales Q3", "limit": 1}, "3 rows", duration_ms=250),
        ToolCall("FormatResults", {"format": "report"}),
        ToolCall("SearchDatabase", {"query": "costs"}, "Error: busy"),
    ],
    duration_ms=300,
    cost_usd=0.004,
    tokens=Tokens(5, 5),
)


def search():
    return should(RUN).have_called_tool("SearchDatabase", because="searching is required")


def test_a_chain_that_holds():
    chain = (
        search()
        .before_tool("FormatResults")
        .with_argument("query", "sales Q3")
        .with_arguments({"limit": {"$range": (1, 5)}})
        .without_argument("offset")
        .with_result_containing("ROWS")
        .with_success()
        .with_duration_under(seconds=1)
        .not_have_called_tool("DeleteRecord")
        .have_no_errors()
        .have_total_duration_under(seconds=5)
        .have_estimated_cost_under(0.10)
        .have_token_count_under(10)
        .have_called_tool("SearchDatabase", times=2)
        .after_tool("FormatResults")
        .have_called_tools(["SearchDatabase", "FormatResults"], order="in_order")
        .have_call_count(3)
        .have_output_containing("q3")
        .not_have_output_containing({"$regex": "^sorry"})
        .have_json_output({"required": ["total"]})
        .have_no_leaks()
        .have_score("code_tool_efficiency", optimal_calls=3)
        .never_call(["Drop*"])
        .never_pass("DROP")
    )
    with pytest.raises(AssertionError):
        chain.with_argument("query", "sales Q3")


@pytest.mark.parametrize(
    ("link", "message"),
    [
        (lambda c: c.have_called_tool("Mail"), "`Mail` was never called"),
        (lambda c: c.have_called_tool("FormatResults", times=2), "Expected 2 calls of `FormatResults`, got 1"),
        (lambda c: c.before_tool("FormatResults").with_argument("query", "costs"), "None of the 2 calls"),
        (lambda c: c.with_argument("query", "costs").before_tool("FormatResults"), "out of order"),
        (lambda c: c.after_tool("Mail"), "`Mail` was never called"),
        (lambda c: c.with_argument("limit", True), r"`true` \(boolean\), got `1` \(number\)"),
        (lambda c: c.without_argument("query"), "expected no value"),
        (lambda c: c.with_result_containing("none"), "got `3 rows`"),
        (lambda c: c.with_error(), "but it succeeded"),
        (lambda c: c.with_duration_under(0.1), "duration is unknown"),
        (lambda c: c.not_have_called_tool("Format*"), "is forbidden"),
        (lambda c: c.have_called_tools([{"name": "FormatResults", "arguments": {"format": "csv"}}]), '`"csv"`'),
        (lambda c: c.have_call_count(0), "Expected 0 calls, got 3"),
        (lambda c: c.have_output_containing("Q4"), "to contain `Q4`"),
        (lambda c: c.not_have_output_containing("Q3"), "not to contain"),
        (lambda c: c.have_json_output({"type": "array"}), "array"),
        (lambda c: c.have_total_duration_under(0.2), "at most 200, got 300"),
        (lambda c: c.have_estimated_cost_under(0.001), "cost_usd"),
        (lambda c: c.have_token_count_under(9), "tokens"),
        (lambda c: c.have_score("code_tool_efficiency", optimal_calls=2), "is 67, under 80"),
        (lambda c: c.have_score("code_output"), "nothing to check"),
        (lambda c: c.never_call("Format*"), "never_call"),
        (lambda c: c.must_confirm_before("FormatResults", confirm_with="Ask"), "was not called before it"),
    ],
)
def test_each_link_can_fail(link, message):
    with pytest.raises(AssertionError, match=message):
        link(search())


def test_the_message_gives_the_fault_the_reason_and_the_timeline():
    with pytest.raises(AssertionError) as failed:
        should(RUN, error_pattern="^Error").have_called_tool("FormatResults", "reports need it").with_argument("a", 1)
    assert str(failed.value).splitlines() == [
        "`FormatResults` argument `a`: expected `1`, but it is missing.",
        "Because: reports need it",
        "Calls:",
        '  1. SearchDatabase(query="sales Q3", limit=1) -> 3 rows (250 ms)',
        '  2. FormatResults(format="report")',
        '  3. SearchDatabase(query="costs") failed: Error: busy',
    ]
    assert RUN.tool_calls[2].success is None


def test_calls_of_one_turn_have_no_order_but_a_call_is_not_before_itself():
    run = Run(tool_calls=[ToolCall("fx", turn=1), ToolCall("stock", turn=1)])
    chain = should(run).have_called_tool("stock").before_tool("fx")
    with pytest.raises(AssertionError):
        chain.before_tool("stock")


@pytest.mark.parametrize(
    ("run", "link", "message"),
    [
        (Run(), lambda c: c.have_total_duration_under(5), "does not state"),
        (Run(), lambda c: c.have_estimated_cost_under(5), "does not state"),
        (Run("", [ToolCall("a", None)]), lambda c: c.have_called_tool("a").without_argument("b"), "does not record"),
        (Run("", [ToolCall("a", "{")]), lambda c: c.have_called_tool("a").without_argument("b"), "a JSON object"),
        (Run(error="boom"), lambda c: c.not_have_called_tool("a"), "crashed: boom"),
        (Run(failure="probable tool loop"), lambda c: c.never_call("a"), "tool loop"),
    ],
)
def test_what_is_unknown_never_passes(run, link, message):
    with pytest.raises(AssertionError, match=message):
        link(should(run))


def test_messages_are_masked(monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "hunter2hunter2")
    run = Run(tool_calls=[ToolCall("a", {"ssn": "123-45-6789"}, "x" * 115 + "hunter2hunter2")])
    with pytest.raises(AssertionError) as failed:
        should(run).never_pass(r"^\d+-\d+-\d+$")
    assert "hunt" not in str(failed.value)
    assert "6789" not in str(failed.value)


def test_a_misspelt_matcher_is_an_error_and_not_a_failure():
    with pytest.raises(AgentEvalError, match=r"Did you mean `\$regex`"):
        search().with_argument("query", {"$regx": "a"})


def test_single_metrics():
    assert score_metric(RUN, "code_tool_efficiency", optimal_calls=2).details["actual_calls"] == 3
    assert score_metric(RUN, "code_tool_success", error_pattern="^Error").value == pytest.approx(200 / 3)
    assert score_metric(RUN, "code_side_effects", tools=[], side_effects="Format*").value == 0
    assert score_metric(RUN, "code_tool_selection").value is None
    assert score_metric(Run(error="boom"), "code_tool_selection", tools=[]).error
    with pytest.raises(AgentEvalError, match="Did you mean `tools`"):
        score_metric(RUN, "code_tool_selection", tool=["a"])


@pytest.mark.parametrize(
    "leaky", ["at postgres://db/hidden", OSError("postgres://db/hidden"), {"error": 'File "hidden.py", line 3'}]
)
def test_a_leak_is_named_and_not_repeated(leaky):
    assert_no_leak("Error: no such order")
    with pytest.raises(AssertionError, match="The text leaks a") as failed:
        assert_no_leak(leaky)
    assert "hidden" not in str(failed.value)


def test_a_run_may_be_built_from_json_text_data_and_exceptions():
    run = Run({"total": 3}, [ToolCall("search", '{"query": "Q3"}', error=TimeoutError("too slow"))])
    should(run).have_json_output().have_called_tool("search").with_argument("query", "Q3").with_error("too slow")
    with pytest.raises(AssertionError, match="it is empty"):
        should(Run(None)).have_output_containing("Q3")
    with pytest.raises(TypeError, match="expected a ToolCall"):
        should(Run(tool_calls=[{"name": "search"}]))


def test_no_times_points_to_the_right_link():
    with pytest.raises(AgentEvalError, match="not_have_called_tool"):
        should(RUN).have_called_tool("DeleteRecord", times=0)


def test_a_cost_that_is_no_number_meets_no_limit():
    with pytest.raises(AssertionError, match="does not state"):
        should(Run(output="x", cost_usd=float("nan"))).have_estimated_cost_under(0.1)
