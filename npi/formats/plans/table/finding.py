"""Finds a plan's sheet and header among title rows, legends and other sheets."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise, zip_longest

from npi.formats.input_file import InputFile
from npi.formats.parsed_plan import PlanOptions
from npi.formats.plans.table import fields
from npi.formats.plans.table.header_hints import loose_fields
from npi.formats.plans.table.periods import is_span, is_time, kind_of
from npi.formats.plans.table.row_names import names_row
from npi.formats.plans.table.timeline import find_timeline, is_band
from npi.formats.tabular.grid import Cells, Grid, ListedRows
from npi.formats.tabular.styles import styles_of
from npi.formats.tabular.table import MAX_COLUMNS, MAX_TITLE_ROWS, Table, best_table, grids_of, is_called
from npi.model.diagnostics import suggest

_NO_PLAN = re.compile(
    r"(?i)(\S+ )?(holidays?|pto|vacations?|(time|days) off|change ?log|revision history)"
    r"( (list|calendar|20\d\d))?"
)
_SAMPLE_ROWS = 150
_MAX_SHEETS_TRIED = 12
_TITLE_DATES = 7
_MAX_TYPED_SCORE = 8
"""A header with more known columns is a tool's export."""
_OPEN_SHEET = 4
"""What it is worth that a sheet was open when its workbook was saved. A known column is worth 1."""

Worth = Callable[[Table], int]
"""How well a table would serve as the plan. 0 if it has no names, or neither dates nor lengths."""


class _Top(ListedRows):
    """The first rows of a grid, on which a header can be tried cheaply."""

    def __init__(self, grid: Grid) -> None:
        rows = [
            (line, cells) for line, cells in islice(grid.top(), _SAMPLE_ROWS) if len(cells) <= MAX_COLUMNS
        ]
        super().__init__(rows, grid.sheet, grid.separator)
        self.grid, self.styles = grid, partial(styles_of, grid)


def find_plan(source: InputFile, options: PlanOptions, worth: Worth) -> Table:
    every = grids_of(source)
    grids = _chosen(source, every, options.sheet)
    score = partial(fields.header_score, mapping=options.columns)
    others = [grid for grid in grids if not _NO_PLAN.fullmatch(grid.sheet.strip())]
    if 0 < len(others) < len(grids) and best_table(others, score):
        grids = others
    usual = best_table(grids, score)
    if usual is None:
        drawn = " Pictures and the words in shapes are not read." if any(grid.sheet for grid in grids) else ""
        raise source.error("empty-file", "It is empty", f"Save or export the plan again.{drawn}")
    table = usual
    is_clear = not options.header_row and _is_tidy(usual) and not dated_rows_above(usual)
    if not is_clear or (usual.grid.sheet != grids[0].sheet and usual.score <= _MAX_TYPED_SCORE):
        tops = [_Top(grid) for grid in (usual.grid, *grids[:_MAX_SHEETS_TRIED])]
        if options.header_row:
            tried = [each for top in tops for each in _named(top, options.header_row)]
        else:
            tried = [each for top in tops[1 : 2 if is_clear else None] for each in _candidates(top)]
            own = replace(usual, grid=tops[0])
            # The open sheet may also be a list of holidays.
            tried = [each for each in tried if not is_clear or _is_like(each, own) or _has_band(each)]
            tried.append(own)
        if not tried:
            message = f'It has no header in the row "{options.header_row}"'
            raise source.error(
                "unknown-header", message, f"Give --header-row a number up to {MAX_TITLE_ROWS + 1}."
            )
        worths = list(map(worth, tried))
        # The open sheet wins a near tie: the others may hold a template's samples.
        best = tried[worths.index(max(worths))]
        worths = [
            found and found + _OPEN_SHEET * (each.grid.sheet == grids[0].sheet and _is_like(each, best))
            for found, each in zip(worths, tried, strict=True)
        ]
        if options.columns:  # "column 3" fits any row
            worths = [
                found and found + 10 * _names_tasks(each) for found, each in zip(worths, tried, strict=True)
            ]
        if not max(worths) and not options.header_row and not _names_tasks(usual):
            worths = [_names_tasks(each) for each in tried]  # to ask about the right row
        if max(worths) or options.header_row:
            table = tried[worths.index(max(worths))]
            assert isinstance(table.grid, _Top)
            table = replace(table, grid=table.grid.grid)
    return replace(table, other_sheets=tuple(each.sheet for each in every if each.sheet != table.grid.sheet))


