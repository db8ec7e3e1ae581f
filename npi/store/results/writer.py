"""Storing results: encoding them with no lock held, and then writing them as one batch."""

import marshal
import pickle
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from operator import itemgetter
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Any, NamedTuple

import orjson
from sqlmodel import Session, col, select

from npi.model.evidence.columns import EPOCH, TICK, time_of
from npi.model.evidence.results import PER_RESULT_LABELS, Result, Subject, field_slice
from npi.store.database import StoreUnavailable
from npi.store.results.batches import MAX_LISTED_SERIES
from npi.store.results.bulk import Row, insert_results, insert_series
from npi.store.results.layout import STATUS_CODES, digest
from npi.store.tables.results import UndatedRunRow

_MAX_REMEMBERED = 200_000
_MAX_SPOOL_MEMORY = 4 * 2**20
_CHECK_TO_JOB = field_slice("check", "job")
_SERIES, _TIME = itemgetter(0), itemgetter(1)


class Chunk(NamedTuple):
    series: list[Row]
    rows: list[Row]
    undated: list[Result]
    """Their time and build depend on what the store holds, so they are encoded as they are written."""


class Spool:
    """One batch's rows, ready to insert. Past a few megabytes they wait in an unnamed temporary file."""

    def __init__(self, program_id: str, time: datetime | None) -> None:
        self.program_id, self.time = program_id, time
        """`time` serves the results that hold none."""
        self.chunks = 0
        self.subjects: set[str] = set()
        self._encoder = _Encoder(program_id, self.subjects)
        self._file = SpooledTemporaryFile(_MAX_SPOOL_MEMORY, buffering=0)  # noqa: SIM115

    def add(self, results: Sequence[Result]) -> None:
        undated = [each._replace(labels=dict(each.labels)) for each in results if not each.time]
        dated = [each for each in results if each.time] if undated else results
        series, rows = self._encoder.encode(dated)
        # The rows hold only numbers and text, for which marshal is twice as fast.
        data = memoryview(pickle.dumps((series, marshal.dumps(rows), undated)))
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            raise StoreUnavailable(
                f"the disk of {gettempdir()} cannot be written: {error.strerror}"
            ) from None
        self.chunks += 1

    def __iter__(self) -> Iterator[Chunk]:
        self._file.seek(0)
        for _ in range(self.chunks):
            series, rows, undated = pickle.load(self._file)
            yield Chunk(series, marshal.loads(rows), undated)

    def close(self) -> None:
        self._file.close()


class BatchWriter:
    """Writes a spool's chunks inside a delivery. A result that only a withdrawn batch holds is new."""

    def __init__(self, session: Session, spool: Spool, number: int, withdrawn: Collection[int]) -> None:
        self._session, self._spool, self._withdrawn = session, spool, withdrawn
        self.number = number
        self.added = 0
        self.series: set[int] = set()
        """The ids of those that it delivers to. It stops growing once they are too many to list."""
        self.dated_before: datetime | None = None
        """The time that an earlier batch gave to one of the runs that hold none."""
        self._span: list[int] = []
        self._encoder = _Encoder(spool.program_id, spool.subjects)
        self._runs: dict[int, tuple[datetime, str | None]] = {}

    @property
    def span(self) -> tuple[datetime, datetime]:
        """When the oldest and the newest result ran."""
        return time_of(min(self._span)), time_of(max(self._span))

    def write(self, chunk: Chunk) -> None:
        if len(self._runs) > _MAX_REMEMBERED:
            self._runs.clear()
        series, rows = self._encoder.encode([self._dated(each) for each in chunk.undated])
        rows += chunk.rows
        if len(self.series) <= MAX_LISTED_SERIES:
            self.series.update(map(_SERIES, rows))
        times = [*self._span, *map(_TIME, rows)]
        self._span = [min(times), max(times)]
        connection = self._session.connection()
        insert_series(connection, chunk.series + series)
        self.added += insert_results(connection, rows, self.number, self._withdrawn)

    def _dated(self, result: Result) -> Result:
        """A run is known by its content and node. If it has come before, it keeps that time and build.

        Readers put a digest of the run's text in `job`.
        """
        content = result.job or (result[_CHECK_TO_JOB], result.message, sorted(result.labels.items()))
        run = digest(orjson.dumps((content, result.node)))
        if run not in self._runs:
            self._runs[run] = self._first_delivery(run, result.build)
        time, build = self._runs[run]
        return result._replace(time=time, build=build)

    def _first_delivery(self, run: int, build: str | None) -> tuple[datetime, str | None]:
        program_id, time = self._spool.program_id, self._spool.time
        assert time is not None
        query = select(UndatedRunRow).where(
            UndatedRunRow.program_id == program_id,
            UndatedRunRow.digest == run,
            col(UndatedRunRow.batch).not_in(self._withdrawn),
        )
        if known := self._session.exec(query.order_by(col(UndatedRunRow.batch))).first():
            if known.time != time:
                self.dated_before = known.time
            return known.time, known.build
        self._session.add(
            UndatedRunRow(program_id=program_id, digest=run, batch=self.number, time=time, build=build)
        )
        return time, build


class _Encoder:
    """Turns results into rows, and notes their subjects."""

    def __init__(self, program_id: str, subjects: set[str]) -> None:
        self._program_id, self._subjects = program_id, subjects
        self._series_ids: dict[tuple[Any, ...], int] = {}
        self._new_series: list[Row] = []

    def encode(self, results: Sequence[Result]) -> tuple[list[Row], list[Row]]:
        """The rows of the series that it has not met before, and those of the results."""
        if len(self._series_ids) > _MAX_REMEMBERED:
            self._series_ids.clear()
        self._new_series = []
        return self._new_series, list(map(self._row, results))

    def _row(self, result: Result) -> Row:
        # This runs millions of times: it unpacks the tuple once, and calls little.
        time, check, status, metric, value, unit, node, device, job, *run, message, labels, origin, names = (
            result
        )
        assert time is not None
        details = {"job": job, "message": message}
        if labels and not PER_RESULT_LABELS.isdisjoint(labels):
            details |= {name: labels[name] for name in sorted(PER_RESULT_LABELS.intersection(labels))}
            labels = {name: text for name, text in labels.items() if name not in PER_RESULT_LABELS}
        traits = (check, metric, unit, node, device, *run, names, *labels.items())
        series = self._series_ids.get(traits) or self._add_series(traits, result._replace(labels=labels))
        encoded = orjson.dumps(details)
        if value is not None:
            value = float(value)
        identity = digest(encoded if value is None else b"%b%r" % (encoded, value))
        ran = (time - EPOCH) // TICK
        return series, ran, STATUS_CODES[status], identity, value, encoded.decode(), origin

    def _add_series(self, traits: tuple[Any, ...], result: Result) -> int:
        """Its id is a digest of these fields in this order. Stores hold it, so neither may change."""
        subject = Subject("check", result.check) if result.check else Subject("metric", result.metric or "")
        labels = orjson.dumps(dict(result.labels), option=orjson.OPT_SORT_KEYS).decode()
        run = (result.workload, result.group, result.run_by, result.stack, result.gpus, result.build)
        shared = (result.unit, result.node, result.device, *run, labels)
        self._series_ids[traits] = series = digest(orjson.dumps((self._program_id, subject.key, shared)))
        stated = None if result.identifying is None else sorted(result.labels.keys() & result.identifying)
        names = None if stated is None else orjson.dumps(stated).decode()
        self._new_series.append((self._program_id, series, subject.key, subject.name, *shared, names))
        self._subjects.add(subject.key)
        return series
