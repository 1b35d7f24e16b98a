"""Habits of particular frameworks, gateways and log writers."""

import pytest

from agenteval_action.model.run import Run, Tokens
from agenteval_action.traces import UnknownFormat, run_to_json
from tests.traces import samples
from tests.traces.samples import ANSWER, BEDROCK, CHAT, DOTNET, LANGCHAIN, RESPONSES, assert_is_the_story, read

CLASSES = {"human": "HumanMessage", "ai": "AIMessage", "tool": "ToolMessage"}


def renamed(messages, old, rename):
    return [
        {k: v for k, v in said.items() if k != old} | (rename(said[old]) if old in said else {}) for said in messages
    ]


@pytest.mark.parametrize(
    "record",
    [
        {"history": samples.GEMINI},
        {"items": RESPONSES},
        {"all_messages": samples.PYDANTIC_AI},
        {"v": 1, "channel_values": {"messages": LANGCHAIN}},
        {"storeState": {"messages": DOTNET}},
        {"stateBag": {"InMemoryChatHistoryProvider": {"messages": DOTNET}}},
        {"type": "agent_thread_state", "chat_message_store_state": {"messages": DOTNET}},
        [{"message": message, "message_id": number} for number, message in enumerate(BEDROCK)],
        [{"type": "item", "rawItem": item} for item in RESPONSES if item["type"] != "reasoning"],
        renamed(LANGCHAIN, "type", lambda kind: {"type": CLASSES[kind]}),
        renamed(CHAT, "tool_calls", lambda calls: {"additional_kwargs": {"tool_calls": calls}}),
        renamed(CHAT, "is_error", lambda failed: {"tool_call_error": failed}),
        {"input": [LANGCHAIN[:-1]], "output": {"generations": [[{"message": LANGCHAIN[-1]}, {"message": CHAT[1]}]]}},
        {
            "input": {"inputBodyJson": {"messages": BEDROCK[:-1]}},
            "output": {"outputBodyJson": {"output": {"message": BEDROCK[-1]}}},
        },
    ],
)
def test_the_story_as_frameworks_save_it(record):
    assert_is_the_story(read(record))


def test_a_history_beside_an_answer_is_not_the_run():
    with pytest.raises(UnknownFormat):
        read({"reply": "It rains now.", "history": [CHAT[0], CHAT[-1]]})


def test_a_gateways_prompt_tokens_already_hold_the_cached_ones():
    usage = {"prompt_tokens": 100, "completion_tokens": 5, "cache_read_input_tokens": 80}
    assert read({"messages": CHAT, "usage": usage}).tokens == Tokens(100, 5)


def test_an_sdks_closing_entry_gives_the_totals():
    said = {"type": "assistant", "message": CHAT[-1] | {"usage": {"input_tokens": 6, "output_tokens": 1}}}
    usage = {"input_tokens": 6, "output_tokens": 90}
    closing = {"type": "result", "total_cost_usd": 0.5, "duration_ms": 900, "usage": usage}
    run = read([said, closing])
    assert (run.tokens, run.cost_usd, run.duration_ms, run.error) == (Tokens(6, 90), 0.5, 900, None)
    assert "error_max_turns" in read([said, closing | {"is_error": True, "subtype": "error_max_turns"}]).error
    counted = {"type": "event_msg", "payload": {"type": "token_count", "info": {"total_token_usage": usage}}}
    run = read([{"type": "turn_context", "payload": {"model": "m"}}, CHAT[-1], counted])
    assert (run.tokens, run.model) == (Tokens(6, 90), "m")


def test_text_after_a_ui_messages_call_is_not_joined_to_the_text_before():
    call = {"type": "tool-clock", "toolCallId": "c", "state": "output-available", "input": {}, "output": "noon"}
    parts = [{"type": "text", "text": "Let me see."}, call, {"type": "text", "text": ANSWER}]
    assert read([{"role": "assistant", "parts": parts}]).output == ANSWER


def test_an_atif_step_of_one_call_may_carry_its_failure():
    step = samples.ATIF[2] | {"observation": {"results": [{"content": "x"}]}, "extra": {"tool_result_is_error": True}}
    assert read({"schema_version": "ATIF-v1.6", "steps": [step]}).tool_calls[0].failed


def test_a_saved_scripted_run_still_has_unknown_tokens():
    run = Run(ANSWER, mode="script", metadata={"usage": {"input_tokens": 0, "output_tokens": 0}})
    assert read(run_to_json(run)).tokens is None
