"""Attributes and times as plain values, however the exporter wrote them."""

import re
from datetime import datetime, timezone
from typing import Any

from agenteval_action.traces.values import first

Attributes = dict[str, Any]

# Objects that are one value. Any other object stands for attributes with dotted names.
_WHOLE_VALUES = ("arguments", "result", "value", "messages", "parameters", "metadata", "args", "response", "content")
_DURATION = r"PT(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?"


def attributes_of(raw: Any) -> Attributes:
    if isinstance(raw, list):
        return {
            pair["key"]: value["stringValue"] if type(value) is dict and "stringValue" in value else any_value(value)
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
        flat |= attributes_of({f"{key}.{name}": item for name, item in value.items()})
    return flat


def any_value(value: Any) -> Any:
    if type(value) is not dict:
        return value
    for kind, content in value.items():
        if kind.startswith("int"):
            return int(content)
        if kind.startswith("array"):
            return [any_value(item) for item in content.get("values", ())]
        if kind.startswith("kvlist"):
            return attributes_of(content.get("values", []))
        return any_value(content)
    return None


def times_of(raw: Attributes) -> tuple[int, int]:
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
