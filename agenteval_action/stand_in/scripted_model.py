"""A scripted model for a test of one's own."""

import os
import secrets
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from agenteval_action.errors import Location
from agenteval_action.files.validation import validate
from agenteval_action.model.case import Case
from agenteval_action.model.run import Run
from agenteval_action.model.stand_in import Script
from agenteval_action.stand_in.environment import agent_environment
from agenteval_action.stand_in.script import ScriptedTrial
from agenteval_action.stand_in.server import serving

Turn = dict[str, Any] | str


@dataclass(slots=True)
class _Turns:
    script: Script


class ScriptedModel:
    """Serves the turns on loopback while the `with` block lasts. A turn is as in a case's `script`, or just text."""

    environment: dict[str, str]  # points an agent's SDK here
    base_url: str  # for OpenAI and Anthropic clients alike

    def __init__(self, turns: Iterable[Turn] = ()) -> None:
        self._trial = ScriptedTrial(Case("scripted"))
        self._stack = ExitStack()
        self.script(*turns)

    def __enter__(self) -> "ScriptedModel":
        server = self._stack.enter_context(serving())
        token = secrets.token_hex(16)
        server.lanes[token] = self._trial.handle
        self.environment = agent_environment(f"{server.origin}/{token}", os.environ, keyless=True)
        self.base_url = self.environment["OPENAI_BASE_URL"]
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def script(self, *turns: Turn) -> "ScriptedModel":
        """Add turns after those that are there."""
        self._trial.turns += validate(_Turns, {"script": list(turns)}, lambda _: Location("ScriptedModel")).script
        return self

    @property
    def requests(self) -> list[Any]:
        """The JSON bodies that the model was sent, in order."""
        return [exchange.request for exchange in self._trial.exchanges]

    @property
    def run(self) -> Run:
        """The calls, results and answer so far."""
        return self._trial.finish(Run())
