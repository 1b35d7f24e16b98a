import pytest

from agenteval_action.github.client import Client
from tests.support.fake_github import REPOSITORY, TOKEN, FakeGitHub


@pytest.fixture
def hub():
    with FakeGitHub() as fake:
        yield fake


@pytest.fixture
def pauses():
    return []


@pytest.fixture
def client(hub, pauses):
    return Client(hub.api_url, REPOSITORY, TOKEN, pauses.append)
