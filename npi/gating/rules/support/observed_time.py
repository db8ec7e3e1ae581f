"""For how long each node was observed. A lack of events counts only for that time."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from npi.gating.rules.support.findings import Rating, by_node, hours
from npi.gating.rules.support.grades import SOUND
from npi.gating.selection.roster import Roster
from npi.gating.selection.scope import LOG_SPAN, EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.evidence.columns import TICKS_PER_SECOND, time_of
from npi.model.evidence.results import Tally
from npi.model.evidence.series_index import Array
from npi.model.evidence.vocabulary import DRIVER, KNOWN_DRIVERS
from npi.model.plan.duration import Duration, as_timedelta

Interval = tuple[datetime, datetime]
DAY = 86400
MAX_SILENCE = timedelta(days=1)
"""For how long one snapshot shows a node to have been watched."""
UNOBSERVED = "no log of the time between"
"""The note for a node that has events, but no sign of having been watched for others."""


class Observation(NamedTuple):
    seconds: float
    until: datetime
    broken: datetime | None = None
    """When a check of the node last ended in an error, or was skipped."""
    driver: str = ""
    """Its log is of this GPU driver, whose faults are not recognised."""

    def rating(self, min_span: Duration | None, value: float | None = None) -> Rating:
        """For a node on which nothing was found wrong."""
        if self.driver:
            return Rating("unknown", self.until, f"npi cannot recognise faults in a log of {self.driver}")
        if self.broken and self.broken >= self.until:
            return Rating("unknown", self.broken, "its latest result is an error or a skip")
        if min_span and self.seconds < (wanted := as_timedelta(min_span).total_seconds()):
            return Rating("unknown", self.until, f"watched for only {hours(self.seconds)} of {hours(wanted)}")
        return Rating("pass", self.until, value=value)


def covered(start: Array, end: Array) -> float:
    """The seconds in the union of intervals, which are in ticks and in the order of their ends."""
    if not len(end):
        return 0.0
    # The later intervals cover all from the earliest of their starts.
    later = np.minimum.accumulate(start[:0:-1])[::-1]
    uncovered = np.maximum(np.minimum(end[:-1], later) - start[:-1], 0)
    return int(uncovered.sum() + end[-1] - start[-1]) / TICKS_PER_SECOND


def kernel_logs(scope: EvidenceScope, *, of_gpus: bool = False) -> dict[str, Observation]:
    """`of_gpus` is for GPU faults, which a log shows only if npi knows the words of its driver."""
    watched = _spans(scope)
    ever = replace(scope, since=None).view(LOG_SPAN) if of_gpus else None
    # A driver names itself at boot, so later logs of that node need not show it.
    named = ever.only(each for each in ever.series.values() if DRIVER in each.labels).latest() if ever else ()
    # A log that was stored before npi knew its driver matters only while it is in the window.
    foreign = [
        log
        for log in named
        if log.series.labels[DRIVER] not in KNOWN_DRIVERS or log.time >= (scope.since or log.time)
    ]
    for node, own in by_node(foreign, scope.roster).items():
        if node in watched:
            watched[node] = watched[node]._replace(
                seconds=0, driver=min(r.series.labels[DRIVER] for r in own)
            )
    return watched


def _spans(scope: EvidenceScope) -> dict[str, Observation]:
    spans, start = scope.view(LOG_SPAN).runs()
    sound, broken = spans.has(SOUND), spans[~spans.has(SOUND)]
    spans, start = spans[sound], start[sound]
    errors = {node: time_of(broken.time[rows[-1]]) for node, rows in scope.rows_by_node(broken).items()}
    return {
        node: Observation(
            covered(start[rows], spans.time[rows]), time_of(spans.time[rows[-1]]), errors.get(node)
        )
        for node, rows in scope.rows_by_node(spans).items()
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
    overlaps = (min(end, observation.until) - max(start, first) for start, end in gaps)
    in_gaps = sum((each for each in overlaps if each > timedelta()), timedelta()).total_seconds()
    at_most = (sum(each.results for each in tallies) - 1) * MAX_SILENCE.total_seconds()
    return observation._replace(seconds=min(observation.seconds - in_gaps, at_most))


def node_days(watched: Mapping[str, Observation], roster: Roster) -> float:
    return (
        sum(
            observation.seconds for node, observation in watched.items() if node and not roster.unlisted(node)
        )
        / DAY
    )
