"""Assembles a run from messages, calls and results, in the order that a reader meets them."""

from typing import Any, Literal

from agenteval_action.errors import UnreadableTrace
from agenteval_action.files.json_text import parse_json
from agenteval_action.model.run import Message, Run, ToolCall


def parse_arguments(sent: Any) -> dict[str, Any] | str:
    """An object, or the text that the model sent if that is not one."""
    if isinstance(sent, dict):
        return sent
    if sent is None or sent == "":
        return {}
    if not isinstance(sent, str):
        return str(sent)
    try:
        parsed = parse_json(sent)
    except ValueError:
        return sent
    return parsed if isinstance(parsed, dict) else sent


class RunBuilder:
    def __init__(self) -> None:
        self.run = Run()
        self._turn = -1
        self._unanswered: list[tuple[Any, ToolCall]] = []

    def next_turn(self) -> None:
        self._turn += 1

    def say(self, role: Literal["system", "user", "assistant"], text: str) -> None:
        if not text:
            return
        self.run.conversation.append(Message(role, text, self._turn))
        if role == "assistant":
            self.run.output = text
        elif role == "user" and self.run.input is None:
            self.run.input = text

    def call(self, name: Any, arguments: Any, call_id: Any = None) -> ToolCall:
        if not name or not isinstance(name, str):
            raise UnreadableTrace("a tool call has no name", "Log each call with its tool's name.")
        call = ToolCall(name, parse_arguments(arguments), turn=self._turn)
        self.run.tool_calls.append(call)
        self._unanswered.append((call_id, call))
        return call

    def user_call(self, name: Any, call_id: Any) -> None:
        """A simulated user's own call: it takes its result, and is not the agent's."""
        self._unanswered.append((call_id, ToolCall(name, turn=self._turn)))

    def answer(self, result: Any, call_id: Any = None, name: Any = None, success: bool | None = None) -> None:
        """Give a result to its call. Ids repeat in real logs, so the latest turn's first waiting call wins."""
        found = None
        for index in reversed(range(len(self._unanswered))):
            waiting_id, call = self._unanswered[index]
            if found is not None and call.turn != self._unanswered[found][1].turn:
                break
            if waiting_id == call_id if waiting_id and call_id else name in (None, call.name):
                found = index
        if found is None:
            raise UnreadableTrace(
                f"the tool result `{call_id or name}` answers no call",
                "Log the assistant message that made the call too; without it the call cannot be checked.",
            )
        call = self._unanswered.pop(found)[1]
        call.result, call.success = result, success
