"""`action.yml`, the starter workflows and our own, as GitHub's schemas and two linters see them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import ROOT
from tests.support.stages import ACTION, STEPS

STARTERS = sorted((ROOT / "templates/workflows").glob("*.yml"))
WORKFLOWS = [*STARTERS, *sorted((ROOT / ".github/workflows").glob("*.yml"))]
BIN = Path(sys.executable).parent


def check(*command):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def snippets():
    """Each block of the docs that uses an action, made up to a whole workflow."""
    found = {}
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        blocks = re.findall(r"^```ya?ml\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
        for number, block in enumerate(block for block in blocks if "uses:" in block):
            part = yaml.safe_load(block)
            part = {"steps": part} if isinstance(part, list) else part
            part = part if "jobs" in part else {"jobs": {"gate": {"runs-on": "ubuntu-latest", **part}}}
            triggers = part.pop(True, "push")  # PyYAML reads the key `on` as true
            found[f"{page.stem}-{number}.yml"] = {"on": triggers, **part}
    return found


@pytest.mark.act
def test_actionlint():
    check(ROOT / ".tools/conda/bin/actionlint", *WORKFLOWS)


@pytest.mark.act
def test_githubs_schemas():
    check(BIN / "check-jsonschema", "--builtin-schema", "vendor.github-actions", "action.yml")
    check(BIN / "check-jsonschema", "--builtin-schema", "vendor.github-workflows", *WORKFLOWS)
    check(BIN / "check-jsonschema", "--builtin-schema", "vendor.dependabot", ".github/dependabot.yml")


@pytest.mark.act
def test_zizmor():
    files = ["action.yml", ".github/dependabot.yml", *WORKFLOWS]
    check(BIN / "zizmor", "--offline", "--config", ".github/zizmor.yml", *files)


def test_the_step_that_runs_the_agent_is_not_given_the_token():
    assert [name for name, step in STEPS.items() if "github-token" in str(step)] == ["prepare", "Deliver the verdict"]


def test_every_input_reaches_the_code():
    assert set(re.findall(r"inputs\.([\w-]+)", str(STEPS["prepare"]["env"]))) == set(ACTION["inputs"])


def test_the_docs_list_every_input_and_output():
    manual = (ROOT / "docs/action.md").read_text(encoding="utf-8")

    def table(heading):
        section = manual.partition(f"## {heading}\n")[2].partition("\n## ")[0]
        return dict(re.findall(r"^\| `([\w-]+)` \| *(.*?) *\|", section, re.MULTILINE))

    defaults = {name: f"`{spec['default']}`" if spec["default"] else "" for name, spec in ACTION["inputs"].items()}
    assert table("Inputs") == defaults
    assert table("Outputs").keys() == ACTION["outputs"].keys()


def test_every_use_of_the_action_names_only_inputs_and_outputs_that_exist():
    workflows = [yaml.safe_load(path.read_text(encoding="utf-8")) for path in WORKFLOWS]
    for workflow in [*workflows, *snippets().values()]:
        for step in (step for job in workflow["jobs"].values() for step in job["steps"]):
            if step.get("uses") in ("OWNER/agenteval-action@v1", "./"):
                assert step.get("with", {}).keys() <= ACTION["inputs"].keys(), step
                outputs = re.findall(rf"steps\.{step.get('id')}\.outputs\.([\w-]+)", str(workflow))
                assert set(outputs) <= ACTION["outputs"].keys(), step


@pytest.mark.act
def test_the_docs_snippets_are_valid_workflows(tmp_path):
    for name, workflow in snippets().items():
        (tmp_path / name).write_text(yaml.safe_dump(workflow))
    files = sorted(tmp_path.iterdir())
    assert len(files) >= 9
    check(ROOT / ".tools/conda/bin/actionlint", *files)
    check(BIN / "check-jsonschema", "--builtin-schema", "vendor.github-workflows", *files)


def test_the_docs_give_each_starters_permissions():
    manual = (ROOT / "docs/action.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([\w-]+\.yml)` \|.*\| (.*) \|$", manual, re.MULTILINE)
    asked = {
        path.name: {
            f"`{scope}: {level}`"
            for job in yaml.safe_load(path.read_text(encoding="utf-8"))["jobs"].values()
            for scope, level in job["permissions"].items()
        }
        for path in STARTERS
    }
    assert {name: set(permissions.split(", ")) for name, permissions in rows} == asked


@pytest.mark.act  # for bash
def test_a_release_moves_the_major_tag_but_never_backwards(project, tmp_path):
    jobs = yaml.safe_load((ROOT / ".github/workflows/release.yml").read_text(encoding="utf-8"))["jobs"]
    origin = tmp_path / "origin"
    project.git("init", "--bare", origin)
    project.git("init")
    project.git("remote", "add", "origin", origin)

    def majors_after(tag):
        project.git("commit", "--allow-empty", "-m", tag)
        project.git("tag", "--annotate", "-m", "Notes", tag)
        script = jobs["publish"]["steps"][-1]["run"]
        subprocess.run(["bash", "-ec", script], env={**os.environ, "GITHUB_REF_NAME": tag}, check=True)
        return project.git("-C", origin, "tag", "--format=%(refname:short)=%(subject)").split()

    assert majors_after("v1.9.0") == ["v1=v1.9.0"]
    assert majors_after("v1.10.0") == ["v1=v1.10.0"]
    assert majors_after("v1.9.1") == ["v1=v1.10.0"]
    assert majors_after("v2.0.0") == ["v1=v1.10.0", "v2=v2.0.0"]


def test_one_action_is_pinned_to_one_commit_everywhere():
    text = "".join(path.read_text(encoding="utf-8") for path in [ROOT / "action.yml", *WORKFLOWS])
    pins = set(re.findall(r"uses: (actions/[\w-]+)[\w/]*@(\w+)", text))
    assert len(pins) == len(dict(pins)) > 0
