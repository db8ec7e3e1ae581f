"""Gives each row the start and finish of its bar, in a Gantt chart that has no columns of dates."""

from collections import Counter, defaultdict

from npi.formats.plans.table.sheet import Sheet
from npi.formats.plans.table.timeline import Timeline
from npi.formats.plans.table.written_dates import ambiguous, periods_for
from npi.model.dates import AmbiguousDateError

_SHORT_TIMELINE = 12
_NO_MARK = frozenset(("", "false", "0", "0.0", "-", "."))


def read_bars(sheet: Sheet, timeline: Timeline) -> bool:
    """Whether any row has one."""
    bars = _bars(sheet, timeline)
    if not any(bars):
        return False
    line = timeline.scales[0].line
    above = " ".join(cell for at, cells in sheet.top if at <= max(timeline.lines) for cell in cells)
    try:
        days = timeline.days(periods_for(sheet, timeline.labels, above, line))
    except AmbiguousDateError as error:
        sheet.builder.diagnostics += ambiguous(sheet, error, line).diagnostics
        days = {}
    spans = [[days[n] for n in bar if n in days] for bar in bars]
    sheet.add("start", "Start of the bar", [min(span).first.isoformat() if span else "" for span in spans])
    sheet.add("finish", "End of the bar", [max(span).last.isoformat() if span else "" for span in spans])
    sheet.from_bars = True
    sheet.from_periods = any(first != last for first, last in days.values())
    message = "Each task runs from the first to the last of its painted or marked cells under this row"
    sheet.builder.note(line, "bars", message, "If that is wrong, add the columns Start and End.")
    return True


def _bars(sheet: Sheet, timeline: Timeline) -> list[list[int]]:
    """The columns that each row has painted or marked."""
    styles, columns, names = sheet.styles, timeline.columns, sheet["name"]
    lines = [
        line for line, name in zip(sheet.lines, names, strict=True) if name and line not in timeline.lines
    ]
    fills = {line: {n: fill for n in columns if (fill := styles.at(line, n).fill)} for line in lines}
    _remove_shaded_rows(sheet, fills, columns)
    marks = {
        line: [n for n in columns if n < len(cells) and cells[n].casefold() not in _NO_MARK]
        for row, line in enumerate(sheet.lines)
        if line in fills and (cells := sheet.cells_of(row))
    }
    backdrop = _backdrop(fills)
    if not any(marks.values()) and all(backdrop.issuperset(each.values()) for each in fills.values()):
        backdrop = set()  # most of its tasks run side by side
    bars: list[list[int]] = []
    for line in sheet.lines:
        drawn = [
            *marks.get(line, ()),
            *(n for n, fill in fills.get(line, {}).items() if fill not in backdrop),
        ]
        bars.append([*drawn, *(min(n + styles.widths.get((line, n), 1), columns.stop) - 1 for n in drawn)])
    return bars


def _remove_shaded_rows(sheet: Sheet, fills: dict[int, dict[int, str]], columns: range) -> None:
    """A heading's colour runs across its whole row. A task's name may have the colour of its bar."""
    counts = {line: Counter(painted.values()) for line, painted in fills.items()}
    of_bars = {fill for each in counts.values() for fill, count in each.items() if 2 * count <= len(columns)}
    for line, each in counts.items():
        beside = {sheet.styles.at(line, n).fill for n in range(columns.start)}
        wide = {fill for fill, count in each.items() if 2 * count > len(columns)} & beside
        shades = (
            wide if len(columns) > _SHORT_TIMELINE and each.total() >= len(columns) - 1 else wide - of_bars
        )
        fills[line] = {n: fill for n, fill in fills[line].items() if fill not in shades}


def _backdrop(fills: dict[int, dict[int, str]]) -> set[str]:
    """The colours that shade whole columns, such as weekends."""
    rows_in: dict[str, Counter[int]] = defaultdict(Counter)
    for painted in fills.values():
        for column, fill in painted.items():
            rows_in[fill][column] += 1
    rows = sum(map(bool, fills.values()))
    filled = Counter(column for painted in fills.values() for column in painted)

    def shades_columns(counts: Counter[int]) -> bool:
        whole = sum(count for n, count in counts.items() if filled[n] >= 0.7 * rows and count > 0.3 * rows)
        return rows > 2 and whole >= 0.8 * counts.total()

    return {fill for fill, counts in rows_in.items() if shades_columns(counts)}
