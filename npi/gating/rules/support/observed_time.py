"""For how long each node was observed. A lack of events counts only for that time."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from npi.gating.rules.support.findings import NO_NODE, Rating, hours
from npi.gating.rules.support.grades import SOUND
from npi.gating.selection.roster import Roster
from npi.gating.selection.scope import LOG_SPAN, EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.evidence.results import Record, Tally
from npi.model.evidence.unit_conversion import factor
from npi.model.plan.duration import Duration, as_timedelta

Interval = tuple[datetime, datetime]
DAY = 86400
MAX_SILENCE = timedelta(days=1)
"""For how long one snapshot shows a node to have been watched."""
UNOBSERVED = "no log of the time between"
"""The note for a node that has events, but no sign of having been watched for others."""
_MAX_SECONDS = 50 * 365 * DAY


class Observation(NamedTuple):
    seconds: float
    until: datetime
    broken: datetime | None = None
    """When a check of the node last ended in an error, or was skipped."""

    def rating(self, min_span: Duration | None, value: float | None = None) -> Rating:
        """For a node on which nothing was found wrong."""
        if self.broken and self.broken >= self.until:
            return Rating("unknown", self.broken, "its latest result is an error or a skip")
        if min_span and self.seconds < (wanted := as_timedelta(min_span).total_seconds()):
            return Rating("unknown", self.until, f"watched for only {hours(self.seconds)} of {hours(wanted)}")
        return Rating("pass", self.until, value=value)


def seconds_of(record: Record) -> float:
    """How long it ran, by its value. With no unit that is in seconds; with a wrong one it is nothing."""
    seconds = (record.value or 0) * (factor(record.series.unit, "s") or 0)
    return min(max(seconds, 0), _MAX_SECONDS)


def interval_of(record: Record, since: datetime | None) -> Interval:
    start = record.time - timedelta(seconds=seconds_of(record))
    return max(start, since or start), record.time


def covered(intervals: Iterable[Interval]) -> float:
    """The seconds in their union."""
    total, reached = timedelta(), None
    for start, end in sorted(intervals):
        start = max(start, reached or start)
        total += max(end - start, timedelta())
        reached = max(end, start)
    return total.total_seconds()


def kernel_logs(scope: EvidenceScope) -> dict[str, Observation]:
    spans: dict[str, list[Interval]] = defaultdict(list)
    broken: dict[str, datetime] = {}
    for span, since in scope.view(LOG_SPAN).bounded():
        for host in scope.roster.hosts(span.series.node) or (NO_NODE,):
            if span.status in SOUND:
                spans[host].append(interval_of(span, since))
            else:
                broken[host] = max(span.time, broken.get(host, span.time))
    return {
        node: Observation(covered(own), max(end for _, end in own), broken.get(node))
        for node, own in spans.items()
    }


def first_to_last(tallies: Iterable[Tally]) -> Observation:
    times = [time for tally in tallies for time in (tally.first, tally.last)]
    return Observation((max(times) - min(times)).total_seconds(), max(times))


def fleet_gaps(view: ResultView) -> list[Interval]:
    """When no node had been checked for over `MAX_SILENCE`. It may overstate each by a minute."""
    # A coarse query is much quicker, and misses no gap.
    return _gaps(view, MAX_SILENCE / 2) and _gaps(view, timedelta(minutes=1))


def _gaps(view: ResultView, precision: timedelta) -> list[Interval]:
    times = sorted(step.last for step in view.steps(precision))
    gaps = ((last + MAX_SILENCE, resumed) for last, resumed in pairwise(times))
    return [(start, end) for start, end in gaps if start < end]


def by_snapshots(tallies: Sequence[Tally], gaps: Sequence[Interval]) -> Observation:
    """From a node's first snapshot to its last. None of them stands for more than `MAX_SILENCE`."""
    observation, first = first_to_last(tallies), min(each.first for each in tallies)
    in_gaps = covered((max(start, first), min(end, observation.until)) for start, end in gaps)
    at_most = (sum(each.results for each in tallies) - 1) * MAX_SILENCE.total_seconds()
    return observation._replace(seconds=min(observation.seconds - in_gaps, at_most))


def node_days(watched: Mapping[str, Observation], roster: Roster) -> float:
    return (
        sum(
            observation.seconds for node, observation in watched.items() if node and not roster.unlisted(node)
        )
        / DAY
    )
