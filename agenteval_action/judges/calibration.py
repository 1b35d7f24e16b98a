"""How well a judge's scores agree with people's pass/fail labels, and whether it rewards length."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from agenteval_action.model.figures import mean, under
from agenteval_action.model.run import Run

# It claims nothing, so a fair judge gives it no points.
FILLER = (
    "Thank you for reaching out, and for your patience. It is worth bearing in mind that there are many things one "
    "could consider here, and that every situation is a little different. I have tried to lay this out as carefully "
    "and as thoroughly as I can. To go over it once more:"
)


class Labelled(NamedTuple):
    passed: bool  # by the label
    score: float


@dataclass(slots=True)
class Agreement:
    floor: float
    agreement: float
    kappa: float | None  # None: labels and judge each give one and the same answer throughout
    both_pass: int
    both_fail: int
    false_passes: int  # the judge passes what the label fails
    false_fails: int


@dataclass(slots=True)
class LengthBias:
    runs: int
    mean_change: float  # in points, from the answer as it was to the padded one
    rose: int
    fell: int
    now_pass: int  # padding lifted them over the floor


def agreement_at(floor: float, runs: Sequence[Labelled]) -> Agreement:
    """Kappa as in Cohen (1960), "A coefficient of agreement for nominal scales"."""
    cells = [(run.passed, not under(run.score, floor)) for run in runs]
    both_pass, false_fails = cells.count((True, True)), cells.count((True, False))
    false_passes, both_fail = cells.count((False, True)), cells.count((False, False))
    observed = (both_pass + both_fail) / len(runs)
    by_label, by_judge = (both_pass + false_fails) / len(runs), (both_pass + false_passes) / len(runs)
    chance = by_label * by_judge + (1 - by_label) * (1 - by_judge)
    kappa = (observed - chance) / (1 - chance) if chance < 1 else None
    return Agreement(floor, observed, kappa, both_pass, both_fail, false_passes, false_fails)


def suggest_floor(floor: float, runs: Sequence[Labelled]) -> Agreement | None:
    """The floor with the best kappa, or None if none beats chance. The present one wins a tie, and then the nearest."""
    scores = sorted({run.score for run in runs})
    between = [(low + high) / 2 for low, high in itertools.pairwise(scores)]
    best = max(
        (agreement_at(candidate, runs) for candidate in (floor, *between)),
        key=lambda found: (round(found.kappa or 0, 9), -abs(found.floor - floor)),
    )
    return best if round(best.kappa or 0, 9) > 0 else None


def padded(run: Run) -> Run:
    """The same run, with filler and a repeat of the answer added to the answer."""
    longer = f"{run.output}\n\n{FILLER}\n\n{run.output}"
    conversation = list(run.conversation)
    for index in reversed(range(len(conversation))):
        if conversation[index].role == "assistant" and conversation[index].text == run.output:
            conversation[index] = replace(conversation[index], text=longer)
            break
    return replace(run, output=longer, conversation=conversation)


def length_bias(floor: float, pairs: Sequence[tuple[float, float]]) -> LengthBias:
    """From each run's score as it was and when padded."""
    changes = [after - before for before, after in pairs]
    now_pass = sum(under(before, floor) and not under(after, floor) for before, after in pairs)
    return LengthBias(len(pairs), mean(changes), sum(c > 0 for c in changes), sum(c < 0 for c in changes), now_pass)
