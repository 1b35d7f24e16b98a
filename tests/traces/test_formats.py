import json
import subprocess
import sys
from dataclasses import replace

import pytest

from agenteval_action.errors import UnreadableTrace
from agenteval_action.model.run import Tokens
from agenteval_action.traces import UnknownFormat, run_to_json
from tests.traces import samples
from tests.traces.samples import ANSWER, CHAT, QUESTION, SAMPLES, assert_is_the_story, names, read

ASK = {"role": "user", "content": QUESTION}
USAGE = {"prompt_tokens": 100, "completion_tokens": 10}
PLAIN_CHAT = [{key: value for key, value in message.items() if key != "is_error"} for message in CHAT]


def completion(message):
    return {"object": "chat.completion", "model": "m", "choices": [{"message": message}], "usage": USAGE}


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_tells_the_same_story_and_survives_a_round_trip(name):
    run = read(SAMPLES[name])
    assert_is_the_story(run)
    assert run.input == QUESTION
    assert read(json.loads(json.dumps(run_to_json(run)))) == run


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_can_stand_under_messages(name):
    run = read({"case": "a", "messages": SAMPLES[name]} if name != "own" else {"case": "a", **SAMPLES[name]})
    assert_is_the_story(run)
    assert run.case == "a"


def test_dialects_may_be_mixed_in_one_run():
    assert_is_the_story(read([*samples.ANTHROPIC[:3], *samples.BEDROCK[3:5], CHAT[-1]]))


@pytest.mark.parametrize(
    "record",
    [
        {"request": {"messages": CHAT[:-1]}, "response": completion(CHAT[-1])},
        {"messages": CHAT[:-1], "response": completion(CHAT[-1])},
        {"messages": CHAT, "response": completion(CHAT[-1])},
        {"inputs": {"messages": CHAT[:4]}, "outputs": {"messages": CHAT}},
        {"input": QUESTION, "output": samples.RESPONSES[1:]},
        {"messages": samples.BEDROCK[:-1], "output": {"message": samples.BEDROCK[-1]}},
        {"candidates": [{"content": samples.GEMINI[-1]}], "automatic_function_calling_history": samples.GEMINI[:-1]},
        {"messages": json.dumps(CHAT)},
        [{"type": "summary"}, *({"type": message["role"], "message": message} for message in samples.ANTHROPIC)],
        [{"type": message["type"], "data": message} for message in samples.LANGCHAIN],
    ],
)
def test_a_request_and_its_reply_are_joined_with_nothing_counted_twice(record):
    assert_is_the_story(run := read(record))
    assert run.input == QUESTION


def test_a_log_of_model_calls_counts_each_call_once_and_sums_the_tokens():
    run = read([{"request": {"messages": CHAT[:end]}, "response": completion(CHAT[end])} for end in (1, 4, 6)])
    assert_is_the_story(run)
    assert (run.tokens, run.model) == (Tokens(300, 30), "m")


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [
        ({"input_tokens": 5, "cache_read_input_tokens": 90, "output_tokens": 7}, Tokens(95, 7)),
        ({"input_tokens": 95, "input_tokens_details": {"cached_tokens": 90}, "output_tokens": 7}, Tokens(95, 7)),
        ({"promptTokenCount": 5, "candidatesTokenCount": 3, "thoughtsTokenCount": 4}, Tokens(5, 7)),
        ({"inputTokens": "5", "outputTokens": 7}, Tokens(5, 7)),
        ({"prompt_tokens": None}, None),
    ],
)
def test_a_token_means_the_same_for_every_provider(usage, tokens):
    assert read({"messages": CHAT, "usage": usage}).tokens == tokens


def test_a_reply_logged_a_block_at_a_time_is_one_turn_and_counts_once():
    reply = {"type": "message", "id": "msg_1", "role": "assistant", "usage": USAGE}
    run = read([reply | {"content": [block]} for block in samples.ANTHROPIC[1]["content"]])
    assert ([call.turn for call in run.tool_calls], run.tokens) == ([0, 0], Tokens(100, 10))


