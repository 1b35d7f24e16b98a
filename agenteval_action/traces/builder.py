"""Assembles a run from messages, calls and results, in the order that a reader meets them."""

from collections.abc import Mapping
from typing import Any, Literal

from agenteval_action import limits
from agenteval_action.errors import LimitExceeded, UnreadableTrace
from agenteval_action.model.run import Message, Run, Tokens, ToolCall, as_text
from agenteval_action.traces.values import (
    ACCOUNTING_KEYS,
    amount,
    model_in,
    parse_arguments,
    tokens_in,
    total_tokens,
)

Role = Literal["system", "user", "assistant"]


def too_many_calls() -> LimitExceeded:
    return LimitExceeded(f"the run has more than the limit of {limits.CALLS_PER_RUN:,} calls", "Split it.")


class RunBuilder:
    __slots__ = ("_open", "_waiting", "calls", "replied", "reply_id", "role", "run", "turn", "usage")

    def __init__(self) -> None:
        self.run = Run()
        self.calls: list[tuple[Any, ToolCall]] = []  # each with its id
        self.turn = -1
        self.role: Role | None = None  # who is speaking; nobody, after a result
        self.replied = False
        self.reply_id: Any = None
        self._open: Message | None = None
        self._waiting: list[tuple[Any, ToolCall]] = []
        self.usage: dict[Any, Tokens] = {}

    def begin(self, role: Role, *, same_turn: bool = False) -> None:
        """Start a message. With `same_turn` it goes on from the one before, if that had the same speaker."""
        if not same_turn or role != self.role:
            self.turn += 1
        self.role, self._open = role, None
        if role == "assistant":
            self.replied = True

    def say(self, role: Role, text: Any) -> None:
        if not text:
            return
        if not isinstance(text, str):
            raise TypeError("a message's text is not a string")
        if role != self.role:
            self.begin(role)
        if self._open is None:
            if text.isspace():
                return
            self._open = Message(role, text, self.turn)
            self.run.conversation.append(self._open)
        else:
            # A model's text is split anywhere, as around a citation. A person's parts are separate pieces.
            self._open.text += text if role == "assistant" else f"\n{text}"

    def call(self, name: Any, arguments: Any, call_id: Any = None, *, by_user: bool = False) -> ToolCall:
        """A simulated user's own call takes its result, and is left out of the run."""
        if not name or not isinstance(name, str):
            raise UnreadableTrace("a tool call has no name", "Log each call with its tool's name.")
        if self.role != "assistant" and not by_user:
            self.begin("assistant")
        call = ToolCall(name, parse_arguments(arguments), None, None, None, None, self.turn)
        entry = (call_id, call)
        self._waiting.append(entry)
        if not by_user:
            self.calls.append(entry)
            if len(self.calls) > limits.CALLS_PER_RUN:
                raise too_many_calls()
        return call

    def answer(self, result: Any, call_id: Any = None, name: Any = None, success: bool | None = None) -> ToolCall:
        """Give a result to its call. Ids repeat in real logs, so the latest turn's first waiting call wins."""
        waiting = self._waiting
        if len(waiting) == 1 and call_id and waiting[0][0] == call_id:
            call = waiting.pop()[1]
        else:
            call = self._take_waiting(call_id, name) or self.unasked(call_id, name)
        call.result, call.success = result, success
        self.role = None
        return call

    def _take_waiting(self, call_id: Any, name: Any) -> ToolCall | None:
        found = None
        for index in reversed(range(len(self._waiting))):
            waiting_id, call = self._waiting[index]
            if found is not None and call.turn != self._waiting[found][1].turn:
                break
            if (waiting_id == call_id) if (waiting_id and call_id) else (not name or name == call.name):
                found = index
        return None if found is None else self._waiting.pop(found)[1]

    def unasked(self, call_id: Any, name: Any) -> ToolCall:
        """The call for a result that none is waiting for: a long-running tool reports more than once."""
        if call_id and (earlier := [call for earlier_id, call in self.calls if earlier_id == call_id]):
            return earlier[-1]
        raise UnreadableTrace(
            f"the tool result `{call_id or name or 'with no id'}` answers no call",
            "Log the assistant message that made the call too; without it the call cannot be checked.",
        )

    def take_as_answer(self, call: ToolCall) -> None:
        """Frameworks get a structured answer by offering the model a tool for it. That call is the answer."""
        self.calls = [entry for entry in self.calls if entry[1] is not call]
        self.begin("assistant")
        self.say("assistant", as_text(call.arguments))

    def account(self, reply: Mapping[str, Any], reply_id: Any = None) -> None:
        """Note a model reply's tokens and model. A reply that is logged in pieces repeats its id, and counts once."""
        if ACCOUNTING_KEYS.isdisjoint(reply):
            return
        if tokens := tokens_in(reply):
            self.usage[reply_id or len(self.usage)] = tokens
        self.run.model = self.run.model or model_in(reply)

    def forget_conversation(self) -> None:
        """For a log of model calls, where each request tells the story so far again."""
        self.run.conversation, self.calls, self._waiting, self.role = [], [], [], None

    def spend(self, cost_usd: Any) -> None:
        if (cost := amount(cost_usd)) is not None:
            self.run.cost_usd = (self.run.cost_usd or 0) + cost

    def finish(self) -> Run:
        run = self.run
        run.tool_calls = [call for _, call in self.calls]
        for message in run.conversation:
            if message.role == "user" and run.input is None:
                run.input = message.text
        if not run.output:
            for message in reversed(run.conversation):
                if message.role == "assistant":
                    run.output = message.text
                    break
        if self.usage:
            run.tokens = run.tokens or total_tokens(self.usage.values())
        return run


class Excerpt(RunBuilder):
    """Part of a conversation, in which a result may lack its call."""

    __slots__ = ()

    def unasked(self, call_id: Any, name: Any) -> ToolCall:
        self.calls.append((call_id, call := ToolCall("")))
        return call
