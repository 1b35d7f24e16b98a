"""Anthropic Messages."""

import json
from collections.abc import Iterator

from agenteval_action.files.json_text import parse_json
from agenteval_action.model.run import Tokens
from agenteval_action.model.stand_in import ScriptTurn
from agenteval_action.stand_in.apis.common import Item, Json, spoken, text_of

PATH = "/messages"
HISTORY_KEYS: tuple[str, ...] = ("system", "messages")

_STREAMED_TEXTS = {"text": ("text",), "thinking": ("thinking", "signature")}


def history(request: Json) -> list[Item]:
    items = [spoken({"role": "system", "content": request["system"]})] if request.get("system") else []
    for message in request["messages"]:
        if isinstance(message["content"], str):
            items.append(spoken(message))
            continue
        others = []
        for block in message["content"]:
            if block["type"] == "tool_result":
                failed = bool(block.get("is_error"))
                items.append(Item("tool", text_of(block.get("content")), block, block["tool_use_id"], failed))
            else:
                others.append(block)
        if others:
            text = text_of([block for block in others if block["type"] == "text"])
            items.append(spoken(message | {"content": others})._replace(text=text))
    return items


def scripted(turn: ScriptTurn, number: int, request: Json) -> Json:
    content: list[Json] = [] if turn.content is None else [{"type": "text", "text": turn.content}]
    content += [
        {"type": "tool_use", "id": f"toolu_{number}_{index}", "name": call.name, "input": call.arguments}
        for index, call in enumerate(turn.tool_calls)
    ]
    return {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": request.get("model", ""),
        "content": content,
        "stop_reason": "tool_use" if turn.tool_calls else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": 0, "output_tokens": 0},
    }


def events(response: Json, request: Json) -> Iterator[Json | str]:
    yield {"type": "message_start", "message": response | {"content": [], "stop_reason": None, "stop_sequence": None}}
    for index, block in enumerate(response["content"]):
        keys = [key for key in _STREAMED_TEXTS.get(block["type"], ()) if key in block]
        start = block | dict.fromkeys(keys, "")
        deltas = [{"type": f"{key}_delta", key: block[key]} for key in keys]
        if "input" in block:
            start["input"] = {}
            deltas.append({"type": "input_json_delta", "partial_json": json.dumps(block["input"], ensure_ascii=False)})
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    ending = {key: response.get(key) for key in ("stop_reason", "stop_sequence")}
    yield {"type": "message_delta", "delta": ending, "usage": response.get("usage")}
    yield {"type": "message_stop"}


def assemble(events: list[Json]) -> Json | None:
    message: Json = {}
    for event in events:
        if event["type"] == "message_start":
            message = event["message"] | {"content": []}
        elif event["type"] == "content_block_start":
            message["content"].append(event["content_block"])
        elif event["type"] == "content_block_delta":
            _add(message["content"][event["index"]], event["delta"])
        elif event["type"] == "content_block_stop":
            block = message["content"][event["index"]]
            if sent := block.pop("partial_json", ""):
                block["input"] = parse_json(sent)
        elif event["type"] == "message_delta":
            counted = {key: count for key, count in (event.get("usage") or {}).items() if count is not None}
            message |= event["delta"] | {"usage": (message.get("usage") or {}) | counted}
    return message if message.get("stop_reason") else None


def _add(block: Json, delta: Json) -> None:
    for key, value in delta.items():
        if key == "citation":
            block["citations"] = [*(block.get("citations") or ()), value]
        elif key != "type" and isinstance(value, str):
            block[key] = (block.get(key) or "") + value


def call_ids(response: Json) -> list[str]:
    return [block["id"] for block in response["content"] if block["type"] == "tool_use"]


def messages(response: Json, results: list[Item]) -> list[Json]:
    said = [{"role": "assistant", "content": response["content"]}]
    answers = [
        {"type": "tool_result", "tool_use_id": item.call_id, "content": item.text}
        | ({"is_error": True} if item.failed else {})
        for item in results
    ]
    return [*said, {"role": "user", "content": answers}] if answers else said


def tokens(usage: Json) -> Tokens:
    cached = sum(usage.get(key) or 0 for key in ("cache_creation_input_tokens", "cache_read_input_tokens"))
    return Tokens(usage["input_tokens"] + cached, usage["output_tokens"])
