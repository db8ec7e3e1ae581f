"""Exact one-sided bounds: what a sample of this size can rule out."""

import math
from collections.abc import Callable
from functools import lru_cache


@lru_cache(maxsize=1024)
def highest_share(failures: int, trials: int, confidence: float) -> float:
    """The Clopper-Pearson upper bound on the chance of a failure."""
    if failures >= trials:
        return 1.0
    ways = math.lgamma(trials + 1) - math.lgamma(failures + 1) - math.lgamma(trials - failures + 1)

    def chance(share: float) -> float:
        exactly = ways + failures * math.log(share) + (trials - failures) * math.log1p(-share)
        return _at_most(failures, exactly, lambda k: k / (trials - k + 1) * (1 - share) / share)

    return _solve(chance, 1 - confidence, failures / trials, 1)


@lru_cache(maxsize=1024)
def highest_count(events: int, confidence: float) -> float:
    """The upper bound on the mean of a Poisson count."""

    def chance(mean: float) -> float:
        exactly = events * math.log(mean) - mean - math.lgamma(events + 1)
        return _at_most(events, exactly, lambda k: k / mean)

    return _solve(chance, 1 - confidence, events, 2 * events + 100)


def _at_most(count: int, log_exactly: float, ratio_below: Callable[[int], float]) -> float:
    """Sums the tail from its largest term down, until the rest is negligible."""
    total = term = math.exp(log_exactly)
    while count > 0 and term > total * 1e-15:
        term *= ratio_below(count)
        total, count = total + term, count - 1
    return total


def _solve(falling: Callable[[float], float], target: float, low: float, high: float) -> float:
    while high - low > high * 1e-10:
        middle = (low + high) / 2
        low, high = (middle, high) if falling(middle) > target else (low, middle)
    return high
