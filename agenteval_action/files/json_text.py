"""Strict JSON: no NaN, bounded nesting, and no lone surrogate left to break a later encoder."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NoReturn

from pydantic_core import from_json, to_json

from agenteval_action import limits
from agenteval_action.errors import AgentEvalError, LimitExceeded, Location, UnreadableFile
from agenteval_action.files.disk import decode, kind_of, read_bytes, read_lines, shown

LINE_KINDS = (".jsonl", ".ndjson")
JSON_KINDS = (".json", *LINE_KINDS)

# An escaped backslash, a whole pair, or (the group) half of one.
_SURROGATES = r"(?i)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})"
_SPACE = re.compile(r"\s*", re.ASCII)
_NOT_ASCII = bytes(range(128, 256))
_SURELY_FEW_VALUES = limits.JSON_VALUES // 3  # bytes


def parse_json(text: str | bytes, shared: Literal["keys", "all"] = "keys") -> Any:
    """Parse one value, or raise ValueError. The parser itself refuses nesting past 200 levels.

    Sharing all equal strings saves memory where they repeat, and takes a third longer.
    """
    try:
        return from_json(text, allow_inf_nan=False, cache_strings=shared)
    except (ValueError, TypeError):
        whole = text.decode() if isinstance(text, bytes) else text.encode(errors="replace").decode()
        return from_json(_without_lone_surrogates(whole), allow_inf_nan=False)


def parse_document(data: bytes, location: Location, *, unique_keys: bool = False) -> Any:
    """Parse one value that starts at `location`, or raise an error that gives the line."""
    if len(data) > _SURELY_FEW_VALUES:
        refuse_too_many_values(data, location)
    try:
        value = parse_json(data)
    except ValueError as error:
        decode(data, location)
        raise _syntax_error(str(error), location) from None
    if unique_keys:
        # The fast parser keeps the last of two equal keys, which loses a colon, and reads 1e999 as infinity.
        # The slow parser names the key or the number.
        written = to_json(value)
        if data.count(b":") != written.count(b":") or b"Infinity" in written:
            json.loads(
                data,
                object_pairs_hook=lambda pairs: _refuse_duplicates(pairs, location),
                parse_float=lambda number: _refuse_infinite(number, location),
            )
    return value


def read_records(path: Path, *, unique_keys: bool = False) -> Iterator[tuple[Any, Location, bool]]:
    """Each line of a JSONL file, or each value of a JSON file. The flag is set for items of a top-level array."""
    if kind_of(path) in LINE_KINDS:
        for line, location in read_lines(path):
            yield parse_document(line, location, unique_keys=unique_keys), location, False
    else:
        for data, location, in_array in _split(read_bytes(path), shown(path)):
            yield parse_document(data, location, unique_keys=unique_keys), location, in_array


def refuse_too_many_values(data: bytes, location: Location) -> None:
    """Counts punctuation, since the memory would be gone by the time that a parser had counted."""
    if data.count(b",") + 3 * (data.count(b"[") + data.count(b"{")) > limits.JSON_VALUES:
        raise LimitExceeded(
            f"the JSON is over the limit of {limits.JSON_VALUES:,} values, where a list or an object counts as four",
            "Split it. Runs and cases can also be saved as JSONL, which is read a line at a time.",
            location,
        )


def _split(data: bytes, file: str) -> Iterator[tuple[bytes, Location, bool]]:
    """Each top-level value or array item, with its line."""
    refuse_too_many_values(data, Location(file))
    # A character for each byte: as real text, one emoji would make the whole file four times as large.
    text = data.decode("latin-1")
    del data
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
            if end - position > limits.VALUE_BYTES:
                cause = f"the value is over the limit of {limits.VALUE_BYTES // limits.MB} MB"
                raise LimitExceeded(cause, "Split it, and leave out large attachments.", Location(file, line))
            yield text[position:end].encode("latin-1"), Location(file, line), in_array
            position = skip_space(end)
            if in_array and text.startswith(",", position):
                position = skip_space(position + 1)
            elif in_array and not text.startswith("]", position):
                fail("expected `,` or `]`", position)
        if in_array and (rest := skip_space(position + 1)) < len(text):
            fail("more text follows the array; a file with one value a line needs the suffix .jsonl", rest)
    except json.JSONDecodeError as error:
        decode(text[: error.pos + 1000].encode("latin-1").rstrip(_NOT_ASCII), Location(file))
        cause = "EOF while parsing" if error.pos == len(text) else error.msg
        raise _syntax_error(f"{cause} at line {error.lineno} column {error.colno}", Location(file)) from None
    except RecursionError:
        raise _syntax_error("recursion limit exceeded", Location(file, line)) from None


def _without_lone_surrogates(text: str) -> str:
    return re.sub(_SURROGATES, lambda match: r"\ufffd" if match[1] else match[0], text)


def _refuse_infinite(number: str, location: Location) -> None:
    if math.isinf(float(number)):
        raise UnreadableFile(f"the number `{number[:40]}` is too large", "Put it in quotes if it is text.", location)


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
        remedy = "The file may be cut off. A .jsonl file has a whole value on each line; an array belongs in .json."
    elif "trailing characters" in message:
        remedy = "Give each value a line of its own, which ends in LF or CRLF with no comma."
    else:
        remedy = "JSON has double quotes, and no comments, code fences, trailing commas, NaN or Infinity."
    return UnreadableFile(f"invalid JSON: {cause}", remedy, Location(start.file, line))
