import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import ROOT
from tests.support.project import Project

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def corpus():
    """A folder of public agent runs and trace samples, which the repository does not hold."""
    if not os.environ.get("AGENTEVAL_CORPUS"):
        pytest.skip("AGENTEVAL_CORPUS is not set")
    return Path(os.environ["AGENTEVAL_CORPUS"]).resolve()


@pytest.fixture(scope="session")
def sdk_python():
    """An interpreter with the real agent frameworks and nothing of ours."""
    python = ROOT / ".venv-sdk" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    assert python.exists(), "run `make test-slow`, which builds .venv-sdk"
    return python


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_SHA", raising=False)
    return Project(tmp_path, capsys)