def _chosen(source: InputFile, grids: Sequence[Grid], name: str | None) -> Sequence[Grid]:
    if not name:
        return grids
    if found := [grid for grid in grids if is_called(grid.sheet, name)]:
        return found
    remedy = suggest(name, [grid.sheet for grid in grids if grid.sheet], "Leave out --sheet.")
    raise source.error("unknown-sheet", f'It has no sheet "{name}"', remedy)


def _is_like(table: Table, other: Table) -> bool:
    """It has the other's headers or their place, and is not much shorter. Both have only their first rows."""
    own, theirs = ({fields.header_key(title) for title in each.header if title} for each in (table, other))
    rows, other_rows = (sum(any(cells) for _, cells in each.grid.rows()) for each in (table, other))
    is_cut = other_rows == _SAMPLE_ROWS > rows
    is_same_form = len(own & theirs) > 2 or (table.header_line == other.header_line > 1 and len(own) > 4)
    return is_same_form and 2 * rows > other_rows and not is_cut


def _has_band(table: Table) -> bool:
    return find_timeline(list(islice(table.grid.rows(), table.header_line + 2))) is not None


def _names_tasks(table: Table) -> bool:
    return any((found := fields.usual_field(cell)) and found.field == "name" for cell in table.header)


def _is_tidy(table: Table) -> bool:
    """Its usual headers are enough, and none stands twice as under "Plan" and "Actual"."""
    known = [found.field for cell in table.header if len(cell) < 100 and (found := fields.usual_field(cell))]
    named = not {"id", "name", "outline_number"}.isdisjoint(known)
    timed = "duration" in known or ("start" in known and ("finish" in known or "due" in known))
    return table.score > 5 or (named and timed)


def dated_rows_above(table: Table) -> list[int]:
    """Tasks above the header, which is then only a repeat. A title may have a row or two of dates."""
    above = (row for row in islice(table.grid.top(), table.header_line) if row[0] < table.header_line)
    lines = [line for line, cells in above if _has_own_dates(cells)]
    return lines if len(lines) > 3 else []


def header_above(table: Table) -> int | None:
    """The line of a smaller table among the titles, such as one of milestones and their dates."""
    above = [row for row in islice(table.grid.top(), table.header_line) if row[0] < table.header_line]
    for (line, cells), (_, below) in pairwise(above):
        dated = [
            n for n, cell in enumerate(below[: len(cells)]) if is_time(cell.strip()) and cells[n].strip()
        ]
        is_a_title = any(cell.strip().lower().rstrip(":") == "date" for cell in below)
        if (
            dated
            and not is_a_title
            and "name" in loose_fields(cells)
            and not any(map(kind_of, cells))
            and not is_band(below)
        ):
            return line
    return None


def is_first(table: Table) -> bool:
    """Above it are no more rows with a date than a title and a band have."""
    above = (cells for line, cells in islice(table.grid.top(), table.header_line) if line < table.header_line)
    return sum(any(kind_of(cell.strip()) == "date" for cell in cells[:30]) for cells in above) < _TITLE_DATES


def is_above_a_header(table: Table) -> bool:
    """A title or an instruction leaves the columns to be guessed, though the next row names them."""
    below = (cells for line, cells in table.grid.top() if line > table.header_line and any(cells))
    own = len(loose_fields(table.header))
    return own < 2 and any(len(loose_fields(cells)) > 2 for cells in islice(below, 2))


