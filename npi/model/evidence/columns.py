"""Many results as NumPy arrays, for the rules that need each result in a window."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import numpy as np

from npi.model.evidence.results import Selection, Status
from npi.model.evidence.series_index import Array, SeriesIndex
from npi.model.evidence.unit_conversion import factor

STATUSES: tuple[Status | None, ...] = (None, "pass", "warn", "fail", "error", "skipped")
"""A status is stored as its place here."""
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
TICK = timedelta(microseconds=1)
TICKS_PER_SECOND = 1_000_000

_WORST_FIRST = ("fail", "warn", "error", None, "skipped", "pass")
_RANKS = np.array([_WORST_FIRST.index(status) for status in STATUSES])
_MAX_SECONDS = 50 * 365 * 86400


def ticks(time: datetime) -> int:
    return (time - EPOCH) // TICK


def time_of(stored: int) -> datetime:
    return EPOCH + TICK * int(stored)


@dataclass(frozen=True)
class Columns:
    """Results of one check or metric, oldest first. The arrays are shared, and are never changed."""

    index: SeriesIndex
    series: Array = field(default_factory=lambda: np.empty(0, np.int32))
    """Positions in `index`."""
    time: Array = field(default_factory=lambda: np.empty(0, np.int64))
    """In ticks."""
    status: Array = field(default_factory=lambda: np.empty(0, np.int8))
    """Positions in `STATUSES`."""
    value: Array = field(default_factory=lambda: np.empty(0, np.float64))
    """NaN where there is none."""
    job: Array = field(default_factory=lambda: np.empty(0, np.int64))
    """A hash of the job's id, or 0. It is empty unless they were read as runs."""

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: Array | slice) -> "Columns":
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            rows = slice(None) if rows.all() else np.flatnonzero(rows)
        return Columns(self.index, *(each[rows] if len(each) else each for each in self._arrays))

    def followed_by(self, others: Sequence["Columns"]) -> "Columns":
        columns = zip(self._arrays, *(each._arrays for each in others), strict=True)
        return Columns(self.index, *map(np.concatenate, columns))

    def order(self) -> Array:
        """The rows by time. Runs that ended together come worst first, whatever their order of arrival."""
        if not len(self.job):
            return np.argsort(self.time, kind="stable")
        ids = np.array(self.index.ids)[self.series]
        return np.lexsort((np.nan_to_num(self.value), ids, _RANKS[self.status], self.time))

    def merged(self, other: "Columns") -> "Columns":
        """Only the rows from the other's first on are sorted again."""
        if not len(other):
            return self
        first = self.time.searchsorted(other.time[0])
        tail = self[first:].followed_by([other])
        return self[:first].followed_by([tail[tail.order()]])

    def between(self, since: datetime | None, until: datetime) -> "Columns":
        first = self.time.searchsorted(ticks(since)) if since else 0
        return self[first : self.time.searchsorted(ticks(until), "right")]

    def selected(self, selection: Selection) -> "Columns":
        """It cannot filter by `details`."""
        found = self.between(selection.since, selection.until)
        if len(selection.series) < len(self.index):
            wanted = np.zeros(len(self.index), bool)
            wanted[list(map(self.index.positions.__getitem__, selection.series))] = True
            found = found[wanted.take(found.series)]
        return found if selection.statuses is None else found[found.has(selection.statuses)]

    def has(self, statuses: Collection[Status | None]) -> Array:
        return np.array([status in statuses for status in STATUSES]).take(self.status)

    def rows_by_series(self) -> dict[int, Array]:
        """By the series' id."""
        return self.index.keys("id", lambda series: [series.id]).rows(self.series)

    def values_in(self, unit: str | None) -> Array:
        """NaN where the result's own unit does not convert."""
        units = self.index.keys("unit", lambda series: [series.unit])
        scales = np.array([factor(each, unit) for each in units.names], float)
        if (scales == 1).all():
            return self.value
        scaled: Array = self.value * scales[units.first(self.series)]
        return scaled

    def seconds(self) -> Array:
        """How long each ran, by its value. With no unit that is in seconds; with a wrong one it is 0."""
        return np.nan_to_num(self.values_in("s")).clip(0, _MAX_SECONDS)

    def starts(self) -> Array:
        """When each run began. Its time is its end."""
        starts: Array = self.time - np.rint(self.seconds() * TICKS_PER_SECOND).astype(np.int64)
        return starts.clip(min=np.array(self.index.begins).take(self.series)) if self.index.begins else starts

    @property
    def _arrays(self) -> tuple[Array, ...]:
        return self.series, self.time, self.status, self.value, self.job
