"""Writing a spool's rows as one batch."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from operator import itemgetter

import orjson
from sqlmodel import Session, col, select

from npi.model.evidence.columns import ticks, time_of
from npi.model.evidence.results import Result, field_slice
from npi.store.results.batches import Contents
from npi.store.results.bulk import insert_results, insert_series
from npi.store.results.digests import digest_of_sum, sum_of
from npi.store.results.layout import Row, digest
from npi.store.results.repeats import MAX_HOLDERS, Holder, Key, RepeatFinder, earlier_text
from npi.store.results.scanning import stored_rows
from npi.store.results.spool import MAX_REMEMBERED, Chunk, Encoder, Spool
from npi.store.tables.results import BatchRow, UndatedRunRow

_CHECK_TO_JOB = field_slice("check", "job")
_SERIES, _TIME = itemgetter(0), itemgetter(1)


class BatchWriter:
    """Writes a spool's chunks inside a delivery. A result that only a withdrawn batch holds is new."""

    def __init__(self, session: Session, spool: Spool, number: int, withdrawn: Collection[int]) -> None:
        self._session, self._sending, self._withdrawn = session, spool.sending, withdrawn
        self.number = number
        self.added = 0
        self.contents = Contents(digest_of_sum(spool.total))
        self.dated_before: datetime | None = None
        """The time that an earlier batch gave to one of the runs that hold none."""
        self.stated_new_run = False
        self.ignored_options: Counter[tuple[str, ...]] = Counter()
        """How many known results lack the values now given for each set of options."""
        self.held_otherwise: set[int] = set()
        """The batches that hold those."""
        self._span: list[int] = []
        self._total: int | None = 0
        """The `sum_of` the stored rows. None once a row came twice, since the store does not say which."""
        self._now, self._ahead = ticks(spool.sending.time), sorted(spool.ahead)
        self._encoder = Encoder(spool.sending, spool.subjects)
        self._finder = RepeatFinder(spool.sending.supplied, number, withdrawn)
        self._runs: dict[int, tuple[datetime, str | None, bool]] = {}
        self._unsaved_runs: list[UndatedRunRow] = []
        self._same_sending: dict[int, bool] = {}

    @property
    def is_batch(self) -> bool:
        """It has stored a result or a copy."""
        return bool(self.added or self.contents.earlier)

    @property
    def span(self) -> tuple[datetime, datetime]:
        """When the oldest and the newest result ran."""
        return time_of(min(self._span)), time_of(max(self._span))

    def write(self, chunk: Chunk) -> None:
        if len(self._runs) > MAX_REMEMBERED:
            self._runs.clear()
        connection = self._session.connection()
        series, rows = self._encoder.encode([self._dated(each) for each in chunk.undated])
        rows += chunk.rows
        self._finder.learn(connection, chunk.series)
        self._finder.learn(connection, series, undated=True)
        holders = self._finder.holders(connection, rows)
        insert_series(connection, chunk.series + series)
        self.contents.series.update(map(_SERIES, rows))
        times = list(map(_TIME, rows))
        if holders or chunk.undated or max(times) >= self._now:
            new, copies = self._sorted_out(rows, holders)
            self.added += self._insert(new, self.number, sum_of(new))
            self._insert(copies, -self.number, sum_of(copies))
            times = [min(times[0], self._now), *map(_TIME, new + copies)]
        else:
            self.added += self._insert(rows, self.number, chunk.total)
        self._span = [min(self._span + times), max(self._span + times)]
        if self.is_batch:
            self._session.add_all(self._unsaved_runs)
            self._unsaved_runs = []

    def finish(self) -> None:
        if self._total is None:
            only = (
                f"abs(r.batch) = {self.number:d} AND r.time BETWEEN {self._span[0]:d} AND {self._span[1]:d}"
            )
            parts = stored_rows(self._session.connection(), self.contents.series, only)
            self._total = sum(sum_of(row[:-1] for row in part) for part in parts)
        self.contents.digest = digest_of_sum(self._total)

    def _insert(self, rows: Sequence[Row], batch: int, total: int) -> int:
        stored = insert_results(self._session.connection(), rows, batch)
        self._total = None if self._total is None or stored < len(rows) else self._total + total
        return stored

    def _sorted_out(
        self, rows: Sequence[Row], holders: dict[Key, list[Holder]]
    ) -> tuple[list[Row], list[Row]]:
        """The new results, and the copies to keep of the others."""
        new, copies = list[Row](), list[Row]()
        for row in rows:
            if not (held := holders.get(row[:4])):
                time = self._counted_from(row[1])
                new.append((row[0], time, *row[2:], None if time == row[1] else row[1], None))
                continue
            first, batches = min(held), {each.batch for each in held}
            if first.differs_in:
                self.ignored_options[first.differs_in] += 1
                self.held_otherwise.update(each.batch for each in held if each.differs_in)
            if len(batches) < MAX_HOLDERS and not any(
                each.series == row[0] and self._is_same_sending(each.batch) for each in held
            ):
                copies.append((row[0], first.time, *row[2:], first.stamped, earlier_text(batches)))
        self.contents.earlier.update(row[-1] for row in copies)
        return new, copies

    def _counted_from(self, stated: int) -> int:
        """Times that are ahead become the last microseconds up to the arrival, and so keep their order."""
        if stated < self._now:
            return stated
        return self._now - (len(self._ahead) - bisect_right(self._ahead, stated))

    def _is_same_sending(self, number: int) -> bool:
        """A retry is not another batch, nor is a source that fetches a result again."""
        if number not in self._same_sending:
            sending = self._sending
            batch = self._session.get(BatchRow, (sending.program_id, number))  # None if of this delivery
            self._same_sending[number] = batch is None or (
                batch.origin == sending.origin
                and (
                    sending.from_source
                    or (batch.by, batch.delivered) == (sending.by, self.contents.delivered)
                )
            )
        return self._same_sending[number]

    def _dated(self, result: Result) -> Result:
        """A run is known by its content and node. If it has come before, it keeps that time and build.

        Readers put a digest of the run's text in `job`.
        """
        content = result.job or (result[_CHECK_TO_JOB], result.message, sorted(result.labels.items()))
        run = digest(orjson.dumps((content, result.node)))
        if run not in self._runs:
            self._runs[run] = self._time_and_build(run, result.build)
        time, build, is_stated = self._runs[run]
        if is_stated:
            origin = f"{result.origin or self._sending.origin} (a new run, stated by {self._sending.by})"
            result = result._replace(origin=origin)
        return result._replace(time=time, build=build)

    def _time_and_build(self, run: int, build: str | None) -> tuple[datetime, str | None, bool]:
        """Also whether the report has come before, and is now stated to be a new run on a new build."""
        program_id, time = self._sending.program_id, self._sending.supplied["time"]
        query = select(UndatedRunRow).where(
            UndatedRunRow.program_id == program_id,
            UndatedRunRow.digest == run,
            col(UndatedRunRow.batch).not_in(self._withdrawn),
        )
        known = self._session.exec(query.order_by(col(UndatedRunRow.batch))).all()
        is_new_build = self._sending.is_new_build if build == self._sending.supplied.get("build") else None
        same = (e for e in known if not (is_new_build and e.time != time and is_new_build(e.build, e.time)))
        if earlier := next(same, None):
            if earlier.time != time:
                self.dated_before = earlier.time
            time, build = earlier.time, earlier.build
        if all(each.batch != self.number for each in known):
            row = UndatedRunRow(program_id=program_id, digest=run, batch=self.number, time=time, build=build)
            self._unsaved_runs.append(row)
        is_stated = bool(known and not earlier)
        self.stated_new_run |= is_stated
        return time, build, is_stated
