"""LangChain and LangGraph messages, from `model_dump`, `messages_to_dict` or `dumpd`, and AgentExecutor's steps."""

from agenteval_action.model.run import as_text
from agenteval_action.traces.builder import RunBuilder
from agenteval_action.traces.formats import openai_chat
from agenteval_action.traces.formats.recognition import ROLES, Node, generated
from agenteval_action.traces.values import first, model_in

_STRUCTURED_ANSWER = "Returning structured response:"


def read(builder: RunBuilder, node: Node) -> None:
    if "intermediate_steps" in node:
        _read_steps(builder, node["intermediate_steps"])
        return
    if "generations" in node:
        read(builder, generated(node))
        return
    message = first(node, "kwargs", "data") or node
    kind = node["id"][-1] if "lc" in node else first(node, "type", "role")
    kind = kind.removesuffix("Chunk").removesuffix("Message").lower()
    role = ROLES[message["role"].lower() if kind == "chat" else kind]
    if role != "assistant":
        content = message.get("content")
        if role == "tool" and isinstance(content, str) and content.startswith(_STRUCTURED_ANSWER):
            builder.take_as_answer(builder.answer(content, message.get("tool_call_id")))
        else:
            openai_chat.read(builder, {**message, "role": role})
        return
    raw, details = message.get("additional_kwargs") or {}, message.get("response_metadata") or {}
    # A call with malformed arguments is listed apart. The provider's own form repeats both lists.
    calls = [*(message.get("tool_calls") or ()), *(message.get("invalid_tool_calls") or ())]
    chat = {"role": role, "content": message.get("content"), "tool_calls": calls or raw.get("tool_calls")}
    chat |= {"function_call": raw.get("function_call"), "refusal": raw.get("refusal")}
    openai_chat.read(builder, chat)
    usage = message.get("usage_metadata") or first(details, "token_usage", "usage", "tokenUsage")
    builder.account({"usage": usage, "model": model_in(details)}, as_text(message.get("id")))


def _read_steps(builder: RunBuilder, steps: list[tuple[Node, object]]) -> None:
    builder.begin("assistant")
    for serialised, observation in steps:
        action = serialised.get("kwargs", serialised)
        sent = first(action, "tool_input", "toolInput")
        builder.call(action.get("tool"), sent if isinstance(sent, dict) else {"input": sent})
        builder.answer(observation)
