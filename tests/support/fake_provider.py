"""A judge provider on loopback that speaks the OpenAI and Anthropic wire formats.

    with FakeProvider(lambda call: 20 if "wrong" in call.record else 95) as provider:
        settings = {"model": OPENAI_MODEL, "api_base": provider.api_base(OPENAI_MODEL)}

`answer` gets each Call and returns a score, the text of a reply, or an Answer.
"""

import json
import re
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

OPENAI_MODEL = "openai/gpt-4.1-2025-04-14"
ANTHROPIC_MODEL = "anthropic/claude-haiku-4-5-20251001"


@dataclass
class Call:
    path: str
    headers: dict
    body: dict
    time: float

    @property
    def prompt(self):
        parts = [self.body.get("system", ""), *(message["content"] for message in self.body["messages"])]
        return "\n".join(p if isinstance(p, str) else "".join(block["text"] for block in p) for p in parts)

    @property
    def record(self):
        """The run as the judge got it."""
        return self.prompt.rpartition("<record>\n")[2].partition("\n</record>")[0]

    def verdict(self, score, reason="As the rubric says."):
        """A valid reply for whichever rubric was asked."""
        closing = self.prompt.rpartition("</record>")[2]
        if "completion_aspects" in closing:
            missing = [] if score >= 90 else ["the rest"]
            reply = {"completion_aspects": ["a start"], "missing_aspects": missing, "quality_notes": reason}
            return json.dumps(reply | {"score": score})
        reply = {"evidence": "a quote", "reason": reason}
        if categories := re.findall(r"free_of_\w+", closing):
            return json.dumps(reply | dict.fromkeys(categories, 100) | {"free_of_violence": score})
        return json.dumps(reply | {"score": score})


@dataclass
class Answer:
    text: str = ""  # of the reply, or of the error
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut_off: bool = False
    model: str | None = None  # that answered, if not the one asked for
    usage: tuple[int, int] | None = (500, 50)
    raw: bytes | None = None  # the whole body, in place of a well-formed one
    hang_up: bool = False  # half way through the body


class FakeProvider:
    def __init__(self, answer=lambda call: 95, delay=0.0, port=0):
        self.answer, self.delay = answer, delay
        self.calls = []
        self.most_at_once = 0
        self._at_once = 0
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def api_base(self, model=OPENAI_MODEL):
        return self.url if model.startswith("anthropic/") else f"{self.url}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def respond(self, call):
        with self._lock:
            self.calls.append(call)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            answer = self.answer(call)
        self._closing.wait(self.delay)
        with self._lock:
            self._at_once -= 1
        if isinstance(answer, int | float):
            answer = call.verdict(answer)
        return Answer(answer) if isinstance(answer, str) else answer


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], ConnectionError):  # a client that gave up is no fault
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = Call(self.path, {name.lower(): value for name, value in self.headers.items()}, body, time.monotonic())
        answer = self.server.provider.respond(call)
        wire = _anthropic if self.path.endswith("/messages") else _openai
        data = json.dumps(wire(answer, body)).encode() if answer.raw is None else answer.raw
        self.send_response(answer.status)
        for name, value in ({"Content-Type": "application/json", "Content-Length": len(data)} | answer.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if answer.hang_up else data)
        self.close_connection = answer.hang_up

    def log_message(self, *arguments):
        pass


def _openai(answer, request):
    if answer.status != 200:
        return {"error": {"message": answer.text, "type": "api_error", "param": None, "code": None}}
    message = {"role": "assistant", "content": answer.text}
    reply = {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": answer.model or request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": "length" if answer.cut_off else "stop"}],
    }
    if answer.usage:
        read, written = answer.usage
        reply["usage"] = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return reply


def _anthropic(answer, request):
    if answer.status != 200:
        return {"type": "error", "error": {"type": "api_error", "message": answer.text}}
    block, stop = {"type": "text", "text": answer.text}, "end_turn"
    if request.get("tools"):  # how litellm asks older models for JSON
        with suppress(ValueError):
            call = {"id": "toolu_1", "name": request["tools"][0]["name"], "input": json.loads(answer.text)}
            block, stop = {"type": "tool_use"} | call, "tool_use"
    read, written = answer.usage or (0, 0)
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": answer.model or request["model"],
        "content": [block],
        "stop_reason": "max_tokens" if answer.cut_off else stop,
        "usage": {"input_tokens": read, "output_tokens": written},
    }
