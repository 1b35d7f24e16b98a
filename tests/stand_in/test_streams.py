"""A whole response and its stream say the same, in both directions."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval_action.model.stand_in import ScriptCall, ScriptTurn
from agenteval_action.stand_in.apis import APIS, openai_chat
from agenteval_action.stand_in.exchange import Exchange

REQUEST = {"model": "m", "stream": True, "stream_options": {"include_usage": True}}
CALLS = st.builds(ScriptCall, st.text(min_size=1), st.dictionaries(st.text(), st.text() | st.integers(), max_size=2))
TURNS = st.builds(ScriptTurn, st.text(), st.lists(CALLS, max_size=2))


def streamed_and_read(path, response, line_end=b"\n"):
    stream = Exchange(path, request=REQUEST).reply_with(response).body
    reader = Exchange(path, stream=bytearray(stream.replace(b"\n", line_end)))
    reader.settle()
    return reader.response


@given(st.sampled_from(list(APIS)), TURNS, st.sampled_from([b"\n", b"\r\n"]))
def test_any_turn_survives_streaming(path, turn, line_end):
    response = APIS[path].scripted(turn, 1, REQUEST)
    assert streamed_and_read(path, response, line_end) == response


def test_thinking_keeps_its_signature():
    response = APIS["/messages"].scripted(ScriptTurn("Hi"), 1, REQUEST)
    response["content"][:0] = [
        {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"},
        {"type": "redacted_thinking", "data": "eA=="},
    ]
    assert streamed_and_read("/messages", response) == response


@pytest.mark.parametrize("indexes", [(0, 1), (0, 0), (None, None)])
def test_parallel_calls_stay_apart_however_a_provider_numbers_them(indexes):
    calls = [{"id": name, "type": "function", "function": {"name": name, "arguments": "{}"}} for name in "ab"]
    deltas = [
        {"role": "assistant", "tool_calls": [call | {"index": n}]} for call, n in zip(calls, indexes, strict=True)
    ]
    chunks = [{"choices": []}, *({"choices": [{"delta": delta}]} for delta in deltas)]
    response = openai_chat.assemble([*chunks, {"choices": [{"finish_reason": "tool_calls"}]}])
    assert response["choices"][0]["message"] == {"role": "assistant", "content": None, "tool_calls": calls}
