"""A share of passes against its bar."""

from collections import Counter
from datetime import datetime

from npi.gating.rules.confidence import highest_share
from npi.gating.rules.findings import Mark, Outcome, percent
from npi.model.rules import JobSuccess, PassRate
from npi.model.wording import count


def share_mark(rule: PassRate | JobSuccess, outcomes: Counter[Outcome], noun: str, time: datetime) -> Mark:
    """Errors never fail a rule, but they never help to meet it: they count against the share."""
    passes, errors, tried, bar = outcomes["pass"], outcomes["unknown"], outcomes.total(), rule.at_least
    if tried == errors:
        return Mark("unknown", time, f"No {noun} has passed or failed")
    share = passes / tried
    note = f"{passes:,} of {count(tried, noun)} passed ({percent(share, bar)}; the bar is {percent(bar)})"
    if errors:
        note += f", and {errors:,} did not finish"
    if passes / (tried - errors) < bar:
        return Mark("fail", time, note, share)
    if tried - errors < rule.min_runs:
        return Mark("unknown", time, f"{note}, but it needs {count(rule.min_runs, noun)}", share)
    if rule.confidence and (proven := 1 - highest_share(tried - passes, tried, rule.confidence)) < bar:
        note += f", which shows only {percent(proven, bar)} with {percent(rule.confidence)} confidence"
        return Mark("unknown", time, note, share)
    return Mark("pass" if share >= bar else "unknown", time, note, share)
