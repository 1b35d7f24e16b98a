"""Scores as numbers and as text. Rounding is for display only."""

from collections.abc import Sequence

TOLERANCE = 1e-9  # the mean of three scores of 80 must not fall under a floor of 80


def scored(trials: Sequence[float | None]) -> list[float]:
    return [trial for trial in trials if trial is not None]


def mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)


def under(score: float, limit: float) -> bool:
    return score < limit - TOLERANCE


def figure(value: float | None, *limits: float) -> str:
    """A whole number, with decimals only where rounding would land on or across a limit, 0 or 100."""
    if value is None:
        return "n/a"

    def side(number: float, limit: float) -> int:
        return under(limit, number) - under(number, limit)

    for digits in range(10):
        if all(side(round(value, digits), limit) == side(value, limit) for limit in (*limits, 0, 100)):
            break
    return f"{round(value, digits) + 0:.{digits}f}"


def passes(trials: Sequence[float], floor: float) -> int:
    return sum(not under(trial, floor) for trial in trials)


def trials_in_words(before: Sequence[float] | None, now: Sequence[float], floor: float) -> str:
    """Such as "5/5 before, 0/6 now". Where the floor tells nothing apart, it gives the number of trials."""
    sides = [(trials, when) for trials, when in ((before, " before"), (now, " now" if before else "")) if trials]
    everything = [*(before or ()), *now]
    if passes(everything, floor) in (0, len(everything)) and not set(everything) <= {0, 100}:
        return ", ".join(f"{plural(len(trials), 'trial')}{when}" for trials, when in sides)
    return ", ".join(f"{passes(trials, floor)}/{len(trials)}{when}" for trials, when in sides)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
