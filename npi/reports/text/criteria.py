"""A verdict as one figure against its bar."""

from typing import NamedTuple

from npi.gating.rules.attested import Attested
from npi.gating.rules.event_rate import EventRate
from npi.gating.rules.failure_rate import FailureRate
from npi.gating.rules.open_bugs import OpenBugs
from npi.gating.rules.soak import Soak
from npi.gating.rules.support.findings import amount, hours, percent
from npi.gating.rules.support.grades import Bar
from npi.gating.rules.threshold import Threshold
from npi.gating.verdicts.trends import Trend
from npi.model.formatting import format_number, pluralize
from npi.model.program.criteria import Verdict
from npi.model.program.rules import Rule


class Measure(NamedTuple):
    value: str
    bar: str
    """Empty if only the rule can say it."""
    share: float | None = None
    """Of the roster, that passes."""


def measure(rule: Rule, verdict: Verdict, trend: Trend | None) -> Measure:
    """`trend` has the unit of the results, and the bar where that rests on another platform's figure."""
    if isinstance(rule, Attested):
        words = {"met": "Attested", "stale": "Attested, but out of date", "failed": "It does not hold"}
        return Measure(words.get(verdict.state, "Not attested"), "")
    value, bar = _value_and_bar(rule, verdict.value, trend)
    if verdict.roster_size and verdict.newest and not value:
        size = verdict.roster_size
        passing = max(0, size - len({*verdict.failing, *verdict.silent}))
        nodes = f"{size - verdict.tolerated:,} nodes" if verdict.tolerated else "every node"
        asked = f"{bar} on {nodes}" if bar else nodes
        return Measure(f"{passing:,} of {pluralize(size, 'node')} pass", asked, passing / size)
    if value and verdict.silent:
        value += f", {pluralize(len(verdict.silent), 'node')} without a result"
    return Measure(
        value or (_WITHOUT_A_FIGURE[verdict.state] if verdict.newest else _none_counts(verdict)), bar
    )


def _none_counts(verdict: Verdict) -> str:
    if verdict.uncounted:
        return f"Does not count: not {verdict.uncounted}"
    if verdict.off_roster:
        return "Does not count: not on the roster"
    return "No result yet"


_WITHOUT_A_FIGURE = {
    "met": "Passed",
    "failed": "Failed",
    "waived": "Not met",
    "stale": "Out of date",
    "missing": "Too little evidence",
}


def _value_and_bar(rule: Rule, value: float | None, trend: Trend | None) -> tuple[str, str]:
    figure = value or 0
    if isinstance(rule, Threshold):
        unit = rule.unit or (trend.unit if trend else None)
        words, bar = amount(figure, unit), _threshold_bar(rule, unit, trend)
    elif isinstance(rule, OpenBugs):
        words, bar = pluralize(figure, "open bug"), f"at most {rule.at_most:,}"
    elif isinstance(rule, FailureRate) or (isinstance(rule, EventRate) and rule.per == "1000_node_days"):
        words, bar = f"{figure:,.3g} per 1,000 node-days", f"at most {format_number(rule.at_most)}"
    elif isinstance(rule, EventRate):
        words, bar = pluralize(figure, "event"), f"at most {pluralize(rule.at_most, 'event')}"
    elif isinstance(rule, Soak):
        words, bar = hours(figure * 3600), f"at least {format_number(rule.hours)} h"
    elif (share := getattr(rule, "at_least", None)) is not None:  # the other kinds' bars are shares
        words, bar = percent(figure, share), f"at least {percent(share)}"
    else:
        words, bar = format_number(figure), ""
    if confidence := getattr(rule, "confidence", None):
        bar += f", with {percent(confidence)} confidence"
    return "" if value is None else words, bar


def _threshold_bar(rule: Threshold, unit: str | None, trend: Trend | None) -> str:
    if not rule.relative_to:
        return Bar(unit, rule.at_least, rule.at_most).passing
    if trend and (trend.at_least, trend.at_most) != (None, None):
        return Bar(unit, trend.at_least, trend.at_most).passing
    return f"{Bar(None, rule.at_least, rule.at_most).passing} times {rule.relative_to.name}'s"
