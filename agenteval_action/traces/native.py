"""Our own form of a run, read and written."""

import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Annotated, Any

from agenteval_action import limits
from agenteval_action.errors import Location, UnreadableTrace
from agenteval_action.files.core_schemas import fields_of
from agenteval_action.files.validation import validate
from agenteval_action.model.rules import Amount, Count, Name, Points, Shorthand, under_key
from agenteval_action.model.run import Message, Run, Tokens, ToolCall, as_text
from agenteval_action.model.stand_in import Mode
from agenteval_action.traces.builder import too_many_calls
from agenteval_action.traces.unknown import key_with_calls, tells_what_happened
from agenteval_action.traces.values import first, parse_arguments, tokens_of


@dataclass(slots=True)
class _Call:
    name: Name
    arguments: Any = field(default_factory=dict)
    result: Any = None
    success: bool | None = None
    success_assumed: bool = False
    error: Any = None
    duration_ms: Amount | None = None
    turn: int | None = None
    id: Any = None


def _expand_call(call: Any) -> Any:
    if not isinstance(call, dict):
        return {"name": call, "arguments": None}
    if isinstance(call.get("function"), dict):  # as OpenAI's SDK gave it
        return {key: value for key, value in call.items() if key not in ("function", "type")} | call["function"]
    return call


@dataclass(slots=True)
class _Remembered:
    """Under one key, since logs have their own uses for words such as `mode` and `failure`."""

    mode: Mode = "live"
    failure: str | None = None
    stale: str | None = None
    rerun: bool = False
    unmasked_scores: dict[str, Points | None] | None = None


@dataclass(slots=True)
class _Checked:
    agenteval: _Remembered | None = None
    case: Name | None = None
    trial: Count | None = None
    tool_calls: list[Annotated[_Call, Shorthand(_expand_call, str)]] | None = None
    conversation: list[Message] | None = None
    duration_ms: Amount | None = None
    cost_usd: Amount | None = None
    tokens: Annotated[Tokens, under_key("input", int)] | None = None


def _passages(context: Any) -> list[str]:
    items = context if isinstance(context, list) else [context]
    return [as_text(first(item, "page_content", "text") or item if isinstance(item, dict) else item) for item in items]


_CONVERTED: dict[str, Callable[[Any], Any]] = {
    "input": as_text,
    "output": as_text,
    "model": as_text,
    "context": _passages,
    "error": lambda error: as_text(error) if error else None,
}
_RECORD_KEY = r"(?i)tool|step|trace|traj|event|history|span|calls|observ|child|item|turn|log"
_ANSWER_KEY = r"(?i)(?:(?:final|agent|model|actual)_?)?(?:answer|response|reply|completion|output)(?:_?text)?"
_STEP_KEYS = ("tool", "tool_name", "action_input")
_SHARED_KEYS = ("conversation", "context")
OWN_KEYS = frozenset({*fields_of(_Checked), *_CONVERTED})


def apply_own_keys(record: dict[str, Any], run: Run, location: Location) -> None:
    """Our own keys override what a trace says, and the others become metadata."""
    checked = {}
    for key, value in record.items():
        if key not in OWN_KEYS or (key in _SHARED_KEYS and not _is_ours(key, value)):
            run.metadata[key] = value
        elif value is None:
            continue
        elif key in _CONVERTED:
            if (converted := _CONVERTED[key](value)) is not None:
                setattr(run, key, converted)
        elif key == "case" and value and isinstance(value, str):
            run.case = value  # often the only own key, and then there is no validator to build
        elif key == "tokens" and isinstance(value, dict) and (tokens := tokens_of(value)):
            run.tokens = tokens
        elif key == "trial" and re.fullmatch(r"\d{1,9}(\.0)?", str(value)):
            run.trial = int(float(value))  # a data frame writes 2.0, and a span attribute may be "2"
        else:
            checked[key] = value
    if checked:
        own = validate(_Checked, checked, lambda _: location)
        for key in checked.keys() - {"tool_calls", "agenteval"}:
            setattr(run, key, getattr(own, key))
        for key in fields_of(_Remembered) if own.agenteval else ():
            setattr(run, key, getattr(own.agenteval, key))
        if own.tool_calls:
            if len(own.tool_calls) > limits.CALLS_PER_RUN:
                raise too_many_calls()
            run.tool_calls = [_tool_call(call) for call in own.tool_calls]


