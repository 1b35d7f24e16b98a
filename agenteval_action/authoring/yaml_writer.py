"""YAML for people to edit, which our strict reader turns back into the same values."""

import io
from typing import Any

import yaml

from agenteval_action.files.yaml_text import plain_scalar

_LIST = "tag:yaml.org,2002:seq"
_ONE_LINE = 80  # a list or mapping up to this long is written in brackets


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    # PyYAML would leave `1e3` bare, which we read as a number, and would fold line breaks.
    as_it_is = text.isprintable() and not text.isdigit() and isinstance(plain_scalar(text), str)
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, None if as_it_is and "'" not in text else '"')


def _list(dumper: _Dumper, items: list[Any]) -> yaml.Node:
    return dumper.represent_sequence(_LIST, items, len(repr(items)) <= _ONE_LINE)


def _mapping(dumper: _Dumper, entries: dict[str, Any]) -> yaml.Node:
    flat = not any(isinstance(value, dict | list) for value in entries.values())
    return dumper.represent_mapping("tag:yaml.org,2002:map", entries, flat and len(repr(entries)) <= _ONE_LINE)


_Dumper.add_representer(str, _text)
_Dumper.add_representer(list, _list)
_Dumper.add_representer(dict, _mapping)


def list_item(entries: dict[str, Any]) -> str:
    """A mapping as one item of a top-level list."""
    return _serialise(entries, one_line=False)


def inline(value: Any) -> str:
    """A value on one line, to follow a key."""
    return _serialise(value, one_line=True).strip()[1:-1]


def comment(text: str) -> str:
    return "# " + " ".join("".join(char if char.isprintable() else " " for char in text).split()) + "\n"


def _serialise(item: Any, one_line: bool) -> str:
    node = yaml.SequenceNode(_LIST, [_Dumper(io.StringIO(), sort_keys=False).represent_data(item)], flow_style=one_line)
    return str(yaml.serialize(node, Dumper=_Dumper, allow_unicode=True, width=2**30))
