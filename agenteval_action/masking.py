"""Makes an agent's text fit to show: secrets are masked first, and only then is it shortened."""

import json
import re
from binascii import b2a_base64
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, quote_plus

from pydantic_core import to_json

from agenteval_action import patterns
from agenteval_action.files.json_text import parse_json
from agenteval_action.model.score import ticked

if TYPE_CHECKING:
    from agenteval_action.model.suite import Suite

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

BETWEEN_QUOTES = r'(?s)(?:[^"\\]+|\\.)+'
_ESCAPES = r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+'
# In a pattern: a start anchor, an end anchor, or an escape or a set, within which ^ and $ are no anchors.
_ANCHORS = r"(?s)(\^|\\A)|(\$|\\[Zz])|\\[pP]\{[^}]*\}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]"
_AGENT_DATA = ("arguments", "result", "expected", "actual")  # under these keys, any number may be a match
_FIGURES = ("duration_ms", "tokens")  # ours, which must stay numbers


class Masker:
    def __init__(self, secrets: Iterable[str] = (), user_patterns: Iterable[str] = ()) -> None:
        long_enough = {secret.strip() for secret in secrets if len(secret.strip()) >= SHORTEST_SECRET}
        spellings = {spelling for secret in long_enough for spelling in _spellings(secret)}
        self.secrets = sorted(spellings, key=len, reverse=True)
        self._user_patterns = {pattern: _unanchored(pattern) for pattern in user_patterns}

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

    @classmethod
    def for_suite(cls, suite: "Suite", environ: Mapping[str, str]) -> "Masker":
        never_pass = [policy.never_pass for policy in suite.settings.policies if policy.never_pass]
        return cls.from_environment(environ, suite.secrets, never_pass)

    def mask(self, text: str) -> str:
        original = text
        for secret in self.secrets:
            text = text.replace(secret, MASK)
        for hint, shape in CREDENTIAL_SHAPES.items():
            if hint in text:
                text = re.sub(shape, CREDENTIAL_MASK, text)
        had_secret = text != original
        for pattern, unanchored in self._user_patterns.items():
            text = _mask_matches(pattern, unanchored, text)
            if had_secret and POLICY_MASK not in text and patterns.search(pattern, original) is not None:
                text += POLICY_MASK  # the match went with the secret, and a saved run must still show the breach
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

    def data(self, value: Any, limit: int | None = _DATA_CHARACTERS, *, agents_own: bool = False) -> Any:
        """A masked copy of JSON data. With a limit, long texts and lists are shortened too."""
        if isinstance(value, str):
            return self.excerpt(value, limit) if limit else self.mask(value)
        if isinstance(value, dict):
            return {
                self.mask(str(key)): item
                if key in _FIGURES and not agents_own and _is_figure(item)
                else self.data(item, limit, agents_own=agents_own or key in _AGENT_DATA)
                for key, item in value.items()
            }
        if isinstance(value, list | tuple):
            if limit and len(value) > _LISTED_ITEMS:
                value = [*value[:_LISTED_ITEMS], f"… and {len(value) - _LISTED_ITEMS} more"]
            return [self.data(item, limit, agents_own=agents_own) for item in value]
        if (type(value) is int and abs(value) > 999) or (agents_own and type(value) in (int, float)):
            text = number_text(value)
            return value if (masked := self.mask(text)) == text else masked
        return value


def unescaped(text: str) -> str:
    """The text with its JSON escapes read, whether or not it is well-formed JSON."""
    return re.sub(_ESCAPES, lambda escapes: parse_json(f'"{escapes[0]}"'), text) if "\\" in text else text


def number_text(number: object) -> str:
    """`2.0` reads as `2`, which it equals."""
    return str(number).removesuffix(".0")


def _spellings(secret: str) -> set[str]:
    """How a secret looks in a URL, in a Python traceback, in JSON and in base64."""
    data = secret.encode(errors="replace")
    escaped = repr(f'{secret}"')[1:-2]  # beside a double quote, Python escapes single ones
    spellings = {secret, repr(secret)[1:-1], escaped, quote(data), quote(data, safe=""), quote_plus(data)}
    for _ in range(3):  # JSON within JSON, quoted once more by a report
        spellings |= {json.dumps(text, ensure_ascii=ascii)[1:-1] for text in spellings for ascii in (True, False)}
    spellings |= {ticked(text)[1:-1] for text in spellings}
    # Base64 shifts with what comes first, such as the user in a Basic header. Edge characters mix with neighbours.
    for before in range(3):
        encoded = b2a_base64(bytes(before) + data).decode()
        spellings.add(encoded[(before * 8 + 5) // 6 : (before + len(data)) * 8 // 6])
    return spellings


def _is_figure(value: Any) -> bool:
    return all(type(item) is int for item in (value.values() if isinstance(value, dict) else [value]))


def _mask_matches(pattern: str, unanchored: str | None, text: str) -> str:
    """A pattern is written for a bare value, and outputs show that value quoted, escaped or within a sentence."""

    def mask_quoted(quoted: re.Match[str]) -> str:
        value = unescaped(quoted[0])
        if (masked := patterns.replace(pattern, POLICY_MASK, value)) == value:
            return quoted[0]
        return masked if value == quoted[0] else json.dumps(masked, ensure_ascii=False)[1:-1]

    if "\\" in text or (unanchored and '"' in text):
        text = re.sub(BETWEEN_QUOTES, mask_quoted, text)
    text = patterns.replace(pattern, POLICY_MASK, text)
    # Within a longer text an anchored pattern is no breach, so there it gets the mask that says nothing.
    return patterns.replace(unanchored, MASK, text) if unanchored else text


def _unanchored(pattern: str) -> str | None:
    """The pattern with word edges for its anchors, if it has any."""
    loose = re.sub(_ANCHORS, lambda part: r"(?<!\w)" if part[1] else r"(?!\w)" if part[2] else part[0], pattern)
    return loose if loose != pattern and patterns.search(loose, "") is None else None


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
