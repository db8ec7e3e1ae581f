"""Gives each row the start and finish of its bar, in a Gantt chart that has no columns of dates."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from itertools import compress, groupby, takewhile

from npi.formats.plans.table.bands import band_periods, with_months
from npi.formats.plans.table.periods import Period, Periods, kind_of
from npi.formats.plans.table.sheet import Sheet
from npi.formats.plans.table.timeline import Timeline, is_band, later_bands
from npi.model.dates import AmbiguousDateError

_SHORT_TIMELINE = 12
_ROWS_PER_BAR = 5
_MIN_STEPS = 3
_YEAR = re.compile(r"(?i)(year )?20\d\d")
_NO_MARK = frozenset(("", "false", "0", "0.0", "-", ".", ",", "'", "`"))


def read_bars(sheet: Sheet, timeline: Timeline) -> None:
    """Unless so few rows have one that they are more likely a legend or a header."""
    later = list(later_bands(timeline, [(line, sheet.cells_of(n)) for n, line in enumerate(sheet.lines)]))
    timeline = replace(timeline, lines=timeline.lines.union(*(each.lines for each in later)))
    bars = _bars(sheet, timeline)
    if _ROWS_PER_BAR * sum(map(bool, bars)) <= sum(map(bool, sheet["name"])):
        return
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


def drawn_spans(sheet: Sheet) -> dict[int, Period]:
    """By row, the days of the bars that stand beside its dates. Raises AmbiguousDateError."""
    if not (timeline := sheet.timeline) or timeline.scales[0].kind != "date":
        return {}
    builder = sheet.builder
    today, order = builder.options.today, builder.options.date_order
    days = timeline.days(Periods(timeline.labels, today, today.year, builder.calendar, order, "day"))
    spans = ([days[n] for n in bar if n in days] for bar in _bars(sheet, timeline))
    return {row: Period(min(span).first, max(span).last) for row, span in enumerate(spans) if span}


def date_rows_by_bars(sheet: Sheet) -> None:
    """Where most rows have only a bar, and no other row's bar disagrees with its dates."""
    if "start" not in sheet or "finish" not in sheet or sheet.from_bars or all(timed := sheet.timed()):
        return
    try:
        spans = drawn_spans(sheet)
    except AmbiguousDateError:
        return  # its dates ask for their order
    starts, finishes = list(sheet["start"]), list(sheet["finish"])
    drawn = (row for row in spans if timed[row] and not is_band(["", *sheet.cells_of(row)[1:]]))
    agree = [starts[row] == spans[row].first.isoformat() for row in drawn]
    last = max((n for n, name in enumerate(sheet["name"]) if name), default=0)
    rows = [row for row in spans if not timed[row] and sheet["name"][row]]
    if 2 * len(rows) <= last or 2 * sum(agree) < len(agree):
        return
    for row in rows:
        starts[row], finishes[row] = (day.isoformat() for day in spans[row])
    sheet.rewrite("start", starts)
    sheet.rewrite("finish", finishes)
    message = "Each row with no dates runs from the first to the last column of its bar"
    sheet.builder.note(sheet.lines[rows[0]], "bars", message, "If that is wrong, type its dates.")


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
    words = [
        [
            cell
            for n, cell in enumerate(sheet.cells_of(row)[first:], start=first)
            if len(cell) > 2 and not kind_of(cell) and (line, n) not in upright and line not in timeline.lines
        ]
        for row, line in enumerate(sheet.lines)
    ]
    worded = sum(map(bool, words))
    unnamed = {each[0] for each, name in zip(words, sheet["name"], strict=True) if each and not name}
    groups = list(compress(words, sheet["name"]))
    names_groups = 3 * len(unnamed) > max(6, worded) and 2 * sum(map(bool, groups)) > len(groups)
    if sum(len(each) == 1 for each in words) > max(2, 0.8 * worded) and ("name" not in sheet or names_groups):
        sheet.add("name", "Text by the bar", [", ".join(each) for each in words])


def _upright_labels(sheet: Sheet) -> set[tuple[int, int]]:
    """By line and column: a cell such as "Shutdown" that is merged down the chart, and is no row's bar."""
    tall = (each for each in sheet.table.grid.merged if each.last_line - each.first_line > _MIN_STEPS)
    return {(each.first_line, each.column) for each in tall}


