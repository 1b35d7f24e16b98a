"""Whether a request is the one that was recorded, and if not, what changed."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, zip_longest
from typing import Any, NamedTuple

from agenteval_action import patterns
from agenteval_action.masking import Masker, shorten
from agenteval_action.stand_in.exchange import Exchange

# These say how a reply is delivered or billed, and the model never sees them.
_BOOKKEEPING = ("stream", "stream_options", "user", "metadata", "safety_identifier", "prompt_cache_key", "service_tier")

# A request can carry the credentials of a remote MCP server, for the provider to use.
_SERVER_LISTS = ("tools", "mcp_servers")
_CREDENTIALS = ("authorization", "authorization_token", "headers")

_SUBJECTS = {
    "call": "the API",
    "model": "the model",
    "tools": "a tool schema",
    "system": "the prompt",
    "user": "the input",
    "assistant": "the history",
    "tool": "a tool's result",
}
_ABSENT: Any = object()
_SHOWN_CHANGES = 3
_CHARACTERS_BEFORE = 40


class Change(NamedTuple):
    subject: str
    place: str
    recorded: Any
    now: Any


def map_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {change(key): map_text(item, change) for key, item in value.items()}
    return [map_text(item, change) for item in value] if isinstance(value, list) else value


def relevant(body: Any) -> Any:
    """A request or a response without its bookkeeping and credentials."""
    if not isinstance(body, dict):
        return body
    kept = _without(body, _BOOKKEEPING)
    servers = [key for key in _SERVER_LISTS if isinstance(body.get(key), list)]
    return kept | {key: [_without(entry, _CREDENTIALS) for entry in body[key]] for key in servers}


def _without(value: Any, keys: Sequence[str]) -> Any:
    return {key: item for key, item in value.items() if key not in keys} if isinstance(value, dict) else value


class Comparer:
    """Secrets and ignored text are taken out of both sides, so a new `ignore` pattern needs no new recording."""

    def __init__(self, ignore: Sequence[str], masker: Masker) -> None:
        self._ignore = ignore
        self._masker = masker
        self._steady = lru_cache(maxsize=8192)(self._without_volatile)  # each request repeats the history

    def essence(self, exchange: Exchange) -> dict[str, Any]:
        """What the model's reply depends on."""
        request = exchange.request if isinstance(exchange.request, dict) else {"body": exchange.request}
        settings = _without(relevant(request), exchange.api.HISTORY_KEYS if exchange.api else ())
        history = []
        for role, items in groupby(exchange.history, lambda item: item.role):
            # Tools that run side by side report in the order that they finish.
            history += [[role, map_text(item.wire, self._steady)] for item in sorted(items, key=lambda i: i.call_id)]
        call = self._steady(f"{exchange.method} {exchange.path}")
        return {"call": call, **map_text(settings, self._steady), "history": history}

    def _without_volatile(self, text: str) -> str:
        text = self._masker.mask(text)
        for pattern in self._ignore:
            text = patterns.replace(pattern, "<ignored>", text)
        return text


def fingerprint(essence: dict[str, Any]) -> str:
    return json.dumps(essence, sort_keys=True)


def changes(recorded: dict[str, Any], now: dict[str, Any]) -> list[Change]:
    found: list[Change] = []
    for key in recorded | now:
        if key != "history":
            before, after = _by_name(recorded.get(key, _ABSENT)), _by_name(now.get(key, _ABSENT))
            found += _differences(_SUBJECTS.get(key, "a model setting"), key, before, after)
    pairs = zip_longest(recorded["history"], now["history"], fillvalue=("", _ABSENT))
    for index, ((old_role, before), (role, after)) in enumerate(pairs):
        found += _differences(_SUBJECTS[role or old_role], f"messages[{index}]", before, after)
    return found or [Change("the order of the tools", "tools", *(list(_by_name(e["tools"])) for e in (recorded, now)))]


def describe(found: list[Change]) -> tuple[str, str]:
    """What changed in words, and as a short diff."""
    lines = []
    for change in found[:_SHOWN_CHANGES]:
        before, after = _text(change.recorded), _text(change.now)
        alike = next((n for n, (old, new) in enumerate(zip(before, after, strict=False)) if old != new), 0)
        start = max(alike - _CHARACTERS_BEFORE, 0)
        lines.append(shorten(change.place, 120))
        lines += [
            f"{sign} {'…' * bool(start)}{shorten(text[start:], 160)}" for sign, text in (("-", before), ("+", after))
        ]
    if len(found) > _SHOWN_CHANGES:
        lines.append(f"and {len(found) - _SHOWN_CHANGES} more")
    return " and ".join(dict.fromkeys(change.subject for change in found)), "\n".join(lines)


def _by_name(value: Any) -> Any:
    """Tools by name, so that one more in the list is one change."""
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        return value
    inner = [item["function"] if isinstance(item.get("function"), dict) else item for item in value]
    named = {str(tool["name"]): item for tool, item in zip(inner, value, strict=True) if "name" in tool}
    return named if len(named) == len(value) else value


def _differences(subject: str, place: str, before: Any, after: Any) -> Iterator[Change]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _differences(subject, f"{place}.{key}", before.get(key, _ABSENT), after.get(key, _ABSENT))
    elif isinstance(before, list) and isinstance(after, list):
        for index, pair in enumerate(zip_longest(before, after, fillvalue=_ABSENT)):
            yield from _differences(subject, f"{place}[{index}]", *pair)
    elif _text(before) != _text(after):
        yield Change(subject, place, before, after)


def _text(value: Any) -> str:
    return "(nothing)" if value is _ABSENT else json.dumps(value, ensure_ascii=False)
