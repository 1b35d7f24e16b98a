"""`code_bleu`, `code_gleu` and `code_f1`: how many words the answer shares with the reference."""

import math
import re
from collections import Counter
from collections.abc import Callable

from agenteval_action.metrics.base import Metric, Subject
from agenteval_action.model.score import Reason, Score, ticked

Words = list[str]

# Chinese and Japanese have no spaces, so each character counts as a word.
_WORD = r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+"


def words(text: str) -> Words:
    return re.findall(_WORD, text.casefold())


def bleu(answer: Words, reference: Words) -> float:
    """Sentence BLEU up to 4-grams (Papineni et al. 2002), with smoothing 3 of Chen and Cherry (2014)."""
    logs, smoothing = [], 1.0
    for size in range(1, min(4, len(answer)) + 1):
        shared = _shared(answer, reference, size)
        if not shared and size == 1:
            return 0.0
        if not shared:
            smoothing /= 2
        logs.append(math.log((shared or smoothing) / (len(answer) - size + 1)))
    return math.exp(min(0, 1 - len(reference) / len(answer)) + sum(logs) / len(logs))


def gleu(answer: Words, reference: Words) -> float:
    """The lower of precision and recall over all 1- to 4-grams (Wu et al. 2016)."""
    longer = max(len(answer), len(reference))
    sizes = range(1, min(4, longer) + 1)
    return sum(_shared(answer, reference, size) for size in sizes) / sum(longer - size + 1 for size in sizes)


def f1(answer: Words, reference: Words) -> float:
    return 2 * _shared(answer, reference, 1) / (len(answer) + len(reference))


def _shared(answer: Words, reference: Words, size: int) -> int:
    ours, theirs = (Counter(zip(*(text[at:] for at in range(size)), strict=False)) for text in (answer, reference))
    return (ours & theirs).total()


def _metric(name: str, measure: Callable[[Words, Words], float]) -> Metric:
    def score(subject: Subject) -> Score:
        answer, reference = subject.run.output, subject.expect.reference or ""
        ours, theirs = words(answer), words(reference)
        value = 100 * measure(ours, theirs) if ours and theirs else 100.0 * (answer.strip() == reference.strip())
        reason = Reason(
            "the answer strays from the reference", f"Expected about {ticked(reference)}, got {ticked(answer or ' ')}"
        )
        return Score(value, {"answer_words": len(ours), "reference_words": len(theirs)}, [reason] * (value < 100))

    return Metric(name, 0, lambda case, _: case.expect.reference, score, listed_only=True)


METRICS = (_metric("code_bleu", bleu), _metric("code_gleu", gleu), _metric("code_f1", f1))
