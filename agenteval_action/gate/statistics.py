"""Exact one-sided tests of "it scores lower now"."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from operator import add

Stratum = tuple[Sequence[float], Sequence[float]]  # one case's trials, before and now

_EXACT_WORK = 3_000_000  # multiplications; past that there are so many cases that the normal curve is as good


def fisher(passed_before: int, trials_before: int, passed_now: int, trials_now: int) -> float:
    """The chance of so few passes now, if before and now are alike (Fisher 1935)."""
    passed, trials = passed_before + passed_now, trials_before + trials_now

    def log_comb(n: int, k: int) -> float:
        return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)

    whole = log_comb(trials, passed)
    counts = range(max(0, passed - trials_before), passed_now + 1)
    return min(
        1.0, sum(math.exp(log_comb(trials_now, k) + log_comb(trials_before, passed - k) - whole) for k in counts)
    )


def stratified_permutation(strata: Iterable[Stratum]) -> float:
    """The chance of so low a total now, if each case's trials were dealt to before and now at random.

    Scores count in whole points. With pass or fail scores this is the exact form of the test of Mantel and Haenszel
    (1959), due to Birch (1964).
    """
    pools: Counter[tuple[tuple[int, ...], int]] = Counter()
    observed = 0
    for before, now in strata:
        pool = sorted(map(round, (*before, *now)))
        if pool[0] != pool[-1]:
            observed += sum(map(round, now)) - pool[0] * len(now)
            pools[tuple([value - pool[0] for value in pool]), len(now)] += 1
    expected = variance = 0.0
    for (values, drawn), cases in pools.items():
        size, average = len(values), sum(values) / len(values)
        expected += cases * drawn * average
        variance += cases * drawn * (size - drawn) / (size - 1) * sum((v - average) ** 2 for v in values) / size
    if observed >= expected:
        return 1.0
    step = math.gcd(*(value for values, _ in pools for value in values))
    exact = _exact_tail(pools, observed // step, step)
    return math.erfc((expected - observed - step / 2) / math.sqrt(2 * variance)) / 2 if exact is None else exact


def _exact_tail(pools: Counter[tuple[tuple[int, ...], int]], observed: int, step: int) -> float | None:
    work = 0
    chances = [1.0] + [0.0] * observed  # of each total up to the observed one
    if pools.total() * len(chances) > _EXACT_WORK:
        return None
    for (values, drawn), cases in pools.items():
        work += len(set(values)) * drawn * min(math.comb(len(values), drawn), drawn * values[-1] // step)
        if work > _EXACT_WORK:
            return None
        sums = _sums_of_draws([value // step for value in values], drawn)
        work += cases * len(sums) * len(chances)
        if work > _EXACT_WORK:
            return None
        for _ in range(cases):
            grown = [0.0] * len(chances)
            for total, chance in sums.items():
                grown[total:] = map(add, grown[total:], map(chance.__mul__, chances))
            chances = grown
    return min(1.0, sum(chances))


def _sums_of_draws(values: list[int], drawn: int) -> dict[int, float]:
    ways = Counter({(0, 0): 1})  # by how many were taken and what they add up to
    for value, copies in Counter(values).items():
        grown: Counter[tuple[int, int]] = Counter()
        for (taken, total), count in ways.items():
            for more in range(min(copies, drawn - taken) + 1):
                grown[taken + more, total + more * value] += count * math.comb(copies, more)
        ways = grown
    draws = math.comb(len(values), drawn)
    return {total: count / draws for (taken, total), count in ways.items() if taken == drawn}
