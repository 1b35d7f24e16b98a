"""`action.yml`, the starter workflows and our own, as GitHub's schemas and two linters see them."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT
from tests.support.stages import ACTION, STEPS

STARTERS = sorted((ROOT / "templates/workflows").glob("*.yml"))
WORKFLOWS = [*STARTERS, *sorted((ROOT / ".github/workflows").glob("*.yml"))]
BIN = Path(sys.executable).parent


def check(*command):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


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


def test_starters_and_recipes_use_only_inputs_that_exist():
    for path in [*STARTERS, ROOT / "docs/recipes.md"]:
        text = path.read_text(encoding="utf-8")
        for indent, block in re.findall(r"agenteval-action@v1\n(?: +if:.*\n)?( +)with:\n((?:\1  .*\n)+)", text):
            assert set(re.findall(rf"^{indent}  ([\w-]+):", block, re.MULTILINE)) <= set(ACTION["inputs"]), path


def test_one_action_is_pinned_to_one_commit_everywhere():
    text = "".join(path.read_text(encoding="utf-8") for path in [ROOT / "action.yml", *WORKFLOWS])
    pins = set(re.findall(r"uses: (actions/[\w-]+)[\w/]*@(\w+)", text))
    assert len(pins) == len(dict(pins)) > 0
