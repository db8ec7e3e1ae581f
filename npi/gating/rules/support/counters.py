"""How much counters rose, even while their labels changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from npi.gating.rules.support.grades import SOUND
from npi.gating.selection.view import ResultView
from npi.model.evidence.results import Series, Tally
from npi.model.evidence.vocabulary import DELTA

_JOB_LABELS = frozenset(("pod", "pod_uid", "namespace", "container", "hpc_job"))
"""dcgm-exporter adds these to a GPU's counters while a job uses it."""


@dataclass
class _Counter:
    """The tallies of the series that are one counter."""

    tallies: list[Tally]
    newest: Tally

    def take(self, tally: Tally) -> None:
        self.tallies.append(tally)
        self.newest = max(self.newest, tally, key=lambda each: each.last)

    @property
    def moved(self) -> bool:
        return len({value for each in self.tallies for value in (each.lowest, each.highest)}) > 1

    def stopped_before(self, time: datetime) -> bool:
        """Not if it was read only once: a reading just after that may be another counter's first."""
        return self.tallies[0].first < self.newest.last < time


def rises(view: ResultView, tallies: Sequence[Tally]) -> Iterator[tuple[Tally, float]]:
    """The newest tally of each counter that rose, and by how much. One that falls has restarted from 0."""
    yield from ((each, each.total) for each in tallies if DELTA in each.series.labels and each.total)
    totals = [each for each in tallies if DELTA not in each.series.labels]
    moved = [counter for counter in _counters(totals) if counter.moved]
    readings: dict[int, list[tuple[datetime, float]]] = defaultdict(list)
    for record in view.only(t.series for each in moved for t in each.tallies).having(SOUND).records():
        if record.value is not None:
            readings[record.series.id].append((record.time, record.value))
    for counter in moved:
        ids = {each.series.id for each in counter.tallies}
        values = [value for _, value in sorted(reading for series in ids for reading in readings[series])]
        if rise := sum(now - before if now >= before else now for before, now in pairwise(values)):
            yield counter.newest, rise


def _counters(tallies: Sequence[Tally]) -> list[_Counter]:
    """A series with new labels goes on from the most alike of its device's counters that have stopped."""
    by_name: dict[object, _Counter] = {}
    by_device: dict[object, list[_Counter]] = defaultdict(list)
    for tally in sorted(tallies, key=lambda each: (each.first, each.series.id)):
        series = tally.series
        siblings = by_device[series.node, series.device]
        name = (series.node, series.device, series.workload, series.group, _own_labels(series))
        if counter := by_name.get(name) or _predecessor(tally, siblings):
            counter.take(tally)
        else:
            siblings.append(counter := _Counter([tally], tally))
        by_name[name] = counter
    return [counter for counters in by_device.values() for counter in counters]


def _predecessor(tally: Tally, counters: Sequence[_Counter]) -> _Counter | None:
    def likeness(counter: _Counter) -> tuple[int, datetime]:
        return len(_own_labels(tally.series) & _own_labels(counter.newest.series)), counter.newest.last

    return max((each for each in counters if each.stopped_before(tally.first)), key=likeness, default=None)


def _own_labels(series: Series) -> frozenset[tuple[str, str]]:
    """Without a device, a label such as `pod` may be all that tells two counters apart."""
    return frozenset(
        (name, value)
        for name, value in series.labels.items()
        if not (series.device and name.removeprefix("exported_") in _JOB_LABELS)
    )
