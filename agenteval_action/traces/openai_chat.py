"""OpenAI Chat Completions messages."""

from typing import Any

from agenteval_action.errors import UnreadableTrace
from agenteval_action.model.run import Run
from agenteval_action.traces.builder import RunBuilder


def recognises(trace: Any) -> bool:
    return isinstance(trace, list) and all(isinstance(message, dict) and "role" in message for message in trace)


def read(messages: list[dict[str, Any]]) -> Run:
    builder = RunBuilder()
    for message in messages:
        role, content = message["role"], message.get("content")
        text = content if isinstance(content, str) else _text_of(content)
        if role in ("tool", "function"):
            builder.answer(text, message.get("tool_call_id"), message.get("name"))
            continue
        builder.next_turn()
        if role == "assistant":
            builder.say(role, text or message.get("refusal") or "")
            for call in message.get("tool_calls") or ():
                function = call["function"]
                builder.call(function.get("name"), function.get("arguments"), call.get("id"))
            if function := message.get("function_call"):
                builder.call(function.get("name"), function.get("arguments"))
        elif role in ("user", "system", "developer"):
            builder.say("user" if role == "user" else "system", text)
            for call in message.get("tool_calls") or ():
                builder.user_call(call["function"].get("name"), call.get("id"))
        else:
            raise UnreadableTrace(f"unknown message role `{role}`", "Use system, user, assistant or tool.")
    return builder.run


def _text_of(parts: Any) -> str:
    texts = []
    for part in parts or ():
        if part["type"] in ("text", "refusal"):
            texts.append(part[part["type"]])
        elif part["type"] not in ("image_url", "input_audio", "file"):
            raise UnreadableTrace(f"unknown content part `{part['type']}`", "Log OpenAI chat messages.")
    return "\n".join(texts)
