"""The shapes that tell formats apart. They are kept away from the readers, which load only when a shape is met."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

Node = dict[str, Any]

ROLES = {
    "user": "user", "human": "user", "assistant": "assistant", "ai": "assistant", "model": "assistant",
    "system": "system", "developer": "system", "tool": "tool", "function": "tool", "ipython": "tool",
}  # fmt: skip
REQUEST_KEYS = ("request", "responses_create_params", "input", "inputs", "inputBodyJson")
REPLY_KEYS = ("response", "output", "outputs", "result", "values", "body", "outputBodyJson")
LOG_LINE_KEYS = ("message", "payload", "raw_item", "rawItem")
BODY_KEYS = ("content", "parts", "tool_calls", "toolCalls", "function_call", "refusal", "toolInvocations")
GEMINI_HISTORY = "automatic_function_calling_history"
# Where frameworks keep the messages when they save a session, a thread or a checkpoint.
SAVED_STATE_KEYS = (
    "history", "items", "all_messages", "channel_values", "storeState", "chat_message_store_state", "stateBag",
    "InMemoryChatHistoryProvider",
)  # fmt: skip
_HOLDER_KEYS = frozenset({*REQUEST_KEYS, *REPLY_KEYS, *SAVED_STATE_KEYS, "messages", "message", "choices", "object"})
_ANSWER_KEYS = frozenset({*REPLY_KEYS, "answer", "reply", "text", "message", "content", "final_answer", "final_output"})
_LANGCHAIN_TYPES = (
    "human", "ai", "tool", "system", "function", "chat", "AIMessageChunk", "HumanMessage", "AIMessage", "ToolMessage",
    "SystemMessage",
)  # fmt: skip
_ITEM_TYPES = ("_call", "_call_output", "_call_result", "function_result")


class Format(NamedTuple):
    module: str
    needs: str  # keys that the object has, where `a|b` is either
    recognises: Callable[[Node], Any] = bool
    keys: tuple[str, ...] = ()  # where a whole run keeps its trace; a single message has none


def _list_with(value: Any, *keys: str) -> bool:
    if isinstance(value, list):
        for item in value:
            if isinstance(item, dict) and not item.keys().isdisjoint(keys):
                return True
    return False


def _dict_with(value: Any, *keys: str) -> bool:
    return isinstance(value, dict) and not value.keys().isdisjoint(keys)


def _is_session(node: Node) -> bool:
    return _list_with(node["events"], "author") and is_trace(node["events"])


def generated(result: Node) -> Any:
    """The message of a LangChain model's result. Further generations are alternatives, not turns."""
    generation = result["generations"]
    while isinstance(generation, list) and generation:
        generation = generation[0]
    return generation.get("kwargs", generation).get("message") if isinstance(generation, dict) else None


FORMATS = (
    Format("pydantic_ai", "parts", lambda node: _list_with(node["parts"], "part_kind")),
    Format("langchain", "type content|data", lambda node: node["type"] in _LANGCHAIN_TYPES),
    Format("langchain", "lc kwargs", lambda node: _dict_with(node["kwargs"], "content", "tool_calls")),
    Format(
        "langchain",
        "role additional_kwargs",
        lambda node: "tool_calls" not in node and _dict_with(node["additional_kwargs"], "tool_calls"),
    ),
    Format("agent_framework", "role|Role contents|Contents"),
    Format("openai_chat", f"role tool_call_id|{'|'.join(BODY_KEYS)}", lambda node: str(node["role"]).lower() in ROLES),
    Format(
        "openai_responses",
        "type call_id|callId|arguments|status",
        lambda node: str(node["type"]).endswith(_ITEM_TYPES) and "role" not in node,
    ),
    Format("gemini", "content", lambda node: _dict_with(node["content"], "parts")),
    Format("gemini", "author invocation_id|invocationId"),
    Format("gemini", "parts", lambda node: _list_with(node["parts"], "text", "functionResponse", "function_response")),
    Format("vercel_ai", "finishReason content|toolCalls", lambda node: "steps" not in node),
    Format(
        "log_line",
        f"type|message_id {'|'.join(LOG_LINE_KEYS)}",
        lambda node: any(is_trace(node.get(key)) for key in LOG_LINE_KEYS),
    ),
    Format("atif", "schema_version", lambda node: str(node["schema_version"]).startswith("ATIF"), ("steps",)),
    Format("atif", "agent steps", lambda node: _list_with(node["steps"], "step_id"), ("steps",)),
    Format("agenteval_net", "entries traceName|capturedAt", keys=("entries",)),
    Format("agenteval_net", "steps", lambda node: _list_with(node["steps"], "executorId"), ("steps",)),
    Format("vercel_ai", "steps", lambda node: _list_with(node["steps"], "finishReason", "stepType"), ("steps",)),
    Format(
        "langchain",
        "intermediate_steps",
        lambda node: isinstance(node["intermediate_steps"], list),
        ("intermediate_steps",),
    ),
    Format("langchain", "generations", lambda node: is_trace(generated(node)), ("generations",)),
    Format("agent_framework", "data", lambda node: _dict_with(node["data"], "conversationHistory"), ("data",)),
    Format("agent_framework", "Messages", lambda node: _list_with(node["Messages"], "Contents"), ("Messages",)),
    Format("gemini", "events", _is_session, ("events",)),
    Format("gemini", "contents", lambda node: _list_with(node["contents"], "parts"), ("contents", "candidates")),
    Format(
        "gemini", "candidates", lambda node: _list_with(node["candidates"], "content"), ("candidates", GEMINI_HISTORY)
    ),
)


@lru_cache(maxsize=1024)
def _candidates(keys: tuple[str, ...]) -> list[Format]:
    """A log has few sets of keys, so each is compared with the formats once."""
    present = set(keys)
    return [known for known in FORMATS if all(present.intersection(need.split("|")) for need in known.needs.split())]


def format_of(node: Node) -> Format | None:
    """An object that only wraps a request, messages or a reply is an exchange."""
    if node.get("messages") is None:
        for known in _candidates(tuple(node)):
            if known.recognises(node):
                return known
    if _HOLDER_KEYS.isdisjoint(node):
        return None
    keys = [key for key in (*REQUEST_KEYS, "messages", *REPLY_KEYS) if key in node and is_trace(node[key])]
    if "choices" in node and _list_with(node["choices"], "message"):
        keys.append("choices")
    if node.get("object") == "response" and "output" not in keys:
        keys.append("output")
    if not keys and "message" in node and _dict_with(node["message"], "role") and is_trace(node["message"]):
        keys.append("message")
    if not keys and _ANSWER_KEYS.isdisjoint(node):  # beside an answer, `history` may be what came before the run
        keys = [key for key in SAVED_STATE_KEYS if key in node and is_trace(node[key])][:1]
    return Format("exchange", "", keys=tuple(keys)) if keys else None


def is_trace(value: Any) -> bool:
    if isinstance(value, list):
        for node in value:
            if isinstance(node, dict) and format_of(node):
                return True
        return len(value) == 1 and isinstance(value[0], list) and is_trace(value[0])  # LangChain's batch of one
    return isinstance(value, dict) and format_of(value) is not None
