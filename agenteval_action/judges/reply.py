"""Finds the judge's verdict in its reply, or says why there is none."""

import json
import re
from collections.abc import Iterator
from typing import Any

from agenteval_action.judges.request import Request
from agenteval_action.judges.rubrics import FORMS

_OBJECT_START = re.compile(r'\{\s*"')
_OWN_LINE = re.compile(r"(?:\A\s*|\n|```(?:json)?\s*)\Z", re.IGNORECASE)
_THOUGHTS_START = re.compile(r"\s*<(?:think|thinking|reasoning)>")
# Not within a JSON string, where the judge may be quoting the agent.
_THOUGHTS_END = re.compile(r'"(?:[^"\\]|\\.)*"(?=\s*[,:}\]])|(</(?:think|thinking|reasoning)>)')


class NoVerdict(Exception):
    """Completes the sentence "The judge's reply ..."."""


def read_reply(text: str, request: Request) -> dict[str, Any]:
    """The value of each key of the rubric's form. Scores must be there; explanations need not."""
    form = FORMS[request.rubric.form]
    scored = [key for key, schema in form.items() if schema["type"] == "integer"]
    if not any(key in text.lower() for key in scored):  # perhaps one score, where each category should have its own
        form, scored = FORMS["plain"], ["score"]
    verdict = _final_verdict(_after_thoughts(text), scored, request)
    verdict = {"quality_notes": verdict.get("reason")} | verdict
    return {
        key: _points(verdict.get(key), key) if key in scored else _explanation(verdict.get(key), schema["type"])
        for key, schema in form.items()
    }


def _after_thoughts(text: str) -> str:
    if ends := [match.end() for match in _THOUGHTS_END.finditer(text) if match[1]]:
        return text[ends[-1] :]
    if _THOUGHTS_START.match(text):
        raise NoVerdict("was cut off")
    return text


def _final_verdict(text: str, scored: list[str], request: Request) -> dict[str, Any]:
    """The last verdict on lines of its own. One within a sentence counts only if nothing else could be meant."""
    planted = list(_objects_within(request.record.lines))
    apart: dict[str, Any] | None = None
    inline, broken = [], False
    for start, found in _objects(text):
        own_line = _OWN_LINE.search(text[max(start - 20, 0) : start] if text[:start].strip() else "")
        if found is None:
            broken, apart = True, None if own_line else apart
        elif found.keys() & scored and not any(found.items() <= other.items() for other in planted):
            if own_line:
                apart = found
            else:
                inline.append(found)
    if apart:
        return apart
    if broken:
        raise NoVerdict("is cut off, or is not valid JSON")
    if not inline:
        raise NoVerdict("holds no score of its own" if text.strip() else "is empty")
    if any(found.get(key) != inline[0].get(key) for found in inline for key in scored):
        raise NoVerdict("holds several scores")
    return inline[-1]


def _objects(text: str) -> Iterator[tuple[int, dict[str, Any] | None]]:
    """Each outermost JSON object with its position. None: one starts there, but is broken."""
    decode = json.JSONDecoder(object_pairs_hook=_without_contradictions, strict=False).raw_decode
    position = 0
    while match := _OBJECT_START.search(text, position):
        try:
            found, position = decode(text, match.start())
        except json.JSONDecodeError as error:
            found, position = None, max(error.pos, match.end())
        except (ValueError, RecursionError):
            found, position = None, len(text)
        yield match.start(), found


def _without_contradictions(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        found[key.lower()] = value if found.get(key.lower(), value) == value else None
    return found


def _objects_within(value: Any) -> Iterator[dict[str, Any]]:
    """Objects in the record, whether as data or inside its texts. A reply that repeats one is quoting."""
    if isinstance(value, str):
        for _, found in _objects(value):
            yield from _objects_within(found)
    elif isinstance(value, dict):
        yield {key.lower(): item for key, item in value.items()}
        yield from _objects_within(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _objects_within(item)


def _points(value: Any, key: str) -> float:
    if isinstance(value, str) and re.fullmatch(r"[0-9]{1,3}", value):
        value = int(value)
    if type(value) not in (int, float):
        raise NoVerdict(f"has no number for `{key}`")
    if not 0 <= value <= 100 or 0 < value < 1:  # 0.9 is on another scale
        raise NoVerdict(f"gives `{key}` as {str(value)[:20]}, which is no score from 0 to 100")
    return float(value)


def _explanation(value: Any, kind: str) -> str | list[str]:
    items = value if isinstance(value, list) else [value] if value else []
    texts = [item if isinstance(item, str) else json.dumps(item, ensure_ascii=False) for item in items]
    texts = [text.encode(errors="replace").decode() for text in texts]
    return texts if kind == "array" else " ".join(texts)
