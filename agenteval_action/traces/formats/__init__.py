"""Picks the reader for each message, and for each object that holds messages.

The choice is made per message and again per content part, never per file: frameworks mix dialects, and a wrong guess
for a whole trace would lose calls. A reader is a module with `read(builder, node)`, imported when it is first needed,
and one line in `recognition.FORMATS`.
"""

from functools import cache
from importlib import import_module
from typing import Any

from agenteval_action.errors import UnreadableTrace
from agenteval_action.traces.builder import RunBuilder
from agenteval_action.traces.formats.recognition import (
    BODY_KEYS,
    REPLY_KEYS,
    REQUEST_KEYS,
    ROLES,
    Node,
    format_of,
    is_trace,
)
from agenteval_action.traces.unknown import holds_calls, unknown_format
from agenteval_action.traces.values import parsed

_EXCHANGE_KEYS = frozenset({*REQUEST_KEYS, *REPLY_KEYS, "choices"})
# These describe or announce calls that are logged elsewhere.
_ABOUT_CALLS = ("mcp_list_tools", "mcp_approval_request", "tool_search_output", "event_msg", "stream_event", "result")
_NOT_CALLS = frozenset({"reasoning", *_ABOUT_CALLS})
_WITH_TOTALS = ("result", "event_msg", "turn_context")


def is_only_messages(record: Node) -> bool:
    return _EXCHANGE_KEYS.isdisjoint(record)


def is_piece(value: Any) -> bool:
    """Whether a value of a file is one message or event, where others are whole runs."""
    if not isinstance(value, dict):
        return _is_pair(value)
    if known := format_of(value):
        return not known.keys
    return _is_bookkeeping(value) and "output" not in value and not value.get("error")


def read_record(builder: RunBuilder, record: Node) -> list[str]:
    """Read a run's outermost object. Returns the keys that held its trace."""
    known = format_of(record)
    if known is None or (record.get("messages") and "messages" not in known.keys):
        read(builder, record["messages"])
        return ["messages"]
    reader(known.module).read(builder, record)
    return [key for key in known.keys or (*BODY_KEYS, "contents") if key in record]


def read(builder: RunBuilder, trace: Any) -> None:
    """Read a list of messages, or anything that holds one."""
    nodes = trace if isinstance(trace, list) else parsed(trace)
    nodes = nodes if isinstance(nodes, list) else [nodes]
    understood = False
    for node in nodes:
        if isinstance(node, dict) and (known := format_of(node)):
            reader(known.module).read(builder, node)
            understood = True
        elif _is_pair(node):
            reader("openai_chat").read(builder, {"role": node[0], "content": node[1]})
            understood = True
        elif isinstance(node, list) and is_trace(node):
            read(builder, node)
            understood = True
        elif _is_bookkeeping(node):
            if node.get("type") in _WITH_TOTALS:
                reader("log_line").read_totals(builder, node)
        else:
            raise _unknown_message(builder, nodes, node)
    if nodes and not understood:
        raise _unknown_message(builder, nodes, nodes[0])


def _unknown_message(builder: RunBuilder, nodes: list[Any], node: Any) -> UnreadableTrace:
    if builder.turn < 0 and not is_trace(nodes):
        return unknown_format(nodes)
    error = unknown_format(node, f"message {nodes.index(node) + 1}")
    if isinstance(node, dict) and "role" in node and str(node["role"]).lower() not in ROLES:
        error.cause = f"message {nodes.index(node) + 1} has the unknown role `{node['role']}`"
    return UnreadableTrace(error.cause, "Log each message whole, with a role of system, user, assistant or tool.")


def _is_pair(value: Any) -> bool:
    """LangChain's shorthand for a message."""
    return isinstance(value, list) and len(value) == 2 and value[0] in ("user", "human", "system", "ai", "assistant")


def _is_bookkeeping(node: Any) -> bool:
    """An item such as reasoning or a session's header, which says nothing that the gate looks at."""
    if not isinstance(node, dict):
        return False
    kind = node.get("type", node.get("kind"))
    return isinstance(kind, str) and "role" not in node and (kind in _NOT_CALLS or not holds_calls(node))


@cache
def reader(module: str) -> Any:
    return import_module(f"{__name__}.{module}")
