"""Habits of particular instrumentations."""

import json

import pytest

from agenteval_action.model.run import Tokens
from agenteval_action.traces import read_runs
from tests.traces import samples
from tests.traces.samples import ANSWER, CHAT, GEMINI, QUESTION, as_otlp, names, read, span


def any_value(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": [{"key": key, "value": any_value(item)} for key, item in value.items()]}}
    if isinstance(value, list):
        return {"arrayValue": {"values": [any_value(item) for item in value]}}
    return {} if value is None else {"stringValue": value}


def logs_of(history, said, chosen):
    """One model span for each reply, and a log record for each message that went in or came out."""
    spans, records = [], []
    for index, message in enumerate(history):
        if message["role"] in ("assistant", "model"):
            spans.append(span("chat", 10 * index, 10 * index + 5, {"gen_ai.operation.name": "chat"}))
            for name, body in [*map(said, history[:index]), ("gen_ai.choice", chosen(message))]:
                ids = {"traceId": "t1", "spanId": spans[-1]["span_id"], "timeUnixNano": len(records)}
                records.append({"eventName": name, "body": any_value(body), **ids})
    records.append({"traceId": "t1", "spanId": spans[0]["span_id"], "body": {"stringValue": "cache miss"}})
    return as_otlp(spans), {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}


def _chat_event(message):
    body = {"content": message["content"], "tool_calls": message.get("tool_calls"), "id": message.get("tool_call_id")}
    return f"gen_ai.{message['role']}.message", body


OPENAI_LOGS = logs_of(CHAT, _chat_event, lambda message: {"message": message})
ADK_LOGS = logs_of(GEMINI, lambda said: ("gen_ai.user.message", {"content": said}), lambda said: {"content": said})


@pytest.mark.parametrize(("spans", "logs"), [OPENAI_LOGS, ADK_LOGS])
@pytest.mark.parametrize("layout", ["spans logs", "logs spans", "logs spans logs", "both"])
def test_content_exported_as_log_records_joins_its_span(tmp_path, spans, logs, layout):
    lines = {"spans": spans, "logs": logs, "both": spans | logs}
    path = tmp_path / "collector.jsonl"
    path.write_text("\n".join(json.dumps(lines[name]) for name in layout.split()))
    [run] = read_runs(path)
    assert (run.input, names(run), run.output) == (QUESTION, ["weather", "weather", "clock"], ANSWER)
    assert (run.tool_calls[0].arguments, run.tool_calls[2].result) == ({"city": "Oslo"}, "noon")
    assert "resourceLogs" not in run.metadata


def test_a_failure_flag_that_only_the_raw_request_keeps():
    spans = [one for one in samples.story_spans(model=samples._openinference_model) if one["name"] == "chat"]
    spans[1]["attributes"]["input.value"] = json.dumps({"messages": samples.ANTHROPIC[:3]})
    assert [call.failed for call in read(spans).tool_calls] == [False, True, False]


def test_results_whose_ids_differ_from_their_calls_go_by_order():
    spans = json.dumps([one for one in samples.story_spans() if one["name"] == "chat"])
    spans = json.loads(spans.replace('\\"tool_call\\", \\"id\\": \\"', '\\"tool_call\\", \\"id\\": \\"item_'))
    assert [call.result for call in read(spans).tool_calls] == ["sunny", "no such city", "noon"]


@pytest.mark.parametrize(("prompt", "total"), [(4, 904), (904, 904)])
def test_cached_tokens_count_once(prompt, total):
    counts = {"llm.token_count.prompt": prompt, "llm.token_count.prompt_details.cache_read": 900}
    assert read([span("chat", 0, 1, {"llm.model_name": "m"} | counts)]).tokens == Tokens(total, 0)


def test_smolagents_names_positional_arguments_and_answers_through_a_tool():
    sent = {"input.value": '{"args": ["42"], "kwargs": {}}', "tool.parameters": '{"answer": {"type": "any"}}'}
    code = {"llm.output_messages.0.message.content": "Thought: done. <code>final_answer('42')</code>"}
    run = read(
        [
            span("root", 0, 9, {"openinference.span.kind": "AGENT", "output.value": "42"}, None),
            span("generate", 1, 2, {"openinference.span.kind": "LLM"} | code),
            span("final_answer", 3, 4, {"openinference.span.kind": "TOOL"} | sent),
        ]
    )
    assert (run.output, run.tool_calls[0].arguments) == ("42", {"answer": "42"})


def test_any_agents_own_attributes():
    model = {"gen_ai.request.model": "m", "gen_ai.usage.input_cost": 0.25, "gen_ai.usage.output_cost": 0.5}
    tool = {"gen_ai.tool.name": "clock", "gen_ai.tool.args": '{"city": "Oslo"}', "gen_ai.output": "noon"}
    spans = [
        span("call_llm", 0, 1, model | {"gen_ai.output": '[{"tool.name": "clock", "tool.args": {"city": "Oslo"}}]'}),
        span("execute_tool clock", 2, 3, tool),
        span("call_llm", 4, 5, model | {"gen_ai.output": "It is noon."}),
    ]
    run = read({"spans": spans})
    assert [(call.arguments, call.result) for call in run.tool_calls] == [({"city": "Oslo"}, "noon")]
    assert (run.output, run.cost_usd) == ("It is noon.", 1.5)
    assert read({"spans": spans, "final_output": {"time": "noon"}}).output == '{"time": "noon"}'


def test_a_call_that_was_printed_as_text_is_a_call():
    printed = "ResponseFunctionToolCall(arguments='{}', call_id='c1', name='transfer_to_billing', caller=None)"
    reply = [{"role": "assistant", "parts": [{"type": "text", "content": printed}]}]
    run = read([span("chat", 0, 1, {"gen_ai.operation.name": "chat", "gen_ai.output.messages": json.dumps(reply)})])
    assert (names(run), run.tool_calls[0].arguments, run.output) == (["transfer_to_billing"], {}, "")


@pytest.mark.parametrize(("recorded", "arguments"), [(True, {}), (False, None)])
def test_empty_arguments_are_told_from_unrecorded_ones(recorded, arguments):
    item = {"type": "function_call", "call_id": "c1", "name": "clock", "arguments": "{}"}
    attributes = {
        "openinference.span.kind": "LLM",
        "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "clock",
        "output.value": json.dumps({"output": [item]}) if recorded else "__REDACTED__",
    }
    assert [call.arguments for call in read([span("response", 0, 1, attributes)]).tool_calls] == [arguments]


def test_spring_ai_with_attributes_saved_as_text():
    values = {"definition.name": "clock", "call.arguments": '{"city": "Oslo"}', "call.result": "noon"}
    attributes = {f"spring.ai.tool.{key}": value for key, value in values.items()}
    [call] = read([span("tool_call clock", 0, 1, json.dumps(attributes))]).tool_calls
    assert (call.name, call.arguments, call.result) == ("clock", {"city": "Oslo"}, "noon")
