"""OpenAI Chat Completions."""

import json
from collections.abc import Iterator
from typing import Any

from agenteval_action.model.run import Tokens
from agenteval_action.model.stand_in import ScriptTurn
from agenteval_action.stand_in.apis.common import Item, Json, spoken, text_of

PATH = "/chat/completions"
HISTORY_KEYS: tuple[str, ...] = ("messages",)

_SENT_WHOLE = ("role", "id", "type", "name")  # some providers repeat these in every delta


def history(request: Json) -> list[Item]:
    return [
        Item("tool", text_of(message.get("content")), message, message.get("tool_call_id") or "")
        if message["role"] in ("tool", "function")
        else spoken(message)
        for message in request["messages"]
    ]


def scripted(turn: ScriptTurn, number: int, request: Json) -> Json:
    message: Json = {"role": "assistant", "content": turn.content}
    if turn.tool_calls:
        message["tool_calls"] = [
            {
                "id": f"call_{number}_{index}",
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
            }
            for index, call in enumerate(turn.tool_calls)
        ]
    return {
        "id": f"chatcmpl-{number}",
        "object": "chat.completion",
        "created": 1,
        "model": request.get("model", ""),
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if turn.tool_calls else "stop"}],
        "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
    }


def events(response: Json, request: Json) -> Iterator[Json | str]:
    chunk = {key: value for key, value in response.items() if key != "usage"} | {"object": "chat.completion.chunk"}
    for position, choice in enumerate(response["choices"]):
        said = dict(choice["message"])
        calls = [{"tool_calls": [call | {"index": n}]} for n, call in enumerate(said.pop("tool_calls", None) or ())]
        for delta in ({"role": said.pop("role", "assistant")}, said, *calls):
            yield chunk | {"choices": [{"index": position, "delta": delta, "finish_reason": None}]}
        yield chunk | {"choices": [{"index": position, "delta": {}, "finish_reason": choice.get("finish_reason")}]}
    if (request.get("stream_options") or {}).get("include_usage") and response.get("usage"):
        yield chunk | {"choices": [], "usage": response["usage"]}
    yield "[DONE]"


def assemble(events: list[Json]) -> Json | None:
    response: Json = {}
    choices: dict[int, Json] = {}
    calls: dict[tuple[int, Any], Json] = {}
    for chunk in events:
        response |= {key: value for key, value in chunk.items() if value and key != "obfuscation"}
        for piece in chunk.get("choices") or ():
            index = piece.get("index", 0)
            choice = choices.setdefault(index, {"index": index, "message": {"role": "assistant", "content": None}})
            choice["finish_reason"] = piece.get("finish_reason") or choice.get("finish_reason")
            delta = dict(piece.get("delta") or {})
            for part in delta.pop("tool_calls", None) or ():
                key = (index, part.get("index"))
                # Some providers give every call the same index, and only the id tells them apart.
                if key not in calls or part.get("id") not in (None, "", calls[key].get("id")):
                    calls[key] = {}
                    choice["message"].setdefault("tool_calls", []).append(calls[key])
                _add(calls[key], {name: value for name, value in part.items() if name != "index"})
            _add(choice["message"], delta)
    if "error" in response or not choices or not all(choice["finish_reason"] for choice in choices.values()):
        return None
    return response | {"object": "chat.completion", "choices": list(choices.values())}


def _add(whole: Json, delta: Json) -> None:
    for key, value in delta.items():
        if isinstance(value, dict):
            _add(whole.setdefault(key, {}), value)
        elif not whole.get(key) and value is not None:
            whole[key] = value
        elif isinstance(value, str | list) and key not in _SENT_WHOLE:
            whole[key] = whole[key] + value


def call_ids(response: Json) -> list[str]:
    message = response["choices"][0]["message"]
    if message.get("function_call"):
        return [""]
    return [call.get("id") or "" for call in message.get("tool_calls") or ()]


def messages(response: Json, results: list[Item]) -> list[Json]:
    answers = [{"role": "tool", "tool_call_id": item.call_id, "content": item.text} for item in results]
    return [response["choices"][0]["message"], *answers]


def tokens(usage: Json) -> Tokens:
    return Tokens(usage["prompt_tokens"], usage["completion_tokens"])
