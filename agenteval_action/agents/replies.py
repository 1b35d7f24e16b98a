"""Reads a reply: a run in any supported format, such a run among log lines, or a plain answer."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from agenteval_action.agents.driver import AgentFailure
from agenteval_action.errors import AgentEvalError, Location
from agenteval_action.files.json_text import parse_json
from agenteval_action.model.run import Run
from agenteval_action.traces import UnknownFormat, read_run

_PLACE = Location("the agent's reply")
_JSON_START = re.compile(r'\{\s*"|\[\s*\{')
_MOST_VALUES = 20_000
_MOST_BROKEN = 200
_LOG_KEYS = frozenset(("level", "levelname", "severity"))
# What is left of a run with calls when it is cut off, wrapped, or printed as a Python or JavaScript object.
_SIGN_OF_CALLS = re.compile(
    r"""(?:tool_calls|toolCalls)\\?["']?\s*[:=]\s*\[\s*[^\s\]]|(?:function_call|functionCall|toolUse)["']?\s*:\s*\{"""
    r"""|(?:type|kind)["']?\s*[:=]\s*["'](?:tool_use|tool[-_]call|function_call)["']"""
)


class Answer(NamedTuple):
    run: Run
    record: Any = None  # the JSON that it was read from


class _Value(NamedTuple):
    record: Any
    alone: bool  # no other text shares its lines
    fenced: bool  # in a Markdown code block


def read_reply(text: str, returned: bool = False) -> Answer | None:
    """None if the reply is empty. What a function `returned` has no logs in it."""
    text = text.removeprefix("\ufeff").strip()
    try:
        record = parse_json(text)
    except ValueError:
        answer = None if returned else _among_logs(text)
    else:
        if isinstance(record, str):  # as web frameworks send a plain answer
            return read_reply(record) if record.lstrip().startswith(("{", "[")) else _plain(record.strip())
        if record is None:
            return None
        if answer := read_record(record):
            return answer
    if not (answer and (answer.run.tool_calls or answer.run.error)) and _SIGN_OF_CALLS.search(text):
        raise AgentFailure(
            "the agent's reply mentions tool calls but is not a readable run; "
            'send one whole JSON value, such as {"output": ..., "tool_calls": [...]}, and log to stderr',
            text,
        )
    return answer or _plain(text)


def read_record(record: Any) -> Answer | None:
    """None if the JSON is no trace, and so is itself the answer."""
    if not isinstance(record, dict | list):
        return None
    try:
        return Answer(read_run(record, _PLACE), record)
    except UnknownFormat:
        return None
    except AgentEvalError as error:
        raise AgentFailure(f"the agent's reply cannot be read: {error.cause}. {error.remedy}") from None


def _plain(text: str) -> Answer | None:
    return Answer(Run(output=text.replace("\r\n", "\n"))) if text else None


def _among_logs(text: str) -> Answer | None:
    values = [value for value in _values(text) if isinstance(value.record, list) or not _is_log(value.record)]
    lines = [value.record for value in values if value.alone]
    if len(lines) > 1 and not any(map(_looks_whole, lines)):
        with suppress(AgentFailure):
            if answer := read_record(lines):  # one message or span a line
                return answer
    answers, doubt = [], None
    for value in values:
        try:
            answer = read_record(value.record)
        except AgentFailure as failure:
            if value.alone and _looks_whole(value.record):
                raise
            doubt = failure  # it may only be a log line about a call
            continue
        if answer is None:
            continue
        if answer.run.tool_calls and value.fenced:
            raise AgentFailure("the agent's reply has tool calls inside a Markdown fence; send the run as bare JSON")
        # Without calls, it may as well be a logged prompt or a part of the answer.
        if answer.run.tool_calls or (value.alone and (answer.run.output or "error" in value.record)):
            answers.append(answer)
    best = _fullest(answers) if answers else None
    if doubt and not (best and best.run.tool_calls):
        raise doubt
    return best


def _looks_whole(record: Any) -> bool:
    return isinstance(record, list) or "messages" in record or "output" in record


def _is_log(record: dict[str, Any]) -> bool:
    return bool(_LOG_KEYS & record.keys()) and not {"messages", "tool_calls"} & record.keys()


def _fullest(answers: list[Answer]) -> Answer:
    """The last run, of those with the most calls. Choosing it must lose no call."""
    if answers[-1].run.error:
        return answers[-1]
    best = max(answers[::-1], key=lambda answer: len(answer.run.tool_calls))
    calls = Counter(call.name for call in best.run.tool_calls)
    if any(Counter(call.name for call in answer.run.tool_calls) - calls for answer in answers):
        raise AgentFailure("the agent's reply holds several runs with different calls; send one, and log to stderr")
    return best


def _values(text: str) -> Iterator[_Value]:
    """The outermost JSON objects and lists."""
    skip_value = json.JSONDecoder(parse_int=len, parse_float=len).raw_decode
    position, found, broken, fenced = 0, 0, 0, False
    while match := _JSON_START.search(text, position):
        start = match.start()
        fenced ^= text.count("```", position, start) % 2 == 1
        found += 1
        if found > _MOST_VALUES or broken > _MOST_BROKEN:
            raise AgentFailure("the agent's reply holds too many pieces of JSON to find its run; log to stderr")
        try:
            position = skip_value(text, start)[1]
            record = parse_json(text[start:position])
        except (ValueError, RecursionError) as error:
            # A broken log line must not swallow the start of a run on the next one.
            stop = getattr(error, "pos", position)
            position = max(match.end(), text.rfind("\n", start, stop) + 1 or stop)
            broken += 1
            continue
        before = text[max(0, start - 80) : start].rpartition("\n")[2]
        after = text[position : position + 80].partition("\n")[0]
        yield _Value(record, not (fenced or (before + after).strip()), fenced)
