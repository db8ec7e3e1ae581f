"""Finds the table in a file: its sheet or separator, and its header below any title rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from npi.formats.input_file import ZIP_SIGNATURE, InputFile
from npi.formats.tabular.delimited import splittings
from npi.formats.tabular.grid import Cells, Grid

MAX_TITLE_ROWS = 50
MAX_COLUMNS = 16_384


Score = Callable[[Sequence[str]], int]
"""How much a row looks like the header that is sought, such as the number of names it knows."""


@dataclass(frozen=True)
class Table:
    """A grid, and the header row that was found in it."""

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


def is_workbook(source: InputFile) -> bool:
    return source.head_bytes.startswith(ZIP_SIGNATURE)


def find_table(source: InputFile, score: Score) -> Table | None:
    """The row that scores highest is the header; with no score anywhere, the first of the fullest rows."""
    grids = _grids(source)
    candidates = (
        Table(
            grid, header, line, score(header), tuple(each.sheet for each in grids if each.sheet != grid.sheet)
        )
        for grid in grids
        for line, cells in islice(grid.top(), MAX_TITLE_ROWS + 1)
        if len(cells) <= MAX_COLUMNS and any(header := [cell.strip() for cell in cells])
    )
    return max(candidates, key=_likelihood, default=None)


def _likelihood(table: Table) -> tuple[int, int]:
    return table.score, 0 if table.score else sum(map(bool, table.header))


def _grids(source: InputFile) -> Sequence[Grid]:
    if is_workbook(source):
        from npi.formats.tabular.workbook import sheets  # openpyxl is slow to import

        return sheets(source)
    return splittings(source)
