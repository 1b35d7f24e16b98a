"""Reads cases, not yet checked, from YAML, JSON, JSONL and CSV."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from agenteval_action.errors import InvalidValue, Location, UnreadableFile
from agenteval_action.files.disk import kind_of, shown
from agenteval_action.files.json_text import JSON_KINDS, read_records
from agenteval_action.files.validation import KeyPath
from agenteval_action.files.yaml_text import YamlDocument, read_yaml

CASE_KINDS = (".yml", ".yaml", *JSON_KINDS, ".csv", ".tsv")


class Entry(NamedTuple):
    data: Any
    location: Location
    document: YamlDocument | None = None
    path: KeyPath = ()

    def locate(self, path: KeyPath) -> Location:
        return self.document.locate([*self.path, *path]) if self.document else self.location


def read_case_file(path: Path) -> Iterator[Entry]:
    kind = kind_of(path)
    if kind in JSON_KINDS:
        entries = _json_entries(path)
    elif kind in (".csv", ".tsv"):
        from agenteval_action.suite.case_tables import read_table

        entries = (Entry(data, location) for data, location in read_table(path))
    elif kind in CASE_KINDS:
        document = read_yaml(path)
        entries = yaml_entries(document, ["cases"] if _wraps_cases(document.value) else [])
    else:
        remedy = f"Save the cases as one of: {', '.join(CASE_KINDS)}."
        raise UnreadableFile(f"cases cannot be read from a `{kind}` file", remedy, Location(shown(path)))
    if (first := next(entries, None)) is None:
        raise InvalidValue("the file holds no cases", "Add one, or take it out of `cases`.", Location(shown(path)))
    yield first
    yield from entries


def yaml_entries(document: YamlDocument, path: list[str]) -> Iterator[Entry]:
    """The items under a top-level key, or of the whole document."""
    items = document.value.get(path[0]) if path else document.value
    if isinstance(items, list):
        for index, item in enumerate(items):
            yield Entry(item, document.item_location(items, index), document, (*path, index))
    elif items is not None:
        yield Entry(items, document.locate(path), document, path)


def _json_entries(path: Path) -> Iterator[Entry]:
    for record, location, _ in read_records(path, unique_keys=True):
        for item in record["cases"] if _wraps_cases(record) else [record]:
            yield Entry(item, location)


def _wraps_cases(value: Any) -> bool:
    return isinstance(value, dict) and len(value) == 1 and isinstance(value.get("cases"), list)
