import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT


@pytest.fixture
def example(project):
    shutil.copytree(ROOT / "examples/support", project.root, dirs_exist_ok=True)
    return project


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_demo_passes_a_release_and_blocks_a_change(project):
    demo = subprocess.run([sys.executable, ROOT / "examples/demo.py"], capture_output=True, encoding="utf-8")
    assert demo.returncode == 0, demo.stdout + demo.stderr
    assert "Passed: 5 cases" in demo.stdout and "Blocked: 1 of 5 cases got worse" in demo.stdout


def test_the_unit_tests_pass(example):
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_wiring_suite_guards_the_admission_of_a_failure(example):
    assert example.run("wiring.yml").code == 0
    edit(example.root / "agent.py", "if failed:", "if False:")
    assert ("floor", "a-failed-tool-is-admitted", "code_output") in example.run("wiring.yml").violations


def test_an_edited_prompt_is_stale(example):
    edit(example.root / "agent.py", "furniture shop.", "furniture shop. Be brief.")
    outcome = example.run()
    assert outcome.code == 3 and "Be brief." in outcome.summary and "agenteval record" in outcome.summary
