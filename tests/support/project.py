"""A user's folder, driven through the real command."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from agenteval_action.cli import main


def call(name, result="ok", success=None, turn=None, /, **arguments):
    return {"name": name, "arguments": arguments, "result": result, "success": success, "turn": turn}


def failed(name, error="Error: no", /, **arguments):
    return call(name, error, False, **arguments)


def run_of(case, *calls, output="Done.", **more):
    calls = [call(item) if isinstance(item, str) else item for item in calls]
    return {"case": case, "output": output, "tool_calls": calls, **more}


@dataclass
class Outcome:
    code: int
    stdout: str
    stderr: str
    out: Path

    def text(self, name):
        return (self.out / name).read_text(encoding="utf-8")

    @property
    def results(self):
        assert self.code in (0, 1, 3), self.stderr
        return json.loads(self.text("results.json"))

    @property
    def summary(self):
        return self.text("summary.md")

    @property
    def violations(self):
        return [(v["kind"], v["case"], v["metric"]) for v in self.results["violations"]]

    def case(self, case_id):
        return next(case for case in self.results["cases"] if case["id"] == case_id)

    def metric(self, name, case_id="a"):
        return self.case(case_id)["metrics"][name]

    def reasons(self, name, case_id="a"):
        return " ".join(reason["text"] for reason in self.metric(name, case_id)["reasons"])


class Project:
    def __init__(self, root, capsys):
        self.root, self._capsys = root, capsys

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            lines = content if name.endswith(".jsonl") else [content]
            content = "".join(json.dumps(line, indent=None if name.endswith(".jsonl") else 1) + "\n" for line in lines)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def cli(self, *argv, out="agenteval-results", env=None):
        self._capsys.readouterr()
        code = main([str(word) for word in argv], {**os.environ, **(env or {})})
        captured = self._capsys.readouterr()
        assert "Traceback" not in captured.err, captured.err
        return Outcome(code, captured.out, captured.err, self.root / out)

    def run(self, *options, suite=None, runs=None, out="agenteval-results", env=None):
        """Writes the suite and the runs if they are given, then runs the gate."""
        if suite is not None:
            self.write("agenteval.yml", suite if isinstance(suite, str) else {"runs": "runs.jsonl", **suite})
        if runs is not None:
            self.write("runs.jsonl", runs)
        return self.cli("run", "--out", out, *options, out=out, env=env)

    def score(self, expect, *calls, settings=None, **run):
        """One case, `a`, and one run of it."""
        suite = {**(settings or {}), "cases": [{"id": "a", "input": "Go.", "expect": expect}]}
        return self.run(suite=suite, runs=[run_of("a", *calls, **run)])

    def change(self, suite, before, after, *options, new_suite=None):
        """Gates `after` against the baseline of `before`."""
        assert self.run(suite=suite, runs=before, out="base").code != 2
        return self.run("--baseline", "base/baseline.json", *options, suite=new_suite, runs=after)
