"""One strict YAML reader: scalars mean what people think, keys are unique, and size is bounded.

It builds values straight from the parser's events. That is several times faster than PyYAML's own loader, and lets it
stop at a limit before the work is done.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from agenteval_action import limits
from agenteval_action.errors import AgentEvalError, LimitExceeded, Location, UnreadableFile
from agenteval_action.files.disk import read_text, shown
from agenteval_action.model.rules import WrittenFloat

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99}|(?=\.[0-9]))((?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)")
_WORDS = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("", "~", "null", "Null", "NULL"), None),
}
_TOO_DEEP = (f"nesting is past the limit of {limits.NESTING} levels", "Flatten it.")
_TOO_LARGE = (
    f"with its aliases written out, the YAML is over the limit of {limits.YAML_VALUES:,} values"
    f" or {limits.VALUE_BYTES // limits.MB} MB",
    "Split it, or use fewer aliases.",
)
_DEPTH_CHANGES = {
    yaml.MappingStartEvent: 1,
    yaml.SequenceStartEvent: 1,
    yaml.MappingEndEvent: -1,
    yaml.SequenceEndEvent: -1,
}
_NO_KEY: Any = object()


def plain_scalar(text: str) -> Any:
    """Only what JSON would also call a number, a boolean or null is one: `NO`, `01234` and `12:30` are text."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "-.0123456789" or not (number := _NUMBER.fullmatch(text)):
        return text
    if not number[1]:
        return int(text)
    value = WrittenFloat(text)
    value.text = text
    return value if math.isfinite(value) else text


@dataclass(slots=True)
class YamlDocument:
    file: str
    text: str
    value: Any = None
    _item_lines: dict[int, list[int]] = field(default_factory=dict)

    def item_location(self, items: list[Any], index: int) -> Location:
        """Where an item of the top-level list, or of a list under a top-level key, starts."""
        lines = self._item_lines.get(id(items))
        return Location(self.file, lines[index] if lines else None)

    def locate(self, path: Sequence[str | int]) -> Location:
        """The line of the deepest part of the path that exists. It parses again, so it is for errors only."""
        next_event = _Parser(self.text).get_event
        next_event(), next_event()  # the start of the stream, and of the document
        if (event := next_event()) is None:
            return Location(self.file, 1)
        line = event.start_mark.line
        for part in path:
            found = _find_child(event, part, next_event)
            if found is None:
                break
            line, event = found
        return Location(self.file, line + 1)


def _find_child(parent: Any, part: str | int, next_event: Callable[[], Any]) -> tuple[int, Any] | None:
    """The line and the first event of an item, or of a key's value. A tree of nodes would cost 500 bytes a value."""
    if not isinstance(parent, yaml.CollectionStartEvent):
        return None
    index = 0
    while not isinstance(first := next_event(), yaml.CollectionEndEvent):
        name, event = (first.value, next_event()) if isinstance(parent, yaml.MappingStartEvent) else (index, first)
        if name == part:
            return first.start_mark.line, event
        depth = _DEPTH_CHANGES.get(type(event), 0)
        while depth:
            depth += _DEPTH_CHANGES.get(type(next_event()), 0)
        index += 1
    return None


def read_yaml(path: Path) -> YamlDocument:
    return parse_yaml(read_text(path, limits.YAML_BYTES), shown(path))


def parse_yaml(text: str, file: str) -> YamlDocument:
    document = YamlDocument(file, text)
    try:
        document.value = _build(document)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line if mark else text.count("\n", 0, getattr(error, "position", 0))
        if "nesting depth" in str(error):  # the scanner looks ahead, and meets its own limit before we meet ours
            raise LimitExceeded(*_TOO_DEEP, Location(file, line + 1)) from None
        raise UnreadableFile(
            f"invalid YAML: {getattr(error, 'problem', None) or getattr(error, 'reason', error)}",
            _syntax_remedy("\n".join(text.split("\n", line + 1)[max(line - 1, 0) : line + 1])),
            Location(file, line + 1),
        ) from None
    return document


