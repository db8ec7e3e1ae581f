"""Tells a chart's bars from its other paint: weekends, shaded rows, today's line and a legend."""

from collections import Counter, defaultdict
from itertools import groupby, takewhile

from npi.formats.plans.table.sheet import Sheet

_SHORT_TIMELINE = 12

Fills = dict[int, dict[int, str]]
"""By line and column."""


def bar_fills(sheet: Sheet, lines: list[int], columns: range) -> Fills:
    """The paint of these rows, less what plainly is no bar."""
    fills = {line: {n: fill for n in columns if (fill := sheet.styles.at(line, n).fill)} for line in lines}
    _remove_grey_ground(sheet, fills, columns)
    _remove_ground_of_rows(fills, columns)
    _remove_shaded_rows(sheet, fills, columns)
    _remove_upright_lines(fills)
    fills.update({line: {} for line in _colour_key(sheet, fills)})
    return fills


def backdrop_fills(sheet: Sheet, fills: Fills, marks: dict[int, list[int]], columns: range) -> set[str]:
    """The colours behind the bars. `marks` has each line's columns that hold text."""
    backdrop = _shaded_columns(fills)
    if not any(marks.values()) and all(backdrop.issuperset(each.values()) for each in fills.values()):
        return set()  # most of its tasks run side by side
    return backdrop | _unmarked_ground(sheet, fills, marks, columns)


def _remove_grey_ground(sheet: Sheet, fills: Fills, columns: range) -> None:
    """In a chart that is mostly grey, the bars are its colours."""
    coloured = {
        line: {n: fill for n, fill in painted.items() if not sheet.styles.at(line, n).grey}
        for line, painted in fills.items()
    }
    in_colour = sum(map(len, coloured.values()))
    if in_colour and 2 * (sum(map(len, fills.values())) - in_colour) > len(fills) * len(columns):
        fills.update(coloured)


def _remove_ground_of_rows(fills: Fills, columns: range) -> None:
    """Where most rows are painted whole, in two colours, the one that lies on both sides of a bar is none."""
    rows = (list(painted.values()) for painted in fills.values() if len(painted) == len(columns))
    runs = [[fill for fill, _ in groupby(row)] for row in rows if len(set(row)) == 2]
    if 3 * len(runs) > 2 * len(fills):
        ground = {each[0] for each in runs if len(each) == 3} - {each[1] for each in runs if len(each) == 3}
        for line, painted in fills.items():
            fills[line] = {n: fill for n, fill in painted.items() if fill not in ground}


def _remove_shaded_rows(sheet: Sheet, fills: Fills, columns: range) -> None:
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


def _remove_upright_lines(fills: Fills) -> None:
    """Single columns in a colour of their own mark today, a deadline or meetings, apart from the bars."""
    places: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for line, painted in fills.items():
        for column, fill in painted.items():
            places[fill].append((line, column))
    for cells in places.values():
        apart = Counter(
            n for line, n in cells if len(fills[line]) > 1 and not {n - 1, n + 1} & fills[line].keys()
        )
        columns = {column for _, column in cells}
        rows = len(cells) if len(columns) == 1 else len(fills)
        if columns.isdisjoint(n + 1 for n in columns) and max(apart.values(), default=0) > max(2, rows / 2):
            for line, column in cells:
                del fills[line][column]


def _colour_key(sheet: Sheet, fills: Fills) -> list[int]:
    """The last rows, set apart, that show each of the bars' colours once and in the same place."""
    lines = [line for line, painted in fills.items() if painted]
    key = list(takewhile(lambda line: fills[line].keys() == fills[lines[-1]].keys(), reversed(lines)))
    colours = {fill for line in key for fill in fills[line].values()}
    used = {fill for line in lines[: -len(key)] for fill in fills[line].values()}
    is_key = 2 < len(key) == len(colours) and len(colours - used) < 2 and key[-1] - 1 not in sheet.lines
    return key if is_key and 2 * len(key) < len(lines) else []


def _shaded_columns(fills: Fills) -> set[str]:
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


def _unmarked_ground(sheet: Sheet, fills: Fills, marks: dict[int, list[int]], columns: range) -> set[str]:
    """Where most bars have marks too, a colour that has none and fills most of a few rows, or stripes."""
    marked = Counter(fills[line][n] for line in marks for n in marks[line][:1] if n in fills[line])
    counts = (Counter(painted.values()) for painted in fills.values())
    wide = Counter(fill for each in counts for fill, count in each.items() if 3 * count > 2 * len(columns))
    is_marked = 2 * marked.total() > len(fills)
    stripes = Counter(sheet.name_style(line).fill for line in fills if len(fills[line]) == len(columns))
    found = {fill for fill, rows in wide.items() if rows > 2} | {
        fill for fill in stripes if stripes[fill] > 1
    }
    return found - marked.keys() if is_marked else set()
