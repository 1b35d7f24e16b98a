import os

import pytest

from tests.support import shop
from tests.support.act import Act, missing_tools
from tests.support.fake_github import FakeGitHub
from tests.support.stages import Stages
from tests.support.workflow import Project


@pytest.fixture
def hub(request):
    # Checking each reply is slow, so the quick tests leave it to those marked `act`, which use the same routes.
    with FakeGitHub(checked=request.node.get_closest_marker("act") is not None) as fake:
        yield fake


@pytest.fixture
def project(hub, tmp_path, monkeypatch):
    project = Project(hub, tmp_path / "repository")
    monkeypatch.chdir(project.folder)
    return project


@pytest.fixture
def action(project, tmp_path):
    """The action in this process, on a repository that holds the shop suite."""
    project.write(shop.FILES)
    project.merge()
    return Stages(project, tmp_path)


@pytest.fixture
def release(action, project, hub):
    """v1, published with a baseline."""
    release = hub.add_release("v1", draft=True)
    assert action.step(project.on_main(), publish_baseline="v1").code == 0
    hub.publish(release)
    return release


@pytest.fixture(autouse=True)
def _tools(request):
    if request.node.get_closest_marker("act") and (missing := missing_tools()):
        give_up = pytest.fail if os.environ.get("AGENTEVAL_REQUIRE_TOOLS") else pytest.skip
        give_up(f"`.ci/run` installs what is missing: {', '.join(missing)}")


@pytest.fixture
def act(project, tmp_path):
    return Act(project, tmp_path)
