"""Gives each row the start and finish of its bar, in a Gantt chart that has no columns of dates."""

from collections import Counter, defaultdict

from npi.formats.plans.table.sheet import Sheet
from npi.formats.plans.table.timeline import Timeline
from npi.formats.plans.table.written_dates import ambiguous, periods_for
from npi.model.dates import AmbiguousDateError

_SHORT_TIMELINE = 12
_ROWS_PER_BAR = 5
_NO_MARK = frozenset(("", "false", "0", "0.0", "-", "."))


def read_bars(sheet: Sheet, timeline: Timeline) -> None:
    """Unless so few rows have one that they are more likely a legend or a header."""
    bars = _bars(sheet, timeline)
    if _ROWS_PER_BAR * sum(map(bool, bars)) <= sum(map(bool, sheet["name"])):
        return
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


def _bars(sheet: Sheet, timeline: Timeline) -> list[list[int]]:
    """The columns that each row has painted or marked."""
    styles, columns, names = sheet.styles, timeline.columns, sheet["name"]
    lines = [
        line for line, name in zip(sheet.lines, names, strict=True) if name and line not in timeline.lines
    ]
    fills = {line: {n: fill for n in columns if (fill := styles.at(line, n).fill)} for line in lines}
    _remove_grey_ground(sheet, fills, columns)
    _remove_shaded_rows(sheet, fills, columns)
    is_painted = 2 * sum(map(bool, fills.values())) > len(fills)
    marks = {
        line: [n for n in columns if n < len(cells) and _is_mark(cells[n], is_painted)]
        for row, line in enumerate(sheet.lines)
        if line in fills and (cells := sheet.cells_of(row))
    }
    backdrop = _backdrop(fills)
    if not any(marks.values()) and all(backdrop.issuperset(each.values()) for each in fills.values()):
        backdrop = set()  # most of its tasks run side by side
    bars: list[list[int]] = []
    for line in sheet.lines:
        painted = {n for n, fill in fills.get(line, {}).items() if fill not in backdrop}
        unpainted = set(marks.get(line, ())) - painted
        # One mark beside a painted bar is its label.
        drawn = painted if painted and len(unpainted) == 1 else painted | unpainted
        bars.append([*drawn, *(min(n + styles.widths.get((line, n), 1), columns.stop) - 1 for n in drawn)])
    return bars


def _is_mark(cell: str, among_painted_bars: bool) -> bool:
    """Where bars are painted, a phrase is a remark."""
    return cell.casefold() not in _NO_MARK and not (among_painted_bars and " " in cell)


def _remove_grey_ground(sheet: Sheet, fills: dict[int, dict[int, str]], columns: range) -> None:
    """In a chart that is mostly grey, the bars are its colours."""
    coloured = {
        line: {n: fill for n, fill in painted.items() if not sheet.styles.at(line, n).grey}
        for line, painted in fills.items()
    }
    in_colour = sum(map(len, coloured.values()))
    if in_colour and 2 * (sum(map(len, fills.values())) - in_colour) > len(fills) * len(columns):
        fills.update(coloured)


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
