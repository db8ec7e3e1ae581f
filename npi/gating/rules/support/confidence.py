"""Shares, sample sizes and exact one-sided confidence bounds."""

import math
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache

from npi.gating.rules.support.findings import Outcome, Rating, percent
from npi.model.formatting import format_number, pluralize
from npi.model.program.criteria import Sample

_DEFAULT_CONFIDENCE = 0.95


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


def share_sample(failures: int, size: int, noun: str, confidence: float | None = None) -> Sample:
    confidence = confidence or _DEFAULT_CONFIDENCE
    if failures >= size:
        return Sample(size=size, of=noun)
    bound = percent(highest_share(failures, size, confidence))
    rules_out = f"a failure rate above {bound} ({percent(confidence)} confidence)"
    return Sample(size=size, of=noun, rules_out=rules_out)


def rate_sample(events: int, node_days: float, confidence: float = _DEFAULT_CONFIDENCE) -> Sample | None:
    if node_days <= 0:
        return None
    bound = format_number(float(f"{1000 * highest_count(events, confidence) / node_days:.3g}"))
    rules_out = f"a rate above {bound} per 1,000 node-days ({percent(confidence)} confidence)"
    size, of = (node_days, "node-day") if node_days >= 2 else (24 * node_days, "node-hour")
    return Sample(size=int(size), of=of, rules_out=rules_out)


def share_rating(
    outcomes: Counter[Outcome], noun: str, time: datetime, bar: float, min_runs: int, confidence: float | None
) -> Rating:
    """Errors never fail a rule, but they never help to meet it: they count against the share."""
    passes, errors, tried = outcomes["pass"], outcomes["unknown"], outcomes.total()
    if tried == errors:
        return Rating("unknown", time, f"No {noun} has passed or failed")
    share = passes / tried
    note = f"{passes:,} of {pluralize(tried, noun)} passed ({percent(share, bar)}; the bar is {percent(bar)})"
    if errors:
        note += f", and {errors:,} did not finish"
    if passes / (tried - errors) < bar:
        return Rating("fail", time, note, share, how="below")
    if tried - errors < min_runs:
        return Rating("unknown", time, f"{note}, but it needs {pluralize(min_runs, noun)}", share)
    if confidence and (proven := 1 - highest_share(tried - passes, tried, confidence)) < bar:
        note += f", which shows only {percent(proven, bar)} with {percent(confidence)} confidence"
        return Rating("unknown", time, note, share)
    return Rating("pass" if share >= bar else "unknown", time, note, share)