def test_results_go_to_their_calls_when_ids_repeat_or_arrive_out_of_order():
    again = [CHAT[1], CHAT[3], CHAT[2], CHAT[1], CHAT[2] | {"content": "rain"}]
    assert [call.result for call in read(again).tool_calls] == ["sunny", "no such city", "rain", None]


def test_a_simulated_users_calls_are_not_the_agents():
    assert names(read([CHAT[1] | {"role": "user"}, *CHAT[2:]])) == ["clock"]


@pytest.mark.parametrize(("sent", "kept"), [('{"a": ', '{"a": '), ("[1]", "[1]"), ("", {}), (None, None)])
def test_malformed_and_unrecorded_arguments_are_told_apart(sent, kept):
    run = read([{"role": "assistant", "function_call": {"name": "f", "arguments": sent}}])
    assert run.tool_calls[0].arguments == kept


def test_hosted_tools_are_calls():
    items = [
        {"type": "mcp_list_tools", "tools": [{"name": "offered", "input_schema": {}}]},
        {"type": "web_search_call", "id": "w", "status": "completed", "action": {"query": "Oslo"}},
        {"type": "mcp_call", "id": "m", "name": "ask", "arguments": "{}", "error": "down"},
        {"type": "custom_tool_call", "call_id": "c", "name": "sql", "input": "select 1"},
    ]
    calls = [(call.name, call.arguments, call.failed) for call in read({"output": items}).tool_calls]
    assert calls == [("web_search", {"query": "Oslo"}, False), ("ask", {}, True), ("sql", {"input": "select 1"}, False)]
    blocks = [
        {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}},
        {"type": "web_search_tool_result", "tool_use_id": "s", "content": {"type": "web_search_tool_result_error"}},
        {"type": "text", "text": "Oslo is "},
        {"type": "text", "text": "sunny.", "citations": []},
    ]
    run = read({"role": "assistant", "content": blocks})
    assert (names(run), run.tool_calls[0].failed, run.output) == (["web_search"], True, ANSWER)


def test_thoughts_and_streamed_pieces_are_not_the_answer():
    events = [
        {"author": "a", "partial": True, "content": samples.GEMINI[3]},
        {"author": "a", "content": samples.GEMINI[3]},
        {"author": "a", "content": {"parts": [{"text": "Hm.", "thought": True}, {"text": ANSWER}]}},
    ]
    run = read({"events": events})
    assert (names(run), run.output) == (["clock"], ANSWER)


def test_langchain_keeps_invalid_calls_and_an_executors_steps():
    message = {"type": "ai", "content": "", "invalid_tool_calls": [{"name": "f", "args": "{oops", "id": "1"}]}
    assert read([["user", "hi"], message]).tool_calls[0].arguments == "{oops"
    run = read({"output": ANSWER, "intermediate_steps": [[{"tool": "clock", "tool_input": {"city": "Oslo"}}, "noon"]]})
    assert (names(run), run.tool_calls[0].result, run.output) == (["clock"], "noon", ANSWER)


def test_a_structured_answer_is_no_tool_call():
    part = {"tool_name": "final_result", "tool_call_id": "1"}
    run = read(
        [
            {"kind": "response", "parts": [part | {"part_kind": "tool-call", "args": {"sky": "clear"}}]},
            {"kind": "request", "parts": [part | {"part_kind": "tool-return", "content": "Final result processed."}]},
        ]
    )
    assert (run.tool_calls, run.output) == ([], '{"sky": "clear"}')


def test_vercel_steps_are_read_without_the_messages_that_repeat_them():
    call = {"toolCallId": "1", "toolName": "clock", "args": {}}
    step = {"finishReason": "stop", "usage": USAGE, "response": {"messages": samples.VERCEL}}
    steps = [step | {"toolCalls": [call], "toolResults": [call | {"result": "noon"}]}, step | {"text": ANSWER}]
    run = read({"steps": steps, "usage": USAGE, "response": step["response"]})
    assert (names(run), run.output, run.tokens) == (["clock"], ANSWER, Tokens(200, 20))


