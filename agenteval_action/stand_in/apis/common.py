"""What the stand-in needs to know about a model API."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, Protocol

from agenteval_action.model.run import Tokens
from agenteval_action.model.stand_in import ScriptTurn

Json = dict[str, Any]


class Item(NamedTuple):
    """One entry in the history that a request carries."""

    role: Literal["system", "user", "assistant", "tool"]
    text: str
    wire: Any  # as it was sent
    call_id: str = ""
    failed: bool = False


class Api(Protocol):
    PATH: str
    HISTORY_KEYS: tuple[str, ...]

    def history(self, request: Json) -> list[Item]: ...

    def scripted(self, turn: ScriptTurn, number: int, request: Json) -> Json:
        """The response that says a script's turn."""

    def events(self, response: Json, request: Json) -> Iterator[Json | str]:
        """A whole response as a stream."""

    def assemble(self, events: list[Json]) -> Json | None:
        """A stream as a whole response, or None if it was cut off."""

    def call_ids(self, response: Json) -> list[str]:
        """The calls that the agent has to answer."""

    def messages(self, response: Json, results: list[Item]) -> list[Json]:
        """The response and the results of its calls, for `traces` to read."""

    def tokens(self, usage: Json) -> Tokens: ...


def text_of(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(map(text_of, content))
    if isinstance(content, dict):
        return str(content.get("text", content.get("refusal", f"[{content.get('type', 'data')}]")))
    return "" if content is None else str(content)


def spoken(message: Json) -> Item:
    role = message["role"]
    return Item(role if role in ("user", "assistant") else "system", text_of(message.get("content")), message)
