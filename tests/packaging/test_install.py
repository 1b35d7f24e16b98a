import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.install
SCRIPTS = "Scripts" if os.name == "nt" else "bin"


def sh(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree, as a user would clone it."""
    copy = tmp_path_factory.mktemp("repository")
    for name in sh("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    sh("git", "init", "-q", cwd=copy)
    sh("git", "add", ".", cwd=copy)
    sh("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "All", cwd=copy)
    return copy


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(repository, tmp_path, source):
    sh(sys.executable, "-m", "venv", tmp_path / "env")
    pip, agenteval = (tmp_path / "env" / SCRIPTS / name for name in ("pip", "agenteval"))
    if source == "wheel":
        sh(pip, "wheel", "--quiet", "--no-deps", "--wheel-dir", tmp_path, repository)
        sh(pip, "install", "--quiet", *tmp_path.glob("*.whl"))
    else:
        sh(pip, "install", "--quiet", f"git+{repository.as_uri()}")
    packages = {package["name"] for package in json.loads(sh(pip, "list", "--format=json"))} - {"pip", "setuptools"}
    assert len(packages - {"colorama"}) <= 22

    fresh = tmp_path / "fresh"
    fresh.mkdir()
    sh(agenteval, "init", cwd=fresh)
    assert "Passed" in sh(agenteval, "run", cwd=fresh)
    assert list((fresh / ".github/workflows").iterdir())
    example = shutil.copytree(ROOT / "examples/support", tmp_path / "support")
    sh(agenteval, "run", cwd=example)
    assert "Passed: 5 cases" in (example / "agenteval-results/summary.md").read_text(encoding="utf-8")
    assert (example / "agenteval-results/report.html").stat().st_size > 10_000
