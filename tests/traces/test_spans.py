import json
import random

import pytest

from agenteval_action.errors import LimitExceeded, UnreadableTrace
from agenteval_action.model.run import Tokens
from agenteval_action.traces import UnknownFormat
from tests.traces import samples
from tests.traces.samples import ANSWER, assert_is_the_story, genai_model, names, read, span, story_spans, tool_span

LAST_REPLY = span("chat", 900, 910, genai_model(2))
OSLO = {"city": "Oslo"}


def turns(spans):
    return [call.turn for call in read(spans).tool_calls]


@pytest.mark.parametrize("seed", range(5))
def test_order_and_repeats_of_spans_change_nothing(seed):
    spans = story_spans() * 2
    random.Random(seed).shuffle(spans)
    assert_is_the_story(run := read(spans))
    assert (run.tokens, run.duration_ms, run.tool_calls[0].duration_ms) == (Tokens(300, 30), 300, 5)


def test_model_spans_alone_give_calls_and_results():
    run = read([one for one in story_spans() if one["name"] == "chat"])
    assert [(call.name, call.result) for call in run.tool_calls][1:] == [("weather", "no such city"), ("clock", "noon")]


@pytest.mark.parametrize("parent", ["chat@1", "root"])
def test_a_second_instrumentation_counts_nothing_twice(parent):
    doubles = [span("openai.chat", 2, 9, genai_model(0), parent), tool_span("clock", 121, 124, parent="clock@120")]
    assert_is_the_story(run := read([*story_spans(), *doubles]))
    assert run.tokens == Tokens(300, 30)


def test_a_sub_agent_inside_a_model_span_is_counted_but_not_heard():
    inner = genai_model(2) | {
        "gen_ai.input.messages": json.dumps([samples.CHAT[0], {"role": "user", "content": "yes"}])
    }
    spans = [span("llm", 0, 50, genai_model(1)), tool_span("clock", 10, 40, parent="llm@0")]
    run = read([*spans, span("chat", 20, 30, inner, "clock@10")])
    assert run.tokens == Tokens(200, 20)
    assert [message.text for message in run.conversation] == [samples.QUESTION]


def test_calls_share_a_turn_when_they_overlap_but_not_when_they_nest():
    assert turns([tool_span("a", 0, 10), tool_span("b", 5, 15), tool_span("c", 15, 20)]) == [0, 0, 1]
    nested = [tool_span("b", 1, 2, parent="a@0"), tool_span("c", 3, 4, parent="a@0")]
    assert turns([tool_span("a", 0, 10), *nested]) == [0, 1, 2]


def test_tools_on_offer_and_adks_summary_are_not_calls():
    offer = {"gen_ai.tool.definitions": '[{"name": "drop"}]', "llm.tools.0.tool.json_schema": '{"name": "drop"}'}
    spans = [span("setup", 0, 1, offer), span("chat", 1, 2, genai_model(2) | offer), tool_span("clock", 3, 4, OSLO)]
    assert names(read([*spans, tool_span("(merged tools)", 5, 6)])) == ["clock"]


@pytest.mark.parametrize(
    ("recorded", "arguments"),
    [
        ({}, None),
        ({"input.value": "__REDACTED__"}, None),
        ({"gen_ai.tool.call.arguments": '{"city": "Os'}, None),
        ({"gcp.vertex.agent.tool_call_args": "{}", "gcp.vertex.agent.tool_response": "{}"}, None),
        ({"gen_ai.tool.call.arguments": OSLO}, OSLO),
        ({"input.value": "{'city': 'Oslo'}"}, OSLO),
        ({"traceloop.entity.input": json.dumps({"args": [], "kwargs": OSLO})}, OSLO),
    ],
)
def test_arguments_are_read_or_marked_as_not_recorded(recorded, arguments):
    assert read([span("execute_tool clock", 0, 1, recorded)]).tool_calls[0].arguments == arguments


@pytest.mark.parametrize(
    "foreign",
    [
        span("step", 1, 2, {"acme.tool_name": "refund"}),
        span("refund", 1, 2, {"mlflow.spanType": '"TOOL"'}),
        span("tool_call refund", 1, 2, {}),
    ],
)
@pytest.mark.parametrize("others", [[], [LAST_REPLY], story_spans()])
def test_calls_in_an_unknown_dialect_are_an_error(foreign, others):
    with pytest.raises(UnreadableTrace, match="dialect that we do not know") as caught:
        read([foreign, *others])
    assert not isinstance(caught.value, UnknownFormat)


