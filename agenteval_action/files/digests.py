"""Short, stable hashes of plain data. Stored fingerprints depend on them, so their output must never change."""

import json
from dataclasses import asdict, is_dataclass
from hashlib import blake2b
from typing import Any

from agenteval_action.model.case import ExpectedCall


def _plain(value: Any) -> Any:
    if type(value) is ExpectedCall:
        return value.name, value.arguments, value.fails
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    raise TypeError(f"{type(value).__name__} is not JSON data")


canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False, default=_plain).encode


def digest(*parts: Any) -> str:
    return blake2b(canonical(parts).encode(), digest_size=8).hexdigest()


def stable_fraction(key: str) -> float:
    """A number in [0, 1) that depends on the key alone, for shards and samples."""
    return int(digest(key)[:13], 16) / 16**13
