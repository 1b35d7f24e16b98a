"""Picks the reader for each message, and for each object that holds messages.

The choice is made per message and again per content part, never per file: frameworks mix dialects, and a wrong guess
for a whole trace would lose calls. A reader is a module with `read(builder, node)`, imported when it is first needed.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from agenteval_action.errors import UnreadableTrace
from agenteval_action.traces.builder import RunBuilder
from agenteval_action.traces.unknown import holds_calls, unknown_format
from agenteval_action.traces.values import parsed

Node = dict[str, Any]

ROLES = {
    "user": "user", "human": "user", "assistant": "assistant", "ai": "assistant", "model": "assistant",
    "system": "system", "developer": "system", "tool": "tool", "function": "tool", "ipython": "tool",
}  # fmt: skip
REQUEST_KEYS = ("request", "responses_create_params", "input", "inputs")
REPLY_KEYS = ("response", "output", "outputs", "result", "values", "body")
GEMINI_HISTORY = "automatic_function_calling_history"
_EXCHANGE_KEYS = frozenset({*REQUEST_KEYS, *REPLY_KEYS, "choices"})
_CHAT_KEYS = frozenset({"role", "content", "tool_calls", "tool_call_id", "name", "refusal", "annotations"})
_BODY_KEYS = ("content", "parts", "tool_calls", "toolCalls", "function_call", "refusal", "toolInvocations")
_LANGCHAIN_TYPES = ("human", "ai", "tool", "system", "function", "chat", "AIMessageChunk")
# These describe or announce calls that are logged elsewhere.
_ABOUT_CALLS = ("mcp_list_tools", "mcp_approval_request", "tool_search_output", "event_msg", "stream_event", "result")


class Format(NamedTuple):
    module: str
    recognises: Callable[[Node], Any]
    keys: tuple[str, ...] = ()  # where a whole run keeps its trace; a single message has none


def _list_with(value: Any, *keys: str) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) and key in item for item in value for key in keys)


def _dict_with(value: Any, *keys: str) -> bool:
    return isinstance(value, dict) and any(key in value for key in keys)


def _is_item(node: Node) -> bool:
    kind = node.get("type")
    named_so = isinstance(kind, str) and kind.endswith(("_call", "_call_output", "_call_result", "function_result"))
    return named_so and _dict_with(node, "call_id", "callId", "arguments", "status") and "role" not in node


def _is_message(node: Node) -> bool:
    return str(node.get("role")).lower() in ROLES and _dict_with(node, *_BODY_KEYS)


def _is_event(node: Any) -> bool:
    return _dict_with(node, "author") and _dict_with(node, "invocation_id", "invocationId")


def _is_session(node: Node) -> bool:
    events = node.get("events")
    return isinstance(events, list) and any(
        _is_event(event) or (_dict_with(event, "content") and is_trace(event)) for event in events
    )


def _is_step(node: Node) -> bool:
    return "finishReason" in node and "steps" not in node and _dict_with(node, "content", "toolCalls")


def _is_trajectory(node: Node) -> bool:
    named_so = str(node.get("schema_version")).startswith("ATIF")
    return named_so or ("agent" in node and _list_with(node.get("steps"), "step_id"))


def _is_log_line(node: Node) -> bool:
    return "type" in node and any(is_trace(node.get(key)) for key in ("message", "payload", "raw_item"))


FORMATS = (
    Format("pydantic_ai", lambda node: _list_with(node.get("parts"), "part_kind")),
    Format("langchain", lambda node: node.get("type") in _LANGCHAIN_TYPES and _dict_with(node, "content", "data")),
    Format("langchain", lambda node: "lc" in node and _dict_with(node.get("kwargs"), "content", "tool_calls")),
    Format(
        "agent_framework", lambda node: ("role" in node and "contents" in node) or {"Role", "Contents"} <= set(node)
    ),
    Format("openai_chat", _is_message),
    Format("openai_responses", _is_item),
    Format("gemini", lambda node: _dict_with(node.get("content"), "parts") or _is_event(node)),
    Format("gemini", lambda node: _list_with(node.get("parts"), "text", "functionResponse", "function_response")),
    Format("vercel_ai", _is_step),
    Format("log_line", _is_log_line),
    Format("atif", _is_trajectory, ("steps", "subagent_trajectories")),
    Format(
        "agenteval_net", lambda node: "entries" in node and _dict_with(node, "traceName", "capturedAt"), ("entries",)
    ),
    Format("agenteval_net", lambda node: _list_with(node.get("steps"), "executorId"), ("steps",)),
    Format("vercel_ai", lambda node: _list_with(node.get("steps"), "finishReason", "stepType"), ("steps", "response")),
    Format("langchain", lambda node: isinstance(node.get("intermediate_steps"), list), ("intermediate_steps",)),
    Format("agent_framework", lambda node: _dict_with(node.get("data"), "conversationHistory"), ("data",)),
    Format("agent_framework", lambda node: _list_with(node.get("Messages"), "Contents"), ("Messages",)),
    Format("gemini", _is_session, ("events",)),
    Format("gemini", lambda node: _list_with(node.get("contents"), "parts"), ("contents", "candidates")),
    Format("gemini", lambda node: _list_with(node.get("candidates"), "content"), ("candidates", GEMINI_HISTORY)),
)


def reader_of(node: Node) -> Format | None:
    """The format of an object. One that only wraps a request, messages or a reply is an exchange."""
    if node.get("messages") is None:
        for known in FORMATS:
            if known.recognises(node):
                return known
    keys = [key for key in (*REQUEST_KEYS, "messages", *REPLY_KEYS) if is_trace(node.get(key))]
    if _list_with(node.get("choices"), "message"):
        keys.append("choices")
    if node.get("object") == "response" and "output" not in keys:
        keys.append("output")
    if not keys and _dict_with(node.get("message"), "role") and is_trace(node["message"]):
        keys.append("message")
    return Format("exchange", bool, tuple(keys)) if keys else None


def is_trace(value: Any) -> bool:
    if isinstance(value, list):
        return any(isinstance(node, dict) and reader_of(node) for node in value)
    return isinstance(value, dict) and reader_of(value) is not None


def is_only_messages(record: Node) -> bool:
    return _EXCHANGE_KEYS.isdisjoint(record)


def is_piece(value: Any) -> bool:
    """Whether a value of a file is one message or event, where others are whole runs."""
    if not isinstance(value, dict):
        return _is_pair(value)
    if known := reader_of(value):
        return not known.keys
    return _is_bookkeeping(value) and "output" not in value and not value.get("error")


def read_record(builder: RunBuilder, record: Node) -> list[str]:
    """Read a run's outermost object. Returns the keys that held its trace."""
    known = reader_of(record)
    if known is None or (record.get("messages") and "messages" not in known.keys):
        read(builder, record["messages"])
        return ["messages"]
    reader(known.module).read(builder, record)
    return [key for key in known.keys or (*_BODY_KEYS, "contents") if key in record]


