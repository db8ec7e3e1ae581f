"""Finds what a person has changed in a list that npi exported, so that an old export undoes nothing."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from npi.formats.plan_export import Cell, storable
from npi.formats.tabular.grid import ListedRows
from npi.formats.tabular.table import Table

Rows = Iterable[Sequence[Cell]]
"""A header, and then rows whose first cell identifies them."""

_STAMP = re.compile(r"npi entry (\d{1,9}) ([0-9a-f]{12})")
_OUTDATED_BY = {"from": None, "status_category": "status"}
"""A cell that no longer holds once another is edited. None stands for any other."""


class Stamp(NamedTuple):
    """The ledger's last entry at the export. It is the last header of each list."""

    entry: int
    hash: str

    def __str__(self) -> str:
        return f"npi entry {self.entry} {self.hash[:12]}"


class Edits(NamedTuple):
    table: Table
    """The rows that are new or edited. Each cell that was not edited holds npi's present value."""
    changed: int
    deleted: list[str]
    overwritten: list[tuple[int, str]]
    """The line and header of each cell that has since been changed in npi too."""


def stamp_of(table: Table) -> Stamp | None:
    found = next(filter(None, map(_STAMP.fullmatch, table.header)), None)
    return found and Stamp(int(found[1]), found[2])


def edits_in(table: Table, exported: Rows, present: Rows) -> Edits:
    (key, then), (_, now) = _by_key(exported), _by_key(present)
    rows, overwritten, seen = [], [], set()
    for line, cells in table.rows():
        row = {name: _plain(cell) for name, cell in zip(table.header, cells, strict=False)}
        if (was := then.get(name := row.get(key, ""))) is None:
            rows += [(line, cells)] if any(row.values()) else []
            continue
        seen.add(name)
        if edited := {column for column, cell in row.items() if cell != was.get(column, "")}:
            held = now.get(name, was)
            both = (each for each in edited if held.get(each, "") not in (was.get(each, ""), row[each]))
            overwritten += [(line, column) for column in sorted(both)]
            rows.append((line, list(_merged(table.header, cells, edited, held))))
    edits = replace(table, grid=ListedRows(rows, table.grid.sheet))
    return Edits(edits, len(rows), [name for name in then if name not in seen and name in now], overwritten)


def _merged(
    header: Sequence[str], cells: Sequence[str], edited: set[str], held: dict[str, str]
) -> Iterator[str]:
    for column, cell in zip(header, cells, strict=False):
        outdated = column in _OUTDATED_BY and _OUTDATED_BY[column] in (None, *edited)
        yield cell if column in edited else "" if outdated else held.get(column, "")


def _by_key(rows: Rows) -> tuple[str, dict[str, dict[str, str]]]:
    header, *others = ([_plain("" if cell is None else str(cell)) for cell in row] for row in rows)
    return header[0], {row[0]: dict(zip(header, row, strict=True)) for row in others}


def _plain(cell: str) -> str:
    return storable(cell).replace("\r", "").strip()
