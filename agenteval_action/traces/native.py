"""Our own form of a run, read and written."""

from dataclasses import asdict, dataclass, field
from typing import Annotated, Any, Literal

from agenteval_action.errors import Location
from agenteval_action.files.core_schemas import fields_of
from agenteval_action.files.validation import validate
from agenteval_action.model.rules import Amount, Count, Many, Name, Text, under_key
from agenteval_action.model.run import Message, Run, Tokens, ToolCall
from agenteval_action.traces.builder import parse_arguments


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


@dataclass(slots=True)
class Envelope:
    """Our own keys. Beside `messages`, they override what the messages say."""

    case: Name | None = None
    trial: Count | None = None
    input: Any = None
    output: Any = None
    tool_calls: list[Annotated[_Call, under_key("name")]] | None = None
    conversation: list[Message] | None = None
    context: Many[Text] | None = None
    duration_ms: Amount | None = None
    cost_usd: Amount | None = None
    tokens: Annotated[Tokens, under_key("input", int)] | None = None
    model: Any = None
    error: Any = None
    mode: Any = None
    failure: str | None = None
    stale: str | None = None


OWN_KEYS = frozenset(fields_of(Envelope))
_MODES: dict[Any, Literal["script", "replay"]] = {"script": "script", "replay": "replay"}


def apply_own_keys(record: dict[str, Any], run: Run, location: Location) -> Run:
    own = validate(Envelope, {key: record[key] for key in OWN_KEYS.intersection(record)}, lambda _: location)
    for name in ("case", "trial", "conversation", "context", "duration_ms", "cost_usd", "tokens", "failure", "stale"):
        if (value := getattr(own, name)) is not None:
            setattr(run, name, value)
    for name in ("input", "output", "model"):
        if (value := getattr(own, name)) is not None:
            setattr(run, name, _text(value))
    if own.tool_calls is not None:
        run.tool_calls = [_tool_call(call) for call in own.tool_calls]
    if own.error:
        run.error = _text(own.error)
    run.mode = _MODES.get(str(own.mode), "live")
    run.metadata = {key: value for key, value in record.items() if key not in OWN_KEYS and key != "messages"}
    return run


def run_to_json(run: Run) -> dict[str, Any]:
    """What `read_run` turns back into the same run."""
    record = {name: getattr(run, name) for name in ("case", "trial", "input", "output")}
    record["tool_calls"] = [_call_to_json(call) for call in run.tool_calls]
    record |= {name: getattr(run, name) for name in ("duration_ms", "cost_usd", "model", "error")}
    record["tokens"] = run.tokens and asdict(run.tokens)
    record["conversation"] = [asdict(message) for message in run.conversation]
    record |= {name: value for name in ("context", "failure", "stale") if (value := getattr(run, name))}
    if run.mode != "live":
        record["mode"] = run.mode
    return record | {key: value for key, value in run.metadata.items() if key not in OWN_KEYS}


def _text(value: Any) -> str:
    return ToolCall("", result=value).result_text


def _tool_call(call: _Call) -> ToolCall:
    return ToolCall(
        call.name,
        None if call.arguments is None else parse_arguments(call.arguments),
        call.result,
        None if call.success_assumed else call.success,
        _text(call.error) if call.error else None,
        call.duration_ms,
        call.turn,
    )


def _call_to_json(call: ToolCall) -> dict[str, Any]:
    record = {name: getattr(call, name) for name in fields_of(ToolCall)} | {"success": not call.failed}
    return record | {"success_assumed": True} if call.success is None else record