def test_an_embedded_sub_agent_adds_its_calls_but_not_its_words():
    steps = [samples.ATIF[2], {"source": "agent", "message": "inner", "metrics": USAGE}]
    run = read(SAMPLES["atif"] | {"subagent_trajectories": [{"trajectory_id": "s", "steps": steps}]})
    assert (names(run), run.output, run.tokens) == (["weather", "weather", "clock", "clock"], ANSWER, Tokens(100, 10))


def test_dotnet_messages_in_pascal_case():
    contents = [{"$type": "functionCall", "CallId": "1", "Name": "clock", "Arguments": None}]
    run = read({"Messages": [{"Role": "assistant", "Contents": contents}], "Usage": {"InputTokenCount": 4}})
    assert (names(run), run.tool_calls[0].arguments, run.tokens) == (["clock"], {}, Tokens(4, 0))


@pytest.mark.parametrize(
    "value",
    [
        {"city": "Oslo"},
        {"role": "admin", "content": "x"},
        {"role": "user", "name": "Ada"},
        {"messages": ["hi"]},
        {"events": [{"author": "Ada"}]},
        {"type": "refund", "status": "done"},
        {"tool": "hammer"},
        [1, 2],
        [{"type": "city"}],
        42,
    ],
)
def test_other_json_is_no_trace(value):
    with pytest.raises(UnknownFormat):
        read(value)


@pytest.mark.parametrize(
    "value",
    [
        *(
            {"output": "ok", key: [{"name": "f"}]}
            for key in ("toolcalls", "toolCalls", "tools_called", "calls", "tools")
        ),
        {"output": "ok", "tool_cals": []},
        {"output": "ok", "mesages": CHAT},
        {"output": "ok", "log": [{"tool": "f", "input": {}}]},
        {"output": {"toolCalls": [{"name": "f"}]}},
        {"ouput": "ok", "tool_calls": []},
        {"steps": [{"kind": "ToolInvocation"}]},
        {"messages": [ASK, CHAT[-1]], "toolCalls": ["f"]},
        {"messages": [ASK, CHAT[-1]], "steps": [{"tool": "f", "args": {}}]},
        [ASK, {"role": "assistant", "content": "ok", "actions": [{"name": "f", "args": {}}]}],
        [ASK, {"role": "assistant", "content": [{"type": "toolCall", "name": "f"}]}],
        [ASK, {"role": "robot", "content": "ok"}],
        [ASK, CHAT[2]],
        {"input": [ASK], "output": CHAT[-1], "observations": [{"type": "TOOL", "name": "f"}]},
    ],
)
def test_calls_that_cannot_be_read_are_never_no_calls(value):
    with pytest.raises(UnreadableTrace) as caught:
        read(value)
    assert not isinstance(caught.value, UnknownFormat)
    assert caught.value.location == samples.PLACE


def test_expected_calls_and_tools_on_offer_are_metadata():
    others = {"expected_tool_calls": [{"name": "f", "arguments": {}}], "tools": [{"name": "f", "description": "d"}]}
    others |= {"conversation": "id-1", "context": {"plan": "free"}}
    for record in ({"output": "ok"}, {"messages": [ASK, CHAT[-1]]}):
        run = read(record | others)
        assert (run.tool_calls, run.metadata) == ([], others)


@pytest.mark.parametrize(
    "record", [{"messages": []}, {"messages": [ASK]}, {"error": "boom"}, {"object": "response", "output": []}]
)
def test_a_run_with_no_reply_has_crashed(record):
    assert read(record).error


def test_what_the_stand_in_adds_survives_a_round_trip():
    run = replace(read({"messages": CHAT}), mode="replay", stale="turn 2", failure="looped", context=["a"], trial=0)
    assert read(run_to_json(run)) == run


def test_chat_messages_import_no_other_reader():
    code = (
        "import sys; from agenteval_action.traces import read_run;"
        f"read_run({{'messages': {PLAIN_CHAT!r}}}, None); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    readers = {name.rpartition(".")[2] for name in loaded if ".formats." in name or ".spans." in name}
    assert readers == {"recognition", "plain_chat"}
