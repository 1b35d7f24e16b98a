"""Recordings on disk: one JSON file a case, in which a request leaves out what it shares with the one before."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agenteval_action.errors import Location, UnreadableFile
from agenteval_action.files.disk import read_bytes, shown, write_atomically
from agenteval_action.files.json_text import parse_document
from agenteval_action.files.validation import validate
from agenteval_action.stand_in.exchange import MALFORMED, Exchange

FORMAT = 1

_RECORD_AGAIN = "Restore the file, or make it again with `agenteval record`."
_WINDOWS_DEVICE = r"con|prn|aux|nul|(?:com|lpt)\d"


@dataclass(slots=True)
class _Entry:
    call: str  # method and path
    request: Any
    response: Any
    # Keys of the request before: `all` of the value, or so many items at the start of a list.
    from_previous: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class _Recording:
    format: int
    case: str
    exchanges: list[_Entry]


def recording_path(folder: Path, case_id: str) -> Path:
    """An id that is not a safe name on every file system gets a digest, so that no two cases share a file."""
    name = re.sub(r"[^a-z0-9_]+", "-", case_id.lower())[:80].strip("-")
    if name != case_id or re.fullmatch(_WINDOWS_DEVICE, name):
        name = f"{name or 'case'}--{hashlib.sha256(case_id.encode(errors='replace')).hexdigest()[:12]}"
    return folder / f"{name}.json"


def write_recording(path: Path, case_id: str, exchanges: Sequence[Exchange]) -> None:
    entries, previous = [], None
    for exchange in exchanges:
        shared, request = _split(exchange.request, previous)
        entries.append(
            {"call": f"{exchange.method} {exchange.path}"}
            | ({"from_previous": shared} if shared else {})
            | {"request": request, "response": exchange.response}
        )
        previous = exchange.request
    recording = {"format": FORMAT, "case": case_id, "exchanges": entries}
    write_atomically(path, json.dumps(recording, indent=2, ensure_ascii=False) + "\n")


def read_recording(path: Path) -> list[Exchange]:
    location = Location(shown(path))
    data = parse_document(read_bytes(path), location)
    if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise UnreadableFile(
            f"the recording has format {data['format']}, and this version reads up to {FORMAT}",
            "Upgrade agenteval, or make the recording again with this version.",
            location,
        )
    exchanges: list[Exchange] = []
    for number, entry in enumerate(validate(_Recording, data, lambda _: location).exchanges, 1):
        method, _, target = entry.call.partition(" ")
        exchange = Exchange(target, method, response=entry.response)
        try:
            exchange.request = _join(entry, exchanges[-1].request if exchanges else None)
            if exchange.api:
                exchange.history = exchange.api.history(exchange.request)
                list(exchange.api.events(exchange.response, exchange.request))
        except MALFORMED as error:
            raise UnreadableFile(f"exchange {number} is damaged: {error!r}", _RECORD_AGAIN, location) from None
        exchanges.append(exchange)
    return exchanges


def _split(request: Any, previous: Any) -> tuple[dict[str, int | str], Any]:
    if not isinstance(request, dict) or not isinstance(previous, dict):
        return {}, request
    shared: dict[str, int | str] = {}
    rest = {}
    for key, value in request.items():
        before = previous.get(key)
        if key in previous and json.dumps(value) == json.dumps(before):
            shared[key] = "all"
            continue
        if isinstance(value, list) and isinstance(before, list):
            same = [json.dumps(new) == json.dumps(old) for new, old in zip(value, before, strict=False)]
            if count := [*same, False].index(False):
                shared[key], value = count, value[count:]
        rest[key] = value
    return shared, rest


def _join(entry: _Entry, previous: Any) -> Any:
    shared = {
        key: previous[key] if count == "all" else previous[key][:count] + entry.request[key]
        for key, count in entry.from_previous.items()
    }
    return entry.request | shared if shared else entry.request
