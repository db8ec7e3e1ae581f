"""A program's recent results in memory, brought up to date by reading only the new batches."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import numpy as np

from npi.model.evidence.columns import STATUSES, TICK, Columns, time_of
from npi.model.evidence.results import Selection, Step, Subject, Tally
from npi.model.evidence.series_index import Array
from npi.store.heads import any_result_after
from npi.store.results import StoredEvidence, arrivals
from npi.store.results.batches import earliest_between
from npi.store.results.reader import KnownSeries

MAX_CACHED_RESULTS = 5_000_000
"""Of one program, in at most 150 MB. The checks and metrics past it are read from the store."""
MAX_CACHED_SERIES = 500_000
"""Of one program, in about 300 MB. Past it, every verdict is judged from the store."""

FOREVER = datetime.max.replace(tzinfo=UTC)
EVER_SINCE = datetime.min.replace(tzinfo=UTC)


@dataclass
class _Window:
    """All results of one check or metric from `since` on, including those that are dated ahead."""

    results: Columns
    since: datetime
    as_runs: bool = False
    too_large: bool = False

    def drop_before(self, since: datetime) -> None:
        self.since = max(self.since, since)
        kept = self.results.between(self.since, FOREVER)
        # A slice would hold on to all the memory.
        self.results = kept.followed_by([]) if 2 * len(kept) < len(self.results) else kept


class ResultCache:
    """It is valid for as long as no batch is withdrawn, and time does not go back."""

    def __init__(self, evidence: StoredEvidence, moment: datetime) -> None:
        self.evidence, self.moment = replace(evidence, known=KnownSeries()), moment
        self._windows: dict[str, _Window] = {}

    def can_advance(self, evidence: StoredEvidence, moment: datetime) -> bool:
        last = self.evidence
        if last.withdrawn != evidence.withdrawn or evidence.mark < last.mark or moment < self.moment:
            return False
        return len(last.known.by_id) <= MAX_CACHED_SERIES

    def advance(self, evidence: StoredEvidence, moment: datetime) -> dict[str, set[int]] | None:
        """By subject key, the series whose results have changed. None if too many have arrived."""
        last, evidence = self.evidence, replace(evidence, known=self.evidence.known)
        where = evidence.session, evidence.program_id, last.mark
        added, named = arrivals(*where, evidence.mark) if evidence.mark > last.mark else (0, None)
        if added > MAX_CACHED_RESULTS // 10:
            return None
        earliest, candidates = earliest_between(*where, evidence.mark) if added else None, defaultdict(list)
        known = list(last.known.by_id.values()) if added and named is None else []
        delivered = evidence.learn_series(named) if added else []
        if evidence.has_relabelled(known or delivered):
            return None
        for series in delivered:
            candidates[series.subject.key].append(series.id)
        changed = {}
        for key, window in self._windows.items():
            due = window.results.between(self.moment + TICK, moment)
            touched = set(due.series.tolist())
            if ids := tuple(candidates[key]):
                new = evidence.read_columns(Selection(ids, earliest, FOREVER), window.as_runs, last.mark)
                touched.update(new.series.tolist())
                window.results = window.results.merged(new.between(window.since, FOREVER))
            if touched:
                changed[key] = {due.index.ids[position] for position in touched}
        self.evidence, self.moment = evidence, moment
        return changed

    @property
    def next_due(self) -> datetime:
        """The last moment before the first result that is dated ahead."""
        ahead = (each.results.between(self.moment + TICK, FOREVER) for each in self._windows.values())
        return min((time_of(each.time[0]) - TICK for each in ahead if each), default=FOREVER)

    def track(self, subject: Subject) -> None:
        """From now on, `advance` reports its changes."""
        if subject.key not in self._windows:
            self._windows[subject.key] = _Window(Columns(self.evidence.series(subject)), FOREVER)
            self._restart(self._windows[subject.key], as_runs=False)

    def columns(self, selection: Selection, as_runs: bool = False, load: bool = True) -> Columns | None:
        """None if only the store can answer. `load` lets it read older results into memory."""
        window = self._windows[self.evidence.subject_of(selection).key]
        since = selection.since or EVER_SINCE
        if selection.details or window.too_large or (since < window.since and not load):
            return None
        if as_runs and not window.as_runs:
            self._restart(window, as_runs=True)
        if since < window.since:
            older = Selection(tuple(window.results.index.ids), selection.since, window.since - TICK)
            window.too_large = self._size() + self.evidence.count(older) > MAX_CACHED_RESULTS
            if window.too_large:
                return None
            self._extend(window, since)
        return window.results.selected(selection)

    def last_time(self, selection: Selection) -> datetime | None:
        """When the newest result ran, if it is in memory."""
        held = self._windows[self.evidence.subject_of(selection).key].results.selected(selection)
        return time_of(held.time[-1]) if held and not selection.details else None

    def trim(self, needed: Iterable[tuple[str, datetime]]) -> None:
        """Keeps each subject's results from the earliest time that is needed, if there is room."""
        earliest = dict(sorted(needed, key=lambda pair: pair[1], reverse=True))
        room = MAX_CACHED_RESULTS
        for key, window in self._windows.items():
            window.drop_before(min(earliest.get(key, FOREVER), self.moment + TICK))
            if window.too_large or len(window.results) > room:
                window.too_large = True
                window.drop_before(self.moment + TICK)
            room -= len(window.results)

    def _size(self) -> int:
        return sum(len(window.results) for window in self._windows.values())

    def _restart(self, window: _Window, as_runs: bool) -> None:
        """Leaves it with only the results that are dated ahead."""
        window.results, window.since, window.as_runs = Columns(window.results.index), FOREVER, as_runs
        if any_result_after(self.evidence.session, self.evidence.program_id, self.moment):
            self._extend(window, self.moment + TICK)
        window.since = self.moment + TICK

    def _extend(self, window: _Window, since: datetime) -> None:
        if ids := tuple(window.results.index.ids):
            older = self.evidence.read_columns(Selection(ids, since, window.since - TICK), window.as_runs)
            window.results = older.followed_by([window.results])
        window.since = since


