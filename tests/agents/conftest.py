import json
import os
import sys
import textwrap
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from agenteval_action.agents import open_runner
from agenteval_action.masking import Masker
from agenteval_action.model.agent import AgentSettings
from agenteval_action.model.case import Case


class Project:
    """A user's folder, with an agent in it."""

    def __init__(self, root):
        self.root = root
        self.environ = {**os.environ, "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}

    def write(self, source, name="agent.py"):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(source), encoding="utf-8")

    def open(self, new_lane=None, **settings):
        settings = AgentSettings(**{"concurrency": 1, **settings})
        return open_runner(settings, self.root, self.environ, Masker.from_environment(self.environ), new_lane)

    def jobs(self, *inputs):
        """A list is a case's turns."""
        key = {list: "turns"}
        return [(Case(f"c{n}", **{key.get(type(said), "input"): said}), 0) for n, said in enumerate(inputs)]

    def run(self, *inputs, **settings):
        with self.open(**settings) as runner:
            return sorted(runner.run(self.jobs(*inputs)), key=lambda run: int(run.case[1:]))

    def eventually(self, condition):
        deadline = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def assert_ended(self, pid):
        def ended():
            try:
                os.kill(int(pid), 0)
                stat = Path(f"/proc/{pid}/stat")  # in a container, nothing may reap it
                return stat.exists() and stat.read_text().rpartition(")")[2].split()[0] == "Z"
            except (ProcessLookupError, FileNotFoundError):
                return True

        self.eventually(ended)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def serve():
    """Serves `answer(request, handler)` on loopback. It returns a body, or None if it wrote the response itself."""
    servers = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                with suppress(ConnectionError):
                    body = answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self)
                    if body is not None:
                        self.reply(200, body)

            def reply(self, status, body, **headers):
                self.send_response(status)
                for name, value in {"Content-Type": "text/plain", **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

            def log_message(self, *_):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.005,), daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}/chat"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