def _colour_key(sheet: Sheet, fills: dict[int, dict[int, str]]) -> list[int]:
    """The last rows, set apart, that show each of the bars' colours once and in the same place."""
    lines = [line for line, painted in fills.items() if painted]
    key = list(takewhile(lambda line: fills[line].keys() == fills[lines[-1]].keys(), reversed(lines)))
    colours = {fill for line in key for fill in fills[line].values()}
    used = {fill for line in lines[: -len(key)] for fill in fills[line].values()}
    is_key = 2 < len(key) == len(colours) and len(colours - used) < 2 and key[-1] - 1 not in sheet.lines
    return key if is_key and 2 * len(key) < len(lines) else []


def _bars(sheet: Sheet, timeline: Timeline) -> list[list[int]]:
    """The columns of each row's bar: under its shapes, if more rows have those than have paint or marks."""
    shapes, named = sheet.styles.shapes, _named(sheet, timeline.columns)
    drawn = [
        [n for n in shapes.get(line, ()) if n in timeline.columns and is_named and line not in timeline.lines]
        for line, is_named in zip(sheet.lines, named, strict=True)
    ]
    return max(_painted_bars(sheet, timeline), drawn, key=lambda bars: sum(map(bool, bars)))


def _painted_bars(sheet: Sheet, timeline: Timeline) -> list[list[int]]:
    styles, columns, names = sheet.styles, timeline.columns, sheet["name"]
    labels = (cells[columns.start :][:5] for line, cells in sheet.top if line in timeline.lines)
    band = [cells for cells in labels if cells and all(cells)]
    lines = [  # a heading may repeat a row of the band
        line
        for row, line in compress(enumerate(sheet.lines), _named(sheet, columns))
        if line not in timeline.lines and sheet.cells_of(row)[columns.start :][:5] not in band
    ]
    fills = {line: {n: fill for n in columns if (fill := styles.at(line, n).fill)} for line in lines}
    _remove_grey_ground(sheet, fills, columns)
    _remove_ground_of_rows(fills, columns)
    _remove_shaded_rows(sheet, fills, columns)
    _remove_upright_lines(fills)
    fills.update({line: {} for line in _colour_key(sheet, fills)})
    is_painted = 3 * sum(map(bool, fills.values())) > len(fills)
    marks = {
        line: [
            n for n in columns if n < len(cells) and cells[n] != names[row] and _is_mark(cells[n], is_painted)
        ]
        for row, line in enumerate(sheet.lines)
        if line in fills and (cells := sheet.cells_of(row))
    }
    backdrop = _backdrop(fills)
    if not any(marks.values()) and all(backdrop.issuperset(each.values()) for each in fills.values()):
        backdrop = set()  # most of its tasks run side by side
    bars: list[list[int]] = []
    backdrop |= _unmarked_ground(fills, marks, columns)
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
        if 2 * sum(compress(words, named)) < sum(words) and (n < place or not sheet.header[n]):
            named = list(map(max, named, words))
    return named


def _is_mark(cell: str, among_painted_bars: bool) -> bool:
    """Where bars are painted, a word or a phrase is a remark."""
    is_remark = " " in cell or (len(cell) > 4 and cell.isalpha())
    return cell.casefold() not in _NO_MARK and not (among_painted_bars and is_remark)


def _remove_grey_ground(sheet: Sheet, fills: dict[int, dict[int, str]], columns: range) -> None:
    """In a chart that is mostly grey, the bars are its colours."""
    coloured = {
        line: {n: fill for n, fill in painted.items() if not sheet.styles.at(line, n).grey}
        for line, painted in fills.items()
    }
    in_colour = sum(map(len, coloured.values()))
    if in_colour and 2 * (sum(map(len, fills.values())) - in_colour) > len(fills) * len(columns):
        fills.update(coloured)


