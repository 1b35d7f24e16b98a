"""OpenAI Responses."""

import json
from collections.abc import Iterator

from agenteval_action.model.run import Tokens
from agenteval_action.model.stand_in import ScriptTurn
from agenteval_action.stand_in.apis.common import Item, Json, spoken, text_of

PATH = "/responses"
HISTORY_KEYS: tuple[str, ...] = ("instructions", "input")

_ENDINGS = ("response.completed", "response.incomplete")
_CALL_TEXTS = {
    "function_call": ("arguments", "response.function_call_arguments"),
    "custom_tool_call": ("input", "response.custom_tool_call_input"),
}


def history(request: Json) -> list[Item]:
    entries = request.get("input") or []
    if isinstance(entries, str):
        entries = [{"role": "user", "content": entries}]
    if request.get("instructions"):
        entries = [{"role": "system", "content": request["instructions"]}, *entries]
    return [_item(entry) for entry in entries]


def _item(entry: Json) -> Item:
    if "role" in entry:
        return spoken(entry)
    if "call_id" in entry and "output" in entry:
        return Item("tool", text_of(entry["output"]), entry, entry["call_id"])
    return Item("assistant", "", entry)


def scripted(turn: ScriptTurn, number: int, request: Json) -> Json:
    output: list[Json] = []
    if turn.content is not None:
        content = [{"type": "output_text", "text": turn.content, "annotations": [], "logprobs": []}]
        output.append({"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content})
    output += [
        {
            "type": "function_call",
            "id": f"fc_{number}_{index}",
            "call_id": f"call_{number}_{index}",
            "name": call.name,
            "arguments": json.dumps(call.arguments, ensure_ascii=False),
        }
        for index, call in enumerate(turn.tool_calls)
    ]
    return {
        "id": f"resp_{number}",
        "object": "response",
        "created_at": 1,
        "status": "completed",
        "model": request.get("model", ""),
        "output": [item | {"status": "completed"} for item in output],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": 0,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": 0,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": 0,
        },
    }


def events(response: Json, request: Json) -> Iterator[Json | str]:
    started: Json = response | {"status": "in_progress", "output": [], "usage": None}
    stream: list[Json] = [{"type": kind, "response": started} for kind in ("response.created", "response.in_progress")]
    for index, item in enumerate(response["output"]):
        stream += [event | {"output_index": index} for event in _item_events(item)]
    stream.append({"type": _ENDINGS[response.get("status") == "incomplete"], "response": response})
    return (event | {"sequence_number": number} for number, event in enumerate(stream))


def _item_events(item: Json) -> Iterator[Json]:
    place = {"item_id": item.get("id")}
    if item["type"] == "message":
        yield {"type": "response.output_item.added", "item": item | {"status": "in_progress", "content": []}}
        for index, part in enumerate(item["content"]):
            yield from (event | place | {"content_index": index} for event in _part_events(part))
    elif item["type"] in _CALL_TEXTS:
        key, kind = _CALL_TEXTS[item["type"]]
        yield {"type": "response.output_item.added", "item": item | {"status": "in_progress", key: ""}}
        yield {"type": f"{kind}.delta", "delta": item[key]} | place
        yield {"type": f"{kind}.done", "name": item["name"], key: item[key]} | place
    else:
        yield {"type": "response.output_item.added", "item": item}
    yield {"type": "response.output_item.done", "item": item}


def _part_events(part: Json) -> Iterator[Json]:
    key = "refusal" if part["type"] == "refusal" else "text"
    yield {"type": "response.content_part.added", "part": part | {key: ""}}
    yield {"type": f"response.{part['type']}.delta", "delta": part[key], "logprobs": []}
    yield {"type": f"response.{part['type']}.done", key: part[key], "logprobs": []}
    yield {"type": "response.content_part.done", "part": part}


def assemble(events: list[Json]) -> Json | None:
    return next((event["response"] for event in reversed(events) if event.get("type") in _ENDINGS), None)


def call_ids(response: Json) -> list[str]:
    return [item["call_id"] for item in response["output"] if item.get("call_id") and "output" not in item]


def messages(response: Json, results: list[Item]) -> list[Json]:
    kinds = {item.get("call_id"): item["type"] for item in response["output"]}
    answers = [
        {"type": f"{kinds[item.call_id]}_output", "call_id": item.call_id, "output": item.text} for item in results
    ]
    return [*response["output"], *answers]


def tokens(usage: Json) -> Tokens:
    return Tokens(usage["input_tokens"], usage["output_tokens"])
