"""Builds a run from model traffic.

Requests repeat the history, so calls are taken from the model's replies alone, and a request only adds the results
of waiting calls and what was said after the model last spoke. Examples in a prompt are therefore not calls.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from agenteval_action.errors import Location
from agenteval_action.files.json_text import parse_json
from agenteval_action.model.case import Case
from agenteval_action.model.run import Message, Run, Tokens, ToolCall
from agenteval_action.stand_in.apis.common import Item
from agenteval_action.stand_in.exchange import MALFORMED, Exchange
from agenteval_action.traces import read_run

# How frameworks tell the model that a tool failed, on APIs that have no flag for it.
_FAILURE = re.compile(
    r"\AAn error occurred while (?:running the tool|parsing tool arguments)"  # OpenAI Agents
    r"|\AError: (?:Function failed|Argument parsing failed|Requested function \")"  # Microsoft Agent Framework
    r"|\AError: \S+ is not a valid tool, try one of"  # LangGraph
    r"|\n Please fix (?:your mistakes|the error and try again)\.\Z"  # LangGraph
    r"|\n\nFix the errors and try again\.\Z"  # Pydantic AI; newer versions send `{"error": ...}`
)


@dataclass(slots=True)
class _Step:
    exchange: Exchange
    heard: list[Item]
    waiting: list[str]  # the ids of its calls that have no result yet
    results: list[Item] = field(default_factory=list)
    answered_at: int = 0  # the step that brought the last of them
    nested: bool = False  # made inside a tool call, as a sub-agent's are: nothing in it was said by or to the user


def add_traffic(run: Run, model_calls: Sequence[Exchange], case: Case, stopped: bool) -> None:
    """Put what the traffic shows into the agent's own run, whose answer stands."""
    if not model_calls:
        return
    reported, run.tool_calls, run.conversation = run.tool_calls, [], []
    turn, last_answer = 0, ""
    for step in _steps(model_calls, case, stopped):
        spoken = {message.text.strip() for message in run.conversation if message.role != "user"}
        for item in () if step.nested else step.heard:
            if item.role != "tool" and (item.role == "user" or item.text.strip() not in spoken):
                run.conversation.append(Message(item.role, item.text, turn))
                turn += 1
        reply = _read_reply(step)
        if reply.output and not step.nested:
            last_answer = reply.output
            run.conversation.append(Message("assistant", reply.output, turn))
        for call in reply.tool_calls:
            call.turn = turn
            if call.success is None and _reads_as_failure(call.result_text):
                call.success = False
        run.tool_calls += reply.tool_calls
        turn += 1
    _add_reported(run.tool_calls, reported)
    if run.output.strip() not in ("", last_answer.strip()):
        run.conversation.append(Message("assistant", run.output, turn))
    run.output = run.output or last_answer
    run.input = run.input or next((message.text for message in run.conversation if message.role == "user"), None)
    answered = [exchange for exchange in model_calls if exchange.response is not None]
    if answered:
        run.model = answered[-1].response.get("model") or answered[-1].request.get("model")
        run.tokens = _tokens(answered) or run.tokens


def _steps(model_calls: Sequence[Exchange], case: Case, stopped: bool) -> list[_Step]:
    steps: list[_Step] = []
    answered: set[str] = set()
    seen: set[int] = set()
    for number, exchange in enumerate(model_calls):
        callers = [step for step in reversed(steps) if step.waiting]
        # From the end, because some providers use the same ids in every turn.
        for item in reversed(exchange.history):
            if item.role == "tool" and (caller := next((c for c in callers if item.call_id in c.waiting), None)):
                caller.waiting.remove(item.call_id)
                caller.results.insert(0, item)
                caller.answered_at = number
                answered.add(item.call_id)
        waiting = exchange.api.call_ids(exchange.response) if exchange.api and exchange.response is not None else []
        steps.append(_Step(exchange, _newly_said(exchange, answered, seen), waiting))
    busy_until = 0
    for number, step in enumerate(steps):
        if any(item.role == "user" and item.text in (case.turns or ()) for item in step.heard):
            busy_until = 0
        step.nested = number < busy_until
        busy_until = max(busy_until, len(steps) if stopped and step.waiting else step.answered_at)
    return steps


def _newly_said(exchange: Exchange, answered: set[str], seen: set[int]) -> list[Item]:
    """The instructions; and, unless another request showed them, the user's latest words and what they answer."""
    instructions: list[Item] = []
    latest: list[Item] = []
    before: Item | None = None
    place = hash(str(exchange.request.get("previous_response_id")))
    for item in exchange.history:
        if item.role == "system":
            instructions.append(item)
            continue
        place = hash((place, item.role, item.text))
        if item.role == "tool" and item.call_id in answered:
            latest = []  # the model has acted on them, even if a trimmed history hides that they are old
        elif item.role == "user":
            if before and before.role == "assistant":
                latest = [] if place in seen else [before]
            latest += [] if place in seen else [item]
        seen.add(place)
        before = item
    return [item for item in (*instructions, *latest) if item.text]


def _read_reply(step: _Step) -> Run:
    api, response = step.exchange.api, step.exchange.response
    if not api or response is None:
        return Run()
    reply = read_run({"messages": api.messages(response, step.results)}, Location(step.exchange.path))
    for call in list(reply.tool_calls):
        # Pydantic AI asks for a structured answer in the form of a call.
        if call.name.startswith("final_result") and call.result in (None, "Final result processed."):
            reply.tool_calls.remove(call)
            reply.output = json.dumps(call.arguments, ensure_ascii=False)
    return reply


def _reads_as_failure(result: str) -> bool:
    if result.startswith('{"error"'):
        with suppress(ValueError):
            wrapper = parse_json(result)
            return len(wrapper) == 1 and bool(wrapper["error"])
    return bool(_FAILURE.search(result))


def _add_reported(calls: list[ToolCall], reported: list[ToolCall]) -> None:
    """An instrumented agent knows more: how its calls ended, and the calls that no model asked for."""
    unpaired = list(calls)
    for same_arguments in (True, False):
        left = []
        for own in reported:
            fits = (c for c in unpaired if c.name == own.name and (not same_arguments or c.arguments == own.arguments))
            if (call := next(fits, None)) is None:
                left.append(own)
                continue
            unpaired = [other for other in unpaired if other is not call]
            call.duration_ms = own.duration_ms
            call.result = own.result if call.result is None else call.result
            if own.failed:
                call.success, call.error = False, own.error
        reported = left
    calls += [replace(own, turn=None) for own in reported]


def _tokens(answered: list[Exchange]) -> Tokens | None:
    """Unknown if any reply leaves its count out, as a chat stream does unless asked."""
    try:
        counts = [exchange.api.tokens(exchange.response["usage"]) for exchange in answered if exchange.api]
        return Tokens(sum(count.input for count in counts), sum(count.output for count in counts))
    except MALFORMED:
        return None
