"""Cases from a spreadsheet: a column for each key of a case or of its `expect`."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agenteval_action import limits
from agenteval_action.errors import AgentEvalError, InvalidValue, Location, UnreadableFile, did_you_mean
from agenteval_action.files.core_schemas import fields_of
from agenteval_action.files.disk import read_text, shown
from agenteval_action.files.yaml_text import parse_yaml, plain_scalar
from agenteval_action.model.case import Case, Expect

_CASE_COLUMNS = fields_of(Case)
_COLUMNS = [*_CASE_COLUMNS, *fields_of(Expect)]
_FOR_PEOPLE = ("note", "notes", "comment", "comments", "remark", "remarks", "description")  # never a misspelt check
_TEXT = ("id", "input", "reference")
_NAMES = ("tags", "tools", "forbidden_tools")
_LINES = ("turns", "context", "must_contain", "must_not_contain")
_NUMBERS = ("floor", "optimal_calls", "max_duration_ms", "max_cost_usd", "max_tokens")
_SWITCHES = ("json", "refuse", "known_failure")
_YES_OR_NO = {"true": True, "yes": True, "false": False, "no": False}
_ROWS_ABOVE_HEADER = 20


def read_table(path: Path) -> Iterator[tuple[dict[str, Any], Location]]:
    text, file = read_text(path, limits.TABLE_BYTES), shown(path)
    csv.field_size_limit(limits.TABLE_BYTES)
    delimiter, header_line = _find_header(text, file)
    lines = itertools.islice(io.StringIO(text, newline=""), header_line - 1, None)
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = header_line
    try:
        columns = _columns(next(rows))
        line = header_line + rows.line_num
        for row in rows:
            if any(row):  # a spreadsheet may save a million empty rows
                cells = [cell.strip().replace("\r\n", "\n") for cell in row]
                if any(cells) and not _is_header(cells, columns):
                    yield _case(columns, cells), Location(file, line)
            line = header_line + rows.line_num
    except csv.Error as error:
        remedy = 'Put a cell in double quotes if it holds the separator, and write a quote inside it as "".'
        raise UnreadableFile(f"invalid CSV: {error}", remedy, Location(file, line)) from None
    except AgentEvalError as error:
        error.location = Location(file, line)
        raise


def _find_header(text: str, file: str) -> tuple[str, int]:
    """The separator and the line of the first row that has an `id` column."""
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text, maxsplit=_ROWS_ABOVE_HEADER)[:-1] or [text], 1):
        for delimiter in sorted(",;\t|", key=line.count, reverse=True):
            if "id" in (_column(cell.strip(' "')) for cell in line.split(delimiter, 2 * len(_COLUMNS))):
                return delimiter, number
    raise InvalidValue("no header row has an `id` column", "Name the columns: id, input, tools, ...", Location(file, 1))


def _is_header(cells: list[str], columns: list[str]) -> bool:
    """Tables that were joined repeat it."""
    return len(cells) == len(columns) and all(_column(c) == column for c, column in zip(cells, columns, strict=True))


def _column(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower()).removeprefix("expect.")


def _columns(headings: list[str]) -> list[str]:
    columns = list(map(_column, headings))
    for heading, column in zip(headings, columns, strict=True):
        if column and column not in (*_COLUMNS, *_FOR_PEOPLE):
            raise InvalidValue(f"unknown column `{heading}`", did_you_mean(column, _COLUMNS))
        if column and columns.count(column) > 1:
            raise InvalidValue(f"the column `{column}` appears twice", "Keep one of them.")
    return columns


def _case(columns: list[str], cells: list[str]) -> dict[str, Any]:
    case: dict[str, Any] = {}
    expect: dict[str, Any] = {}
    for index, cell in enumerate(cells):
        if not cell:
            continue
        if index >= len(columns) or not (column := columns[index]):
            raise InvalidValue(
                f"the cell `{cell[:40]}` is under no heading",
                "Name its column, or quote a cell that holds the separator.",
            )
        if column not in _FOR_PEOPLE:
            (case if column in _CASE_COLUMNS else expect)[column] = _value(column, cell)
    if expect and isinstance(case.setdefault("expect", {}), dict):
        case["expect"] |= expect
    return case


def _value(column: str, cell: str) -> Any:
    if column in _TEXT:
        return cell
    if column in _SWITCHES and cell.lower() in _YES_OR_NO:
        return _YES_OR_NO[cell.lower()]
    if column == "known_failure":
        return cell
    # A list of names that lacks a bracket must be an error: `[drop_table` would forbid nothing.
    if cell[0] + cell[-1] in ("[]", "{}") or (column in _NAMES and cell[0] in "[{"):
        return parse_yaml(cell, "").value
    if column in _NAMES:
        return [name for part in re.split(r"[,;|\n]", cell) if (name := part.strip())]
    if column in _LINES:
        return [line for part in cell.split("\n") if (line := part.strip())]
    if column in _NUMBERS:
        return _number(column, cell)
    return _column(cell)


def _number(column: str, cell: str) -> Any:
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell):
        raise InvalidValue(
            f"`{column}` is `{cell}`, which could be thousands or decimals",
            "Write it with no thousands separator, or with fewer or more than three decimals.",
        )
    return plain_scalar(cell.replace(",", "."))