def _is_ours(key: str, value: Any) -> bool:
    """Logs also use these keys for an id, their own messages or a request's settings."""
    if key == "context":
        return not isinstance(value, dict)
    return isinstance(value, list) and all(isinstance(message, dict) and "turn" in message for message in value)


def refuse_misplaced_keys(record: dict[str, Any], *, has_trace: bool) -> None:
    """For a run with no calls: they must not be sitting under some other key."""
    others = {key: value for key, value in record.items() if key not in OWN_KEYS or key == "conversation"}
    key = key_with_calls(others, deep=not has_trace)
    if has_trace:
        # Only keys that are named like a record of the run: a benchmark's wrapper has its right answers under others.
        key = key or key_with_calls({key: value for key, value in others.items() if re.search(_RECORD_KEY, key)})
    else:
        key = key or next((key for key, value in others.items() if _could_be_calls(key, value)), None)
    if key:
        raise UnreadableTrace(
            f"the run has no `tool_calls`, but `{key}` looks like its calls",
            "Did you mean `tool_calls` or `messages`? Rename it, or map it with `runs.fields`. "
            f"If `{key}` is something else, add `tool_calls: []`.",
        )


def answer_key(record: dict[str, Any]) -> str | None:
    """A key that looks as if it held the answer."""
    for key, value in record.items():
        if _resembles(key, "output") or (value and isinstance(value, str) and re.fullmatch(_ANSWER_KEY, key)):
            return key
    return None


def refuse_misspelt_output(record: dict[str, Any]) -> None:
    """An answer that went unseen would pass every check of what it must not say."""
    if key := answer_key(record):
        raise UnreadableTrace(
            f"the run has no `output`, but has `{key}`",
            "Did you mean `output`? Rename it, or map it with `runs.fields`. "
            f'If `{key}` is no answer, add `output: ""`.',
        )


def _could_be_calls(key: str, value: Any) -> bool:
    if not isinstance(value, list | dict | str) or not tells_what_happened(key):
        return False
    if _resembles(key, "toolcalls"):
        return True
    if isinstance(value, list) and any(isinstance(step, dict) and first(step, *_STEP_KEYS) for step in value):
        return True
    named_so = re.search(r"(?i)tool|(?<![a-z])calls|^(actions|functions|trajectory)$", key)
    return bool(value and named_so) and isinstance(value, list) and not _is_definition(value[0])


def _is_definition(tool: Any) -> bool:
    tool = tool.get("function", tool) if isinstance(tool, dict) else None
    return isinstance(tool, dict) and first(tool, "description", "input_schema", "inputSchema") is not None


@lru_cache(maxsize=1024)
def _resembles(key: str, own: str) -> bool:
    from difflib import SequenceMatcher

    return SequenceMatcher(None, re.sub(r"[\W_]", "", key[:40].lower()), own).ratio() > 0.82


def run_to_json(run: Run) -> dict[str, Any]:
    """What `read_run` turns back into the same run."""
    record = {name: getattr(run, name) for name in ("case", "trial", "input", "output")}
    record["tool_calls"] = [_call_to_json(call) for call in run.tool_calls]
    record |= {name: getattr(run, name) for name in ("duration_ms", "cost_usd", "model", "error")}
    record["tokens"] = run.tokens and asdict(run.tokens)
    record["conversation"] = [{"role": said.role, "text": said.text, "turn": said.turn} for said in run.conversation]
    remembered = {key: value for key, f in fields_of(_Remembered).items() if (value := getattr(run, key)) != f.default}
    record |= {key: value for key, value in (("context", run.context), ("agenteval", remembered)) if value}
    return record | {key: value for key, value in run.metadata.items() if key not in OWN_KEYS and key != "messages"}


def _tool_call(call: _Call) -> ToolCall:
    success = None if call.success_assumed else call.success
    error = as_text(call.error) if call.error else None
    return ToolCall(
        call.name, parse_arguments(call.arguments), call.result, success, error, call.duration_ms, call.turn
    )


def _call_to_json(call: ToolCall) -> dict[str, Any]:
    record = {name: getattr(call, name) for name in fields_of(ToolCall)} | {"success": not call.failed}
    return record | {"success_assumed": True} if call.success is None else record
