"""Joins an agent's answers, one for each of the user's turns, into one run."""

from contextlib import suppress
from typing import Any

from agenteval_action.agents.driver import AgentFailure
from agenteval_action.agents.replies import Answer, read_record
from agenteval_action.model.run import Message, Run, Tokens, ToolCall


class Conversation:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.history: list[dict[str, str]] = []
        self._messages: list[Any] = []  # as the agent last sent them
        self._next_turn = 0

    def add(self, said: str, answer: Answer, measured_ms: float) -> None:
        first, run = not self.history, self.run
        part = self._new_messages(answer)
        asked = self._find_question(said, part)
        if asked and not first:
            self._drop_before(asked, part)
        self._append(part, None if asked else said)

        run.output, run.error, run.model = part.output, part.error, part.model or run.model
        run.context += [passage for passage in part.context if passage not in run.context]
        run.metadata |= part.metadata
        run.warnings += part.warnings
        run.duration_ms = (run.duration_ms or 0) + (measured_ms if part.duration_ms is None else part.duration_ms)
        if first:
            run.cost_usd, run.tokens = part.cost_usd, part.tokens
        else:
            run.cost_usd = None if run.cost_usd is None or part.cost_usd is None else run.cost_usd + part.cost_usd
            old, new = run.tokens, part.tokens
            run.tokens = old and new and Tokens(old.input + new.input, old.output + new.output)
        self.history += [{"role": "user", "content": said}, {"role": "assistant", "content": part.output}]

    def _new_messages(self, answer: Answer) -> Run:
        """If the agent's list of messages only grew, read the new ones alone, so that usage too is counted once."""
        record = answer.record if isinstance(answer.record, dict) else {"messages": answer.record}
        earlier, messages = self._messages, record.get("messages")
        self._messages = messages if isinstance(messages, list) else []
        if earlier and len(self._messages) > len(earlier) and self._messages[: len(earlier)] == earlier:
            with suppress(AgentFailure):  # they may answer a call from before
                if rest := read_record(record | {"messages": self._messages[len(earlier) :]}):
                    return rest.run
        return answer.run

    def _find_question(self, said: str, part: Run) -> Message | None:
        """The message of this turn's user, which the agent may have reworded."""
        users = [message for message in part.conversation if message.role == "user"]
        if not self.history:
            return next(iter(users), None)
        after_last_answer = [
            message
            for before, message in zip(part.conversation, part.conversation[1:], strict=False)
            if (before.role, before.text, message.role) == ("assistant", self.run.output, "user")
        ]
        found = (
            [message for message in users if message.text.strip() == said.strip()]
            or after_last_answer
            or [message for message in users if said in message.text]
        )
        return found[-1] if found else None

    def _drop_before(self, asked: Message, part: Run) -> None:
        """Leave out the earlier turns that the answer repeats. A call that we have not seen yet always stays."""
        seen, calls = list(self.run.tool_calls), []
        for call in part.tool_calls:
            repeated = call.turn is not None and call.turn < asked.turn
            known = [old for old in seen if old.name == call.name] if repeated else []
            if not known:
                calls.append(call)
                continue
            old = next((old for old in known if old.arguments == call.arguments), known[0])
            seen.remove(old)
            if old.result is None:  # it was waiting for the user's approval
                old.result, old.success, old.error = call.result, call.success, call.error
        kept = [message for message in part.conversation if message.turn >= asked.turn]
        if _says(part.conversation, part.output) and not _says(kept, part.output):
            part.output = ""
        part.tool_calls, part.conversation = calls, kept

    def _append(self, part: Run, question: str | None) -> None:
        """Number the part's turns on from ours. Calls without a number follow each other, before the final answer."""
        messages = list(part.conversation)
        numbered: list[Message | ToolCall] = [*messages, *(call for call in part.tool_calls if call.turn is not None)]
        loose = [call for call in part.tool_calls if call.turn is None]
        steps: dict[int | None, list[Message | ToolCall]] = {}
        for item in sorted(numbered, key=lambda item: item.turn or 0):
            steps.setdefault(item.turn, []).append(item)
        turns = list(steps.values())
        end = len(turns) - bool(messages and messages[-1].role == "assistant")
        turns[end:end] = [[call] for call in loose]
        if question:
            messages.insert(0, Message("user", question, 0))
            turns.insert(0, [messages[0]])
        if part.output and not _says(messages, part.output):
            messages.append(Message("assistant", part.output, 0))
            turns.append([messages[-1]])
        for items in turns:
            for item in items:
                item.turn = self._next_turn
            self._next_turn += 1
        self.run.conversation += messages
        self.run.tool_calls += part.tool_calls


def _says(messages: list[Message], text: str) -> bool:
    return any(message.role == "assistant" and message.text == text for message in messages)
