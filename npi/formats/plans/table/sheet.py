"""A table's columns, matched to task fields."""

import re
import unicodedata
from bisect import bisect, bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import compress, islice

from propcache.api import cached_property

from npi.formats.plans.builder import PlanBuilder
from npi.formats.plans.table import fields
from npi.formats.plans.table.cells import PLACEHOLDERS, unguarded
from npi.formats.plans.table.periods import kind_of
from npi.formats.plans.table.timeline import Timeline, find_timeline
from npi.formats.tabular.grid import MAX_CELLS, Cells
from npi.formats.tabular.styles import MAX_STYLED_COLUMNS, Style, Styles, styles_of
from npi.formats.tabular.table import MAX_TITLE_ROWS, Table
from npi.model.diagnostics import suggest
from npi.model.plan.duration import Duration
from npi.model.plan.tasks import MAX_TASKS

TIMING = ("start", "finish", "due", "duration")
_BAND_ROWS_ABOVE = 5
_BAND_ROWS_BELOW = 4
_MAX_OWN_CELLS = 20
_SEVERAL_COLUMNS = ("predecessors", "successors", "tags", "parent")
_SHARED_BY_ROWS = ("axis", "phase", "group", "owner", "parent", "start", "finish", "due", "deadline")
_WEEK_ENDING = re.compile(r"(?i)(weeks? end(ing|s)|wk\.? end(ing)?|w/e)\b\D*")
_INVISIBLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\u200b\ufeff\ud800-\udfff]")
_GANTT_PROJECT = {"id": 0, "name": 1, "start": 2, "finish": 3, "duration": 4, "percent_complete": 5}
_GANTT_PROJECT |= {"owner": 7, "predecessors": 8, "outline_number": 9}
"""Its headers are translated, but its columns keep these places."""
_GANTT_PROJECT_CELLS = {
    "id": r"\d+",
    "start": r"\D*\d+\D+\d.*",
    "duration": r"\d+",
    "percent_complete": r"\d+",
    "outline_number": r"\d+(\.\d+)*",
}


