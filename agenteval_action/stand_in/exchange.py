"""One request to the stand-in, and its reply."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from agenteval_action.files.json_text import parse_json
from agenteval_action.stand_in.apis import APIS
from agenteval_action.stand_in.apis.common import Api, Item, Json

# What reading JSON of an unexpected shape raises.
MALFORMED = (AttributeError, LookupError, TypeError, ValueError)


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes | Iterator[bytes]


@dataclass(slots=True, eq=False)
class Exchange:
    path: str  # below `/v1`
    method: str = "POST"
    query: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)  # with lower-case names
    body: bytes = b""
    request: Any = None  # the body, if it is JSON
    history: list[Item] = field(default_factory=list)
    response: Any = None  # the whole reply, if it was good and is JSON
    stream: bytearray | None = None  # a provider's stream, as far as it has come
    problem: str | None = None  # why the provider gave no good reply

    @property
    def api(self) -> Api | None:
        """None for what is no model call, such as a request for embeddings."""
        return APIS.get(self.path) if self.method == "POST" else None

    def read_request(self) -> None:
        """Raises one of MALFORMED for a model call that its API would refuse."""
        if self.api:
            self.request = parse_json(self.body)
            self.history = self.api.history(self.request)
        elif self.body and "json" in self.headers.get("content-type", ""):
            self.request = parse_json(self.body)

    def accept(self, response: Any) -> None:
        """Keep a provider's reply, if it is one."""
        try:
            if self.api:
                self.api.call_ids(response)
        except MALFORMED:
            self.problem = "the provider's reply is cut off, or is not in the form of its API"
        else:
            self.response, self.problem = response, None

    def settle(self) -> None:
        """Read the stream so far. An agent may act on the last event before the provider hangs up."""
        if self.api and self.stream is not None and self.response is None:
            try:
                response = self.api.assemble(_read_events(bytes(self.stream)))
            except MALFORMED:
                response = None
            self.accept(response)

    def reply_with(self, response: Any) -> Reply:
        self.response = response
        if self.api and self.request.get("stream"):
            events = self.api.events(response, self.request)
            return Reply(200, {"content-type": "text/event-stream"}, "".join(map(_event_text, events)).encode())
        return _json_reply(200, response)


def refusal(message: str, status: int = 400) -> Reply:
    """An error that the SDKs of both providers understand, and do not retry."""
    error = {"type": "invalid_request_error", "message": f"agenteval: {message}"}
    return _json_reply(status, {"type": "error", "error": error})


def _json_reply(status: int, body: Any) -> Reply:
    return Reply(status, {"content-type": "application/json"}, json.dumps(body).encode())


def _event_text(event: Json | str) -> str:
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _read_events(stream: bytes) -> list[Json]:
    events = []
    for block in stream.replace(b"\r\n", b"\n").split(b"\n\n"):
        data = b"\n".join(re.findall(rb"(?m)^data:(.*)$", block)).strip()
        if data.startswith(b"{") and data.endswith(b"}"):
            events.append(parse_json(data))
    return events
