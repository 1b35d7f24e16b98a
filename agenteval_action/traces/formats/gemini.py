"""Gemini contents and responses, and Google ADK sessions and events, in camelCase or snake_case."""

from agenteval_action.model.run import as_text
from agenteval_action.traces import formats
from agenteval_action.traces.builder import Role, RunBuilder
from agenteval_action.traces.formats.parts import read_content
from agenteval_action.traces.formats.recognition import GEMINI_HISTORY, Node
from agenteval_action.traces.values import amount, first, reports_failure

_CODE_TOOL = "code_execution"


def read(builder: RunBuilder, node: Node) -> None:
    if isinstance(events := node.get("events"), list):
        formats.read(builder, [{"author": None, "invocation_id": None, **event} for event in events])
        times = [time for event in events if (time := amount(event.get("timestamp")))]
        if len(times) > 1:
            # ADK for Python counts seconds, and for Java and TypeScript milliseconds.
            builder.run.duration_ms = (max(times) - min(times)) * (1000 if max(times) < 1e11 else 1)
    elif node.get("contents") or node.get("candidates"):
        history = node.get("contents") or first(node, GEMINI_HISTORY, "automaticFunctionCallingHistory")
        formats.reader("exchange").read_history(builder, history or [])
        for candidate in (node.get("candidates") or [])[:1]:  # further candidates are alternatives, not turns
            _read_content(builder, "assistant", candidate.get("content"))
        if isinstance(node.get("response"), dict) and not node.get("candidates"):
            formats.read(builder, node["response"])
        builder.account(node)
    elif "parts" in node:
        _read_content(builder, "user", node)
    elif not node.get("partial"):  # a streamed piece is repeated by the event that ends it
        _read_event(builder, node)


def _read_event(builder: RunBuilder, event: Node) -> None:
    if content := event.get("content"):
        by_user = (event.get("author") or content.get("role")) == "user"
        _read_content(builder, "user" if by_user else "assistant", content)
        builder.run.error = None
    elif error := first(event, "error_message", "errorMessage", "error_code", "errorCode"):
        builder.run.error = as_text(error)
    builder.account(event)


def _read_content(builder: RunBuilder, role: Role, content: Node | None) -> None:
    if content:
        builder.begin(role)
        read_content(builder, role, content.get("parts"))


def read_part(builder: RunBuilder, role: Role, part: Node) -> None:
    if (call := first(part, "functionCall", "function_call")) is not None:
        builder.call(call.get("name"), first(call, "args", "arguments") or {}, call.get("id"))
    elif (reply := first(part, "functionResponse", "function_response")) is not None:
        response = reply.get("response")
        success = False if reports_failure(response) else None
        # A response must be an object, so a plain result comes wrapped, out of reach of an error pattern.
        if isinstance(response, dict) and len(response) == 1 and success is None:
            response = response.get("result", response.get("output", response))
        builder.answer(response, reply.get("id"), reply.get("name"), success)
    elif (code := first(part, "executableCode", "executable_code")) is not None:
        builder.call(_CODE_TOOL, code)
    else:
        result = first(part, "codeExecutionResult", "code_execution_result")
        builder.answer(result.get("output"), name=_CODE_TOOL, success=result.get("outcome") in ("OUTCOME_OK", None))
