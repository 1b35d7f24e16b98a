from contextlib import contextmanager

import pytest

from agenteval_action.judges import caller
from agenteval_action.judges.engine import open_judge
from agenteval_action.masking import Masker
from agenteval_action.model.judge import JudgeSettings
from tests.support.fake_provider import OPENAI_MODEL, FakeProvider


@pytest.fixture
def provider():
    with FakeProvider() as provider:
        yield provider


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr(caller, "FIRST_BACKOFF", 0.001)
    monkeypatch.setattr(caller, "LONGEST_BACKOFF", 0.001)


@pytest.fixture
def judging(provider, tmp_path, quick_retries):
    """Opens a judge on `provider`. All that one test opens share a cache."""

    @contextmanager
    def opened(model=OPENAI_MODEL, secrets=(), **settings):
        settings = JudgeSettings(model, **{"api_base": provider.api_base(model)} | settings)
        with open_judge(settings, tmp_path, {}, Masker(secrets)) as judge:
            yield judge

    return opened
