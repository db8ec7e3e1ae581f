"""Gives each row the start and finish of its bar, in a Gantt chart that has no columns of dates."""

import re
from bisect import bisect
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import compress

from npi.formats.plans.table.backgrounds import backdrop_fills, bar_fills
from npi.formats.plans.table.bands import band_periods, with_months
from npi.formats.plans.table.header_hints import hints
from npi.formats.plans.table.periods import Period, kind_of
from npi.formats.plans.table.sheet import Sheet
from npi.formats.plans.table.sheet_periods import quiet_periods
from npi.formats.plans.table.timeline import Timeline, is_band, later_bands
from npi.model.dates import AmbiguousDateError

_ROWS_PER_BAR = 5
_MIN_STEPS = 3
_MAX_LABELS = 3
"""A row with more is part of the band."""
_YEAR = re.compile(r"(?i)(year )?20\d\d")
_ISO = re.compile(r"20\d\d-")
_NO_MARK = frozenset(("", "false", "0", "0.0", "-", ".", ",", "'", "`"))


def read_bars(sheet: Sheet, timeline: Timeline) -> None:
    """Unless so few rows have one that they are more likely a legend or a header."""
    later = list(later_bands(timeline, [(line, sheet.cells_of(n)) for n, line in enumerate(sheet.lines)]))
    timeline = replace(timeline, lines=timeline.lines.union(*(each.lines for each in later)))
    bars = _bars(sheet, timeline)
    if _ROWS_PER_BAR * sum(map(bool, bars)) <= sum(map(bool, sheet["name"])):
        return
    if 3 * sum(map(bool, bars)) < 2 * sum(kind_of(text) == "date" for text in sheet["finish"]):
        return  # its finishes say more
    years = _years(sheet, timeline, bars)
    timeline = with_months(sheet, timeline)
    periods = band_periods(sheet, timeline, next(filter(None, years), None))
    if not periods and sheet.builder.options.unit:
        timeline, later = Timeline.counting(timeline.lines, timeline.columns), []
        periods = band_periods(sheet, timeline)

    @cache
    def days_under(band: int, year: int | None) -> dict[int, Period]:
        return [timeline, *later][band].days(periods.in_year(year) if year else periods) if periods else {}

    begins, days = [min(each.lines) for each in later], days_under(0, None)
    under = (days_under(bisect(begins, line), year) for line, year in zip(sheet.lines, years, strict=True))
    spans = [[band[n] for n in bar if n in band] for bar, band in zip(bars, under, strict=True)]
    sheet.add("start", "Start of the bar", [min(span).first.isoformat() if span else "" for span in spans])
    sheet.add("finish", "End of the bar", [max(span).last.isoformat() if span else "" for span in spans])
    sheet.from_bars = True
    sheet.from_periods = any(first != last for first, last in days.values())
    message = "Each task runs from the first to the last column of its painted, marked or drawn bar"
    sheet.builder.note(
        timeline.scales[0].line, "bars", message, "If that is wrong, add the columns Start and End."
    )


def painted_columns(sheet: Sheet) -> Timeline | None:
    """In a sheet with no band: the columns after the names, if the rows' paint begins in several of them."""
    cells = [sheet.cells_of(row) for row in range(len(sheet.lines))]
    texts = Counter(n for row in cells for n, cell in enumerate(row) if cell)
    first = 1 + max((n for n, count in texts.items() if 2 * count > len(cells)), default=sheet.width)
    rows = (sheet.styles.cells.get(line, ()) for line in sheet.lines)
    painted = [found for row in rows if (found := [n for n in range(first, len(row)) if row[n].fill])]
    if len({found[0] for found in painted}) < _MIN_STEPS:
        return None
    columns = range(min(found[0] for found in painted), max(found[-1] for found in painted) + 1)
    return Timeline.counting(frozenset([sheet.table.header_line]), columns)


def _drawn_columns(sheet: Sheet) -> dict[int, list[Period]]:
    """By row, the days of each column of its bar. Raises AmbiguousDateError."""
    if not (timeline := sheet.timeline) or timeline.scales[0].kind in ("number", "numbered"):
        return {}
    year = min((int(text[:4]) for text in sheet["start"] if _ISO.match(text)), default=None)
    days = timeline.days(quiet_periods(sheet, timeline.labels, year))
    bars = (sorted({days[n] for n in bar if n in days}) for bar in _bars(sheet, timeline))
    return {row: bar for row, bar in enumerate(bars) if bar}


