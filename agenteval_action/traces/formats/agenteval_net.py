"""The agent and workflow traces that AgentEval for .NET records."""

from agenteval_action.model.run import ToolCall, as_text
from agenteval_action.traces.builder import RunBuilder
from agenteval_action.traces.formats.recognition import Node
from agenteval_action.traces.values import amount, first, parse_arguments, tokens_of

_TYPES = ("request", "response", "toolcall", "streamchunk")
_SCOPES = ("agentinvocation", "chatturn", "toolexecution")


def read(builder: RunBuilder, trace: Node) -> None:
    if "entries" in trace:
        _read_entries(builder, trace["entries"])
    else:
        builder.say("user", trace.get("originalPrompt"))
        for step in trace["steps"]:
            _read_response(builder, step, step.get("output"))
        builder.run.output = as_text(trace.get("finalOutput"))
    performance = trace.get("performance") or {}
    totals = {"input": performance.get("totalPromptTokens"), "output": performance.get("totalCompletionTokens")}
    builder.run.tokens = tokens_of(totals) if any(totals.values()) else None
    builder.run.duration_ms = amount(performance.get("totalDurationMs"))


def _read_entries(builder: RunBuilder, entries: list[Node]) -> None:
    # One trace may be recorded at three layers. Model turns repeat the agent's, and tell more.
    by_turn = any(_named(entry.get("scope"), _SCOPES) == "chatturn" for entry in entries)
    prompt, repeats = None, []
    for entry in entries:
        kind, scope = _named(entry["type"], _TYPES), _named(entry.get("scope"), _SCOPES)
        if kind == "request":
            if not by_turn or entry.get("prompt") != prompt:
                builder.begin("user")
                builder.say("user", prompt := entry.get("prompt"))
        elif kind == "toolcall" or (by_turn and scope != "chatturn"):
            repeats.append((kind, entry.get("toolCalls") or []))
        elif kind == "response" or entry.get("toolCalls"):
            _read_response(builder, entry, entry.get("text"))
    for layer in ("response", "toolcall"):
        _merge(builder, [call for kind, calls in repeats if kind == layer for call in calls])


def _named(value: str | int | None, names: tuple[str, ...]) -> str:
    """An enum is written by its name or by its number."""
    return value.lower() if isinstance(value, str) else names[value or 0]


def _read_response(builder: RunBuilder, entry: Node, text: str | None) -> None:
    chunks = entry.get("streamingChunks") or []
    builder.begin("assistant")
    streamed = [{"name": chunk.get("toolName")} for chunk in chunks if chunk.get("isToolCall")]
    in_one_turn = _named(entry.get("scope"), _SCOPES) == "chatturn"
    for call in entry.get("toolCalls") or streamed:
        _record(builder.call(call.get("name"), None), call)
        # A response of the agent lists the calls of all its model turns, and then its answer.
        if not in_one_turn:
            builder.begin("assistant")
    builder.say("assistant", text or "".join(chunk.get("text") or "" for chunk in chunks))
    builder.account(entry)
    error = entry.get("error")
    builder.run.error = as_text(first(error, "message", "type") or error) if error else None


def _merge(builder: RunBuilder, executions: list[Node]) -> None:
    """Give each execution to the call that asked for it, or add it if none did."""
    unmatched = [call for _, call in builder.calls]
    for execution in executions:
        arguments = parse_arguments(execution.get("arguments"))
        named = [index for index, call in enumerate(unmatched) if call.name == execution.get("name")]
        if named:
            call = unmatched.pop(next((index for index in named if unmatched[index].arguments == arguments), named[0]))
        else:
            builder.begin("assistant")
            call = builder.call(execution.get("name"), None)
        _record(call, execution)


def _record(call: ToolCall, execution: Node) -> None:
    if call.arguments is None:
        call.arguments = parse_arguments(execution.get("arguments"))
    call.result = execution.get("result", call.result)
    call.success = None if execution.get("succeeded") is None else bool(execution["succeeded"])
    call.error = as_text(execution.get("error")) or None
    call.duration_ms = amount(execution.get("durationMs"))
