"""What the readers of lists share: columns found by header, clean rows, and errors with their place."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Literal, NamedTuple

from npi.formats.input_file import InputFile
from npi.formats.plans.names import folded
from npi.formats.plans.table.cells import PLACEHOLDERS, SHEET_ERROR, unguarded
from npi.formats.tabular.table import Table, is_workbook
from npi.model.dates import AmbiguousDateError, DateOrder, Dates, date_of
from npi.model.diagnostics import Diagnostic, InputError, cause_and_remedy
from npi.model.formatting import truncated_list

MAX_CELL_LENGTH = 10_000
_BLANK = PLACEHOLDERS | {"tbd", "tbc", "?"}
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0b-\x1f\u200b\u2060\ufeff\u00ad]")
_TOTAL = re.compile(r"(?:grand |sub)?totals?:?", re.IGNORECASE)


class Headers:
    """Each field's usual headers, in order of preference. Case and punctuation do not count."""

    def __init__(self, **names: str) -> None:
        self._keys = {field: list(map(folded, listed.split(","))) for field, listed in names.items()}

    def columns(self, header: Sequence[str]) -> dict[str, int]:
        """The column of each field that is there. A header may end with a remark in brackets."""
        whole = list(map(folded, header))
        short = [folded(re.sub(r"[(\[][^(\[]*$", "", name)) for name in header]
        found: dict[str, int] = {}
        for field, keys in self._keys.items():
            matches = (
                at for key in keys for each in (whole, short) for at, name in enumerate(each) if name == key
            )
            if (at := next((at for at in matches if at not in found.values()), None)) is not None:
                found[field] = at
        return found


class Row(NamedTuple):
    line: int
    cells: dict[str, str]
    """By field, for each column that is there. A placeholder such as "n/a" is empty."""


class ListTable:
    """A table's rows by field. It collects the diagnostics of its reader."""

    def __init__(
        self,
        source: InputFile,
        table: Table,
        columns: Mapping[str, int],
        max_rows: int,
        order: DateOrder | None,
    ) -> None:
        self.table, self.columns, self._order = table, columns, order
        self._place = f'{source.name}, sheet "{table.grid.sheet}"' if table.grid.sheet else source.name
        self.diagnostics = [] if is_workbook(source) else list(source.encoding_notes())
        self._dates: dict[str, Dates] = {}
        self.rows = list(self._read(max_rows))

    def header(self, field: str) -> str:
        return self.table.header[self.columns[field]]

    def column(self, field: str) -> list[str]:
        """Its cells that are not empty."""
        return [cell for row in self.rows if (cell := row.cells.get(field))]

    def report(
        self,
        line: int | None,
        message: str,
        remedy: str = "",
        severity: Literal["error", "warning", "note"] = "error",
    ) -> None:
        self.diagnostics.append(Diagnostic("bad-row", message, remedy, self._place, line, severity))

    def report_cell(self, row: Row, field: str, error: ValueError) -> None:
        cause, remedy = cause_and_remedy(error)
        self.report(row.line, f'In "{self.header(field)}": {cause}', remedy)

    def day(self, field: str, text: str) -> date:
        """Raises ValueError. The column's other cells settle the order of day and month."""
        if field not in self._dates:
            self._dates[field] = Dates(self.column(field), self._order)
        return day_of(text, self._dates[field])

    def _read(self, max_rows: int) -> Iterator[Row]:
        header, unread, count = self.table.header, set[int](), 0
        for name in {header[at] for at in self.columns.values() if header.count(header[at]) > 1}:
            self.report(self.table.header_line, f'Two columns are "{name}"', "Rename one.")
        for line, cells in self._filled_rows():
            row = Row(line, {field: cells[at] for field, at in self.columns.items()})
            filled = [cell for cell in cells if cell]
            repeats_header = all(folded(cells[at]) == folded(header[at]) for at in self.columns.values())
            if not filled or repeats_header or _is_total(filled):
                continue
            if (count := count + 1) > max_rows:
                self.report(line, f"It has over {max_rows:,} rows", "Leave out those that are closed.")
                raise InputError(self.diagnostics[-1])
            if self.table.grid.separator and any(cells[len(header) :]):
                remedy = "Put quotes around a cell that holds the separator."
                self.report(line, f'"{filled[-1][:80]}" is beyond the last column', remedy)
            elif self._is_readable(row):
                unread.update(at for at, cell in enumerate(cells) if cell)
                yield row
        if left_out := sorted(unread - set(self.columns.values())):
            names = [f'"{header[at]}"' if any(header[at : at + 1]) else f"column {at + 1}" for at in left_out]
            self.report(None, f"These columns are left out: {truncated_list(names, 20)}", severity="note")

    def _filled_rows(self) -> Iterator[tuple[int, list[str]]]:
        """A cell that is merged down counts for each row that has anything of its own."""
        above: dict[int, tuple[int, str]] = {}
        merged = None
        for line, written in self.table.rows():
            if merged is None:  # known once the first row is read
                merged = {(each.first_line, each.column): each.last_line for each in self.table.grid.merged}
            cells = list(map(_clean, written))
            for at, cell in enumerate(cells if merged and any(cells) else ()):
                if (line, at) in merged:
                    above[at] = merged[line, at], cell
                elif at in above and line <= above[at][0]:
                    cells[at] = above[at][1]
            yield line, cells

    def _is_readable(self, row: Row) -> bool:
        before = len(self.diagnostics)
        for field, cell in row.cells.items():
            if len(cell) > MAX_CELL_LENGTH:
                self.report_cell(
                    row, field, ValueError(f"It is over {MAX_CELL_LENGTH:,} characters. Shorten it.")
                )
            elif SHEET_ERROR.fullmatch(cell):
                error = ValueError(
                    f'"{cell}" is a spreadsheet\'s error. Mend the formula, and save it again.'
                )
                self.report_cell(row, field, error)
        return len(self.diagnostics) == before


def _is_total(filled: Sequence[str]) -> bool:
    """A row with more words in it is one whose title happens to be "Total"."""
    return bool(_TOTAL.fullmatch(filled[0])) and sum(not re.search(r"\d", cell) for cell in filled) < 3


def identifier(cell: str) -> str:
    """On one line. A spreadsheet may save the id 12 as 12.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", " ".join(cell.split()))


def _clean(cell: str) -> str:
    text = unguarded(_INVISIBLE.sub("", cell).replace("\xa0", " ").strip())
    text = re.sub(r'^="(.*)"$', r"\1", text)
    return "" if text.casefold() in _BLANK else text


def day_of(text: str, dates: Dates) -> date:
    """Raises ValueError."""
    try:
        return date_of(dates.parse(text))
    except AmbiguousDateError as error:
        raise ValueError(f"{error} Give the order of dates, or write it like 2027-03-01.") from None
