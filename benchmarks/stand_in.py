"""What the stand-in adds to a model call: `python -m benchmarks.stand_in`.

A client on one connection plays conversations of ten model calls, with a 4 KB prompt, 20 tools and 1 KB results.
A mode's time for a call is the whole trial's divided by ten, so it covers building the run and saving the recording.
The provider answers at once. `live` and `record` are given less the time of calling it directly. Client, stand-in and
provider share this process, so the figures err on the high side.
"""

import json
import statistics
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from agenteval_action.masking import Masker
from agenteval_action.model.case import Case
from agenteval_action.model.run import Run
from agenteval_action.model.stand_in import Mode, ModelSettings, ScriptCall, ScriptTurn
from agenteval_action.stand_in import open_stand_in
from agenteval_action.stand_in.apis import openai_chat
from agenteval_action.stand_in.exchange import Exchange

CALLS, TRIALS = 10, 50
PARAMETERS = {"type": "object", "properties": {name: {"type": "string", "description": name * 40} for name in "abc"}}
TOOLS = [{"type": "function", "function": {"name": f"tool_{n}", "parameters": PARAMETERS}} for n in range(20)]
SCRIPT = [ScriptTurn(tool_calls=[ScriptCall("tool_1", {"a": str(n)})]) for n in range(CALLS - 1)] + [ScriptTurn("Done")]
CASE = Case("case", script=SCRIPT)
REPLIES = [openai_chat.scripted(turn, number, {}) for number, turn in enumerate(SCRIPT, 1)]


class Provider(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        reply = Exchange(openai_chat.PATH, request=request).reply_with(REPLIES[len(request["messages"]) // 2 - 1])
        self.send_response_only(200)
        self.send_header("content-type", reply.headers["content-type"])
        self.send_header("content-length", str(len(reply.body)))
        self.end_headers()
        self.wfile.write(reply.body)


def converse(base_url: str, stream: bool) -> None:
    url = urlsplit(base_url)
    messages = [{"role": "system", "content": "Be helpful. " * 340}, {"role": "user", "content": "Go"}]
    with closing(HTTPConnection(url.netloc)) as connection:
        for number, reply in enumerate(REPLIES, 1):
            request = {"model": "model", "tools": TOOLS, "messages": messages, "stream": stream}
            connection.request("POST", url.path + openai_chat.PATH, json.dumps(request).encode())
            response = connection.getresponse()
            assert response.read() and response.status == 200
            result = {"role": "tool", "tool_call_id": f"call_{number}_0", "content": f"row {number} " * 170}
            messages += [reply["choices"][0]["message"], result]


def milliseconds_a_call(trial: Callable[[], None]) -> tuple[float, float]:
    """Medians of wall-clock and CPU time."""
    times = []
    for _ in range(TRIALS):
        wall, cpu = time.perf_counter(), time.process_time()
        trial()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = (statistics.median(column) * 1000 / CALLS for column in zip(*times, strict=True))
    return wall, cpu


def measure(mode: Mode, record: bool, stream: bool, upstream: str, root: Path) -> tuple[float, float]:
    settings = ModelSettings(mode, upstream={"openai": upstream})
    with open_stand_in(settings, mode, root, [CASE], {}, Masker(["a-secret-value"]), record) as stand_in:
        lane = stand_in.new_lane()

        def trial() -> None:
            lane.begin(CASE, 0, lambda: None)
            converse(lane.environment["OPENAI_BASE_URL"], stream)
            run = lane.finish(Run())
            assert (len(run.tool_calls), run.output, run.error) == (CALLS - 1, "Done", None)

        return milliseconds_a_call(trial)


def main() -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as provider, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        upstream = f"http://127.0.0.1:{provider.server_port}/v1"
        print(f"{'ms added to a call':<20}{'wall':>8}{'CPU':>8}")
        for stream in (False, True):
            direct = milliseconds_a_call(partial(converse, upstream, stream))
            for name, mode in (("script", "script"), ("live", "live"), ("record", "live"), ("replay", "replay")):
                wall, cpu = measure(mode, name == "record", stream, upstream, Path(folder))
                if mode == "live":
                    wall, cpu = wall - direct[0], cpu - direct[1]
                print(f"{name + ', streamed' * stream:<20}{wall:>8.2f}{cpu:>8.2f}")
        provider.shutdown()


if __name__ == "__main__":
    main()
