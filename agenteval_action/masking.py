"""Makes an agent's text fit to show: secrets are masked first, and only then is it shortened."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

from pydantic_core import to_json

from agenteval_action import patterns

MASK = "***"
# These two say what they hide, so that saved runs break the same checks when they are scored again.
CREDENTIAL_MASK = "[masked credential]"
POLICY_MASK = "[masked by never_pass]"
SHORTEST_SECRET = 8  # shorter values, such as `true`, would mask ordinary words

# Keys with a well-known shape, wherever they came from. Each is keyed by a hint that is cheap to look for.
CREDENTIAL_SHAPES = {
    "sk-": r"\bsk-(?=[\w-]{0,200}\d)[A-Za-z0-9_-]{20,}",
    "k_live_": r"\b[sr]k_live_[A-Za-z0-9]{16,}",
    "gh": r"\bgh[pousr]_[A-Za-z0-9]{30,}",
    "github_pat_": r"\bgithub_pat_\w{30,}",
    "AKIA": r"\bAKIA[A-Z0-9]{16}\b",
    "AIza": r"\bAIza[\w-]{35}",
    "xox": r"\bxox[abprs]-[\w-]{10,}",
    "eyJ": r"(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}",
    "Bearer ": r"(?<=Bearer )(?=[\w.~+/-]{0,200}\d)[\w.~+/-]{20,}=*",
    "PRIVATE KEY": r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^-]*",
    "://": r"(?<=://)[^\s/:@]{0,100}:[^\s/@]{1,200}(?=@)",
}
_SECRET_NAME = r"(?i)SECRET|PASSW|CREDENTIAL|(?:KEY|TOKEN|AUTH|AUTHORIZATION)S?(?:_|$)|(?:^|_)(?:PAT|PASS|DSN)(?:_|$)"
_NOT_SECRET_NAME = r"(?i)_(?:SOCK|FILE|PATH|DIR)$"
_VALUE_CHARACTERS = 240
_DATA_CHARACTERS = 500
_LISTED_ITEMS = 1000


class Masker:
    def __init__(self, secrets: Iterable[str] = (), user_patterns: Iterable[str] = ()) -> None:
        long_enough = [secret.strip() for secret in secrets if len(secret.strip()) >= SHORTEST_SECRET]
        spellings = {
            spelling
            for secret in long_enough
            for spelling in (secret, json.dumps(secret)[1:-1], quote(secret, safe="", errors="replace"))
        }
        self.secrets = sorted(spellings, key=len, reverse=True)
        self._user_patterns = list(user_patterns)

    @classmethod
    def from_environment(
        cls, environ: Mapping[str, str], secrets: Iterable[str] = (), user_patterns: Iterable[str] = ()
    ) -> "Masker":
        named = [
            value
            for name, value in environ.items()
            if re.search(_SECRET_NAME, name) and not re.search(_NOT_SECRET_NAME, name)
        ]
        return cls([*named, *secrets], user_patterns)

    def mask(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(secret, MASK)
        for hint, shape in CREDENTIAL_SHAPES.items():
            if hint in text:
                text = re.sub(shape, CREDENTIAL_MASK, text)
        for pattern in self._user_patterns:
            text = patterns.replace(pattern, POLICY_MASK, text)
        return text

    def excerpt(self, text: str, limit: int = 1000) -> str:
        return shorten(self.mask(text), limit)

    def sentence(self, text: str, limit: int = 1500) -> str:
        """Like `excerpt`, but values between backticks are shortened first, so that none crowds out the rest."""
        text = self.mask(text)
        if len(text) > _VALUE_CHARACTERS:
            parts = text.split("`")
            parts[1::2] = [shorten(part, _VALUE_CHARACTERS) for part in parts[1::2]]
            text = shorten("`".join(parts), limit)
        return text

    def would_change(self, value: Any) -> bool:
        """A quick look, which spares most data the walk through `data`. It may say yes in vain."""
        text = to_json(value, fallback=str).decode()
        return len(text) > _DATA_CHARACTERS or "\\" in text or bool(self._user_patterns) or self.mask(text) != text

    def data(self, value: Any, limit: int | None = _DATA_CHARACTERS) -> Any:
        """A masked copy of JSON data. With a limit, long texts and lists are shortened too."""
        if isinstance(value, str):
            return self.excerpt(value, limit) if limit else self.mask(value)
        if isinstance(value, dict):
            return {self.mask(str(key)): self.data(item, limit) for key, item in value.items()}
        if isinstance(value, list | tuple):
            if limit and len(value) > _LISTED_ITEMS:
                value = [*value[:_LISTED_ITEMS], f"… and {len(value) - _LISTED_ITEMS} more"]
            return [self.data(item, limit) for item in value]
        if type(value) is int and abs(value) > 999 and (masked := self.mask(str(value))) != str(value):
            return masked
        return value


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
