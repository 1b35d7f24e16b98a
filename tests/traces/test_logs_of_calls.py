"""Logs in which each entry repeats the ones before it."""

import pytest

from agenteval_action.model.run import Tokens
from tests.traces.samples import CHAT, GEMINI, LANGCHAIN, assert_is_the_story, read

USAGE = {"input_tokens": 100, "output_tokens": 10}


def gemini_call(step, wrapped):
    request = {"contents": GEMINI[:step]}
    response = {"candidates": [{"content": GEMINI[step]}], "usageMetadata": USAGE}
    return ({"request": request} if wrapped else request) | {"response": response}


def chat_call(history, reply):
    return {"request": {"messages": history}, "response": {"choices": [{"message": reply}], "usage": USAGE}}


COUNTED = [said | {"id": f"m{at}", "usage_metadata": USAGE} for at, said in enumerate(LANGCHAIN)]
LOGS = {
    "calls without ids": [gemini_call(step, True) for step in (1, 3, 5)],
    "bare contents": [gemini_call(step, False) for step in (1, 3, 5)],
    "graph states": [{"messages": COUNTED[:length]} for length in (1, 2, 4, 5, 6, 7)],
    "trimmed history": [
        chat_call(CHAT[:1], CHAT[1]),
        chat_call(CHAT[:4], CHAT[4]),
        chat_call([CHAT[0], *CHAT[4:6]], CHAT[6]),
    ],
}


@pytest.mark.parametrize("name", LOGS)
def test_what_is_retold_counts_once_and_what_is_trimmed_is_kept(name):
    assert_is_the_story(run := read({"messages": LOGS[name]}))
    assert run.tokens == Tokens(300, 30)


def test_another_conversation_adds_its_calls():
    run = read({"messages": [chat_call(CHAT[:4], CHAT[6]), chat_call([CHAT[0], *CHAT[4:6]], CHAT[6])]})
    assert [call.name for call in run.tool_calls] == ["weather", "weather", "clock"]
