"""How much counters rose, even while their labels changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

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
    readings = view.only(t.series for each in moved for t in each.tallies).having(SOUND).columns()
    readings = readings[~np.isnan(readings.value)]
    by_series = readings.rows_by_series()
    for counter in moved:
        rows = np.concatenate([by_series[series] for series in {each.series.id for each in counter.tallies}])
        values = readings.value[rows]
        values = values[np.lexsort((values, readings.time[rows]))]
        steps = values[1:] - values[:-1]
        if rise := float(np.where(steps >= 0, steps, values[1:]).sum()):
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
