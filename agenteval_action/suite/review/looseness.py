"""Whether an edited expectation lets more through than it did. That cannot be decided in general, so these know the
usual ways, and every edit is listed for the reviewer in any case.
"""

import re
from typing import Any

from agenteval_action import patterns
from agenteval_action.files.digests import canonical
from agenteval_action.matching.arguments import matcher_name, matches, range_ends
from agenteval_action.model.case import Phrase

_NONSENSE = "\u2603"


def phrases_are_looser(old: list[Phrase] | None, new: list[Phrase] | None, *, forbidden: bool) -> bool:
    """One is gone with none in its place, or was edited into one that asks for less."""

    def asks_less(first: Phrase, second: Phrase) -> bool:
        return _is_found_more_often(second, first) if forbidden else _is_found_more_often(first, second)

    before, now = ({canonical(p): p for p in side or () if _asks_something(p)} for side in (old, new))
    gone, added = [before[key] for key in before.keys() - now], [now[key] for key in now.keys() - before]
    gone = [phrase for phrase in gone if not any(asks_less(other, phrase) for other in added)]
    return len(gone) > len(added) or any(asks_less(phrase, other) for phrase in gone for other in added)


def _asks_something(phrase: Phrase) -> bool:
    """Not so a pattern that any answer meets."""
    return isinstance(phrase, str) or patterns.search(phrase["$regex"], _NONSENSE) is None


def _is_found_more_often(old: Phrase, new: Phrase) -> bool:
    """Whether an answer that has the old phrase has the new one too."""
    if not isinstance(old, str):
        return not isinstance(new, str) and accepts_more(dict(old), dict(new))
    if isinstance(new, str):
        return len(new) < len(old) and new.casefold() in old.casefold()
    spells_it_out = old.casefold() in new["$regex"].casefold() and "|" not in new["$regex"]
    return not spells_it_out and patterns.search(new["$regex"], old, ignore_case=True) is not None


def accepts_more(old: Any, new: Any) -> bool:
    if canonical(old) == canonical(new):
        return False
    old_matcher, new_matcher = (matcher_name(side) if isinstance(side, dict) else None for side in (old, new))
    if matches(new, _NONSENSE) and not matches(old, _NONSENSE):
        return True
    if old_matcher == new_matcher == "$range":
        (low, high), (new_low, new_high) = range_ends(old["$range"]), range_ends(new["$range"])
        return new_low <= low and high <= new_high
    if old_matcher == new_matcher == "$unordered":
        before, now = (sorted(side["$unordered"], key=canonical) for side in (old, new))
        return len(before) == len(now) and any(map(accepts_more, before, now))
    if old_matcher == new_matcher == "$contains" and all(isinstance(side["$contains"], str) for side in (old, new)):
        return bool(new["$contains"] in old["$contains"])
    if old_matcher == new_matcher == "$regex":
        pattern = old["$regex"]
        if literal := re.fullmatch(r"\^([\w -]+)\$", pattern):
            return matches(new, literal[1])
        is_part = re.fullmatch(r"[\w -]+", pattern) and new["$regex"] in pattern
        return bool(is_part) or new["$regex"] in (pattern.lstrip("^"), pattern.rstrip("$"), pattern.strip("^$"))
    if new_matcher == "$one_of":
        choices = old["$one_of"] if old_matcher == "$one_of" else [old]
        return set(map(canonical, choices)) < set(map(canonical, new["$one_of"]))
    if old_matcher == "$exact":
        return matches(new, old["$exact"])
    if old_matcher == "$one_of":
        return all(matches(new, choice) for choice in old["$one_of"]) and new_matcher is not None
    return old_matcher is None and new_matcher != "$exact" and matches(new, old) and not matches(old, new)


def schema_is_looser(old: Any, new: Any) -> bool:
    """For JSON Schemas: a demand is gone, or a bound or a choice is wider."""
    if not isinstance(old, dict):
        return old is False and new is not False
    if not isinstance(new, dict):
        return bool(old) and new is not False
    return any(_is_looser(key, demand, new) for key, demand in old.items())


def _is_looser(key: str, demand: Any, new: dict[str, Any]) -> bool:
    if key in ("description", "title") and isinstance(demand, str):
        return False
    if key not in new:
        return True
    now = new[key]
    if isinstance(demand, dict | bool):
        return now is False if key == "uniqueItems" and demand is True else schema_is_looser(demand, now)
    if isinstance(demand, int | float) and isinstance(now, int | float):
        return bool(now < demand if "min" in key.lower() else now > demand and "max" in key.lower())
    before, after = (set(map(canonical, side if isinstance(side, list) else [side])) for side in (demand, now))
    return not before <= after if key in ("required", "allOf") else before < after
