import socket
import sys
import threading
import time

import pytest

from agenteval_action.errors import InvalidValue
from agenteval_action.model.agent import HttpSettings


def test_a_post_with_headers_and_a_run_or_text_in_return(project, serve, monkeypatch):
    project.write("machine 127.0.0.1 login someone password else", "netrc")
    monkeypatch.setenv("NETRC", str(project.root / "netrc"))
    seen = []

    def answer(request, handler):
        seen.append((request, handler.headers["Authorization"], handler.headers["Content-Type"]))
        return {"run": {"output": "ok", "tool_calls": ["ping"], "duration_ms": 5}, "text": "café"}[request["input"]]

    run, text = project.run("run", "text", http=HttpSettings(serve(answer), {"Authorization": "Bearer mine\n"}))
    assert seen[0] == ({"case": "c0", "trial": 0, "input": "run"}, "Bearer mine", "application/json")
    assert (run.tool_calls[0].name, run.duration_ms, text.output) == ("ping", 5, "café")


def test_each_mishap_costs_one_run(project, serve):
    project.environ["API_TOKEN"] = "hunter2-hunter2"

    def answer(request, handler):
        match request["input"]:
            case "500":
                handler.reply(500, "bad key hunter2-hunter2")
            case "moved":
                handler.reply(307, "", Location="/chat/")
            case "cut":
                handler.reply(200, "half", **{"Content-Length": "100"})
            case "flood":
                handler.reply(200, "")
                while True:
                    handler.wfile.write(b"x" * 1_000_000)
            case "drop":
                pass
            case text:
                handler.reply(200, text)

    runs = project.run("500", "moved", "cut", "flood", "drop", " ", "fine", http=HttpSettings(serve(answer)))
    assert [run.error for run in runs] == [
        "the agent answered HTTP 500: bad key ***",
        "the agent answered HTTP 307; set `url` to: /chat/",
        "the request to the agent failed: IncompleteRead",
        "the agent's reply is over the limit of 32 MB",
        "the request to the agent failed: RemoteDisconnected",
        "the agent's reply was empty",
        None,
    ]


def test_a_reply_that_trickles_times_out(project, serve):
    def answer(request, handler):
        handler.reply(200, "")
        for _ in range(100):
            handler.wfile.write(b".")
            time.sleep(0.02)

    assert "timed out after 0.2 s" in project.run("hi", http=HttpSettings(serve(answer)), timeout=0.2)[0].error


def test_a_refusal_does_not_repeat_the_url(project):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        (run,) = project.run("hi", http=HttpSettings(f"http://127.0.0.1:{closed.getsockname()[1]}/?key=abc"))
    assert "refused" in run.error and "abc" not in run.error


def test_a_host_name_that_cannot_be_sent_is_a_mistake_in_the_settings(project):
    with pytest.raises(InvalidValue):
        project.run("hi", http=HttpSettings("http://*.localhost/"))


@pytest.mark.skipif(sys.platform != "linux", reason="a full backlog drops connections only on Linux")
def test_a_server_that_accepts_no_connection_is_waited_for_once(project):
    with socket.create_server(("127.0.0.1", 0), backlog=0) as full, socket.create_connection(full.getsockname()):
        runs = project.run(*"abcd", http=HttpSettings(f"http://127.0.0.1:{full.getsockname()[1]}"), timeout=0.5)
    assert all("accepted no connection" in run.error for run in runs)
    assert [run.duration_ms for run in runs[1:]] == [0, 0, 0]


def test_leaving_does_not_wait_for_a_hung_request(project, serve):
    release, hung = threading.Event(), []

    def answer(request, handler):
        if request["input"] == "hang":
            hung.append(True)
            release.wait(30)
            hung.clear()
        project.eventually(lambda: hung or release.is_set())
        return "fine"

    with project.open(http=HttpSettings(serve(answer)), concurrency=2) as runner:
        assert next(runner.run(project.jobs("hang", "well"))).case == "c1"
    assert hung
    release.set()