def read(builder: RunBuilder, trace: Any) -> None:
    """Read a list of messages, or anything that holds one."""
    nodes = trace if isinstance(trace, list) else parsed(trace)
    nodes = nodes if isinstance(nodes, list) else [nodes]
    read_chat = reader("openai_chat").read_plain
    is_chat = _CHAT_KEYS.issuperset
    understood = False
    for node in nodes:
        if type(node) is dict and is_chat(node) and read_chat(builder, node):
            understood = True
        elif isinstance(node, dict) and (known := reader_of(node)):
            reader(known.module).read(builder, node)
            understood = True
        elif _is_pair(node):
            reader("openai_chat").read(builder, {"role": node[0], "content": node[1]})
            understood = True
        elif isinstance(node, list) and is_trace(node):
            read(builder, node)
            understood = True
        elif not _is_bookkeeping(node):
            raise _unknown_message(builder, nodes, node)
    if nodes and not understood:
        raise _unknown_message(builder, nodes, nodes[0])


def _unknown_message(builder: RunBuilder, nodes: list[Any], node: Any) -> UnreadableTrace:
    if builder.turn < 0 and not is_trace(nodes):
        return unknown_format(nodes)
    error = unknown_format(node, f"message {nodes.index(node) + 1}")
    return UnreadableTrace(error.cause, "Log each message whole, with a role of system, user, assistant or tool.")


def _is_pair(value: Any) -> bool:
    """LangChain's shorthand for a message."""
    return isinstance(value, list) and len(value) == 2 and value[0] in ("user", "human", "system", "ai", "assistant")


def _is_bookkeeping(node: Any) -> bool:
    """An item such as reasoning or a session's header, which says nothing that the gate looks at."""
    if not isinstance(node, dict):
        return False
    kind = node.get("type", node.get("kind"))
    return isinstance(kind, str) and "role" not in node and (kind in _ABOUT_CALLS or not holds_calls(node))


@cache
def reader(module: str) -> Any:
    return import_module(f"{__name__}.{module}")
