"""What a span is and what it records, in the OpenTelemetry GenAI and OpenInference conventions.

The tables also hold the older and neighbouring names that instrumentations still emit: OpenLLMetry, Google ADK,
Pydantic AI, Strands, Spring AI, any-agent and the Vercel AI SDK.
"""

import ast
import json
from typing import Any, Literal

from agenteval_action.model.run import Tokens, ToolCall
from agenteval_action.traces.spans.containers import Span
from agenteval_action.traces.values import amount, first, parsed, reports_failure, result_of

Kind = Literal["tool", "model", "agent", "other"]

_KIND_KEYS = (
    "openinference.span.kind",
    "gen_ai.operation.name",
    "gen_ai.span.kind",
    "traceloop.span.kind",
    "llm.request.type",
)
_KINDS: dict[str, Kind] = {
    "tool": "tool", "execute_tool": "tool",
    "llm": "model", "chat": "model", "text_completion": "model", "generate_content": "model", "completion": "model",
    "chat.completions": "model", "chat.streaming_completions": "model",
    "agent": "agent", "invoke_agent": "agent", "chain": "agent", "workflow": "agent", "invoke_workflow": "agent",
    "embedding": "other", "embeddings": "other", "retriever": "other", "reranker": "other", "guardrail": "other",
    "evaluator": "other", "create_agent": "other", "retrieval": "other",
}  # fmt: skip
_TOOL_NAME = (
    "gen_ai.tool.name",
    "tool.name",
    "ai.toolCall.name",
    "spring.ai.tool.definition.name",
    "traceloop.entity.name",
)
_CALL_ID = ("gen_ai.tool.call.id", "tool.id", "tool_call.id", "tool.call_id", "ai.toolCall.id")
_ARGUMENTS = (
    "gen_ai.tool.call.arguments", "gen_ai.tool.arguments", "gen_ai.tool.input", "gen_ai.tool.args",
    "gcp.vertex.agent.tool_call_args", "tool_arguments", "ai.toolCall.args", "ai.toolCall.input",
    "tool_call.function.arguments", "input.value", "traceloop.entity.input", "spring.ai.tool.call.arguments",
)  # fmt: skip
_RESULT = (
    "gen_ai.tool.call.result", "gen_ai.tool.result", "gen_ai.tool.output", "gcp.vertex.agent.tool_response",
    "tool_response", "ai.toolCall.result", "ai.toolCall.output", "output.value", "traceloop.entity.output",
    "gen_ai.output", "spring.ai.tool.call.result",
)  # fmt: skip
_INPUT_TOKENS = (
    "gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt", "ai.usage.inputTokens",
    "ai.usage.promptTokens", "gen_ai.response.prompt_tokens", "gen_ai.aggregated_usage.input_tokens",
)  # fmt: skip
_OUTPUT_TOKENS = (
    "gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion",
    "ai.usage.outputTokens", "ai.usage.completionTokens", "gen_ai.response.completion_tokens",
    "gen_ai.aggregated_usage.output_tokens",
)  # fmt: skip
_CACHED_TOKENS = frozenset({
    "llm.token_count.prompt_details.cache_read", "llm.token_count.prompt_details.cache_write",
    "gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_creation.input_tokens",
    "gen_ai.usage.cache_write.input_tokens", "gen_ai.usage.cache_read_input_tokens",
    "gen_ai.usage.cache_creation_input_tokens", "gen_ai.usage.cache_write_input_tokens",
})  # fmt: skip
MODEL = ("gen_ai.response.model", "llm.model_name", "gen_ai.request.model", "ai.model.id")
_COST = ("llm.cost.total", "gen_ai.usage.cost", "operation.cost")
_COST_PARTS = frozenset({"gen_ai.usage.input_cost", "gen_ai.usage.output_cost"})
FINISH_REASON = ("gen_ai.response.finish_reasons", "llm.finish_reason", "gen_ai.completion.0.finish_reason")


def kind_of(span: Span) -> Kind | None:
    """None for a span in no convention that we know."""
    attributes = span.attributes
    if "(merged" in span.name or (span.name.startswith("handoff to ") and "tool.name" not in attributes):
        return "other"  # ADK's summary of parallel calls, and the OpenAI Agents SDK's echo of a transfer call
    for key in _KIND_KEYS:
        if key in attributes and (kind := _KINDS.get(str(attributes[key]).lower())):
            return kind
    if "ai.toolCall.name" in attributes or span.name.startswith("execute_tool "):
        return "tool"
    if "gen_ai.request.model" in attributes or "llm.model_name" in attributes or span.name == "call_llm":
        return "agent" if span.name.startswith("invoke_agent") else "model"
    if "gen_ai.tool.name" in attributes or "spring.ai.tool.definition.name" in attributes:
        return "tool"
    return "agent" if "ai.model.id" in attributes or "final_result" in attributes else None