def _has_own_dates(cells: list[str]) -> bool:
    return sum(kind_of(cell.strip()) == "date" for cell in cells[:30]) in (2, 3, 4)


def _table(top: _Top, line: int, header: list[str]) -> Table:
    return Table(top, header, line, len(loose_fields(header)), ())


def _named(top: _Top, name: str) -> Iterator[Table]:
    for line, cells in top.listed[: MAX_TITLE_ROWS + 1]:
        if any(header := [cell.strip() for cell in cells]) and names_row(name, line, header):
            yield _table(top, line, _with_the_row_above(top, line, header))


def _candidates(top: _Top) -> Iterator[Table]:
    """The rows with the most telling words, the one above the first dates, a band's, or else the first."""
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in top.listed[: MAX_TITLE_ROWS + 1]]
    rows = [(line, cells) for line, cells in rows if any(cells)]
    tables = [_table(top, line, _with_the_row_above(top, line, cells)) for line, cells in rows]
    yield from sorted((each for each in tables if each.score), key=lambda each: -each.score)[:3]
    dated = [_has_own_dates(cells) for _, cells in rows]
    runs = (n for n in range(1, len(rows) - 1) if all(dated[n : n + 2]) and not dated[n - 1])
    if first := next(runs, None):
        full = (n for n in reversed(range(first)) if sum(map(bool, tables[n].header)) > 2)
        yield tables[next((n for n in full if sum(map(bool, rows[n][1])) > 1), first - 1)]
    spanned = (n for n, (_, cells) in enumerate(rows) if any(map(is_span, cells[:30])))
    if (first := next(spanned, None)) and not is_band(rows[first][1]):
        yield tables[first - 1]
    if first is not None and _is_a_bare_list(rows, first):
        yield _headerless(top, rows[first:])
    first = next((n for n in range(len(rows)) if dated[n : n + 2] == [True, True]), None)
    if first is not None and all(sum(map(bool, cells)) < 3 for _, cells in rows[:first]):
        yield _headerless(top, rows[first:])
    if timeline := find_timeline(rows):
        yield next(each for each in tables if each.header_line == min(timeline.lines))
        above = [cells for line, cells in rows if line < min(timeline.lines)]
        is_axis = len(above) > 3 and all(sum(map(bool, cells)) == 1 for cells in above)
        if timeline.lines == {rows[-1][0]} or is_axis:  # the band is below the bars
            yield _headerless(top, rows)
    elif not any(dated) and not any(each.score for each in tables):
        yield from islice((each for each in tables if sum(map(bool, each.header)) > 1), 1)


def _is_a_bare_list(rows: list[Cells], first: int) -> bool:
    """Below a title at most, each row has a week or a date beside its name."""
    spans = [sum(map(is_span, cells)) for _, cells in rows[first:]]
    is_titled = all(sum(map(bool, cells)) == 1 for _, cells in rows[:first])
    return is_titled and len(spans) > 2 and spans[0] == 1 and 4 * spans.count(1) >= 3 * len(spans)


def _headerless(top: _Top, rows: list[Cells]) -> Table:
    return _table(top, rows[0][0] - 1, [""] * max(len(cells) for _, cells in rows))


def _with_the_row_above(top: _Top, line: int, header: list[str]) -> list[str]:
    """A header on two rows, such as "Planned" above "Start" and "End", or "Task" merged down both."""
    above = next(([cell.strip() for cell in cells] for at, cells in top.listed if at == line - 1), [])
    if sum(map(bool, above)) < 2 or any(kind_of(cell) for cell in header[:2]):
        return header
    joined, over = [], ""
    for upper, lower in zip_longest(above, header, fillvalue=""):
        over = upper or over
        if not lower or kind_of(lower):
            joined.append(lower or upper)
        else:
            qualifies = header.count(lower) > 1 and len(lower) > 2 and len(over) < 30
            joined.append(f"{over} {lower}".strip() if qualifies else lower)
    return joined if loose_fields(joined) >= loose_fields(header) & {"name", "start", "finish"} else header
