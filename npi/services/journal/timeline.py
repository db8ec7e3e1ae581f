"""The watermarks at which the journal assesses a program, in the order in which npi learnt of its records.

Each follows from the one before and the records alone, so it does not matter when or how often anyone looks.
"""

from bisect import bisect_left
from collections.abc import Callable
from datetime import UTC, datetime, time, timedelta, tzinfo
from functools import cache, partial

from npi.model.ledger.events import Entry
from npi.model.ledger.watermark import Watermark
from npi.services.state.transaction import ProgramTransaction
from npi.store.results.batches import arrival_of

BATCHES_JUDGED_SINGLY = 24
"""Of each day. The rest are judged together, at each whole hour and before each ledger entry."""


class Timeline:
    """Of the records that one transaction sees."""

    def __init__(self, tx: ProgramTransaction) -> None:
        self._entries, self._last_batch = tx.ledger.entries, tx.watermark.evidence
        self._arrival = cache(partial(arrival_of, tx.session, tx.program_id))

    def after(self, point: Watermark, zone: tzinfo) -> Watermark:
        """The next one: a batch, an hour's batches, the moment before an entry, the entry, or midnight."""
        today = point.moment.astimezone(zone).date()
        morning, end = (
            datetime.combine(today + timedelta(n), time.min, zone).astimezone(UTC) for n in (0, 1)
        )
        entry, mark = self._next_entry(point), point.evidence
        if self._is_due(mark + 1, entry, end):
            arrived, earlier = (
                max(point.moment, self._arrival(mark + 1).time),
                mark + 1 - BATCHES_JUDGED_SINGLY,
            )
            if earlier < 1 or self._arrival(earlier).time < morning:
                return Watermark(arrived, point.entries, mark + 1)
            end = min(end, arrived.replace(minute=0, second=0, microsecond=0) + timedelta(hours=1))
            mark = _last_with(partial(self._is_due, entry=entry, end=end), mark + 1)
        if entry is None or entry.time >= end:
            return Watermark(end, point.entries, mark)
        before = Watermark(max(point.moment, entry.time), point.entries, mark)
        return before if before != point else Watermark(point.moment, entry.number, mark)

    def earliest_unseen(self, point: Watermark) -> datetime | None:
        """The time of the next record. It is before the point if that record took long to commit."""
        times = [entry.time] if (entry := self._next_entry(point)) else []
        times += [self._arrival(point.evidence + 1).time] if point.evidence < self._last_batch else []
        return min(times, default=None)

    def at_entry(self, entry: Entry) -> Watermark:
        batch = _last_with(partial(self._is_due, entry=entry, end=None), 0)
        return Watermark(entry.time, entry.number, batch)

    def _next_entry(self, point: Watermark) -> Entry | None:
        """When an approval is recorded as stale depends on who looked, so the replay finds that itself."""
        later = map(self._entries.__getitem__, range(point.entries, len(self._entries)))
        return next((entry for entry in later if entry.event.kind != "went_stale"), None)

    def _is_due(self, batch: int, entry: Entry | None, end: datetime | None) -> bool:
        """Whether it arrived before both."""
        if batch > self._last_batch:
            return False
        arrived, entries = self._arrival(batch)
        if end and arrived >= end:
            return False
        if entry is None:
            return True
        return entries < entry.number if entries else entry.number > 1 and arrived <= entry.time


def _last_with(holds: Callable[[int], bool], known: int) -> int:
    """The last number that it holds for. It looks near `known` first, since each look is a query."""
    stride = 1
    while holds(known + stride):
        known, stride = known + stride, stride * 2
    return known + bisect_left(range(known + 1, known + stride), True, key=lambda number: not holds(number))
