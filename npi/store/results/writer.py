"""Storing one batch of results, a chunk at a time, inside the caller's transaction."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import orjson
from sqlmodel import Session, col, select

from npi.model.evidence.results import PER_RESULT_LABELS, Result, Subject, field_slice
from npi.store.results.bulk import Row, insert_results, insert_series
from npi.store.results.layout import EPOCH, STATUS_CODES, TICK, digest, time_of
from npi.store.results.reader import StoredEvidence
from npi.store.tables.results import UndatedRunRow

_MAX_REMEMBERED = 200_000
_CHECK_TO_JOB = field_slice("check", "job")


class BatchWriter:
    """The caller holds the program's lock. A result that only a withdrawn batch holds is new."""

    def __init__(self, evidence: StoredEvidence) -> None:
        self._session: Session = evidence.session
        self._program_id, self._withdrawn = evidence.program_id, evidence.withdrawn
        self.number = evidence.mark + 1
        self.added = 0
        self.subjects: set[str] = set()
        self.dated_before: datetime | None = None
        """The time that an earlier batch gave to one of the runs that hold none."""
        self._span: list[int] = []
        self._series_ids: dict[tuple[Any, ...], int] = {}
        self._new_series: list[Row] = []
        self._runs: dict[int, tuple[datetime, str | None]] = {}

    @property
    def span(self) -> tuple[datetime, datetime]:
        """When the oldest and the newest result ran."""
        return time_of(min(self._span)), time_of(max(self._span))

    def write(self, results: Sequence[Result], time: datetime | None) -> None:
        """`time` serves the results that hold none."""
        if len(self._series_ids) + len(self._runs) > _MAX_REMEMBERED:
            self._series_ids.clear()
            self._runs.clear()
        rows = [self._row(each if each.time or not time else self._dated(each, time)) for each in results]
        if not rows:
            return
        times = [*self._span, *(row[1] for row in rows)]
        self._span = [min(times), max(times)]
        insert_series(self._session.connection(), self._new_series)
        self._new_series.clear()
        self.added += insert_results(self._session.connection(), rows, self._withdrawn)

    def _row(self, result: Result) -> Row:
        # This runs millions of times: it unpacks the tuple once, and calls little.
        time, check, status, metric, value, unit, node, device, job, *run, message, labels, origin = result
        assert time is not None
        details = {"job": job, "message": message}
        if labels and not PER_RESULT_LABELS.isdisjoint(labels):
            details |= {name: labels[name] for name in sorted(PER_RESULT_LABELS.intersection(labels))}
            labels = {name: text for name, text in labels.items() if name not in PER_RESULT_LABELS}
        traits = (check, metric, unit, node, device, *run, *labels.items())
        series = self._series_ids.get(traits) or self._add_series(traits, result._replace(labels=labels))
        encoded = orjson.dumps(details)
        if value is not None:
            value = float(value)
        identity = digest(encoded if value is None else b"%b%r" % (encoded, value))
        ran = (time - EPOCH) // TICK
        return series, ran, STATUS_CODES[status], identity, self.number, value, encoded.decode(), origin

    def _add_series(self, traits: tuple[Any, ...], result: Result) -> int:
        """Its id is a digest of these fields in this order. Stores hold it, so neither may change."""
        subject = Subject("check", result.check) if result.check else Subject("metric", result.metric or "")
        labels = orjson.dumps(dict(result.labels), option=orjson.OPT_SORT_KEYS).decode()
        run = (result.workload, result.group, result.run_by, result.stack, result.gpus, result.build)
        shared = (result.unit, result.node, result.device, *run, labels)
        self._series_ids[traits] = series = digest(orjson.dumps((self._program_id, subject.key, shared)))
        self._new_series.append((self._program_id, series, subject.key, subject.name, *shared))
        self.subjects.add(subject.key)
        return series

    def _dated(self, result: Result, time: datetime) -> Result:
        """A run is known by its content and node. If it has come before, it keeps that time and build.

        Readers put a digest of the run's text in `job`.
        """
        content = result.job or (result[_CHECK_TO_JOB], result.message, sorted(result.labels.items()))
        run = digest(orjson.dumps((content, result.node)))
        if run not in self._runs:
            self._runs[run] = self._first_delivery(run, time, result.build)
        time, build = self._runs[run]
        return result._replace(time=time, build=build)

    def _first_delivery(self, run: int, time: datetime, build: str | None) -> tuple[datetime, str | None]:
        query = select(UndatedRunRow).where(
            UndatedRunRow.program_id == self._program_id,
            UndatedRunRow.digest == run,
            col(UndatedRunRow.batch).not_in(self._withdrawn),
        )
        if known := self._session.exec(query.order_by(col(UndatedRunRow.batch))).first():
            if known.time != time:
                self.dated_before = known.time
            return known.time, known.build
        self._session.add(
            UndatedRunRow(program_id=self._program_id, digest=run, batch=self.number, time=time, build=build)
        )
        return time, build