def _syntax_remedy(lines: str) -> str:
    """The parser does not say which character it stopped at, and two of these cannot be seen."""
    for stray, name in (("```", "the Markdown code fence"), ("\t", "the tab"), ("\xa0", "the no-break space")):
        if stray in lines:
            return f"Take out {name} here, and indent with plain spaces."
    return "Indent with spaces, and put quotes around text that holds `: ` or ` #`, or starts with a symbol."


def _build(document: YamlDocument) -> Any:
    next_event = _Parser(document.text).get_event
    documents: list[Any] = []
    parent: Any = documents
    key = _NO_KEY
    open_nodes: list[tuple[Any, Any, Any, int, int]] = []
    anchors: dict[str, tuple[Any, int, int, int]] = {}  # the value, its number of values, its depth, its characters
    values = deepest = 0
    aliased = 0  # characters that aliases have added so far
    most_values = limits.YAML_VALUES

    def refusal(cause: str, remedy: str, error: type[AgentEvalError] = UnreadableFile) -> AgentEvalError:
        return error(cause, remedy, Location(document.file, event.start_mark.line + 1))

    while (kind := type(event := next_event())) is not yaml.StreamEndEvent:
        wants_key = key is _NO_KEY and type(parent) is dict
        if kind is yaml.ScalarEvent:
            if wants_key:
                key = event.value
                if key in parent:
                    raise refusal(f"the key `{key}` appears twice", "Keep one of them.")
                continue
            if event.tag not in (None, "tag:yaml.org,2002:str"):
                raise refusal(f"the tag `{event.tag}` is not supported", "Remove it, or quote text that starts with !.")
            value = plain_scalar(event.value) if event.implicit[0] else event.value
            if event.anchor:
                anchors[event.anchor] = (value, 1, 0, len(event.value))
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            value = parent
            if kind is yaml.MappingEndEvent and "<<" in value:
                merged = value.pop("<<")
                for defaults in merged if isinstance(merged, list) else [merged]:
                    if not isinstance(defaults, dict):
                        raise refusal("`<<` merges mappings only", "Point it at the anchor of a mapping.")
                    value = defaults | value
            parent, key, anchor, values_before, deepest_before = open_nodes.pop()
            if anchor:
                name, start = anchor
                length = event.end_mark.index + aliased - start
                anchors[name] = (value, values - values_before + 1, deepest - len(open_nodes), length)
            deepest = max(deepest, deepest_before)
        elif kind is yaml.DocumentStartEvent and any(value is not None for value in documents):
            following = next_event()
            if type(following) is yaml.ScalarEvent and not following.value:
                continue
            raise refusal("the file holds a second YAML document", "Remove the `---` line.")
        elif kind not in (yaml.MappingStartEvent, yaml.SequenceStartEvent, yaml.AliasEvent):
            continue
        elif wants_key:
            raise refusal("a key must be plain text", "Put quotes around text that starts with `{`, `[` or `*`.")
        elif kind is yaml.AliasEvent:
            if event.anchor not in anchors:
                raise refusal(
                    f"the alias `*{event.anchor}` has no anchor", "Put quotes around text that starts with *."
                )
            value, size, depth, length = anchors[event.anchor]
            values, aliased, deepest = values + size - 1, aliased + length, max(deepest, len(open_nodes) + depth)
            if deepest > limits.NESTING:
                raise refusal(*_TOO_DEEP, LimitExceeded)
            if len(document.text) + aliased > limits.VALUE_BYTES:
                raise refusal(*_TOO_LARGE, LimitExceeded)
        if kind is not yaml.MappingEndEvent and kind is not yaml.SequenceEndEvent:
            if len(open_nodes) <= 2 and type(parent) is list:
                document._item_lines.setdefault(id(parent), []).append(event.start_mark.line + 1)
            if kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                anchor = event.anchor and (event.anchor, event.start_mark.index + aliased)
                open_nodes.append((parent, key, anchor, values, deepest))
                deepest = len(open_nodes)
                if deepest > limits.NESTING:
                    raise refusal(*_TOO_DEEP, LimitExceeded)
                parent, key = {} if kind is yaml.MappingStartEvent else [], _NO_KEY
                continue
        if (values := values + 1) > most_values:
            raise refusal(*_TOO_LARGE, LimitExceeded)
        if key is _NO_KEY:
            parent.append(value)
        else:
            parent[key], key = value, _NO_KEY
    return documents[-1] if documents else None
