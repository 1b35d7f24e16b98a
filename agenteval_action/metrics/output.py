"""`code_output`: what the answer must and must not contain, in any letter case."""

import unicodedata
from typing import Any

from agenteval_action import patterns
from agenteval_action.metrics.base import Metric, Subject
from agenteval_action.model.case import Case, Phrase
from agenteval_action.model.score import Reason, Score, share, ticked
from agenteval_action.model.tools import Toolset

# Models write these where people type the plain ones, and "I don't know" must find both.
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2011\u00a0\u202f", "''\"\"--  ")


def _basis(case: Case, _: Toolset) -> Any:
    wanted, unwanted = case.expect.must_contain or [], case.expect.must_not_contain or []
    return (sorted(wanted, key=str), sorted(unwanted, key=str)) if wanted or unwanted else None


def _score(subject: Subject) -> Score:
    answer, folded = subject.run.output, _fold(subject.run.output)
    wanted, unwanted = subject.expect.must_contain or [], subject.expect.must_not_contain or []

    def contains(phrase: Phrase) -> bool:
        if isinstance(phrase, str):
            return _fold(phrase) in folded
        return patterns.search(phrase["$regex"], answer, ignore_case=True) is not None

    missing = [phrase for phrase in wanted if not contains(phrase)]
    found = [phrase for phrase in unwanted if contains(phrase)]
    got = f"got {ticked(answer)}" if answer else "but it is empty"
    reasons = [
        Reason("the answer lacks required text", f"Expected the answer to contain {_described(phrase)}, {got}")
        for phrase in missing
    ] + [
        Reason("the answer has forbidden text", f"Expected the answer not to contain {_described(phrase)}, {got}")
        for phrase in found
    ]
    total = len(wanted) + len(unwanted)
    return Score(share(total - len(reasons), total), {"missing": missing, "forbidden_found": found}, reasons)


def _fold(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY).casefold()


def _described(phrase: Phrase) -> str:
    return ticked(phrase) if isinstance(phrase, str) else f"a match for `{phrase['$regex']}`"


METRIC = Metric("code_output", 100, _basis, _score)
