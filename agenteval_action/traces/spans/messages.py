"""The messages that went into a span and came out of it."""

import re
from functools import lru_cache
from typing import Any

from agenteval_action.errors import UnreadableTrace
from agenteval_action.model.run import as_text
from agenteval_action.traces import formats
from agenteval_action.traces.builder import Excerpt
from agenteval_action.traces.formats import openai_chat
from agenteval_action.traces.formats.recognition import ROLES, is_trace
from agenteval_action.traces.spans import repairs
from agenteval_action.traces.spans.containers import Span
from agenteval_action.traces.spans.encodings import Attributes
from agenteval_action.traces.unknown import DAMAGE, refuse_calls
from agenteval_action.traces.values import first, parsed

_INPUT = ("gen_ai.input.messages", "gcp.vertex.agent.llm_request", "ai.prompt.messages", "gen_ai.prompt")
_OUTPUT = ("gen_ai.output.messages", "gcp.vertex.agent.llm_response", "gen_ai.completion")
_INDEXED_INPUT = ("llm.input_messages.", "gen_ai.prompt.")
_INDEXED_OUTPUT = ("llm.output_messages.", "gen_ai.completion.")
_CALL_FIELD = r"(?:tool_calls\.(\d+)|function_call)[._](?:.*\.)?(id|name|arguments)(?:_json)?"
_PART_FIELD = r"contents\.(\d+)\.message_content\.(text|type)"
_Field = str | tuple[str, int, str]
_QUESTION_KEYS = ("input", "question", "query", "task", "prompt", "new_message")


def input_of(span: Span) -> Excerpt:
    """Prompts are long, and exporters cut them off. Calls come from outputs, so what cannot be read is let go."""
    excerpt = Excerpt()
    try:
        if recorded := _recorded(span, _INPUT) or repairs.request_with_failure(span):
            formats.read(excerpt, recorded)
        else:
            for message in _indexed(span, _INDEXED_INPUT, "user") or _from_events(span, replies=False):
                openai_chat.read(excerpt, message)
    except (UnreadableTrace, *DAMAGE):
        return Excerpt()
    return excerpt


def output_of(span: Span) -> Excerpt:
    excerpt, attributes = Excerpt(), span.attributes
    recorded = _recorded(span, _OUTPUT)
    if not recorded:
        for message in _indexed(span, _INDEXED_OUTPUT, "assistant") or _from_events(span, replies=True):
            openai_chat.read(excerpt, message)
        # OpenInference leaves out arguments that are empty. The raw reply tells them from unrecorded ones.
        if any(call.arguments is None for _, call in excerpt.calls) and is_trace(
            parsed(attributes.get("output.value"))
        ):
            formats.read(raw := Excerpt(), attributes["output.value"])
            return raw if len(raw.calls) == len(excerpt.calls) else excerpt
        if excerpt.replied:
            return excerpt
        text, calls = attributes.get("ai.response.text"), parsed(attributes.get("ai.response.toolCalls"))
        if text or calls:
            recorded = {"role": "assistant", "content": text, "tool_calls": calls}
        elif "gen_ai.output" in attributes:
            recorded = repairs.any_agent_reply(attributes["gen_ai.output"])
        elif attributes.get("openinference.span.kind") == "LLM":
            recorded = reply if is_trace(reply := parsed(attributes.get("output.value"))) else None
    elif isinstance(recorded, list) and repairs.PRINTED_CALL in str(attributes.get("gen_ai.output.messages")):
        recorded = repairs.with_printed_calls(recorded)
    if isinstance(recorded, str):
        if recorded.startswith(("[{", '{"')):
            raise UnreadableTrace(
                f"the output of the span `{span.name}` is cut off, so its calls cannot be read",
                "Raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT, or the limit of the tracing backend.",
            )
        excerpt.say("assistant", recorded)
    elif is_trace(recorded):
        formats.read(excerpt, recorded)
    else:
        refuse_calls(recorded, f"the output of the span `{span.name}`")
    return excerpt


def question_in(span: Span) -> str | None:
    """What an agent or chain was asked, before any prompt template was put around it."""
    value = parsed(first(span.attributes, "input.value", "ai.prompt"))
    if isinstance(value, dict):
        value = first(value, *_QUESTION_KEYS)
    return value if isinstance(value, str) and not value.startswith(("{", "[", "__REDACTED__")) else None


