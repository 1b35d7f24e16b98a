"""Traces made of spans. This file only tells them from other logs, so that those never import the readers."""

from typing import Any

NO_AGENT_SPANS = (
    "no span has OpenTelemetry GenAI or OpenInference attributes for a model or tool call",
    "Instrument the agent with one of those conventions, or log its messages.",
)
NAME_KEYS = ("name", "operationName", "span_name")
ID_KEYS = ("spanId", "spanID", "span_id", "context.span_id")
TRACE_KEYS = ("traceId", "traceID", "trace_id", "context.trace_id")
# From the outside in: OTLP, Tempo, Jaeger and plain wrappers.
LIST_KEYS = (
    "trace", "result", "traces", "data", "resourceSpans", "resource_spans", "batches", "scopeSpans", "scope_spans",
    "instrumentationLibrarySpans", "spans", "resourceLogs", "scopeLogs",
)  # fmt: skip
# The Collector writes every signal to one file.
_EXPORT_KEYS = frozenset({"resourceSpans", "resource_spans", "resourceMetrics", "resourceLogs"})
_RUN_KEYS = frozenset({"messages", "tool_calls", "role", "spans"})


def is_span(value: Any) -> bool:
    if not isinstance(value, dict) or value.keys().isdisjoint(NAME_KEYS):
        return False
    if not _RUN_KEYS.isdisjoint(value) or ("output" in value and "attributes" not in value):
        return False
    context = value.get("context")
    if isinstance(context, dict) and "span_id" in context:
        return True
    if not value.keys().isdisjoint(ID_KEYS) or ("id" in value and "traceId" in value):
        return True
    return "attributes" in value and any(key in value for key in ("start_time", "startTime", "startTimeUnixNano"))


def holds_spans(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and holds_spans(value[0])
    if not isinstance(value, dict) or "role" in value or "tool_calls" in value:
        return False
    if not _EXPORT_KEYS.isdisjoint(value) or is_span(value):
        return True
    for key in value.keys() & LIST_KEYS:
        if any(map(holds_spans, value[key])) if isinstance(value[key], list) else holds_spans(value[key]):
            return True
    return False


def wrapper_of(container: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in container.items() if key not in LIST_KEYS and key != "processes"}