def tallies_of(results: Columns, values: bool) -> list[Tally]:
    """What `Evidence.tallies` gives for them."""
    keys = results.series.astype(np.intp) * len(STATUSES) + results.status
    sizes = np.bincount(keys)
    used = np.flatnonzero(sizes)

    def reduced(function: np.ufunc, column: Array, start: float) -> Array:
        found = np.full(len(sizes), start, column.dtype)
        function.at(found, keys, column)
        return found[used]

    limits = np.iinfo(np.int64)
    firsts = map(time_of, reduced(np.minimum, results.time, limits.max).tolist())
    lasts = map(time_of, reduced(np.maximum, results.time, limits.min).tolist())
    figures = np.full((3, len(used)), np.nan)
    if values:
        keys, column = keys[~np.isnan(results.value)], results.value[~np.isnan(results.value)]
        figures[:] = [
            reduced(*each)
            for each in ((np.minimum, column, np.inf), (np.maximum, column, -np.inf), (np.add, column, 0))
        ]
    tallies = []
    for key, size, first, last, (low, high, total) in zip(
        used.tolist(), sizes[used].tolist(), firsts, lasts, figures.T.tolist(), strict=True
    ):
        position, status = divmod(key, len(STATUSES))
        known = (low, high, total) if low <= high else (None, None, None)
        tallies.append(Tally(results.index[position], STATUSES[status], size, first, last, *known))
    return tallies


def steps_of(results: Columns, width: timedelta) -> list[Step]:
    """What `Evidence.steps` gives for them, without values."""
    steps = []
    for code, status in enumerate(STATUSES):
        if len(times := results.time[results.status == code]):
            ends = np.append(np.flatnonzero(np.diff(times // (width // TICK))), len(times) - 1)
            found = zip(times[ends].tolist(), np.diff(ends, prepend=-1).tolist(), strict=True)
            steps += [Step(time_of(last), status, size, None, None, None) for last, size in found]
    return steps
