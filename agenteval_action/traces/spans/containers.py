"""One plain `Span` from each way of saving one: OTLP JSON, Tempo, Jaeger, an SDK's console exporter, a flat list."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import Any

from agenteval_action.traces.spans import ID_KEYS, LIST_KEYS, NAME_KEYS, TRACE_KEYS, is_span, wrapper_of
from agenteval_action.traces.values import as_text, first

Attributes = dict[str, Any]
_Found = list[tuple[Attributes, Attributes]]  # each span as it was saved, with what it inherits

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
# Objects that are one value. Any other object stands for attributes with dotted names.
_WHOLE_VALUES = ("arguments", "result", "value", "messages", "parameters", "metadata", "args", "response", "content")
_DURATION = r"PT(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?"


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


def spans_in(value: Any) -> list[Span]:
    return [_span(raw, inherited) for raw, inherited in _raw_spans(value, {}, [])]


def trace_ids_in(value: Any) -> set[str]:
    return {_trace_id(raw, inherited) for raw, inherited in _raw_spans(value, {}, [])}


def _raw_spans(value: Any, inherited: Attributes, found: _Found) -> _Found:
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, list):
            _raw_spans(item, inherited, found)
        elif ("spanId" in item and "name" in item) or is_span(item):
            found.append((item, inherited))
            if children := item.get("child_spans") or item.get("children"):
                _raw_spans(children, inherited, found)
        elif keys := [key for key in item if key in LIST_KEYS and isinstance(item[key], list | dict)]:
            shared = inherited if len(item) == 1 else inherited | _shared_by(item)
            for key in keys:
                _raw_spans(item[key], shared, found)
        elif "attributes" in item or "tags" in item:
            raise KeyError("name" if first(item, *NAME_KEYS) is None else "spanId")
    return found


def _shared_by(container: Attributes) -> Attributes:
    shared = {key: value for key, value in wrapper_of(container).items() if key not in _STRUCTURAL_KEYS}
    if resource := container.get("resource"):
        shared |= _attributes(resource.get("attributes"))
    for process in (container.get("processes") or {}).values():
        shared |= _attributes(process.get("tags"))
    return shared


def _trace_id(raw: Attributes, inherited: Attributes) -> str:
    own = raw.get("traceId") or first(raw, *TRACE_KEYS) or (raw.get("context") or {}).get("trace_id")
    return str(own or first(inherited, *TRACE_KEYS) or "")


def _span(raw: Attributes, inherited: Attributes) -> Span:
    attributes = _attributes(first(raw, "attributes", "tags", "span_attributes"))
    if "context.span_id" in raw:  # a row of a Phoenix data frame
        columns = {key[11:]: value for key, value in raw.items() if key.startswith("attributes.")}
        attributes |= _attributes(columns)
    if "span_kind" in raw and raw["span_kind"] in ("LLM", "TOOL", "AGENT", "CHAIN", "RETRIEVER"):
        attributes.setdefault("openinference.span.kind", raw["span_kind"])
    if resource := raw.get("resource"):
        inherited = inherited | _attributes(resource.get("attributes", resource))
    events = list(map(_event, raw.get("events") or raw.get("span_events") or raw.get("logs") or ()))
    span_id = raw.get("spanId") or first(raw, *ID_KEYS) or (raw.get("context") or {}).get("span_id") or raw.get("id")
    name = as_text(raw.get("name") or first(raw, *NAME_KEYS))
    return Span(
        _trace_id(raw, inherited), str(span_id or id(raw)), str(_parent_id(raw)), name, *_times(raw),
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
    attributes = _attributes(first(event, "attributes", "fields", "Attributes"))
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


def _attributes(raw: Any) -> Attributes:
    if isinstance(raw, list):
        return {
            pair["key"]: value["stringValue"] if type(value) is dict and "stringValue" in value else _any_value(value)
            for pair in raw
            for value in (pair.get("value"),)
        }
    flat: Attributes = {}
    for key, value in (raw or {}).items():
        if type(value) is str:
            flat[key] = value
            continue
        if isinstance(value, list) and key.endswith(("_messages", ".tool_calls", ".contents", ".documents")):
            value = {str(index): item for index, item in enumerate(value)}
        elif not isinstance(value, dict) or key.endswith(_WHOLE_VALUES):
            if value is not None:
                flat[key] = value
            continue
        flat |= _attributes({f"{key}.{name}": item for name, item in value.items()})
    return flat


def _any_value(value: Any) -> Any:
    if type(value) is not dict:
        return value
    for kind, content in value.items():
        if kind.startswith("int"):
            return int(content)
        if kind.startswith("array"):
            return [_any_value(item) for item in content.get("values", ())]
        if kind.startswith("kvlist"):
            return _attributes(content.get("values", []))
        return _any_value(content)
    return None


def _times(raw: Attributes) -> tuple[int, int]:
    if (start := first(raw, "startTimeUnixNano", "start_time_unix_nano")) is not None:
        start, end = int(start), int(raw.get("endTimeUnixNano") or raw.get("end_time_unix_nano") or 0)
        return start, end if end > start else start
    begun, ended = first(raw, "start_time", "startTime", "timestamp"), first(raw, "end_time", "endTime")
    duration = raw.get("duration") or 0
    if ended is not None:
        return (start := _nanoseconds(begun)), max(start, _nanoseconds(ended))
    if isinstance(duration, str) and (clock := re.fullmatch(_DURATION, duration)):
        hours, minutes, seconds = (float(part or 0) for part in clock.groups())
        return (start := _nanoseconds(begun)), start + int((hours * 3600 + minutes * 60 + seconds) * 1e9)
    start = int(begun) * 1000 if duration and isinstance(begun, int) and begun < 1e17 else _nanoseconds(begun)
    return start, start + max(0, int(float(duration) * 1000))  # Jaeger and Zipkin count microseconds


def _nanoseconds(time: Any) -> int:
    if isinstance(time, list):  # JavaScript's seconds and nanoseconds
        return int(time[0]) * 10**9 + int(time[1])
    if isinstance(time, str) and not time.isdecimal():
        # Python 3.10 reads neither `Z` nor most lengths of fraction.
        clock, fraction, zone = re.fullmatch(r"(.{19})(?:\.(\d+))? ?(.*)", time).groups()  # type: ignore[union-attr]
        moment = datetime.fromisoformat(clock + zone.replace("Z", "+00:00"))
        seconds = int(moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp())
        return seconds * 10**9 + int((fraction or "").ljust(9, "0")[:9])
    number = int(time) if isinstance(time, str) else time or 0
    if number >= 1e18:
        return int(number)
    # The size of a date tells its unit.
    scale = next((scale for scale in (10**9, 10**6, 10**3) if 1e18 <= number * scale < 1e19), 1)
    return int(number * scale)
