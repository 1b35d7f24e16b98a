"""Takes contact details and secrets out of a production run, before any of it is written to the repository."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from agenteval_action.authoring.tool_habits import words_of
from agenteval_action.masking import CREDENTIAL_MASK, Masker
from agenteval_action.model.run import Run

EMAIL_MASK, PHONE_MASK, NUMBER_MASK = "[masked email]", "[masked phone]", "[masked number]"

# The edges are spelt in ASCII, since Chinese and Japanese text has no spaces around a number.
_START, _END = r"(?<![0-9A-Za-z_])", r"(?![0-9A-Za-z_])"
_GAP = r"[ .\u00a0\u2010-\u2015-]"
_LOCAL, _LABEL = r"[0-9A-Za-z\u00c0-\u052f_.%+-]", r"[0-9A-Za-z\u00c0-\u052f_-]{1,63}"
_SHAPES = (
    (EMAIL_MASK, rf"(?<!{_LOCAL}){_LOCAL}+(?:'{_LOCAL}+)?(?:@|%40|\uff20){_LABEL}(?:\.{_LABEL}){{1,9}}(?<!\d)"),
    (NUMBER_MASK, rf"{_START}(?:\d{{4}}(?:[ -]\d{{4}}){{3}}|\d{{3}}-\d\d-\d{{4}}){_END}"),  # payment card, US SSN
    (PHONE_MASK, rf"(?<![0-9])\+\d(?:(?:{_GAP}|[()/]){{0,2}}\d){{7,14}}"),
    (PHONE_MASK, rf"{_START}(?:1{_GAP}?)?\(\d{{2,5}}\){_GAP}?\d{{3,5}}{_GAP}?\d{{3,4}}{_END}"),
    (PHONE_MASK, rf"{_START}(?<!\d-)(?:1{_GAP})?\d{{3}}{_GAP}\d{{3,4}}{_GAP}\d{{4}}{_END}(?!-\d)"),
    (PHONE_MASK, rf"{_START}[6-9]\d{{4}} \d{{5}}{_END}"),
    (
        PHONE_MASK,  # national numbers start with 0, and so may a date
        rf"{_START}(?<!\d[.:/-])(?!\d\d[ ./-]\d\d[ ./-](?:19|20)\d\d\b)0\d(?:(?:{_GAP}|/)?\d){{8,12}}{_END}(?![:-]\d)",
    ),
)
_NAMED_PHONE = (
    r"(?i)(\b(?:(?:tele)?phone|mobile|cell|tel|fax|whatsapp|call|dial|(?:text|reach) (?:me|us))\b[^\d\n]{0,25}?)"
    rf"(?!\d{{4}}-\d\d-\d\d){_START}\d(?:{_GAP}?\d){{6,14}}{_END}"
)
_STATES = "wrong|incorrect|invalid|correct|expired|locked|missing|lost|being|still|also|already|required|too|not"
_NAMED_SECRET = (
    rf"(?i)(pass(?:word|code|phrase) is:? (?!(?:{_STATES})\b|\w+ing\b)[\"']?"
    r"|(?:pass(?:word|wd|code|phrase)|\bpwd|\bpin|secret|api[ _-]?key|access[ _-]?key|token)"
    r"""["']?(?:\s{0,3}[:=]\s{0,3}|\s(?:is|to)\b:?\s(?=\S{0,60}[\d_@#$%*]|\S{0,60}!\w)|\s(?=\S{0,60}\d))["']?)"""
    r"""(?!\[masked)[^\s"']{3,}[^\s"'.,]"""
)
_LONG_NUMBER = (
    r"(?i)(#|\b(?:order|id|item|invoice|tracking|sku)\b[a-z :#]{0,12})?"
    rf"{_START}(?<!\d\.)(?<!-\w{{4}}-)(\d{{10,19}}){_END}"  # neither decimals nor the end of a UUID
)
_PRIVATE_KEYS = {
    PHONE_MASK: r"\b(?:(?:tele)?phone|phonenumber|mobile|msisdn|tel|fax)(?: (?:number|no|num))?s?$",
    CREDENTIAL_MASK: r"\b(?:password|passwd|passcode|passphrase|pwd|pin|otp|cvv|cvc|secret|token(?!s)|credential"
    r"|authorization|apikey|(?:api|access|private|secret) key)s?$",
    NUMBER_MASK: r"\b(?:ssn|iban|card number)$",
}
_SHORTEST_VALUE = 4


class Scrubber:
    """Masks by shape, and by what the runs' own arguments reveal: a `password` is masked wherever else it appears."""

    def __init__(self, masker: Masker, runs: Iterable[Run] = ()) -> None:
        self._masker = masker
        self._identifiers: set[str] = set()
        private: dict[str, str] = {}
        for key, value in (leaf for run in runs for call in run.tool_calls for leaf in _leaves("", call.arguments)):
            if (mask := mask_for_key(key)) and len(value) >= _SHORTEST_VALUE:
                private[value] = mask
            elif words_of(key)[-1:] in (["id"], ["ids"]):
                self._identifiers.add(value)
        self._private = sorted(private.items(), key=lambda entry: -len(entry[0]))

    def text(self, text: str) -> str:
        text = self._masker.mask(text)
        for value, mask in self._private:
            text = text.replace(value, mask)
        text = re.sub(_NAMED_SECRET, rf"\1{CREDENTIAL_MASK}", text)
        for mask, shape in _SHAPES:
            text = re.sub(shape, mask, text)
        text = re.sub(_NAMED_PHONE, rf"\1{PHONE_MASK}", text)
        return re.sub(_LONG_NUMBER, self._unless_identifier, text)

    def data(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {self.text(name): self.data(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self.data(item, key) for item in value]
        if type(value) not in (str, int):
            return value
        masked = mask_for_key(key) or self.text(str(value))
        return value if masked == str(value) else masked

    def _unless_identifier(self, match: re.Match[str]) -> str:
        """A bare run of digits may be a phone or a card, unless something says that it is an id."""
        return match[0] if match[1] or match[2] in self._identifiers else NUMBER_MASK


def mask_for_key(key: str) -> str | None:
    name = " ".join(words_of(key))
    return next((mask for mask, pattern in _PRIVATE_KEYS.items() if re.search(pattern, name)), None)


def _leaves(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _leaves(name, item)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(key, item)
    elif type(value) in (str, int):
        yield key, str(value)
