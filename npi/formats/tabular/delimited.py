"""CSV, with commas, semicolons, tabs or bars."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from npi.formats.input_file import InputFile
from npi.formats.tabular.grid import Cells, Merged
from npi.model.diagnostics import InputError

MAX_CELL_CHARACTERS = 2**20
csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))


@dataclass
class Delimited:
    source: InputFile
    separator: str
    sheet: str = ""
    indents: dict[tuple[int, int], int] = field(default_factory=dict)
    merged: list[Merged] = field(default_factory=list)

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
