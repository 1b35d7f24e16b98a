"""One plain `Span` from each way of saving one: OTLP JSON, Tempo, Jaeger, an SDK's console exporter, a flat list."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from agenteval_action.model.run import as_text
from agenteval_action.traces.spans import ID_KEYS, LIST_KEYS, NAME_KEYS, TRACE_KEYS, is_span, wrapper_of
from agenteval_action.traces.spans.encodings import Attributes, any_value, attributes_of, times_of
from agenteval_action.traces.values import first, parsed

_PARENT_KEYS = ("parent_span_id", "parent_id", "parentId", "parentSpanID")
_STRUCTURAL_KEYS = (
    "resource",
    "scope",
    "schemaUrl",
    "instrumentationLibrary",
    "warnings",
    "errors",
    "total",
    "limit",
    "offset",
)


@dataclass(slots=True, eq=False)
class Span:
    trace_id: str
    id: str
    parent_id: str
    name: str
    start: int  # nanoseconds
    end: int
    attributes: Attributes
    inherited: Attributes  # from its resource, process or wrapper
    events: list[tuple[str, Attributes]]
    success: bool | None
    error: str | None
    ancestors: tuple["Span", ...] = field(default=(), repr=False)  # the parent first


class LogEvent(NamedTuple):
    """A message that was exported as a log record, apart from its span."""

    trace_id: str
    span_id: str
    event: tuple[str, Attributes]


def spans_in(value: Any) -> list[Span | LogEvent]:
    return _gather(value, {}, [])


def _gather(value: Any, inherited: Attributes, found: list[Span | LogEvent]) -> list[Span | LogEvent]:
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, list):
            _gather(item, inherited, found)
        elif ("spanId" in item and "name" in item) or is_span(item):
            found.append(_span(item, inherited))
            if children := item.get("child_spans") or item.get("children"):
                _gather(children, inherited, found)
        elif "logRecords" in item:
            found += _log_events(item["logRecords"])
        elif keys := [key for key in item if key in LIST_KEYS and isinstance(item[key], list | dict)]:
            shared = inherited if len(item) == 1 else inherited | _shared_by(item)
            for key in keys:
                _gather(item[key], shared, found)
        elif "attributes" in item or "tags" in item:
            raise KeyError("name" if first(item, *NAME_KEYS) is None else "spanId")
    return found


def _log_events(records: list[Attributes]) -> Iterator[LogEvent]:
    for record in records:
        details = attributes_of(record.get("attributes"))
        name = str(record.get("eventName") or details.get("event.name"))
        if name.startswith("gen_ai.") and record.get("spanId"):
            details["gen_ai.event.content"] = any_value(record.get("body"))
            details["time"] = first(record, "observedTimeUnixNano", "timeUnixNano")  # tells a repeat from a resend
            yield LogEvent(str(record["traceId"]), str(record["spanId"]), (name, details))


def _shared_by(container: Attributes) -> Attributes:
    shared = {key: value for key, value in wrapper_of(container).items() if key not in _STRUCTURAL_KEYS}
    if resource := container.get("resource"):
        shared |= attributes_of(resource.get("attributes"))
    for process in (container.get("processes") or {}).values():
        shared |= attributes_of(process.get("tags"))
    return shared


def _trace_id(raw: Attributes, inherited: Attributes) -> str:
    own = raw.get("traceId") or first(raw, *TRACE_KEYS) or (raw.get("context") or {}).get("trace_id")
    return str(own or first(inherited, *TRACE_KEYS) or "")


def _span(raw: Attributes, inherited: Attributes) -> Span:
    attributes = attributes_of(parsed(first(raw, "attributes", "tags", "span_attributes")))
    if "context.span_id" in raw:  # a row of a Phoenix data frame
        columns = {key[11:]: value for key, value in raw.items() if key.startswith("attributes.")}
        attributes |= attributes_of(columns)
    if "span_kind" in raw and raw["span_kind"] in ("LLM", "TOOL", "AGENT", "CHAIN", "RETRIEVER"):
        attributes.setdefault("openinference.span.kind", raw["span_kind"])
    if resource := raw.get("resource"):
        inherited = inherited | attributes_of(resource.get("attributes", resource))
    events = list(map(_event, raw.get("events") or raw.get("span_events") or raw.get("logs") or ()))
    span_id = raw.get("spanId") or first(raw, *ID_KEYS) or (raw.get("context") or {}).get("span_id") or raw.get("id")
    name = as_text(raw.get("name") or first(raw, *NAME_KEYS))
    return Span(
        _trace_id(raw, inherited), str(span_id or id(raw)), str(_parent_id(raw)), name, *times_of(raw),
        attributes, inherited, events, *_status(raw, attributes, events),
    )  # fmt: skip


def _parent_id(raw: Attributes) -> Any:
    if "parentSpanId" in raw:
        return raw["parentSpanId"]
    if references := raw.get("references"):
        return references[0]["spanID"]
    parent = first(raw, "parentSpanContext", "parent")
    return first(parent, *ID_KEYS) if isinstance(parent, dict) else parent or first(raw, *_PARENT_KEYS)


def _event(event: Attributes) -> tuple[str, Attributes]:
    attributes = attributes_of(first(event, "attributes", "fields", "Attributes"))
    return str(first(event, "name", "event_name", "Name") or attributes.get("event")), attributes


def _status(raw: Attributes, attributes: Attributes, events: list[tuple[str, Attributes]]) -> tuple[Any, str | None]:
    status = raw.get("status")
    status = status if isinstance(status, dict) else {"code": status}
    code = (
        status.get("code") or status.get("status_code") or raw.get("status_code") or attributes.get("otel.status_code")
    )
    code = str(code).upper().removesuffix(".0")
    if code.endswith(("ERROR", "2")) or attributes.get("error") in (True, "true") or attributes.get("error.type"):
        message = first(status, "message", "description") or raw.get("status_message")
        message = message or attributes.get("otel.status_description")
        for _, details in events:
            message = message or details.get("exception.message")
        return False, as_text(message or attributes.get("error.type")) or None
    return (True if code.endswith(("OK", "1")) else None), None
