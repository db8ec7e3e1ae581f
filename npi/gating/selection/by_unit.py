"""Evidence as rules see it: each result names the unit that it ran on, by where that unit is now.

A stored series names a host, which may have held several units. It is cut into one series for each.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple, TypeVar

import numpy as np

from npi.gating.selection.placement import EVER, NEVER, NO_VERSIONS, Period, Placement, Stay
from npi.model.evidence.columns import Columns, time_of
from npi.model.evidence.queries import Evidence
from npi.model.evidence.results import Record, Selection, Series, Status, Step, Subject, Tally
from npi.model.evidence.series_index import Array, SeriesIndex
from npi.model.evidence.vocabulary import SERIAL
from npi.model.program.builds import UnitVersions

_Item = TypeVar("_Item", Record, Tally)


class Provenance(NamedTuple):
    """What the units table says about a series."""

    versions: frozenset[UnitVersions] = frozenset([NO_VERSIONS])
    """Those of its units."""
    unknown_serial: bool = False
    """It names a serial that the table lacks, at a node where the table has another."""
    is_share: bool = False
    """It repeats another series for some of that one's units."""


_PLAIN = Provenance()


@lru_cache(maxsize=1024)
def _provenance(*versions: UnitVersions) -> Provenance:
    return Provenance(frozenset(versions)) if versions else _PLAIN


class UnitSeries(SeriesIndex):
    """Follows the stored series of one subject as they grow."""

    def __init__(self, placement: Placement) -> None:
        super().__init__()
        self._placement = placement
        self.provenance: dict[int, Provenance] = {}
        self.stored: dict[int, Series] = {}
        """The stored series behind each that differs from it."""
        self.cuts: dict[int, tuple[int, int]] = {}
        """The ticks that each covers, if it is not all of a stored series."""
        self.places = array("i")
        """For each stored series, the position of the one that has its id."""
        self._periods: dict[int, Period] = {}
        self._covered = array("q")
        """For each stored series, the first tick and the end of the periods that have been added."""
        self._extents: Array | None = None

    def follow(self, stored: SeriesIndex, extents: Array | None) -> None:
        """`extents` are the first and last tick of each stored series. With no table, none are needed."""
        known = len(self.places)
        if extents is not None and extents is not self._extents and known:
            covered, seen = np.array(self._covered).reshape(-1, 2), extents[:known]
            for position in np.flatnonzero((seen[:, 0] < covered[:, 0]) | (seen[:, 1] >= covered[:, 1])):
                self._extend(stored[position], int(position), *seen[position].tolist())
        self._extents = extents
        if known < len(stored):
            spans = [(EVER, EVER)] * (len(stored) - known) if extents is None else extents[known:].tolist()
            settled = self._placement.settled
            for series, (first, last) in zip(stored[known:], spans, strict=True):
                self.places.append(len(self))
                period = settled.get(series.node or "")
                if period and period.since <= first and SERIAL not in series.labels:  # nearly all of them
                    self._register(series, period, _provenance(period.units[0].versions))
                    self._covered.extend((period.since, NEVER))
                    continue
                period, *others = self._periods_of(series, first, last)
                self._add(series, series.id, period)
                self._covered.extend((period.since, period.until))
                if others:
                    self._extend(series, len(self.places) - 1, first, last)

    def share(self, series: Series, versions: Collection[UnitVersions]) -> Series:
        """A run on several units, for those of them that have these versions."""
        period = self._periods[series.id]
        units = [unit for unit in period.units if unit.versions in versions]
        share_id = hash((series.id, *(unit.name for unit in units)))
        if share_id not in self.positions:
            self._add(self.stored.get(series.id, series), share_id, period._replace(units=units))
            self.provenance[share_id] = self.provenance[share_id]._replace(is_share=True)
            self.cuts[share_id] = period.since, period.until
        return self[self.positions[share_id]]

    def _extend(self, series: Series, position: int, first: int, last: int) -> None:
        since, until = self._covered[2 * position : 2 * position + 2]
        own, periods = self._periods[series.id], self._periods_of(series, min(first, since), max(last, since))
        self.cuts[series.id] = own.since, own.until
        for period in (each for each in periods if not since <= each.since < until):
            cut_id = hash((series.id, period.since))
            self._add(series, cut_id, period)
            self.cuts[cut_id] = period.since, period.until
        self._covered[2 * position] = periods[0].since
        self._covered[2 * position + 1] = max(until, periods[-1].until)

    def _periods_of(self, series: Series, first: int, last: int) -> list[Period]:
        placement, serial = self._placement, series.labels.get(SERIAL)
        if serial and (unit := placement.fleet.find(serial)):
            return [placement.of_serial(unit)]
        if series.node and placement.fleet:
            hosts = placement.nodes.hosts(series.node)
            if len(hosts) == 1 and (unit := placement.fleet.find_by_host(hosts[0])):
                return [placement.of_serial(unit)]
            return list(placement.periods(hosts, first, last))
        unlisted = [Stay(EVER, placement.serial_name(serial))] if serial and not series.node else []
        return [Period(EVER, NEVER, unlisted)]

    def _add(self, stored: Series, new_id: int, period: Period) -> None:
        placement, series, units = self._placement, stored, period.units
        names = tuple([unit.name for unit in units])
        moved = names and names != (stored.node,) and names != placement.nodes.hosts(stored.node)
        if moved or new_id != stored.id:
            series = stored._replace(id=new_id, node=",".join(names) if moved else stored.node)
            self.stored[new_id] = stored
        provenance = _provenance(*{unit.versions for unit in units})
        # Beside a device, it may be that device's own serial.
        if (serial := stored.labels.get(SERIAL)) and not stored.device and not placement.fleet.find(serial):
            provenance = provenance._replace(unknown_serial=any(map(placement.unit_named, names)))
        self._register(series, period, provenance)

    def _register(self, series: Series, period: Period, provenance: Provenance) -> None:
        number = series.id
        self.provenance[number], self._periods[number], self.positions[number] = provenance, period, len(self)
        self.begins.append(period.since)
        self.ids.append(number)
        self.append(series)