def tokens_in(span: Span) -> Tokens | None:
    sent, made = first(span.attributes, *_INPUT_TOKENS), first(span.attributes, *_OUTPUT_TOKENS)
    if not sent and not made:
        return None
    sent = amount(sent) or 0
    # The conventions include cached tokens in the input, but some instrumentations pass on a provider's count without.
    # A span may give one count under two names.
    cached = sum({amount(span.attributes[key]) or 0 for key in _CACHED_TOKENS.intersection(span.attributes)})
    return Tokens(int(sent + cached if cached > sent else sent), int(amount(made) or 0))


def cost_in(span: Span) -> float | None:
    if parts := _COST_PARTS.intersection(span.attributes):
        return sum(amount(span.attributes[key]) or 0 for key in parts)
    return amount(first(span.attributes, *_COST))


def execution_in(span: Span) -> tuple[Any, ToolCall, Any]:
    """A tool span's call id, its call, and its input as it was recorded."""
    attributes, events = span.attributes, dict(span.events)
    name = first(attributes, *_TOOL_NAME) or span.name.removeprefix("execute_tool ").removesuffix(".tool")
    if not name or not isinstance(name, str) or name == "execute_tool":
        raise KeyError("gen_ai.tool.name")
    sent, result = first(attributes, *_ARGUMENTS), first(attributes, *_RESULT)
    if sent is None:
        sent = events.get("gen_ai.tool.message", {}).get("content")
    if result is None:
        result = result_of(parsed(events.get("gen_ai.choice", {}).get("message")))
    if sent == "{}" and attributes.get("gcp.vertex.agent.tool_response") == "{}":  # ADK, with content capture off
        sent = result = None
    call = ToolCall(name, _arguments(sent, span), result, span.success, span.error, (span.end - span.start) / 1e6)
    if first(attributes, "gen_ai.tool.status", "tool.status") == "error":
        call.success = False
    return (
        _unwrap_result(call, "gcp.vertex.agent.tool_response" in attributes) or first(attributes, *_CALL_ID),
        call,
        sent,
    )


def _arguments(sent: Any, span: Span) -> dict[str, Any] | None:
    """A bare value was recorded without its argument's name, so it cannot be checked."""
    arguments = {} if sent == "" else parsed(sent)
    if isinstance(arguments, str) and arguments.startswith("{'"):
        arguments = _python_literal(arguments)
    if not isinstance(arguments, dict):
        return None
    # Decorators record the Python call that they wrap.
    if "input_str" in arguments and "kwargs" in arguments:
        return _arguments(arguments.get("inputs") or arguments["input_str"], span)
    if isinstance(arguments.get("args"), list) and isinstance(arguments.get("kwargs"), dict):
        return _by_name(arguments["args"], arguments["kwargs"], parsed(span.attributes.get("tool.parameters")))
    return arguments


def _by_name(positional: list[Any], named: dict[str, Any], parameters: Any) -> dict[str, Any] | None:
    names = parameters.get("properties", parameters) if isinstance(parameters, dict) else ()
    return dict(zip(names, positional, strict=False)) | named if len(positional) <= len(names) else None


def _python_literal(text: str) -> Any:
    try:
        return parsed(json.dumps(ast.literal_eval(text)))
    except (ValueError, TypeError, SyntaxError, MemoryError):
        return None


def _unwrap_result(call: ToolCall, from_adk: bool) -> Any:
    """Take a result out of LangChain's tool message or ADK's object. Returns the call id, if that had one."""
    result = parsed(call.result)
    if not isinstance(result, dict):
        return None
    if (reports_failure(result) and from_adk) or result.get("isError") is True:
        call.success = False
    elif from_adk and result.keys() == {"result"}:
        call.result = result["result"]
    message = result["output"] if isinstance(result.get("output"), dict) else result
    message = first(message, "data", "kwargs") or message
    if not isinstance(message, dict) or "tool_call_id" not in message or "content" not in message:
        return None
    call.result = result_of(message["content"])
    if message.get("status") == "error":
        call.success = False
    return message["tool_call_id"]
