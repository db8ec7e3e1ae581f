"""Finding the results that have come before, whatever options came with them.

A result counts in the first batch that holds it. A later batch stores a copy, which names the earlier
batches and counts only once all of them are withdrawn.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection
from sqlmodel import Session, col, select

from npi.model.evidence.results import Subject
from npi.model.evidence.vocabulary import MLPERF_METRICS, MLPERF_RUN, SLURM_JOB, SLURM_JOB_RUNNING
from npi.store.results.layout import NewSeries, Row, is_sqlite, keep_to_indexes
from npi.store.tables.results import RepeatRow

MAX_HOLDERS = 4
"""The batches that store one result. A file that is sent whole each time it grows must not fill the store."""

OPTIONS = ("node", "workload", "group", "run_by", "stack", "gpus", "build")
_OPTION_COLUMNS = "node, workload, product_group, run_by, stack, gpus, build"
_WORKLOAD_IS_REPLACED = {
    *(Subject("check", name).key for name in (SLURM_JOB, MLPERF_RUN)),
    *(Subject("metric", name).key for name in (SLURM_JOB_RUNNING, *MLPERF_METRICS)),
}
"""For these, `--workload` wins over the name in the file."""

Key = tuple[int, int, int, int]
"""A result's series, the time that it states, its status and its digest."""


class Holder(NamedTuple):
    """A stored result that is the same as a new one."""

    batch: int
    series: int
    time: int
    stamped: int | None
    differs_in: tuple[str, ...]
    """The `OPTIONS` that the new one gives, and for which this has another value or none."""


class RepeatFinder:
    """Searches the batches before `number` that are not withdrawn."""

    def __init__(self, supplied: Mapping[str, Any], number: int, withdrawn: Collection[int]) -> None:
        self._supplied = [supplied.get(name) for name in OPTIONS]
        self._number, self._withdrawn = number, withdrawn
        self._alike: dict[int, dict[int, tuple[str, ...]]] = {}
        """For a new series, the other stored ones that may hold its results, and how each differs."""

    def learn(self, connection: Connection, series: Sequence[NewSeries], undated: bool = False) -> None:
        """Healthy nodes print the same report, so one with no time is only compared within its node."""
        if not series or self._number == 1:
            return
        with_any_node = [] if undated else series
        places = [*(each.place for each in series), *(each.place_without_node for each in with_any_node)]
        stored = _series_by(connection, "place", places)
        nodeless = (each.place for each in with_any_node if each.node is None)
        given_a_node = _series_by(connection, "place_without_node", nodeless)
        for each in series:
            found = stored[each.place] + stored[each.place_without_node] + given_a_node[each.place]
            if alike := self._fitting(each, found):
                self._alike.setdefault(each.id, {}).update(alike)

    def holders(self, connection: Connection, rows: Sequence[Row]) -> dict[Key, list[Holder]]:
        """For each of those rows that has come before."""
        if self._number == 1:
            return {}
        asked: dict[tuple[int, int], set[int]] = defaultdict(set)
        for row in rows if self._alike else ():
            for other in self._alike.get(row[0], ()):
                asked[other, row[1]].add(row[0])
        wanted = {row[:4] for row in rows}
        found = defaultdict(list)
        for series, time, status, digest, batch, stamped in _at(
            connection, {*asked, *(k[:2] for k in wanted)}
        ):
            if (batch := abs(batch)) < self._number and batch not in self._withdrawn:
                stated = time if stamped is None else stamped
                for new in (series, *asked.get((series, stated), ())):
                    if (key := (new, stated, status, digest)) in wanted:
                        differences = () if new == series else self._alike[new][series]
                        found[key].append(Holder(batch, series, time, stamped, differences))
        return found

    def _fitting(self, new: NewSeries, stored: Iterable[Row]) -> dict[int, tuple[str, ...]]:
        """Those that agree with all that the file itself says."""
        own = (new.node, new.workload, new.product_group, new.run_by, new.stack, new.gpus, new.build)
        stated = [None if value == given else value for value, given in zip(own, self._supplied, strict=True)]
        if new.subject in _WORKLOAD_IS_REPLACED:
            stated[OPTIONS.index("workload")] = None
        return {
            series: tuple(
                name for name, a, b in zip(OPTIONS, own, values, strict=True) if a is not None and a != b
            )
            for series, *values in stored
            if series != new.id and all(a is None or a == b for a, b in zip(stated, values, strict=True))
        }


def earlier_text(batches: Iterable[int]) -> str:
    return ",".join(map(str, sorted(batches)))


def counting_copies(session: Session, program_id: str, withdrawn: Collection[int]) -> set[str]:
    """The values of `earlier` that name only withdrawn batches."""
    rows = select(RepeatRow.earlier).where(RepeatRow.program_id == program_id)
    found = map(_numbers, session.exec(rows.where(col(RepeatRow.first).in_(withdrawn)).distinct()))
    return {earlier_text(earlier) for earlier in found if earlier.issubset(withdrawn)}


def other_holders(session: Session, program_id: str, batch: int, withdrawn: Collection[int]) -> list[int]:
    """The batches, not withdrawn, that hold one of its results too."""
    rows = select(RepeatRow.batch, RepeatRow.earlier).where(RepeatRow.program_id == program_id)
    rows = rows.where((col(RepeatRow.batch) == batch) | col(RepeatRow.earlier).contains(str(batch)))
    groups = ({number, *_numbers(earlier)} for number, earlier in session.exec(rows))
    return sorted({each for group in groups if batch in group for each in group} - {batch, *withdrawn})


def _numbers(earlier: str) -> set[int]:
    return {int(part) for part in earlier.split(",") if part.isdecimal()}


def _series_by(
    connection: Connection, column: str, places: Iterable[int | None]
) -> dict[int | None, list[Row]]:
    found: dict[int | None, list[Row]] = defaultdict(list)
    if wanted := list(set(places) - {None}):
        query = f"SELECT {column}, id, {_OPTION_COLUMNS} FROM series WHERE {column} "
        if is_sqlite(connection):
            query, given = query + "IN (SELECT value FROM json_each(?))", orjson.dumps(wanted).decode()
            rows = connection.exec_driver_sql(query, (given,))
        else:
            keep_to_indexes(connection)
            rows = connection.exec_driver_sql(query + "= ANY(%s::bigint[])", (wanted,))
        for row in rows.all():
            found[row[0]].append(row[1:])
    return found


def _at(connection: Connection, keys: Collection[tuple[int, int]]) -> Sequence[Any]:
    """The stored results of those series that state those times."""
    columns = "r.series, r.time, r.status, r.digest, r.batch, r.stamped"
    matches = ("r.time = k.time AND r.stamped IS NULL", "r.stamped = k.time")
    given: tuple[Any, ...]
    if is_sqlite(connection):
        source = "SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?)"
        seek, given = (
            "k CROSS JOIN result r WHERE r.series = k.series AND {}",
            (orjson.dumps(list(keys)).decode(),),
        )
    else:  # OFFSET 0 keeps the planner from turning the seeks into one join
        keep_to_indexes(connection)
        source, given = (
            "SELECT * FROM unnest(%s::bigint[], %s::bigint[])",
            tuple(map(list, zip(*keys, strict=True))),
        )
        seek = "k, LATERAL (SELECT * FROM result r WHERE r.series = k.series AND {} OFFSET 0) AS r"
    both = " UNION ALL ".join(f"SELECT {columns} FROM {seek.format(match)}" for match in matches)
    return connection.exec_driver_sql(f"WITH k (series, time) AS ({source}) {both}", given).all()
