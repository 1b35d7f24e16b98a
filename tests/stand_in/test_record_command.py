"""From `agenteval record` to a verdict, with an agent in a process of its own."""

import json
import os
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from agenteval_action.cli import main
from tests.stand_in.driving import KEY, Client, agent

AGENT = """
import json, os
from http.client import HTTPConnection
from urllib.parse import urlsplit

def ask(messages):
    url = urlsplit(os.environ["OPENAI_BASE_URL"])
    connection = HTTPConnection(url.netloc)
    key = {"authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    connection.request("POST", url.path + "/chat/completions", json.dumps({"messages": messages}), key)
    return json.load(connection.getresponse())["choices"][0]["message"]

def answer(input):
    messages = [{"role": "system", "content": os.environ.get("PROMPT", "Help.")}, {"role": "user", "content": input}]
    while (message := ask(messages)).get("tool_calls"):
        found = os.environ.get("FOUND", "shipped")
        messages += [message, {"role": "tool", "tool_call_id": message["tool_calls"][0]["id"], "content": found}]
    return message["content"]
"""


@pytest.fixture
def suite(tmp_path, monkeypatch, provider):
    monkeypatch.chdir(tmp_path)
    Path("agent.py").write_text(AGENT)
    written = {
        "agent": {"python": "agent:answer", "interpreter": sys.executable, "concurrency": 1},
        "model": {"mode": "replay", "upstream": provider.upstream},
        "tools": {"error_pattern": "^Error"},
        "cases": [{"id": name, "input": "Where is A1?", "expect": {"tools": ["find_order"]}} for name in "ab"],
    }
    Path("agenteval.yml").write_text(json.dumps(written))
    return written


def agenteval(*arguments, **variables):
    return main(arguments, os.environ | {"OPENAI_API_KEY": ""} | variables)


def test_a_keyless_run_passes_goes_stale_or_is_blocked(suite, capsys):
    assert agenteval("record", "--case", "a", OPENAI_API_KEY=KEY) == 0
    assert "Wrote recordings/a.json: find_order" in capsys.readouterr().out
    assert agenteval("run", "--case", "a") == 0
    assert agenteval("run", "--case", "a", FOUND="Error: the database is gone") == 1
    assert agenteval("run", PROMPT="Be brief.") == 3
    results = Path("agenteval-results/results.json").read_text(encoding="utf-8")
    assert all(text in results for text in ("the prompt changed", "Be brief.", "agenteval record --case b"))


def test_one_case_failing_does_not_lose_the_other(suite, provider, capsys):
    provider.faults = [401]
    assert agenteval("record", OPENAI_API_KEY=KEY) == 3
    printed = capsys.readouterr().out
    assert "Not recorded: a: the provider answered 401" in printed
    assert KEY not in printed
    assert [path.name for path in Path("recordings").iterdir()] == ["b.json"]


def test_a_suite_without_a_stand_in_is_refused(suite, capsys):
    Path("agenteval.yml").write_text(json.dumps(suite | {"model": None}))
    assert agenteval("record") == 2
    assert "Add `model: {mode: replay}`" in capsys.readouterr().err


def test_an_http_agent_is_recorded_and_replayed_at_a_fixed_address(suite, provider):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], "0123456789abcdef"
    client = Client({"OPENAI_BASE_URL": f"http://127.0.0.1:{port}/{token}/v1", "OPENAI_API_KEY": "agenteval-stand-in"})

    class Agent(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            answer = agent()(client)
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(answer.encode())

    with HTTPServer(("127.0.0.1", 0), Agent) as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        suite["agent"] = {"http": f"http://127.0.0.1:{server.server_port}"}
        suite["model"] |= {"port": port, "token": "${ADDRESS}"}
        Path("agenteval.yml").write_text(json.dumps(suite))
        codes = [agenteval("record", ADDRESS=token, OPENAI_API_KEY=KEY), agenteval("run", ADDRESS=token)]
        server.shutdown()
    assert codes == [0, 0]
    assert [seen["authorization"] for seen in provider.seen] == [f"Bearer {KEY}"] * 4