def test_a_call_that_the_trace_only_hints_at_is_an_error():
    hint = {"gen_ai.operation.name": "chat", "gen_ai.response.finish_reasons": ["tool_calls"]}
    with pytest.raises(UnreadableTrace, match="does not say which"):
        read([span("chat", 0, 1, hint), LAST_REPLY])
    cut = genai_model(0) | {"gen_ai.output.messages": genai_model(0)["gen_ai.output.messages"][:60]}
    with pytest.raises(UnreadableTrace, match="cut off"):
        read([span("chat", 0, 1, cut), LAST_REPLY])


def test_messages_as_span_events():
    def events(**named):
        return [{"name": "gen_ai." + name.replace("_", "."), "attributes": body} for name, body in named.items()]

    use = json.dumps([{"toolUse": {"toolUseId": "1", "name": "clock", "input": OSLO}}])
    chat = {"gen_ai.operation.name": "chat"}
    run = read(
        [
            span("chat", 0, 1, chat, events=events(user_message={"content": "Time?"}, choice={"message": use})),
            tool_span("clock", 2, 3, events=events(choice={"message": '[{"text": "noon"}]'})),
            span("chat", 4, 5, chat, events=events(choice={"message": json.dumps([{"text": ANSWER}])})),
        ]
    )
    assert [(call.name, call.arguments, call.result) for call in run.tool_calls] == [("clock", OSLO, "noon")]
    assert (run.input, run.output) == ("Time?", ANSWER)


def test_nested_attributes_and_dates_as_phoenix_exports_them():
    llm = {"output_messages": [{"message": {"role": "assistant", "content": ANSWER}}], "token_count": {"prompt": 3}}
    times = {"start_time": "2027-01-02T10:00:00.5Z", "end_time": "2027-01-02T11:00:01+01:00"}
    run = read([{"name": "llm", "context": {"span_id": "1"}, "span_kind": "LLM", **times, "attributes": {"llm": llm}}])
    assert (run.output, run.tokens, run.duration_ms) == (ANSWER, Tokens(3, 0), 500)


def test_the_case_comes_from_an_attribute():
    assert read(story_spans(**{"agenteval.case": "a", "agenteval.trial": "2"})).trial == 2
    run = read(story_spans(**{"my.case.id": 7}), {"case": "my.case.id"})
    assert (run.case, run.metadata["my.case.id"], run.metadata["trace_id"]) == ("7", 7, "t1")
    with pytest.raises(UnreadableTrace, match=r"my\.case\.id"):
        read(story_spans(), {"case": "my.case.id"})


def test_a_failed_root_or_a_trace_without_content_is_a_crash():
    *spans, root = story_spans()
    assert read([*spans, root | {"status": {"code": 2, "message": "boom"}}]).error == "boom"
    assert "capture" in read([span("chat", 0, 1, {"gen_ai.operation.name": "chat"})]).error


def test_a_cycle_of_parents_is_refused():
    with pytest.raises(LimitExceeded, match="its own ancestor"):
        read([tool_span("a", 0, 1, parent="b@0"), tool_span("b", 0, 1, parent="a@0")])


def test_a_status_code_may_be_written_as_a_float():
    assert read([tool_span("a", 0, 1, status={"code": 2.0})]).tool_calls[0].failed


def test_an_agents_total_is_not_added_when_the_links_to_its_model_calls_are_lost():
    assert read([one | {"parent_span_id": "lost"} for one in story_spans()]).tokens == Tokens(300, 30)


def test_spans_nested_in_their_parents():
    times = {"timestamp": "2027-01-02T10:00:00Z", "duration": "PT1M0.5S"}
    tool = {"span_id": "b", "span_name": "clock", "span_attributes": {"openinference.span.kind": "TOOL"}, **times}
    run = read({"trace_id": "t", "spans": [{"span_id": "a", "span_name": "main", "child_spans": [tool], **times}]})
    assert (names(run), run.duration_ms, run.metadata["trace_id"]) == (["clock"], 60_500, "t")


def test_the_vercel_ai_sdks_own_attributes():
    asked = json.dumps([{"toolCallId": "1", "toolName": "clock", "input": json.dumps(OSLO)}])
    run = read(
        [
            span("doGenerate", 0, 1, {"gen_ai.request.model": "m", "ai.response.toolCalls": asked}),
            span("ai.toolCall", 2, 3, {"ai.toolCall.name": "clock", "ai.toolCall.id": "1"}),
            span("doGenerate", 4, 5, {"gen_ai.request.model": "m", "ai.response.text": ANSWER}),
        ]
    )
    assert ([(call.name, call.arguments) for call in run.tool_calls], run.output) == ([("clock", OSLO)], ANSWER)