def drawn_spans(sheet: Sheet) -> dict[int, Period]:
    """By row, the days of the bars that stand beside its dates. Raises AmbiguousDateError."""
    return {row: Period(bar[0].first, bar[-1].last) for row, bar in _drawn_columns(sheet).items()}


def date_rows_by_bars(sheet: Sheet) -> None:
    """Where the other rows' bars agree with their dates, or most rows have only a bar."""
    end = sheet.end_field
    if not sheet.is_dated or sheet.from_bars or not sheet.timeline or "" not in sheet["start"]:
        return
    timed = [bool(start or finish) for start, finish in zip(sheet["start"], sheet[end], strict=True)]
    try:
        spans = drawn_spans(sheet)
    except AmbiguousDateError:
        return  # its dates ask for their order
    starts, finishes = list(sheet["start"]), list(sheet[end])
    drawn = (row for row in spans if timed[row] and not is_band(["", *sheet.cells_of(row)[1:]]))
    agree = [starts[row] == spans[row].first.isoformat() for row in drawn]
    last = max((n for n, name in enumerate(sheet["name"]) if name), default=0)
    rows = [row for row in spans if not timed[row] and sheet["name"][row]]
    if 2 * len(rows) <= last or 2 * sum(agree) < len(agree):
        is_sure, bold = len(agree) > 2 and 4 * sum(agree) > 3 * len(agree), sheet.bold()
        rows = [row for row in rows if is_sure and not bold[row]]  # a heading's paint is no bar
    if not rows:
        return
    for row in rows:
        starts[row], finishes[row] = (day.isoformat() for day in spans[row])
    sheet.rewrite("start", starts)
    sheet.rewrite(end, finishes)
    message = "Each row with no dates runs from the first to the last column of its bar"
    sheet.builder.note(sheet.lines[rows[0]], "bars", message, "If that is wrong, type its dates.")


def end_rows_by_bars(sheet: Sheet) -> None:
    """Where a table gives only starts, and its bars begin on them. One column may mark a milestone."""
    if not sheet.timeline or "start" not in sheet or sheet.is_dated or any(sheet["duration"]):
        return
    try:
        bars = _drawn_columns(sheet)
    except AmbiguousDateError:
        return
    starts = {row: text for row in bars if len(bars[row]) > 1 and _ISO.match(text := sheet["start"][row])}
    fitting = {
        row for row, text in starts.items() if str(bars[row][0].first) <= text <= str(bars[row][0].last)
    }
    if len(fitting) > 1 and 4 * len(fitting) > 3 * len(starts):
        ends = [bars[row][-1].last.isoformat() if row in fitting else "" for row in range(len(sheet.lines))]
        sheet.add("finish", "End of the bar", ends)
        message = "Each row runs from its start to the last column of its bar"
        sheet.builder.note(sheet.lines[min(fitting)], "bars", message, "If that is wrong, add a column End.")


def _years(sheet: Sheet, timeline: Timeline, bars: list[list[int]]) -> list[int | None]:
    """Under one band of months, each year may head its own rows."""
    years: list[int | None] = []
    year, yearless = None, not any(re.search(r"\d{4}|'\d\d", label) for label in timeline.labels)
    for name, bar in zip(sheet["name"], bars, strict=True):
        if yearless and not bar and timeline.scales[0].kind == "month" and _YEAR.fullmatch(name):
            year = int(name[-4:])
        years.append(year)
    return years


def name_by_bars(sheet: Sheet, timeline: Timeline) -> None:
    """With no column of names, or one of groups, each row's words stand in its bar or beside it."""
    first, upright = timeline.columns.start, _upright_labels(sheet)
    columns = [n for n in range(first, sheet.width) if n in timeline.columns or not sheet.header[n]]
    words = []
    for row, line in enumerate(sheet.lines):
        cells = sheet.cells_of(row)
        texts = (cells[n] for n in columns if line not in timeline.lines and (line, n) not in upright)
        words.append([text for text in texts if len(text) > 2 and not kind_of(text)])
    worded = sum(map(bool, words))
    unnamed = {each[0] for each, name in zip(words, sheet["name"], strict=True) if each and not name}
    groups = list(compress(words, sheet["name"]))
    names_groups = 3 * len(unnamed) > max(6, worded) and 2 * sum(map(bool, groups)) > len(groups)
    if sum(len(each) == 1 for each in words) > max(2, 0.8 * worded) and ("name" not in sheet or names_groups):
        names = [", ".join(each) if len(each) <= _MAX_LABELS else "" for each in words]
        sheet.add("name", "Text by the bar", names)


