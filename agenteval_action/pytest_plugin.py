"""Fixtures for pytest. Every test session loads this file, so it imports the rest only when a fixture is used."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from agenteval_action.stand_in.scripted_model import ScriptedModel


@pytest.fixture
def scripted_model(monkeypatch: pytest.MonkeyPatch) -> Iterator["ScriptedModel"]:
    """A model on loopback that says what `.script(...)` gives it. Clients made during the test find it unaided."""
    from agenteval_action.stand_in.scripted_model import ScriptedModel

    with ScriptedModel() as model:
        for name, value in model.environment.items():
            monkeypatch.setenv(name, value)
        yield model


@pytest.fixture
def assert_no_leak() -> Callable[[object], None]:
    """Fails if a tool's result or error holds a stack trace, database error, path, connection string or credential."""
    from agenteval_action.assertions.checks import assert_no_leak

    return assert_no_leak
