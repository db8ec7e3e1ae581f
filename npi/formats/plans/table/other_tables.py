"""Finds the rows of another table that someone put below the plan."""

from bisect import bisect
from collections.abc import Iterable

from npi.formats.plans.table.fields import header_words
from npi.formats.plans.table.periods import is_time, kind_of
from npi.formats.plans.table.sheet import TIMING, Sheet

_ROWS_BETWEEN_TABLES = 4
_MAX_TABLES = 5
_MIN_TASKS = 3


def misfit_rows(sheet: Sheet) -> Iterable[int]:
    """Far below the last row that has both of its dates, each row has a number or words for one."""
    ends = list(zip(sheet["start"], sheet["finish"], strict=True))
    whole = (n for n in reversed(range(len(ends))) if all(kind_of(text) == "date" for text in ends[n]))
    first = next(whole, len(ends)) + 1
    rest = range(first, len(ends))
    is_far = len(rest) > 2 and sheet.numbers[first] - sheet.numbers[first - 1] > _ROWS_BETWEEN_TABLES
    misfits = (any(text and not is_time(text) for text in ends[n]) for n in rest)
    return rest if is_far and all(misfits) else ()


def rows_under_another_header(sheet: Sheet) -> Iterable[int]:
    """After blank rows comes a header that is not this table's, above rows that do not fit its columns."""
    own, timing = set(map(header_words, sheet.header)), [field for field in TIMING if field in sheet][:2]
    for first in _after_wide_gaps(sheet) if timing and not sheet.from_bars else ():
        header = first + (sum(map(bool, sheet.cells_of(first))) == 1)  # it may have a title
        rest = range(header + 1, len(sheet.lines))
        if len(rest) < 2 or not sheet[timing[0]][header]:
            continue
        titles = set(map(header_words, filter(None, sheet.cells_of(header))))
        is_new = not any(map(str.isdigit, "".join(titles))) and 2 * len(titles & own) < len(titles)
        fits = (all(kind_of(sheet[f][n]) == kind_of(sheet[f][first - 1]) for f in timing) for n in rest)
        if is_new and 2 * sum(fits) < len(rest):
            return range(first, len(sheet.lines))
    return ()


def rows_below_chart(sheet: Sheet) -> Iterable[int]:
    """What follows a band below the bars, or borrows the chart's columns and so looks like bars."""
    if not (sheet.from_bars and sheet.timeline):
        return ()
    if (axis := bisect(sheet.lines, max(sheet.timeline.lines))) > _MIN_TASKS and not any(
        sheet.header[: sheet.width]
    ):
        return range(axis, len(sheet.lines))
    columns = slice(sheet.timeline.columns.start, sheet.width)

    def worded(rows: range) -> float:
        under = (sheet.cells_of(n)[columns] for n in rows)
        return sum(any(len(cell) > 2 and not kind_of(cell) for cell in cells) for cells in under) / len(rows)

    for first in _after_wide_gaps(sheet):
        rest, starts = range(first, len(sheet.lines)), set(sheet["start"][first:]) - {""}
        is_early = len(starts) == 1 and min(starts) < max(sheet["start"][:first])
        if is_early and len(rest) > 2 and worded(rest) > 0.75 and worded(range(first)) < 0.5:
            return rest
    return ()


def _after_wide_gaps(sheet: Sheet) -> list[int]:
    """The last few rows that follow two or more blank ones."""
    rows = range(_MIN_TASKS, len(sheet.lines))
    return [n for n in rows if sheet.numbers[n] - sheet.numbers[n - 1] > 2][-_MAX_TABLES:]