def _upright_labels(sheet: Sheet) -> set[tuple[int, int]]:
    """By line and column: a cell such as "Shutdown" that is merged down the chart, and is no row's bar."""
    tall = [each for each in sheet.table.grid.merged if each.last_line - each.first_line > _MIN_STEPS]
    of_names = {(each.first_line, each.last_line) for each in tall if each.column == sheet.name_place}
    return {(first, column) for column, first, last in tall if (first, last) not in of_names}


def _bars(sheet: Sheet, timeline: Timeline) -> list[list[int]]:
    """The columns of each row's bar: under its shapes, if more rows have those than have paint or marks."""
    shapes, named = sheet.styles.shapes, _named(sheet, timeline.columns)
    drawn = [
        [n for n in shapes.get(line, ()) if n in timeline.columns and is_named and line not in timeline.lines]
        for line, is_named in zip(sheet.lines, named, strict=True)
    ]
    bars = max(_painted_bars(sheet, timeline), drawn, key=lambda bars: sum(map(bool, bars)))
    row_at = {line: row for row, line in enumerate(sheet.lines)}
    for column, first, last in sheet.table.grid.merged:  # one bar may be merged down a few tasks
        if 0 < last - first <= _MIN_STEPS and first in row_at and column in bars[row_at[first]]:
            own = [
                column,
                min(column + sheet.styles.widths.get((first, column), 1), timeline.columns.stop) - 1,
            ]
            for row in (row_at[line] for line in range(first + 1, last + 1) if line in row_at):
                bars[row] = [*bars[row], *own] if named[row] else []
    return bars


def _painted_bars(sheet: Sheet, timeline: Timeline) -> list[list[int]]:
    styles, columns, names = sheet.styles, timeline.columns, sheet["name"]
    labels = (cells[columns.start :][:5] for line, cells in sheet.top if line in timeline.lines)
    band = [cells for cells in labels if cells and all(cells)]
    lines = [  # a heading may repeat a row of the band
        line
        for row, line in compress(enumerate(sheet.lines), _named(sheet, columns))
        if line not in timeline.lines and sheet.cells_of(row)[columns.start :][:5] not in band
    ]
    fills = bar_fills(sheet, lines, columns)
    is_painted = 3 * sum(map(bool, fills.values())) > len(fills)
    marks = {
        line: [
            n for n in columns if n < len(cells) and cells[n] != names[row] and _is_mark(cells[n], is_painted)
        ]
        for row, line in enumerate(sheet.lines)
        if line in fills and (cells := sheet.cells_of(row))
    }
    backdrop = backdrop_fills(sheet, fills, marks, columns)
    bars: list[list[int]] = []
    upright = _upright_labels(sheet)
    for row, line in enumerate(sheet.lines):
        painted = {n for n, fill in fills.get(line, {}).items() if fill not in backdrop}
        painted = {n for n in painted if (line, n) not in upright}
        unpainted = {n for n in marks.get(line, ()) if (line, n) not in upright} - painted
        # One mark beside a painted bar is its label.
        drawn = painted if painted and len(unpainted) == 1 else painted | unpainted
        if not drawn and line in fills and sheet.name_place >= sheet.width:  # its words are its only mark
            drawn = {n for n, cell in enumerate(sheet.cells_of(row)) if n in columns and cell == names[row]}
        bars.append([*drawn, *(min(n + styles.widths.get((line, n), 1), columns.stop) - 1 for n in drawn)])
    return bars


def _named(sheet: Sheet, band: range) -> list[bool]:
    """A heading may stand to the left of the names, and a subtask to their right."""
    named, place = list(map(bool, sheet["name"])), sheet.name_place
    for n in {place - 1, place + 1}.intersection(range(band.start)):
        words = [any(map(str.isalpha, text)) for text in sheet.column(n)]
        is_for_names = not sheet.header[n] or hints(sheet.header[n], "name")
        if 2 * sum(compress(words, named)) < sum(words) and (n < place or is_for_names):
            named = list(map(max, named, words))
        elif n < place:
            covering = (
                word and sheet.covers_names(line, n) for word, line in zip(words, sheet.lines, strict=True)
            )
            named = list(map(max, named, covering))
    return named


def _is_mark(cell: str, among_painted_bars: bool) -> bool:
    """Where bars are painted, a word or a phrase is a remark."""
    is_remark = " " in cell or (len(cell) > 4 and cell.isalpha())
    return cell.casefold() not in _NO_MARK and not (among_painted_bars and is_remark)
