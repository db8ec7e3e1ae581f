"""Finds the table in a workbook or CSV file: its sheet or separator, and its header below any title rows."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from npi.formats.input_file import ZIP_SIGNATURE, InputFile
from npi.formats.tabular.grid import Cells, Grid, Merged
from npi.model.diagnostics import InputError

MAX_TITLE_ROWS = 50
MAX_COLUMNS = 16_384

Score = Callable[[Sequence[str]], int]
"""How much a row looks like the header that is sought, such as the number of names it knows."""

MAX_CELL_CHARACTERS = 2**20
csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))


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


def is_called(sheet: str, typed: str | None) -> bool:
    return typed is not None and sheet.strip().casefold() == typed.strip().casefold()


def find_table(source: InputFile, score: Score) -> Table | None:
    """The row that scores highest is the header; with no score anywhere, the first of the fullest rows."""
    return best_table(grids_of(source), score)


def best_table(grids: Sequence[Grid], score: Score) -> Table | None:
    candidates = (
        Table(
            grid, header, line, score(header), tuple(each.sheet for each in grids if each.sheet != grid.sheet)
        )
        for grid in grids
        for line, header in _possible_headers(grid)
    )
    return max(candidates, key=_likelihood, default=None)


def find_tables(source: InputFile, scores: Sequence[Score]) -> dict[str, list[Table | None]]:
    """By sheet: the best table for each of `scores`, or None where no row scores."""
    found = {}
    for grid in grids_of(source):
        headers = list(_possible_headers(grid))
        tables = ([Table(grid, each, line, score(each), ()) for line, each in headers] for score in scores)
        best = (max(each, key=_likelihood, default=None) for each in tables)
        found[grid.sheet] = [table if table and table.score else None for table in best]
    return found


def _possible_headers(grid: Grid) -> Iterator[Cells]:
    for line, cells in islice(grid.top(), MAX_TITLE_ROWS + 1):
        if len(cells) <= MAX_COLUMNS and any(header := [cell.strip() for cell in cells]):
            yield line, header


def _likelihood(table: Table) -> tuple[int, int]:
    return table.score, 0 if table.score else sum(map(bool, table.header))


def grids_of(source: InputFile) -> Sequence[Grid]:
    if is_workbook(source):
        from npi.formats.tabular.workbook import sheets  # openpyxl is slow to import

        return sheets(source)
    return splittings(source)


@dataclass
class Delimited:
    source: InputFile
    separator: str
    sheet: str = ""
    indents: dict[tuple[int, int], int] = field(default_factory=dict)
    merged: list[Merged] = field(default_factory=list)
    hidden = False

    def top(self) -> Iterator[Cells]:
        # The wrong separator, or the end of the head, may leave a quote open.
        with suppress(InputError):
            yield from self._split(enumerate(io.StringIO(self.source.head), start=1))

    def rows(self) -> Iterator[Cells]:
        return self._split(self.source.lines())

    def _split(self, lines: Iterable[tuple[int, str]]) -> Iterator[Cells]:
        taken: list[str] = []

        def feed() -> Iterator[str]:
            for _, text in lines:
                taken.append(text)
                yield text

        line = 1
        try:
            for cells in csv.reader(feed(), delimiter=self.separator, skipinitialspace=True):
                # A stray quote is harmless within a line, but across lines it would swallow rows.
                if len(taken) > 1:
                    list(csv.reader(taken, delimiter=self.separator, skipinitialspace=True, strict=True))
                indented = taken[0].startswith("  ") or f"{self.separator}  " in taken[0]
                yield line, self._with_indents(cells, taken) if indented else cells
                line += len(taken)
                taken.clear()
        except csv.Error:
            message = (
                f"A quote in this row is never closed, or a cell is over {MAX_CELL_CHARACTERS:,} characters"
            )
            remedy = 'Close it. Inside a quoted cell, write a quote twice ("").'
            raise self.source.error("bad-quote", message, remedy, line) from None

    def _with_indents(self, cells: list[str], lines: list[str]) -> list[str]:
        """Leading spaces may show an outline, but hide the quote that opens a cell."""
        spaced = next(csv.reader(lines, delimiter=self.separator))
        return spaced if [cell.lstrip(" ") for cell in spaced] == [c.lstrip(" ") for c in cells] else cells


def splittings(source: InputFile) -> list[Delimited]:
    return [Delimited(source, mark) for mark in ",;\t|" if mark == "," or mark in source.head]
