"""A kill or a full disk leaves each file whole or absent, and no old report beside a new one."""

import json
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.faults.capped import capped

pytestmark = [pytest.mark.faults, pytest.mark.skipif(sys.platform != "linux", reason="needs resource limits")]

REPORTS = ("results.json", "baseline.json", "junit.xml", "summary.md", "report.html")
AGENT = "def answer(input):\n    return {'output': input * 5000, 'tool_calls': [{'name': 'x', 'arguments': {}}]}"
# Dies just before the N-th time that it opens a draft, or renames or removes a file: at every state of the folder.
DYING = """
import os, signal, sys
from agenteval_action.cli import main

left = int(sys.argv[1])

def count(event, arguments):
    global left
    if event in ("open", "os.rename", "os.remove") and "agenteval-results" in str(arguments[0]):
        if (left := left - 1) < 0:
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(count)
sys.exit(main(["run"]))
"""


def suite(name):
    return {
        "name": f"suite-of-{name}",
        "agent": {"python": "agent:answer", "interpreter": sys.executable, "concurrency": 1},
        "cases": [{"id": f"{name}{n}", "input": "Go.", "expect": {"tools": ["x"]}} for n in range(3)],
    }


@pytest.fixture
def rerun(project):
    """Puts the files of an earlier run back in the output folder."""
    project.write("agent.py", AGENT)
    out = project.run(suite=suite("earlier")).out
    earlier = {path: path.read_bytes() for path in out.iterdir()}
    project.write("agenteval.yml", suite("current"))

    def restore():
        for path, content in earlier.items():
            path.write_bytes(content)
        return out

    return restore


def whole_reports(out):
    """Which run each report is of. Parsing shows that it is whole."""
    texts = {path.name: path.read_text(encoding="utf-8") for path in out.iterdir() if path.name[0] != "."}
    for name, text in texts.items():
        if name.endswith(".jsonl"):
            assert text.endswith("\n") and all(map(json.loads, text.splitlines()))
        elif name.endswith(".json"):
            json.loads(text)
        elif name.endswith(".xml"):
            ElementTree.fromstring(text)
        else:
            assert text.rstrip().endswith("</html>") if name.endswith(".html") else text.endswith("\n")
    return {name: "earlier" if "suite-of-earlier" in texts[name] else "current" for name in REPORTS if name in texts}


def test_a_kill_at_any_step(rerun):
    for step in range(100):
        out = rerun()
        code = subprocess.run([sys.executable, "-c", DYING, str(step)], capture_output=True, check=False).returncode
        reports = whole_reports(out)
        assert len(set(reports.values())) <= 1
        assert step == 0 or reports.get("results.json") != "earlier"
        if code != -signal.SIGKILL:
            break
    assert code == 0 and step > 15 and reports == dict.fromkeys(REPORTS, "current")


@pytest.mark.parametrize("room", [0, 1000, 20_000, 40_000, 46_000])
def test_a_full_disk(rerun, room):
    out = rerun()
    done = capped("run", file_bytes=room)
    assert "earlier" not in whole_reports(out).values()
    assert done.returncode == 2 and "cannot write the file" in done.stderr, done.stderr
    assert not list(out.glob(".*"))


WRITERS = {
    "judge cache": """
from agenteval_action.judges.cache import Cache
from agenteval_action.judges.verdict import Verdict
cache = Cache(Path("kept"))
cache.add("0" * 64, Verdict(80, {}, text, "judge", {}, None, 1))
if cache.fault:
    raise cache.fault
""",
    "recording": """
from agenteval_action.stand_in.exchange import Exchange
from agenteval_action.stand_in.recordings import write_recording
write_recording(Path("kept/a.json"), "a", [Exchange("/v1/models", "GET", response=text)])
""",
}
# Left to its default, SIGXFSZ ends the process in the middle of the write, as a kill would.
CRAMPED = """
import resource, signal, sys
from pathlib import Path
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[1]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
text = "x" * int(sys.argv[2])
"""


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("handling", ["SIG_DFL", "SIG_IGN"], ids=["killed", "disk full"])
def test_a_write_that_stops_half_way_keeps_the_earlier_entry(project, writer, handling):
    def write(size):
        command = [sys.executable, "-B", "-c", CRAMPED + WRITERS[writer], handling, str(size)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        return done, {path: path.read_bytes() for path in project.root.glob("kept/**/*.json")}

    _, before = write(10)
    done, after = write(50_000)
    assert len(before) == 1 and after == before
    assert done.returncode == -signal.SIGXFSZ if handling == "SIG_DFL" else "UnwritableFile" in done.stderr
