import io
import os
import threading

import pytest

from agenteval_action.agents.progress import Progress
from agenteval_action.errors import InvalidValue, Location
from agenteval_action.files.validation import validate
from agenteval_action.model.agent import AgentSettings, HttpSettings


class FakeLane:
    def __init__(self, lanes):
        self.environment = {"LANE": str(len(lanes))}
        self.begun = []
        lanes.append(self)

    def begin(self, case, trial, abort):
        self.begun.append((case.id, abort))
        if case.input == "hang":
            threading.Timer(0.05, abort).start()
        elif len(self.begun) > 1:
            self.begun[-2][1]()  # too late, so it must not touch this trial

    def finish(self, run):
        run.metadata["lane"] = self.environment["LANE"]
        return run


def test_as_many_run_at_once_as_asked_for(project, serve):
    together, active, peaks = threading.Barrier(3, timeout=20), [], []

    def answer(request, handler):
        active.append(request)
        peaks.append(len(active))
        together.wait()
        active.remove(request)
        return request["input"]

    runs = project.run(*"abcdefghi", http=HttpSettings(serve(answer)), concurrency=3)
    assert ("".join(run.output for run in runs), max(peaks)) == ("abcdefghi", 3)


def test_each_slot_keeps_one_lane(project):
    project.write("import os\nanswer = lambda question: os.environ['LANE']")
    lanes = []
    with project.open(lambda: FakeLane(lanes), python="agent:answer", concurrency=3) as runner:
        runs = list(runner.run(project.jobs(["a", "b"])))
        assert (len(lanes), len(lanes[0].begun)) == (1, 1)
        runs += runner.run(project.jobs(*"abcdef"))
    assert len(lanes) == 3
    assert [run.output for run in runs] == [run.metadata["lane"] for run in runs]


def test_a_lane_can_abort_a_run_and_needs_no_reply(project):
    project.write("import time\nanswer = lambda question: time.sleep(600 * (question == 'hang'))")
    hung, silent = project.run("hang", "silent", new_lane=lambda: FakeLane([]), python="agent:answer")
    assert (hung.error, hung.metadata) == ("the stand-in model stopped the agent", {"lane": "0"})
    assert (silent.error, silent.output) == (None, "")


def test_an_http_agent_has_one_lane(project, serve):
    lanes = []
    runs = project.run(*"abc", new_lane=lambda: FakeLane(lanes), http=HttpSettings(serve(lambda *_: "")), concurrency=3)
    assert (len(runs), len(lanes)) == (3, 1)


def test_a_fault_in_a_lane_reaches_the_caller(project, serve):
    lane = FakeLane([])
    lane.finish = lambda run: 1 / 0
    with pytest.raises(ZeroDivisionError):
        project.run("a", new_lane=lambda: lane, http=HttpSettings(serve(lambda *_: "")))


@pytest.mark.skipif(os.name == "nt", reason="signal 0 ends a process on Windows")
@pytest.mark.parametrize("hang", ["at import", "in a run"])
def test_an_interrupt_ends_the_worker_and_its_children(project, monkeypatch, hang):
    project.write(f"""
        import os, subprocess
        def answer(question):
            child = subprocess.Popen(["sleep", "600"], start_new_session=True)
            open(f"pids {{os.getpid()}} {{child.pid}}", "w").close()
            child.wait()
        {"answer('')" if hang == "at import" else ""}
    """)

    def interrupt(_):
        if list(project.root.glob("pids *")):
            raise KeyboardInterrupt

    monkeypatch.setattr(Progress, "tick", interrupt)
    with pytest.raises(KeyboardInterrupt):
        project.run("a", "b", python="agent:answer")
    (pids,) = project.root.glob("pids *")
    for pid in pids.name.split()[1:]:
        project.assert_ended(pid)


def test_many_small_rounds_make_few_lines():
    log, now = io.StringIO(), [0]
    progress = Progress(log, lambda: now[0])
    for label in ["Running"] + ["Re-running"] * 40:
        progress.begin(label, 2)
        now[0] += 0.5
        progress.count(error=False)
        progress.count(error=label == "Running")
    progress.close()
    assert log.getvalue().splitlines() == [
        "Running: 0/2 runs, 0 s",
        "Running: 2/2 runs, 1 errored, 0 s",
        "Re-running: 0/2 runs, 0 s",
        "Re-running: 2/2 runs, 0 s",
        "Re-running: 61/62 runs, 16 s",
        "Re-running: 80/80 runs, 20 s",
    ]


def test_a_terminal_gets_a_bar_on_one_line():
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    progress = Progress(terminal, lambda: 0)
    progress.begin("Running", 2)
    progress.count(error=False)
    progress.close()
    assert terminal.getvalue() == f"\rRunning [{' ' * 24}] 0/2 runs, 0 s\rRunning [{'#' * 12:24}] 1/2 runs, 0 s\n"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "nothing says how to run the agent"),
        ({"command": "a", "python": "a:b"}, "`command` and `python` cannot be used together"),
        ({"command": " "}, "`command` is empty"),
        ({"command": []}, "at least 1 item"),
        ({"python": "agent.answer"}, "does not name a function"),
        ({"python": "agent:answer()"}, "does not name a function"),
        ({"command": "a", "interpreter": "python"}, "only to a `python` agent"),
        ({"http": "localhost:8000/SECRET"}, "not an HTTP address"),
        ({"http": "http://localhost:SECRET"}, "not an HTTP address"),
        ({"http": {"url": "http://localhost", "headers": {"Key": "SECRET\nmore"}}}, "`Key` is not one line"),
        ({"http": {"url": "http://localhost", "headers": {"Key SECRET": ""}}}, "name is malformed"),
    ],
)
def test_mistakes_in_the_settings(settings, cause):
    with pytest.raises(InvalidValue, match=cause) as raised:
        validate(AgentSettings, settings, lambda _: Location("agenteval.yml", 1))
    assert "SECRET" not in str(raised.value)
