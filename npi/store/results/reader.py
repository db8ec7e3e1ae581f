"""Questions about stored results. Each is one seek in the index for each series that it names."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import chain, islice
from operator import itemgetter
from typing import Any, Literal

import numpy as np
import orjson
from cachetools import LRUCache
from propcache.api import cached_property
from sqlalchemy import Connection, text
from sqlmodel import Session

from npi.model.evidence.columns import EPOCH, STATUSES, TICK, Columns, ticks, time_of
from npi.model.evidence.identity import stray_labels
from npi.model.evidence.results import Record, Selection, Series, Status, Step, Subject, Tally
from npi.model.evidence.series_index import Array, SeriesIndex
from npi.store.results.batches import last_batch_by
from npi.store.results.layout import SERIES_COLUMNS, STATUS_CODES, is_sqlite, keep_to_indexes
from npi.store.results.repeats import counting_copies

_RECORD = "r.series, r.time, r.status, r.value, r.details, r.origin, abs(r.batch)"
_FIGURES = {True: "min(r.value), max(r.value), sum(r.value)", False: "NULL, NULL, NULL"}
_ROWS_AT_ONCE = 5000
_MAX_CACHED_ROWS = 2000
_labels = lru_cache(maxsize=4096)(orjson.loads)


@dataclass(frozen=True)
class KnownSeries:
    """The series that have been read. A cache may keep them from one transaction to the next."""

    by_id: dict[int, Series] = field(default_factory=dict)
    by_subject: dict[str, SeriesIndex] = field(default_factory=dict)
    extents: dict[str, tuple[Array, set[int]]] = field(default_factory=dict)
    """By subject, with the ids of the series that have gained results since."""


@dataclass(frozen=True)
class StoredEvidence:
    session: Session
    program_id: str
    mark: int
    """Batches after this one are not seen."""
    withdrawn: frozenset[int] = frozenset()
    known: KnownSeries = field(default_factory=KnownSeries, compare=False, repr=False)
    _columns: LRUCache[Hashable, Columns] = field(
        default_factory=lambda: LRUCache(4), init=False, compare=False, repr=False
    )
    _answers: LRUCache[Hashable, tuple[int, list[Any]]] = field(
        default_factory=lambda: LRUCache(_MAX_CACHED_ROWS, itemgetter(0)),
        init=False,
        compare=False,
        repr=False,
    )
    """By query: the number of its series and rows, and the rows. One verdict often asks the same twice."""

    def series(self, subject: Subject) -> SeriesIndex:
        by_subject = self.known.by_subject
        if subject.key not in by_subject:
            by_subject[subject.key] = SeriesIndex(self._series_where("subject = :key", key=subject.key))
        return by_subject[subject.key]

    def extents(self, subject: Subject) -> Array:
        index = self.series(subject)
        found, outdated = self.known.extents.get(subject.key) or (np.empty((0, 2), np.int64), set(index.ids))
        if outdated:
            found = np.concatenate([found, np.zeros((len(index) - len(found), 2), np.int64)])
            ends = (f"(SELECT {end}(time) FROM result WHERE series = s.value)" for end in ("min", "max"))
            columns, ids = ", ".join(f"coalesce({end}, 0)" for end in ends), sorted(outdated)
            if is_sqlite(self._connection):
                source, series = "json_each(:series) AS s", orjson.dumps(ids).decode()
            else:
                source, series = "unnest(CAST(:series AS bigint[])) AS s(value)", ids  # type: ignore[assignment]
            read, *ends_read = zip(
                *self._rows(f"SELECT s.value, {columns} FROM {source}", series=series), strict=True
            )
            found[list(map(index.positions.__getitem__, read))] = np.transpose(ends_read)
        self.known.extents[subject.key] = found, set()
        return found

    def subject_of(self, selection: Selection) -> Subject:
        return self.known.by_id[selection.series[0]].subject

    def learn_series(self, ids: Collection[int] | None) -> list[Series]:
        """Adds those series, or all, to the subjects that are known. Returns the ones of these subjects."""
        by_id, by_subject = self.known.by_id, self.known.by_subject
        if ids is None:
            found = [each for key in by_subject for each in self._series_where("subject = :key", key=key)]
        else:
            found = [by_id[each] for each in ids if each in by_id]
            if new := ", ".join(f"{each:d}" for each in ids if each not in by_id):
                found += self._series(f"id IN ({new})")
        found = [each for each in found if each.subject.key in by_subject]
        for each in found:
            by_subject[each.subject.key].add([each])
            if each.subject.key in self.known.extents:
                self.known.extents[each.subject.key][1].add(each.id)
        return found

    def has_relabelled(self, series: Iterable[Series]) -> bool:
        """Whether a stray column of one of them has come again as an identifying label."""
        stated = {each.id: each.identifying for each in series if stray_labels(each)}
        if not stated:
            return False
        rows = self._rows(f"SELECT id, identifying FROM series WHERE id IN ({', '.join(map(str, stated))})")
        return any(_names(names) != stated[number] for number, names in list(rows))

    def series_near(self, host: str) -> Sequence[Series]:
        """Those that may have run on the host: its name begins theirs, or they name several."""
        begins = _literally(host.partition(".")[0].lower()) + "%"
        return self._series_where(
            "(lower(node) LIKE :begins ESCAPE '!' OR node LIKE '%[%' OR node LIKE '%,%')", begins=begins
        )

    def series_mentioning(self, word: str) -> Sequence[Series]:
        """Those whose node or labels hold it, in any letter case."""
        holds = "lower({}) LIKE lower(:word) ESCAPE '!'"
        return self._series_where(
            f"({holds.format('node')} OR {holds.format('labels')})", word=f"%{_literally(word)}%"
        )

    def workload_series(self) -> Sequence[Series]:
        return self._series_where("(workload IS NOT NULL OR product_group IS NOT NULL)")

    def subjects(self) -> list[Subject]:
        """The checks and metrics that have a result."""
        has_result = f"SELECT 1 FROM result r WHERE r.series = s.id AND {self._visible('r')} LIMIT 1"
        name = f"SELECT name FROM series s WHERE program_id = :program AND subject = k AND ({has_result}) = 1"
        keys = "SELECT DISTINCT subject AS k FROM series WHERE program_id = :program"
        rows = self._rows(f"SELECT k, ({name} LIMIT 1) FROM ({keys}) AS known", program=self.program_id)
        return sorted(_subject(key, name) for key, name in rows if name)

    def any_since(self, subject: Subject, since: datetime, statuses: tuple[Status, ...] | None) -> bool:
        fits = self._fits("r", Selection((), since, since, statuses))
        return self._any(subject, f"r.time >= {ticks(since)} AND {fits}")

    def any_until(self, subject: Subject, until: datetime) -> bool:
        return self._any(subject, f"r.time <= {ticks(until)} AND {self._visible('r')}")

    def _any(self, subject: Subject, condition: str) -> bool:
        one = f"SELECT 1 FROM result r WHERE r.series = s.id AND {condition} LIMIT 1"
        query = f"SELECT 1 FROM series s WHERE program_id = :program AND subject = :key AND ({one}) = 1"
        return bool(list(self._rows(f"{query} LIMIT 1", program=self.program_id, key=subject.key)))

    def records(self, selection: Selection) -> Iterator[Record]:
        return self._records(self._select(_RECORD, selection))

    def latest(self, selection: Selection, depth: int = 1) -> Sequence[Record]:
        if depth == 1:
            return self._at_end(selection, "DESC")
        times = f"SELECT DISTINCT x.time {self._of_series(selection)} ORDER BY x.time DESC LIMIT {depth:d}"
        span = f"r.time BETWEEN (SELECT min(time) FROM ({times}) AS newest) AND {ticks(selection.until)}"
        return list(self._records(self._select(_RECORD, selection, span)))

    def earliest(self, selection: Selection) -> Sequence[Record]:
        return self._at_end(selection, "ASC")

    def tallies(self, selection: Selection, values: bool = False) -> Sequence[Tally]:
        columns = f"r.series, r.status, count(*), min(r.time), max(r.time), {_FIGURES[values]}"
        return [
            Tally(self.known.by_id[series], STATUSES[status], count, time_of(first), time_of(last), *rest)
            for series, status, count, first, last, *rest in self._select(columns, selection, by="1, 2")
        ]

    def counts(self, selection: Selection) -> Sequence[Tally]:
        return self.tallies(selection)

    def arrived_by(self, moment: datetime) -> "StoredEvidence":
        return replace(self, mark=last_batch_by(self.session, self.program_id, self.mark, moment))

    def columns(self, selection: Selection, as_runs: bool = False) -> Columns:
        key = selection, as_runs  # several criteria often read the same jobs
        if key not in self._columns:
            self._columns[key] = self.read_columns(selection, as_runs)
        return self._columns[key]

    def read_columns(self, selection: Selection, as_runs: bool, after_batch: int = 0) -> Columns:
        index = self.series(self.subject_of(selection))
        names = "r.series, r.time, r.status, r.value" + (", r.details" if as_runs else "")
        rows = self._select(names, selection, f"{_span('r', selection)} AND abs(r.batch) > {after_batch:d}")
        parts = []
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            series, time, status, value, *details = zip(*some, strict=True)
            parts.append(
                Columns(
                    index,
                    np.array(list(map(index.positions.__getitem__, series)), np.int32),
                    np.array(time, np.int64),
                    np.array(status, np.int8),
                    np.array(value, np.float64),
                    np.array(list(map(_job_hash, *details)) if as_runs else (), np.int64),
                )
            )
        found = Columns(index).followed_by(parts)
        return found[found.order()]

    def count(self, selection: Selection) -> int:
        return sum(number for (number,) in self._select("count(*)", selection))

    def last_time(self, selection: Selection) -> datetime | None:
        [(last,)] = self._select("max(r.time)", selection, self._end(selection, "DESC"))
        return None if last is None else time_of(last)

    def times(self, selection: Selection) -> Sequence[datetime]:
        return [time_of(time) for (time,) in self._select("DISTINCT r.time", selection)]

    def steps(self, selection: Selection, width: timedelta, values: bool = False) -> Sequence[Step]:
        columns = f"max(r.time), r.status, count(*), {_FIGURES[values]}"
        rows = self._select(columns, selection, by=f"r.time / {width // TICK:d}, r.status")
        return [Step(time_of(last), STATUSES[status], *rest) for last, status, *rest in rows]

    def _at_end(self, selection: Selection, order: str) -> list[Record]:
        return list(self._records(self._select(_RECORD, selection, self._end(selection, order))))

    def _end(self, selection: Selection, order: str) -> str:
        return f"r.time = (SELECT x.time {self._of_series(selection)} ORDER BY x.time {order} LIMIT 1)"

    def _series_where(self, condition: str, **values: str) -> list[Series]:
        return self._series(f"program_id = :program AND {condition}", program=self.program_id, **values)

    def _series(self, condition: str, **values: str) -> list[Series]:
        rows = self._rows(f"SELECT {SERIES_COLUMNS} FROM series WHERE {condition}", **values)
        found = [
            Series._make((number, _subject(key, name), *shared, _labels(labels), _names(identifying)))
            for number, key, name, *shared, labels, identifying in rows
        ]
        self.known.by_id.update((series.id, series) for series in found)
        return found

    def _records(self, rows: Iterable[Any]) -> Iterator[Record]:
        by_id, make = self.known.by_id, tuple.__new__  # twice as quick as calling `Record`
        for series, time, status, value, details, origin, batch in rows:
            ran = EPOCH + TICK * time
            yield make(Record, (by_id[series], ran, STATUSES[status], value, details, origin, batch))

    def _select(self, columns: str, selection: Selection, span: str = "", by: str = "") -> Iterator[Any]:
        """From the results `r` of each series `s.value`. `span` replaces the selection's limits of time."""
        condition = f"r.series = s.value AND {span or _span('r', selection)} AND {self._fits('r', selection)}"
        series: str | list[int] = sorted(selection.series)  # in the order of the index
        if is_sqlite(self._connection):
            series = orjson.dumps(series).decode()
            source = f"json_each(:series) AS s CROSS JOIN result r WHERE {condition}"
        else:  # OFFSET 0 keeps the planner from turning the seeks into one join
            seek = f"LATERAL (SELECT * FROM result r WHERE {condition} OFFSET 0) AS r"
            source = f"unnest(CAST(:series AS bigint[])) AS s(value), {seek}"
        query = f"SELECT {columns} FROM {source}" + (f" GROUP BY {by}" if by else "")
        if known := self._answers.get(key := (query, selection.series, selection.details)):
            return iter(known[1])
        rows = self._rows(query, series=series, **_patterns(selection))
        first = list(islice(rows, _MAX_CACHED_ROWS))
        if (size := 1 + len(selection.series) + len(first)) <= _MAX_CACHED_ROWS:
            self._answers[key] = size, first
        return chain(first, rows)

    def _of_series(self, selection: Selection) -> str:
        conditions = ("x.series = s.value", _span("x", selection), self._fits("x", selection))
        return f"FROM result x WHERE {' AND '.join(conditions)}"

    def _fits(self, alias: str, selection: Selection) -> str:
        conditions = [self._visible(alias)]
        if selection.statuses is not None:
            codes = ", ".join(str(STATUS_CODES[status]) for status in selection.statuses)
            conditions.append(f"{alias}.status IN ({codes or 'NULL'})")
        if selection.outside:
            ends = zip("<>", selection.outside, strict=True)
            beyond = (f"{alias}.value {sign} {float(end)!r}" for sign, end in ends if end is not None)
            conditions.append(f"({' OR '.join(beyond)})")
        for place, (_, values) in enumerate(selection.details):
            options = (f"{alias}.details LIKE :d{place}_{index} ESCAPE '!'" for index in range(len(values)))
            conditions.append(f"({' OR '.join(options)})")
        return " AND ".join(conditions)

    def _visible(self, alias: str) -> str:
        """A copy has its batch's number negated, so that the index alone rules it out."""
        batch = f"{alias}.batch"
        if not self.withdrawn:
            return f"{batch} BETWEEN 1 AND {self.mark:d}"
        withdrawn = ", ".join(f"{number:d}" for number in self.withdrawn)
        copies = f" OR {alias}.earlier IN ({self._counting_copies})" if self._counting_copies else ""
        return (
            f"abs({batch}) <= {self.mark:d} AND abs({batch}) NOT IN ({withdrawn}) AND ({batch} > 0{copies})"
        )

    @cached_property
    def _counting_copies(self) -> str:
        return ", ".join(
            f"'{each}'" for each in counting_copies(self.session, self.program_id, self.withdrawn)
        )

    def _rows(self, query: str, **values: object) -> Iterator[Any]:
        connection = self._connection
        # SQLite reads these parameters itself. Few queries come twice, so compiling them gains nothing.
        with (
            connection.exec_driver_sql(query, values)
            if is_sqlite(connection)
            else connection.execute(text(query), values)
        ) as result:
            for rows in result.partitions(_ROWS_AT_ONCE):
                yield from rows

    @cached_property
    def _connection(self) -> Connection:
        connection = self.session.connection()
        keep_to_indexes(connection)
        return connection


@lru_cache(maxsize=256)
def _names(stored: str | None) -> tuple[str, ...] | None:
    return None if stored is None else tuple(orjson.loads(stored))


def _job_hash(details: str) -> int:
    return hash(orjson.loads(details).get("job") or "")  # the empty text gives 0


def _span(alias: str, selection: Selection) -> str:
    since = f" AND {alias}.time >= {ticks(selection.since)}" if selection.since else ""
    return f"{alias}.time <= {ticks(selection.until)}{since}"


def _patterns(selection: Selection) -> dict[str, str]:
    """The parameters that `_fits` names. Each finds one `"name":"value"` in a result's details."""
    return {
        f"d{place}_{index}": f"%{_literally(orjson.dumps({name: value})[1:-1].decode())}%"
        for place, (name, values) in enumerate(selection.details)
        for index, value in enumerate(values)
    }


def _literally(value: str) -> str:
    """For a LIKE pattern whose escape is `!`."""
    return value.replace("!", "!!").replace("%", "!%").replace("_", "!_")


@lru_cache(maxsize=4096)
def _subject(key: str, name: str) -> Subject:
    kind: Literal["check", "metric"] = "check" if key.startswith("check:") else "metric"
    return Subject(kind, name)
