"""Writing batches so that no other change waits for them.

Readers see a result only once its batch has a row. So on SQLite, which has one writer at a time, a delivery
commits what it has written whenever another change waits. On PostgreSQL the two write side by side.
"""

from collections.abc import Collection, Sequence

from sqlmodel import Session, col, delete, exists, func, select

from npi.store.database import Store
from npi.store.results.batches import evidence_mark
from npi.store.results.bulk import room_for_indexes
from npi.store.results.layout import keep_to_indexes
from npi.store.results.spool import Spool
from npi.store.results.writer import BatchWriter
from npi.store.tables.results import ResultRow, SeriesRow, UndatedRunRow, UnfinishedDeliveryRow

_SERIES_AT_ONCE = 200


class Delivery:
    """Inside `Store.delivering`. The caller then locks the program and adds the batches' rows."""

    def __init__(self, store: Store, session: Session, program_id: str) -> None:
        self._store, self._session, self._program_id = store, session, program_id
        self._mark = evidence_mark(session, program_id)
        self._unfinished = session.get(UnfinishedDeliveryRow, program_id)
        self._has_leftovers = self._unfinished is not None

    def write(self, spools: Sequence[Spool], withdrawn: Collection[int]) -> list[BatchWriter]:
        """Replaces whatever a killed delivery, or an earlier call, has written."""
        if self._has_leftovers:
            self._discard()
        self._has_leftovers = True
        writers, number, chunks_left = [], self._mark + 1, sum(spool.chunks for spool in spools)
        with room_for_indexes(self._session.connection()):
            for spool in spools:
                writers.append(writer := BatchWriter(self._session, spool, number, withdrawn))
                for chunk in spool:
                    writer.write(chunk)
                    if chunks_left := chunks_left - 1:
                        self._give_way()
                writer.finish()
                number += writer.is_batch
        if self._unfinished:
            self._session.delete(self._unfinished)
            self._session.flush()
            self._unfinished = None
        return writers

    def _give_way(self) -> None:
        if not self._store.others_wait():
            return
        if self._unfinished is None:
            self._unfinished = UnfinishedDeliveryRow(program_id=self._program_id)
            self._session.add(self._unfinished)
        self._store.give_way(self._session)

    def _discard(self) -> None:
        """No index finds a batch's results, so this looks through each series."""
        session, mark = self._session, self._mark
        keep_to_indexes(session.connection())
        series = session.exec(select(SeriesRow.id).where(SeriesRow.program_id == self._program_id)).all()
        empty = ~exists().where(col(ResultRow.series) == SeriesRow.id)
        for start in range(0, len(series), _SERIES_AT_ONCE):
            some = series[start : start + _SERIES_AT_ONCE]
            connection = session.connection()
            connection.execute(
                delete(ResultRow).where(col(ResultRow.series).in_(some), func.abs(ResultRow.batch) > mark)
            )
            connection.execute(delete(SeriesRow).where(col(SeriesRow.id).in_(some), empty))
            self._give_way()
        runs = delete(UndatedRunRow).where(col(UndatedRunRow.program_id) == self._program_id)
        session.exec(runs.where(col(UndatedRunRow.batch) > mark))
