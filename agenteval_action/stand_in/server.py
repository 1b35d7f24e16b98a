"""HTTP on loopback. The first part of a path is a lane's token; without one, a caller gets nothing."""

import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from agenteval_action import limits
from agenteval_action.errors import UsageError
from agenteval_action.stand_in.exchange import Exchange, Reply, refusal

HOST = "127.0.0.1"

# OpenAI's base URL ends in /v1 and Anthropic's SDK adds its own, so one address serves both.
_TARGET = re.compile(r"/([^/?]*)(?:/+v1(?=/))*/*([^?]*)\??(.*)", re.DOTALL)


class Server(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # there it would let two servers share a port
    request_queue_size = 256

    def __init__(self, port: int) -> None:
        super().__init__((HOST, port), _Handler)
        self.origin = f"http://{HOST}:{self.server_address[1]}"
        self.lanes: dict[str, Callable[[Exchange], Reply]] = {}

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exc_info()[1], OSError):  # an agent that was stopped just hangs up
            super().handle_error(request, client_address)


@contextmanager
def serving(port: int | None = None) -> Iterator[Server]:
    try:
        server = Server(port or 0)
    except OSError as error:
        raise UsageError(
            f"the stand-in model cannot listen on {HOST}:{port or 0}: {error.strerror}",
            "Free the port, or change `model.port`.",
        ) from None
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.lanes.clear()
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # or each reply waits 40 ms for an acknowledgement

    def do_POST(self) -> None:
        target = _TARGET.fullmatch(self.path)
        try:
            body = self._read_body()
        except ValueError as error:
            self.close_connection = True
            self._send(refusal(f"the request cannot be read: {error}"))
            return
        if not target or target[1] not in self.server.lanes:
            self._send(refusal("nothing is served at this address", 404))
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        self._send(self.server.lanes[target[1]](Exchange(f"/{target[2]}", self.command, target[3], headers, body)))

    do_GET = do_DELETE = do_POST

    def _read_body(self) -> bytes:
        if self.headers.get("transfer-encoding", "").lower() != "chunked":
            return self._read(int(self.headers.get("content-length", 0)), limits.LINE_BYTES)
        body = bytearray()
        while size := int(self.rfile.readline(1024).partition(b";")[0], 16):
            body += self._read(size, limits.LINE_BYTES - len(body))
            self.rfile.readline(2)
        self.rfile.readline(2)
        return bytes(body)

    def _read(self, size: int, room: int) -> bytes:
        if not 0 <= size <= room:
            raise ValueError(f"its size is outside the limit of {limits.LINE_BYTES // limits.MB} MB")
        return self.rfile.read(size)

    def _send(self, reply: Reply) -> None:
        self.send_response_only(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        if isinstance(reply.body, bytes):
            self.send_header("content-length", str(len(reply.body)))
            self.end_headers()
            self.wfile.write(reply.body)
            return
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        for chunk in filter(None, reply.body):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, format: str, *args: Any) -> None:
        """Silent: a path holds a lane's token."""
