"""How much time the runner adds to an agent: `python -m benchmarks.agents`.

200 cases against an agent that sleeps 100 ms, at concurrency 20, would ideally take 1 s. Start-up is the time of the
same suite with 20 cases, less their 100 ms: it covers our imports, the workers' and the reports.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CASES, CONCURRENCY, SLEEP = 200, 20, 0.1
IDEAL = CASES / CONCURRENCY * SLEEP
REPLY = {"output": "Done", "tool_calls": [{"name": "search", "arguments": {"query": "sales"}, "result": "found"}]}
AGENT = f"""
import time

def answer(question):
    time.sleep({SLEEP})
    return {REPLY}
"""


class SleepyServer(ThreadingHTTPServer):
    request_queue_size = 128  # the default of 5 drops connections that come at once


class SleepyHandler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(SLEEP)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(REPLY).encode())

    def log_message(self, *_: object) -> None:
        pass


def measure(folder: Path, agent: dict[str, str], cases: int) -> tuple[float, float]:
    """Wall and CPU seconds of one `agenteval run`. The CPU time includes its workers', and is 0 on Windows."""
    suite = {
        "agent": {**agent, "concurrency": CONCURRENCY},
        "cases": [{"id": f"c{n}", "input": "Find sales", "expect": {"tools": ["search"]}} for n in range(cases)],
    }
    (folder / "agenteval.yml").write_text(json.dumps(suite))
    program = Path(sys.executable).with_name("agenteval")
    began, before = time.perf_counter(), os.times()
    subprocess.run([program, "run"], cwd=folder, check=True, capture_output=True)
    wall, after = time.perf_counter() - began, os.times()
    return wall, after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    repeats = parser.parse_args().repeats
    server = SleepyServer(("127.0.0.1", 0), SleepyHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    agents = {
        "python": {"python": "agent:answer", "interpreter": sys.executable},
        "http": {"http": f"http://127.0.0.1:{server.server_port}"},
    }
    print(f"Medians of {repeats}; the ideal is {IDEAL:g} s.\n")
    print("| Agent | Whole command | Start-up | The rest, over the ideal | CPU |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "agent.py").write_text(AGENT)
        for kind, agent in agents.items():
            samples = [(*measure(folder, agent, CASES), measure(folder, agent, CONCURRENCY)[0]) for _ in range(repeats)]
            wall, cpu, one_wave = map(statistics.median, zip(*samples, strict=True))
            start_up = one_wave - SLEEP
            print(f"| `{kind}` | {wall:.2f} s | {start_up:.2f} s | {(wall - start_up) / IDEAL:.2f}x | {cpu:.2f} s |")


if __name__ == "__main__":
    main()
