"""The fast path for the commonest log: OpenAI chat messages with nothing unusual in them.

It gives what `openai_chat` would, in a single loop, and leaves any other list to that reader.
"""

from typing import Any

from agenteval_action import limits
from agenteval_action.model.run import Message, Run, ToolCall
from agenteval_action.traces.values import parse_arguments

_KEYS = frozenset({"role", "content", "tool_calls", "tool_call_id", "name"})


def read_plain_chat(messages: Any) -> Run | None:
    run = Run()
    conversation, calls = run.conversation, run.tool_calls
    waiting: dict[str, ToolCall] = {}
    is_plain = _KEYS.issuperset
    turn = -1
    try:
        for message in messages:
            role, text = message["role"], message.get("content")
            if not is_plain(message) or (type(text) is not str and text is not None):
                return None
            if role == "tool":
                waiting.pop(message["tool_call_id"]).result = text
                continue
            turn += 1
            if role == "assistant":
                for sent in message.get("tool_calls") or ():
                    function, call_id = sent["function"], sent["id"]
                    name = function["name"]
                    if not name or type(name) is not str or not call_id or call_id in waiting:
                        return None
                    call = ToolCall(name, parse_arguments(function["arguments"]), None, None, None, None, turn)
                    waiting[call_id] = call
                    calls.append(call)
            elif (role != "user" and role != "system") or "tool_calls" in message or text is None:
                return None
            if text and not text.isspace():
                conversation.append(Message(role, text, turn))
                if role == "assistant":
                    run.output = text
                elif role == "user" and run.input is None:
                    run.input = text
            elif role == "assistant" and not message.get("tool_calls"):
                return None
    except (LookupError, TypeError):
        return None
    return run if (run.output or calls) and len(calls) <= limits.CALLS_PER_RUN else None