def answer_in(span: Span) -> str:
    """An agent's or chain's own result, where that is not the state of a graph."""
    if "final_result" in span.attributes:
        return as_text(span.attributes["final_result"])
    value = parsed(first(span.attributes, "output.value", "ai.response.object"))
    if isinstance(value, dict):
        value = first(value, "output", "answer", "final_output", "raw")
    return value if isinstance(value, str) else ""


def _recorded(span: Span, keys: tuple[str, ...]) -> Any:
    if value := first(span.attributes, *keys):
        return parsed(value)
    for _, details in span.events:
        if value := first(details, *keys):
            return parsed(value)
    return None


def _indexed(span: Span, prefixes: tuple[str, ...], role: str) -> list[Attributes]:
    """Chat messages from attributes such as `llm.output_messages.0.message.tool_calls.1.tool_call.id`."""
    messages: dict[int, dict[_Field, Any]] = {}
    for key, value in span.attributes.items():
        if key.startswith(prefixes) and (place := _place_of(key)):
            messages.setdefault(place[0], {})[place[1]] = value
    return [_chat_message(messages[index], role) for index in sorted(messages)]


@lru_cache(maxsize=8192)
def _place_of(key: str) -> tuple[int, _Field] | None:
    """The index of the message that an attribute belongs to, and which of its fields it is."""
    if not (indexed := re.fullmatch(r"\w+\.\w+\.(\d+)\.(?:message\.)?(.*)", key)):
        return None
    index, rest = int(indexed[1]), indexed[2]
    if field := re.fullmatch(_CALL_FIELD, rest):
        return index, ("call", int(field[1] or 0), field[2])
    if field := re.fullmatch(_PART_FIELD, rest):
        return index, ("part", int(field[1]), field[2])
    return index, rest


def _chat_message(flat: dict[_Field, Any], role: str) -> Attributes:
    calls: dict[int, Attributes] = {}
    texts: dict[int, Any] = {}
    for field, value in flat.items():
        if isinstance(field, str):
            continue
        if field[0] == "call":
            calls.setdefault(field[1], {})[field[2]] = value
        elif field[2] == "text" and flat.get(("part", field[1], "type")) not in ("reasoning", "thinking"):
            texts[field[1]] = value
    role = str(flat.get("role") or role).lower()
    role = role if role in ROLES else "system"  # such as `thinking`: neither the user nor the answer
    content = flat.get("content") or [texts[index] for index in sorted(texts)]
    if flat.get("tool_call_id"):
        return {"role": "tool", "content": "".join(content), "tool_call_id": flat["tool_call_id"]}
    listed = (
        [{"id": call.get("id"), "function": call} for _, call in sorted(calls.items())]
        if calls
        else flat.get("tool_calls")
    )
    return {"role": role, "content": _blocks(content) or "", "tool_calls": listed}


def _blocks(content: Any) -> Any:
    """Content that is a provider's blocks written as JSON. Other JSON is the model's own answer."""
    blocks = parsed(content)
    if isinstance(blocks, list) and blocks and all(isinstance(block, dict) for block in blocks):
        keys = {"toolUse", "toolResult", "text"}
        typed = ("text", "tool_use", "tool_result", "output_text", "input_text")
        if any(block.get("type") in typed or (len(block) == 1 and keys & block.keys()) for block in blocks):
            return blocks
    return content


def _from_events(span: Span, *, replies: bool) -> list[Attributes]:
    """The convention's earlier form, with one event for each message."""
    listed = parsed(span.attributes.get("events"))
    events = [(event.get("event.name"), event) for event in listed] if isinstance(listed, list) else span.events
    messages = []
    for name, details in events:
        wanted = name == "gen_ai.choice" if replies else re.fullmatch(r"gen_ai\.\w+\.message", str(name))
        if wanted:
            body = parsed(details.get("gen_ai.event.content")) or details
            if not isinstance(body, dict) or body.get("content") == "<elided>":  # ADK, with content capture off
                continue
            if isinstance(gemini := body.get("content"), dict) and "parts" in gemini:
                messages.append({"role": gemini.get("role") or "model", "parts": gemini["parts"]})
                continue
            message = parsed(body.get("message")) if replies else body
            message = message if isinstance(message, dict) else {"content": body.get("message")}
            role = "assistant" if replies else name.split(".")[1]
            content, calls = _blocks(message.get("content")), parsed(message.get("tool_calls"))
            messages.append({"role": role, "content": content, "tool_calls": calls, "tool_call_id": message.get("id")})
    return messages
