"""Strict JSON: no NaN, bounded nesting, and no lone surrogate left to break a later encoder."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

from pydantic_core import from_json, to_json

from agenteval_action import limits
from agenteval_action.errors import AgentEvalError, LimitExceeded, Location, UnreadableFile
from agenteval_action.files.disk import decode, kind_of, read_lines, read_text, shown

LINE_KINDS = (".jsonl", ".ndjson")
JSON_KINDS = (".json", *LINE_KINDS)

# An escaped backslash, a whole pair, or (the group) half of one.
_SURROGATES = r"(?i)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})"
_SPACE = re.compile(r"\s*")


def parse_json(text: str | bytes) -> Any:
    """Parse one value, or raise ValueError. The parser itself refuses nesting past 200 levels."""
    try:
        return from_json(text, allow_inf_nan=False)
    except (ValueError, TypeError):
        whole = text.decode() if isinstance(text, bytes) else text.encode(errors="replace").decode()
        return from_json(_without_lone_surrogates(whole), allow_inf_nan=False)


def parse_document(data: bytes, location: Location, *, unique_keys: bool = False) -> Any:
    """Parse one value that starts at `location`, or raise an error that gives the line."""
    if len(data) > limits.JSON_CONTAINERS:
        _refuse_too_many(data.count(b"[") + data.count(b"{"), location)
    try:
        value = parse_json(data)
    except ValueError as error:
        decode(data, location)
        raise _syntax_error(str(error), location) from None
    # The fast parser keeps the last of two equal keys. Then a colon is lost, and the slow parser names the key.
    if unique_keys and data.count(b":") != to_json(value).count(b":"):
        json.loads(data, object_pairs_hook=lambda pairs: _refuse_duplicates(pairs, location))
    return value


def read_records(path: Path, *, unique_keys: bool = False) -> Iterator[tuple[Any, Location, bool]]:
    """Each line of a JSONL file, or each value of a JSON file. The flag is set for items of a top-level array."""
    if kind_of(path) in LINE_KINDS:
        for line, location in read_lines(path):
            yield parse_document(line, location, unique_keys=unique_keys), location, False
    else:
        for text, location, in_array in _split(read_text(path), shown(path)):
            yield parse_document(text.encode(), location, unique_keys=unique_keys), location, in_array


def _split(text: str, file: str) -> Iterator[tuple[str, Location, bool]]:
    """The text of each top-level value or array item, which gives each its line."""
    _refuse_too_many(text.count("[") + text.count("{"), Location(file))
    skip_value = json.JSONDecoder(parse_int=len, parse_float=len).raw_decode
    line, counted = 1, 0

    def skip_space(position: int) -> int:
        return _SPACE.match(text, position).end()  # type: ignore[union-attr]

    def fail(cause: str, position: int) -> NoReturn:
        raise json.JSONDecodeError(cause, text, position)

    position = skip_space(0)
    in_array = text.startswith("[", position)
    try:
        if in_array:
            position = skip_space(position + 1)
        while not (text.startswith("]", position) if in_array else position == len(text)):
            line, counted = line + text.count("\n", counted, position), position
            end = skip_value(text, position)[1]
            yield text[position:end], Location(file, line), in_array
            position = skip_space(end)
            if in_array and text.startswith(",", position):
                position = skip_space(position + 1)
            elif in_array and not text.startswith("]", position):
                fail("expected `,` or `]`", position)
        if in_array and (rest := skip_space(position + 1)) < len(text):
            fail("more text follows the array; a file with one value a line needs the suffix .jsonl", rest)
    except json.JSONDecodeError as error:
        cause = "EOF while parsing" if error.pos == len(text) else error.msg
        raise _syntax_error(f"{cause} at line {error.lineno} column {error.colno}", Location(file)) from None
    except RecursionError:
        raise _syntax_error("recursion limit exceeded", Location(file, line)) from None


def _without_lone_surrogates(text: str) -> str:
    return re.sub(_SURROGATES, lambda match: r"\ufffd" if match[1] else match[0], text)


def _refuse_too_many(containers: int, location: Location) -> None:
    if containers > limits.JSON_CONTAINERS:
        raise LimitExceeded(
            f"the JSON holds more than the limit of {limits.JSON_CONTAINERS:,} lists and objects",
            "Split it, or save it as JSONL with one run a line.",
            location,
        )


def _refuse_duplicates(pairs: list[tuple[str, Any]], location: Location) -> None:
    seen: set[str] = set()
    for key, _ in pairs:
        if key in seen:
            raise UnreadableFile(f"the key `{key}` appears twice in one object", "Keep one of them.", location)
        seen.add(key)


def _syntax_error(message: str, start: Location) -> AgentEvalError:
    if "recursion limit" in message:
        return LimitExceeded("the JSON is nested past the limit of 200 levels", "Flatten it.", start)
    cause, line = message, start.line or 1
    if place := re.search(r" at line (\d+) column (\d+)$", message):
        # Column 0 is the end of the line before.
        line += max(int(place[1]) - 1 - (place[2] == "0"), 0)
        cause = message[: place.start()] + (f" at column {place[2]}" if place[2] != "0" else "")
    if "EOF" in message or "Unterminated" in message:
        remedy = "The file may be cut off. In a .jsonl file, each value must be whole on one line."
    else:
        remedy = "Correct the syntax. JSON has double quotes, and no comments, trailing commas, NaN or Infinity."
    return UnreadableFile(f"invalid JSON: {cause}", remedy, Location(start.file, line))