class Sheet:
    """Holds the rows that are not blank, by column."""

    def __init__(self, builder: PlanBuilder, table: Table) -> None:
        self.builder, self.table, self.header = builder, table, list(table.header)
        if table.grid.sheet:  # a worksheet's rows end at their last filled cell
            widest = min(MAX_STYLED_COLUMNS, max(len(cells) for _, cells in self.top))
            widest += kind_of(self.header[0]) in ("numbered", "month")  # for a name after the last bar
            self.header += [""] * (widest - len(self.header))
        self.width = len(self.header)
        self.timeline: Timeline | None = None
        self.unit: Duration | None = None
        """Of bare durations, in a table that counts in weeks or months."""
        self.from_periods = self.from_bars = self.mostly_dated = False
        self.skipped: set[int] = set()
        self.skipped_names: list[str] = []
        self.name_offsets: dict[int, int] = {}
        """By line: how far to the right of the names' column a row's name was found."""
        self.lines: list[int] = []
        self.numbers: list[int] = []
        """Each row's place below the header, counting blank rows as a spreadsheet does."""
        self.overlong: set[int] = set()
        """The lines that have more cells than the header, all of them empty."""
        self._columns: list[Sequence[str]] = list(zip(*self._rows(), strict=True)) or [()] * len(self.header)
        self._filled = [n for n, column in enumerate(self._columns) if any(map(str.strip, column))]
        self.by_position = self._is_translated_gantt_project()
        self.places = self._matched()
        """The columns of each field."""
        self._cleaned: dict[str, list[str]] = {}
        self._timed: list[bool] | None = None
        for field in self.places:
            self._spread_merged_cells(field)

    @cached_property
    def top(self) -> list[Cells]:
        """The title rows, the header, and the rows below it that a timeline may take."""
        last = self.table.header_line + _BAND_ROWS_BELOW
        rows = islice(self.table.grid.top(), last)
        return [(line, [cell.strip() for cell in cells]) for line, cells in rows if line <= last]

    def top_row(self, line: int) -> list[str]:
        return next((cells for at, cells in self.top if at == line), [])

    @property
    def titles(self) -> list[list[str]]:
        """The filled cells of each row above the header."""
        return [list(filter(None, cells)) for line, cells in self.top if line < self.table.header_line]

    @cached_property
    def styles(self) -> Styles:
        return styles_of(self.table.grid)

    @property
    def name_place(self) -> int:
        """The column of names, or the first."""
        return self.places.get("name", [0])[0]

    def name_style(self, line: int) -> Style:
        """Of the cell that names this line's row."""
        return self.styles.at(line, self.name_place + self.name_offsets.get(line, 0))

    def covers_names(self, line: int, place: int) -> bool:
        """This cell is merged over the column of names, or from it over the next ones."""
        width = self.styles.widths.get((line, place), 1)
        return width > 1 and place <= self.name_place < place + width

    def bold(self) -> list[bool]:
        """Whether each row's name is."""
        return [self.name_style(line).bold for line in self.lines]

    def set_aside_timeline(self) -> None:
        """The columns under a Gantt chart's days or weeks are no fields."""
        if len(self.header) < 4:
            return
        own = [n for field in ("name", "start", "finish", "due") for n in self.places.get(field, ())]
        first = max(own, default=-1) + 1
        naming = [n for field in ("name", "id") for n in self.places.get(field, ())]
        rows = [
            (line, [""] * first + cells[first:])
            for line, cells in self.top
            # A task's own numbers, such as its three estimates, are no band.
            if line <= self.table.header_line
            or not any(cells[n][-1:] not in ":" for n in naming if n < len(cells))
            or (line == self.table.header_line + 1 and sum(map(bool, cells[first:])) > _MAX_OWN_CELLS)
        ]
        near = [row for row in rows if row[0] >= self.table.header_line - _BAND_ROWS_ABOVE]
        below = () if any(self.header) else enumerate(self.lines[:MAX_TITLE_ROWS])
        last = [(line, self.cells_of(-1)) for line in self.lines[-1:] if not any(self.header)]
        if timeline := (
            find_timeline(near)
            or find_timeline(rows)
            or find_timeline(last)
            or find_timeline([(line, self.cells_of(n)) for n, line in below])
        ):
            typed = (n for field in TIMING for n in self.places.get(field, ()) if n in self._filled)
            # Beside dates or lengths, weekdays alone are a timesheet.
            if not timeline.of_weekdays or all(n in timeline.columns for n in typed):
                self.set_aside(timeline)

    def set_aside(self, timeline: Timeline) -> None:
        titles = (cell for line, cells in self.top if line <= max(timeline.lines) for cell in cells)
        self.timeline = replace(timeline, names_last_days=any(map(_WEEK_ENDING.fullmatch, titles)))
        self._filled = [n for n in self._filled if n not in timeline.columns]
        under = (field for field, places in self.places.items() if places[0] in timeline.columns)
        for field in list(under) if max(timeline.lines) > self.table.header_line else ():
            self.forget(field)  # such as "Weeks" or "Deadline" above 1, 2, 3

    def _spread_merged_cells(self, field: str) -> None:
        """One "DVT" that is merged down the side of ten rows is the phase of all ten."""
        for place in self.places[field] if field in _SHARED_BY_ROWS else ():
            self._columns[place] = column = list(self._columns[place])
            done = 0
            for merged in sorted(each for each in self.table.grid.merged if each.column == place):
                first, end = bisect_left(self.lines, merged.first_line), bisect(self.lines, merged.last_line)
                if done <= first < end:
                    column[first:end], done = [column[first]] * (end - first), end

    def _rows(self) -> Iterator[list[str]]:
        width, header, after_gap = len(self.header), self.header, False
        most_rows = min(MAX_TASKS, MAX_CELLS // width)
        for number, (line, cells) in enumerate(self.table.rows(), start=1):
            if not "".join(cells).strip():
                after_gap = True
                continue
            if cells[0] == header[0] and self._begins_another_table(cells, line, after_gap):
                return
            if len(self.lines) == most_rows:
                raise self.builder.refusal("too-large", f"It holds over {most_rows:,} rows", "Split it.")
            if len(cells) < width:
                cells = cells + [""] * (width - len(cells))
            elif len(cells) > width:
                self._beyond_the_header(line, " ".join(cells[width:]).strip())
            after_gap = False
            self.lines.append(line)
            self.numbers.append(number)
            yield cells[:width]

    def _beyond_the_header(self, line: int, extra: str) -> None:
        message = f'This row has "{extra[:60]}" beyond the last header'
        if extra and self.table.grid.sheet:  # in a workbook, no comma can have pushed it there
            if all(found.code != "beyond-the-header" for found in self.builder.diagnostics[-1:]):
                self.builder.note(line, "beyond-the-header", f"{message}. No cell there is read")
        elif extra:
            self.builder.error(line, "extra-cells", message, "Name that column, or quote a cell with commas.")
        else:
            self.overlong.add(line)

    def _begins_another_table(self, cells: list[str], line: int, after_gap: bool) -> bool:
        another = after_gap and bool(cells[0]) and [c.strip() for c in cells[:3]] != self.header[:3]
        if another:
            remedy = f"Is that one the plan? Then give --header-row {line}." if line <= MAX_TITLE_ROWS else ""
            self.builder.note(line, "second-table", "Another table begins here, and is not read", remedy)
        return another

    def _is_translated_gantt_project(self) -> bool:
        if len(self.header) < 10 or self.header[0].upper() != "ID" or not self.lines:
            return False
        return all(
            re.fullmatch(shape, cell)
            for field, shape in _GANTT_PROJECT_CELLS.items()
            for cell in self._columns[_GANTT_PROJECT[field]][:20]
        )

    def _matched(self) -> dict[str, list[int]]:
        mapped = self._mapped()
        taken = {n for places in mapped.values() for n in places}
        ranked = [
            (n not in self._filled, found.rank, n, found.field)
            for n, header in enumerate(self.header)
            if n not in taken and (found := fields.usual_field(header))
        ]
        usual: dict[str, list[int]] = {field: [] for *_, field in ranked}
        for *_, n, field in sorted(ranked):  # an empty column comes last, whatever its header
            if field in _SEVERAL_COLUMNS or not usual[field]:
                usual[field].append(n)
        placed = {field: [n] for field, n in _GANTT_PROJECT.items()} if self.by_position else {}
        chosen = placed | usual | mapped
        return {field: places for field, places in chosen.items() if places}

    def _mapped(self) -> dict[str, list[int]]:
        """An empty header keeps a field from being read."""
        mapped, keys = {}, list(map(fields.header_key, self.header))
        for name, header in self.builder.options.columns.items():
            places = [n for n, key in enumerate(keys) if header and key == fields.header_key(header)]
            if not places and (place := re.fullmatch(r"(?i)column ([0-9]{1,5})", header)):
                places = [n for n in range(len(keys)) if n + 1 == int(place[1])]
            if not (field := fields.field_named(name)):
                remedy = suggest(name, fields.FIELDS, f"Use one of: {', '.join(fields.FIELDS)}.")
                self.builder.error(None, "unknown-field", f'A task has no field "{name}" to map', remedy)
            elif header and not places:
                remedy = suggest(header, filter(None, self.header))
                self.builder.error(
                    self.table.header_line, "unknown-column", f'It has no column "{header}"', remedy
                )
            else:
                mapped[field] = places if field in _SEVERAL_COLUMNS else places[:1]
        return mapped

    def __contains__(self, field: str) -> bool:
        return field in self.places

    def __getitem__(self, field: str) -> list[str]:
        """The field's cell in each row, blank if it has no column. Several columns give a line each."""
        if field not in self._cleaned:
            columns = list(map(self.column, self.places.get(field, ())))
            if len(columns) > 1:
                self._cleaned[field] = [
                    "\n".join(filter(None, cells)) for cells in zip(*columns, strict=True)
                ]
            else:
                self._cleaned[field] = columns[0] if columns else [""] * len(self.lines)
        return self._cleaned[field]

    def column(self, place: int, rows: int | None = None) -> list[str]:
        return _cleaned(self._columns[place][:rows] if rows else self._columns[place])

    def assign(self, field: str, places: list[int]) -> None:
        self.forget(field)
        self.places[field] = places
        self._spread_merged_cells(field)

    def forget(self, field: str) -> None:
        self.places.pop(field, None)
        self._cleaned.pop(field, None)
        self._timed = None

    def rewrite(self, field: str, cells: list[str]) -> None:
        """The column keeps its own text, for any other field that reads it."""
        self._cleaned[field], self._timed = cells, None

    def add(self, field: str, title: str, cells: list[str], sources: Collection[int] = ()) -> None:
        """A column that is worked out from others, which then count as read."""
        self._filled = [n for n in self._filled if n not in sources]
        self._columns.append(cells)
        self.header.append(title)
        self.assign(field, [len(self.header) - 1])

    def timed(self) -> list[bool]:
        """Whether each row has a date or a length."""
        if self._timed is None:
            columns = [self[field] for field in TIMING if field in self] or [self["duration"]]
            blank = {text for column in columns for text in set(column) if text.casefold() in PLACEHOLDERS}
            self._timed = [not blank.issuperset(filter(None, cells)) for cells in zip(*columns, strict=True)]
        return self._timed

    @property
    def is_dated(self) -> bool:
        """Its dates can give a row's length."""
        return "start" in self and ("finish" in self or "due" in self)

    @property
    def end_field(self) -> str:
        """With no finish, a due date ends a row."""
        return "finish" if "finish" in self else "due"

    def leading_spaces(self, field: str) -> list[int]:
        return [len(cell) - len(cell.lstrip(" \xa0")) for cell in self._columns[self.places[field][0]]]

    def cells_of(self, row: int) -> list[str]:
        return [column[row].strip() for column in self._columns]

    def leave_out(self, rows: set[int]) -> None:
        kept = [n not in rows for n in range(len(self.lines))]
        self._columns = [list(compress(column, kept)) for column in self._columns]
        self.lines, self.numbers = list(compress(self.lines, kept)), list(compress(self.numbers, kept))
        self._cleaned = {field: list(compress(cells, kept)) for field, cells in self._cleaned.items()}
        self._timed = None

    def put_first(self, line: int, cells: list[str]) -> None:
        """A row from above the header."""
        cells = cells + [""] * len(self._columns)
        self._columns = [[cell, *column] for cell, column in zip(cells, self._columns, strict=False)]
        self.lines, self.numbers = [line, *self.lines], [0, *self.numbers]
        self._cleaned = {
            field: [self.column(self.places[field][0], 1)[0] if field in self else "", *column]
            for field, column in self._cleaned.items()
        }
        self._timed = None

    def title(self, field: str) -> str:
        return self.title_at(self.places[field][0]) if field in self.places else ""

    def title_at(self, place: int) -> str:
        return self.header[place] or f"column {place + 1}"

    def has_header(self, *names: str) -> bool:
        return not set(map(fields.header_key, names)).isdisjoint(map(fields.header_key, self.header))

    def unread(self) -> list[int]:
        """The columns that hold something, and that no field reads."""
        used = {n for places in self.places.values() for n in places}
        return [n for n in self._filled if n not in used]

    def unused(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.title_at, self.unread())))


def _cleaned(column: Sequence[str]) -> list[str]:
    whole = "".join(column)
    if not (whole.isascii() and whole.isprintable()):
        column = [
            unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).replace("\xa0", " ") for cell in column
        ]
    return list(map(str.strip, map(unguarded, column) if "'" in whole else column))
