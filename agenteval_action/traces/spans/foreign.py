"""Finds signs of tool calls that the known conventions do not account for, so that they never read as no calls."""

import re
from functools import lru_cache

from agenteval_action.errors import UnreadableTrace
from agenteval_action.traces.spans.attributes import FINISH_REASON, Kind
from agenteval_action.traces.spans.containers import Span
from agenteval_action.traces.values import first

_CALL_KEY = r"(?i)(tool|function)s?[._-]?(name|call|use|input|arg|param|invo)|(^|[._])tool$"
_HARMLESS_KEY = (
    r"(?i)^(code|faas|aws|db|rpc)\.|\.tools\."
    r"|names|avail|defin|choice|parallel|schema|count|token|request|prompt|input_mess"
)
_CALL_NAME = r"(?i)^tool[ :./]|\.tool$|tools?[ ._/-]?(call|use|exec|invo|run)|(call|exec\w*|run|invoke)[ ._-]?tool\b"
_EMPTY: tuple[object, ...] = (None, "", "[]", "{}", "null", [], {}, 0)


def refuse_foreign_calls(kinds: dict[Span, Kind | None], called: set[str]) -> None:
    if called and all(kinds.values()):
        return
    tools = {span for span, kind in kinds.items() if kind == "tool"}
    around_tools = {ancestor for span in tools for ancestor in span.ancestors}
    for span, kind in kinds.items():
        if (kind and called) or not (sign := _sign_of_call(span, kind)):
            continue
        if span in around_tools or next(filter(kinds.get, span.ancestors), None) in tools:
            continue
        words = {*re.split(r"[ :./]", span.name), *(str(value).strip('"') for value in span.attributes.values())}
        if called.isdisjoint(words):
            raise UnreadableTrace(
                f"the span `{span.name}` records a tool call in a dialect that we do not know ({sign})",
                "Give tool spans the OpenTelemetry GenAI or OpenInference attributes, or log the agent's messages.",
            )
    for span, kind in kinds.items() if not called else ():
        if kind == "model" and re.search(r"(?i)tool|function", str(first(span.attributes, *FINISH_REASON))):
            raise UnreadableTrace(
                f"the model asked for a tool in the span `{span.name}`, but the trace does not say which",
                "Turn on the capture of message content in the instrumentation, or give each tool call a span.",
            )


def _sign_of_call(span: Span, kind: Kind | None) -> str | None:
    for key, value in span.attributes.items():
        if _names_a_call(key) and value not in _EMPTY:
            return f"attribute `{key}`"
        if key.endswith(("type", "Type", "kind", "Kind", "op")) and str(value).strip('"').lower() in (
            "tool",
            "tool_call",
        ):
            return f"`{key}` is `{value}`"
    if event := next((name for name, _ in span.events if re.search(_CALL_NAME, name)), None):
        return f"event `{event}`"
    return "going by its name" if kind is None and re.search(_CALL_NAME, span.name) else None


@lru_cache(maxsize=4096)
def _names_a_call(key: str) -> bool:
    return bool(re.search(_CALL_KEY, key)) and not re.search(_HARMLESS_KEY, key)
