"""The CSV of GCM's telemetry sink, as it is written and as a spreadsheet saves it again."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from itertools import islice
from typing import Any

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.gcm import GPU_METRICS, results_of
from npi.formats.evidence.own.cells import time_of, without_zone
from npi.formats.evidence.own.rows import holds_results
from npi.formats.evidence.values import finite
from npi.formats.input_file import InputFile
from npi.formats.tabular.numbers import Numbers
from npi.formats.tabular.table import Delimited, Table, best_table, splittings
from npi.model.dates import Dates

_AS_WRITTEN = re.compile(r"timestamp,(?:[\w.]+,)*(?:health_check|derived_cluster|gpu_util)\b")
_OWN_COLUMN = re.compile(r"health.check|derived.cluster|mem.used.percent|power.used.percent", re.IGNORECASE)
"""Other tools' tables have `gpu_util` too, in other units."""
_WHOLE_NUMBERS = {"result", "job_id", "gpu_id"}
_NUMBERS = {*_WHOLE_NUMBERS, "start_time", "end_time", "collection_unixtime", *GPU_METRICS}
_KNOWN = {*_NUMBERS, "timestamp", "health_check", "node", "type", "cluster", "derived_cluster", "hostname"}
_SAMPLE_ROWS = 2_000
"""Those that settle the order of dates and the decimal mark."""


def _name(cell: str) -> str:
    """Slurm's columns are told from GCM's by their capitals, and so stay as they are."""
    plain = "_".join(cell.casefold().split())
    return "_msg" if plain in ("_msg", "msg") else plain if plain in _KNOWN else cell.strip()


def _score(header: Sequence[str]) -> int:
    names = set(map(_name, header))
    is_gcm = "timestamp" in names and any(map(_OWN_COLUMN.fullmatch, names))
    return len(names & _KNOWN) if is_gcm and not holds_results(header) else 0


def _table(source: InputFile) -> Table | None:
    if _AS_WRITTEN.match(source.head):
        return Table(Delimited(source, ","), [], 1, 1, ())
    table = best_table(splittings(source), _score) if _OWN_COLUMN.search(source.head) else None
    return table if table and table.score else None


def _rows(table: Table) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each with its header, since the sink writes a new one when the kind of record changes."""
    header: list[str] = []
    for line, written in table.grid.rows():
        cells = [cell.strip() for cell in written]
        if line < table.header_line or not any(cells):
            continue
        if line == table.header_line or cells[0].casefold() == "timestamp":
            header = list(map(_name, cells))
        else:
            yield line, header, cells


@dataclass
class _Records:
    feed: Feed
    dates: Dates
    numbers: Numbers

    def results(self, line: int, header: list[str], cells: list[str]) -> Items:
        if len(cells) != len(header):
            raise ValueError(f"The row has {len(cells)} cells, and its header {len(header)}")
        record: dict[str, Any] = {name: cell for name, cell in zip(header, cells, strict=True) if cell}
        for name in record.keys() & _NUMBERS:
            with suppress(ValueError):  # what reads the record says what it lacks
                number = finite(record[name]) if "," not in record[name] else self.numbers.parse(record[name])
                if number is not None:
                    record[name] = int(number) if name in _WHOLE_NUMBERS and number.is_integer() else number
        if "timestamp" in record and "health_check" not in record:  # a check has times of its own
            record["timestamp"] = time_of(record["timestamp"], self.dates, UTC).isoformat()
        yield from results_of(self.feed, record, self.feed.origin(line))


def _read(feed: Feed) -> Items:
    table = _table(feed.source)
    assert table is not None  # it was recognised
    top = islice(_rows(table), _SAMPLE_ROWS)
    sample = [pair for _, header, cells in top for pair in zip(header, cells, strict=False)]
    dates = Dates(without_zone(cell) for name, cell in sample if name == "timestamp")
    numbers = Numbers((cell for name, cell in sample if name in _NUMBERS), table.grid.separator)
    records = _Records(feed, dates, numbers)
    for line, header, cells in _rows(table):
        yield from feed.attempt(line, records.results, line, header, cells)


FORMAT = Format("GCM telemetry CSV", lambda source: _table(source) is not None, _read)
