"""Runs the action's three stages in this process, wired as `action.yml` wires them. Quick, where act is slow."""

import contextlib
import io
import json
import os
import re
import tempfile
from pathlib import Path

import yaml

from agenteval_action.action.__main__ import main
from tests.support import ROOT
from tests.support.fake_github import TOKEN
from tests.support.fake_github.repository import zipped
from tests.support.workflow import Finished

ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
STEPS = {step.get("id", step["name"]): step for step in ACTION["runs"]["steps"]}


class Stages:
    def __init__(self, project, folder):
        self.project, self.hub, self.folder = project, project.hub, folder
        self.before_delivery = lambda: None
        self.upload_works = True

    def step(self, trigger, env=None, **inputs):
        given = {name.replace("_", "-"): str(value) for name, value in inputs.items()}
        assert given.keys() <= ACTION["inputs"].keys()
        work = Path(tempfile.mkdtemp(dir=self.folder))
        (work / "event.json").write_text(json.dumps(trigger.payload))
        (work / "summary").touch()
        self._shared = {**os.environ, **self.project.github_variables(trigger), **(env or {})} | {
            "GITHUB_EVENT_NAME": trigger.name,
            "GITHUB_EVENT_PATH": str(work / "event.json"),
            "GITHUB_SHA": trigger.sha,
            "GITHUB_STEP_SUMMARY": str(work / "summary"),
            "GITHUB_OUTPUT": str(work / "output"),
            "RUNNER_TEMP": str(work),
        }
        self._context = {f"inputs.{name}": given.get(name, spec["default"]) for name, spec in ACTION["inputs"].items()}
        self._context["inputs.github-token"] = given.get("github-token", TOKEN)
        self._context["inputs.github-token == github.token"] = str(self.hub.user["login"] == "github-actions[bot]")
        finished = Finished(0, run=trigger.run)
        with contextlib.redirect_stdout(io.StringIO()) as log:
            finished.code = self._run(finished)
        finished.log, finished.summary = log.getvalue(), (work / "summary").read_text(encoding="utf-8")
        print(finished.log)
        return finished

    def _run(self, finished):
        code = self._stage("prepare", STEPS["prepare"], finished)
        if code or "folder" not in finished.outputs:
            return code
        self._context["steps.prepare.outputs.folder"] = finished.outputs["folder"]
        assert self._stage("evaluate", STEPS["evaluate"], finished) == 0
        if finished.outputs.get("artifact") and self.upload_works:
            reports = Path(finished.outputs["reports"])
            files = {path.relative_to(reports).as_posix(): path.read_bytes() for path in reports.rglob("*.*")}
            self.hub.add_artifact(finished.run["id"], finished.outputs["artifact"], zipped(files))
            self._context["steps.upload.outcome"] = "success"
        self.before_delivery()
        return self._stage("deliver", STEPS["Deliver the verdict"], finished)

    def _stage(self, stage, step, finished):
        own = {name: self._context.get(value[3:-2].strip(), "") for name, value in step["env"].items()}
        outputs = Path(self._shared["GITHUB_OUTPUT"])
        outputs.write_text("")
        code = main(stage, self._shared | own, sleep=lambda seconds: None)
        found = re.findall(r"^([\w-]+)<<(\w+)\n(.*?)\n\2$", outputs.read_text(encoding="utf-8"), re.M | re.S)
        finished.outputs |= {name: value for name, _, value in found}
        return code
