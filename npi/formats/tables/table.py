"""Finds the table in a file: its sheet or separator, and its header below any title rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Protocol

from npi.formats.source import Source

MOST_TITLE_ROWS = 50
MOST_COLUMNS = 16_384
MOST_CELLS = 30_000_000

Cells = tuple[int, list[str]]
"""The line or worksheet row where a row begins, and its cells as text."""

Score = Callable[[Sequence[str]], int]
"""How much a row looks like the header that is sought, such as the number of names it knows."""


class Merged(NamedTuple):
    """Cells that show as one. Only the first holds the text."""

    column: int
    first_line: int
    last_line: int


class Grid(Protocol):
    """One sheet of a workbook, or a text file split at one separator."""

    sheet: str
    separator: str
    indents: dict[tuple[int, int], int]
    """By line and column. Filled in as the rows are read."""
    merged: list[Merged]

    def top(self) -> Iterator[Cells]: ...
    def rows(self) -> Iterator[Cells]: ...


@dataclass(frozen=True)
class Table:
    grid: Grid
    header: list[str]
    header_line: int
    score: int
    other_sheets: tuple[str, ...]

    def rows(self) -> Iterator[Cells]:
        """Each row below the header, blank ones too, and at least as wide as the header. It streams."""
        width = len(self.header)
        for line, cells in self.grid.rows():
            if line > self.header_line:
                yield line, cells if len(cells) >= width else cells + [""] * (width - len(cells))


def is_workbook(source: Source) -> bool:
    return source.head_bytes.startswith(b"PK\x03\x04")


def find_table(source: Source, score: Score) -> Table | None:
    """The row that scores highest is the header; with no score anywhere, the first of the fullest rows."""
    grids = _grids(source)
    candidates = (
        Table(
            grid, header, line, score(header), tuple(each.sheet for each in grids if each.sheet != grid.sheet)
        )
        for grid in grids
        for line, cells in islice(grid.top(), MOST_TITLE_ROWS + 1)
        if len(cells) <= MOST_COLUMNS and any(header := [cell.strip() for cell in cells])
    )
    return max(candidates, key=_likelihood, default=None)


def _likelihood(table: Table) -> tuple[int, int]:
    return table.score, 0 if table.score else sum(map(bool, table.header))


def _grids(source: Source) -> Sequence[Grid]:
    if is_workbook(source):
        from npi.formats.tables.workbook import sheets

        return sheets(source)
    from npi.formats.tables.delimited import splittings

    return splittings(source)
