"""A message's content parts. Text is read here, and anything to do with tools goes to its format's `read_part`."""

from typing import Any

from agenteval_action.traces.builder import Role, RunBuilder
from agenteval_action.traces.formats import reader
from agenteval_action.traces.formats.recognition import Node
from agenteval_action.traces.unknown import refuse_calls
from agenteval_action.traces.values import first

_TEXT_TYPES = ("text", "input_text", "output_text", "refusal")
_RESULT_KEYS = frozenset({"toolResult", "functionResponse", "function_response"})
_RESULT_TYPES = ("tool_result", "tool-result", "tool-error", "tool-approval-response", "tool_call_response")
_BY_KEY = {
    "toolUse": "bedrock", "toolResult": "bedrock", "citationsContent": "bedrock", "guardContent": "bedrock",
    "functionCall": "gemini", "function_call": "gemini", "functionResponse": "gemini", "function_response": "gemini",
    "executableCode": "gemini", "executable_code": "gemini",
    "codeExecutionResult": "gemini", "code_execution_result": "gemini",
}  # fmt: skip


def read_content(builder: RunBuilder, role: Role, content: Any) -> None:
    if not isinstance(content, list | dict):
        builder.say(role, content)
        return
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, str):
            builder.say(role, part)
        elif (kind := part.get("type")) in _TEXT_TYPES:
            text = first(part, "text", "content", "refusal")
            builder.say(role, text["value"] if isinstance(text, dict) else text)
        elif module := _module_for(kind, part):
            reader(module).read_part(builder, role, part)
        elif kind is None and part.get("text") is not None:
            builder.say(role, "" if part.get("thought") else part["text"])
        elif kind is None and isinstance(part.get("parts"), list):
            read_content(builder, role, part["parts"])
        elif not str(kind).startswith("data-"):  # the Vercel AI SDK's parts for an application's own data
            refuse_calls(part, f"the content part `{kind}`" if kind else "a content part")


def holds_results(content: Any) -> bool:
    """Whether a tool message's content is parts that each name their call, and not itself the result."""
    return isinstance(content, list) and any(
        isinstance(part, dict) and (part.get("type") in _RESULT_TYPES or not _RESULT_KEYS.isdisjoint(part))
        for part in content
    )


def _module_for(kind: str | None, part: Node) -> str | None:
    if kind is None:
        for key in part:
            if key in _BY_KEY and part[key] is not None:
                return _BY_KEY[key]
        return None
    if kind.endswith(("tool_call", "tool_call_response")) or kind == "server_tool_result":
        return "genai_parts" if "call_id" not in part else "openai_responses"
    if kind.endswith(("tool_use", "tool_result")):
        return "anthropic"
    if kind.startswith("tool-") or kind in ("dynamic-tool", "step-start"):
        return "vercel_ai"
    return "openai_responses" if kind.endswith(("_call", "_call_output")) else None