def _remove_ground_of_rows(fills: dict[int, dict[int, str]], columns: range) -> None:
    """Where most rows are painted whole, in two colours, the one that lies on both sides of a bar is none."""
    rows = (list(painted.values()) for painted in fills.values() if len(painted) == len(columns))
    runs = [[fill for fill, _ in groupby(row)] for row in rows if len(set(row)) == 2]
    if 3 * len(runs) > 2 * len(fills):
        ground = {each[0] for each in runs if len(each) == 3} - {each[1] for each in runs if len(each) == 3}
        for line, painted in fills.items():
            fills[line] = {n: fill for n, fill in painted.items() if fill not in ground}


def _remove_shaded_rows(sheet: Sheet, fills: dict[int, dict[int, str]], columns: range) -> None:
    """A heading's colour runs across its whole row. A task's name may have the colour of its bar."""
    counts = {line: Counter(painted.values()) for line, painted in fills.items()}
    of_bars = {fill for each in counts.values() for fill, count in each.items() if 2 * count <= len(columns)}
    beside = {line: {sheet.styles.at(line, n).fill for n in range(columns.start)} for line in counts}
    across = Counter(
        fill for each in counts.values() for fill, count in each.items() if count >= len(columns) - 1
    )
    stripes = {fill for fill, rows in across.items() if rows > (len(counts) / 4 if fill in of_bars else 1)}
    alike = sum(bool(beside[line] & each.keys() & of_bars) for line, each in counts.items())
    if 3 * alike > 2 * len(counts) and len(columns) <= _SHORT_TIMELINE and not stripes:
        return
    for line, each in counts.items():
        wide = {fill for fill, count in each.items() if 2 * count > len(columns)} & beside[line]
        if min(fills[line], default=0) > columns.start + 1:
            wide.clear()  # shading would run on from the name
        is_whole = each.total() >= len(columns) - 1
        shades = wide if is_whole and len(columns) > _SHORT_TIMELINE else wide - of_bars
        if is_whole and (len(each) > 1 or sheet.name_style(line).bold or not of_bars):
            shades |= each.keys() & stripes
        elif is_whole:
            shades |= {fill for fill in each.keys() - of_bars if across[fill] > 2}
        fills[line] = {n: fill for n, fill in fills[line].items() if fill not in shades}


def _remove_upright_lines(fills: dict[int, dict[int, str]]) -> None:
    """One column in a colour of its own marks today or a deadline, apart from the bars of its rows."""
    places: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for line, painted in fills.items():
        for column, fill in painted.items():
            places[fill].append((line, column))
    for cells in places.values():
        apart = sum(len(fills[line]) > 1 and not {n - 1, n + 1} & fills[line].keys() for line, n in cells)
        if len({column for _, column in cells}) == 1 and apart > max(2, len(cells) / 2):
            for line, column in cells:
                del fills[line][column]


def _unmarked_ground(
    fills: dict[int, dict[int, str]], marks: dict[int, list[int]], columns: range
) -> set[str]:
    """Where most bars have marks too, a colour that has none and fills most of a few rows."""
    marked = Counter(fills[line][n] for line in marks for n in marks[line][:1] if n in fills[line])
    counts = (Counter(painted.values()) for painted in fills.values())
    wide = Counter(fill for each in counts for fill, count in each.items() if 3 * count > 2 * len(columns))
    is_marked = 2 * marked.total() > len(fills)
    return {fill for fill, rows in wide.items() if is_marked and rows > 2 and fill not in marked}


def _backdrop(fills: dict[int, dict[int, str]]) -> set[str]:
    """The colours that shade whole columns, such as weekends."""
    rows_in: dict[str, Counter[int]] = defaultdict(Counter)
    for painted in fills.values():
        for column, fill in painted.items():
            rows_in[fill][column] += 1
    rows = sum(map(bool, fills.values()))
    filled = Counter(column for painted in fills.values() for column in painted)

    def shades_columns(counts: Counter[int]) -> bool:
        recurs = sum(n - 1 not in counts for n in counts) > 2
        often = 2 if recurs else 0.3 * rows
        whole = sum(count for n, count in counts.items() if filled[n] >= 0.7 * rows and count > often)
        return rows > 2 and whole >= 0.8 * counts.total()

    return {fill for fill, counts in rows_in.items() if shades_columns(counts)}