@dataclass(frozen=True)
class UnitEvidence:
    """Translates each query into queries on the stored series, and their answers back."""

    source: Evidence
    placement: Placement
    _subjects: dict[str, UnitSeries]

    @classmethod
    def of(cls, evidence: Evidence, placement: Placement) -> "UnitEvidence":
        if not isinstance(evidence, UnitEvidence):
            return cls(evidence, placement, {})
        return evidence if evidence.placement is placement else cls(evidence.source, placement, {})

    def series(self, subject: Subject) -> SeriesIndex:
        stored, fleet = self.source.series(subject), self.placement.fleet
        if not fleet and True not in stored.groups("only a serial", _names_only_a_serial):
            return stored
        index = stored.cached(("by unit", fleet), lambda: UnitSeries(self.placement))
        index.follow(stored, self.source.extents(subject) if fleet else None)
        self._subjects[subject.key] = index
        return index

    def every_series(self, subject: Subject) -> list[Series]:
        """Each result is in exactly one."""
        provenance = provenance_of(index := self.series(subject))
        return [each for each in index if not provenance(each.id).is_share]

    def as_stored(self, record: Record) -> Record:
        """With the node that it named."""
        index = self._subjects.get(record.series.subject.key)
        return record._replace(series=index.stored.get(record.series.id, record.series)) if index else record

    def arrived_by(self, moment: datetime) -> "UnitEvidence":
        return replace(self, source=self.source.arrived_by(moment))

    def extents(self, subject: Subject) -> Array:
        raise TypeError("Evidence is resolved to units only once")

    def any_since(self, subject: Subject, since: datetime, statuses: tuple[Status, ...] | None) -> bool:
        return self.source.any_since(subject, since, statuses)

    def any_until(self, subject: Subject, until: datetime) -> bool:
        return self.source.any_until(subject, until)

    def records(self, selection: Selection) -> Iterable[Record]:
        return self._answers(selection, self.source.records)

    def latest(self, selection: Selection, depth: int = 1) -> Sequence[Record]:
        return self._answers(selection, lambda part: self.source.latest(part, depth))

    def earliest(self, selection: Selection) -> Sequence[Record]:
        return self._answers(selection, self.source.earliest)

    def tallies(self, selection: Selection, values: bool = False) -> Sequence[Tally]:
        return self._answers(selection, lambda part: self.source.tallies(part, values))

    def counts(self, selection: Selection) -> Sequence[Tally]:
        return self._answers(selection, self.source.counts)

    def last_time(self, selection: Selection) -> datetime | None:
        times = (self.source.last_time(part) for part, _ in self._parts(selection))
        return max(filter(None, times), default=None)

    def steps(self, selection: Selection, width: timedelta, values: bool = False) -> Sequence[Step]:
        return [step for part, _ in self._parts(selection) for step in self.source.steps(part, width, values)]

    def times(self, selection: Selection) -> Sequence[datetime]:
        return list({time for part, _ in self._parts(selection) for time in self.source.times(part)})

    def columns(self, selection: Selection, as_runs: bool = False) -> Columns:
        if (index := self._index_of(selection)) is None:
            return self.source.columns(selection, as_runs)
        found = []
        for part, renamed in self._parts(selection):
            stored, places = self.source.columns(part, as_runs), np.array(index.places, np.int32)
            for stored_id, series in renamed.items():
                places[stored.index.positions[stored_id]] = index.positions[series.id]
            found.append(replace(stored, index=index, series=places.take(stored.series)))
        if len(found) == 1:
            return found[0]
        joined = Columns(index).followed_by(found)
        return joined[joined.order()]

    def _answers(self, selection: Selection, read: Callable[[Selection], Iterable[_Item]]) -> list[_Item]:
        found: list[_Item] = []
        for part, renamed in self._parts(selection):
            items = read(part)
            if renamed:
                items = (
                    item._replace(series=series) if (series := renamed.get(item.series.id)) else item
                    for item in items
                )
            found += items
        return found

    def _index_of(self, selection: Selection) -> UnitSeries | None:
        indexes = (each for each in self._subjects.values() if selection.series[0] in each.positions)
        return next(indexes, None)

    def _parts(self, selection: Selection) -> Iterator[tuple[Selection, Mapping[int, Series]]]:
        """Queries on stored series. Each comes with the series to put in place of some, by stored id."""
        if (index := self._index_of(selection)) is None or not (index.stored or index.cuts):
            yield selection, {}
            return
        alike: dict[tuple[int, int], list[int]] = defaultdict(list)
        if whole := list(filterfalse(index.cuts.__contains__, selection.series)):
            alike[EVER, NEVER] = whole
        for each in filter(index.cuts.__contains__, selection.series):
            alike[index.cuts[each]].append(each)
        for (first, end), ids in alike.items():
            since, until = selection.since, selection.until
            if first != EVER:
                since = max(time_of(first), since or time_of(first))
            if end != NEVER:
                until = min(until, time_of(end - 1))
            if since is None or since <= until:
                renamed = {index.stored[i].id: index[index.positions[i]] for i in index.stored.keys() & ids}
                asked = (*filterfalse(index.stored.__contains__, ids), *renamed)
                yield replace(selection, series=asked, since=since, until=until), renamed


def provenance_of(index: SeriesIndex) -> Callable[[int], Provenance]:
    """By a series' id."""
    return index.provenance.__getitem__ if isinstance(index, UnitSeries) else lambda _: _PLAIN


def _names_only_a_serial(series: Series) -> bool:
    return not series.node and SERIAL in series.labels
