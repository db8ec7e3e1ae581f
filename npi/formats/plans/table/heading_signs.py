"""What sets a heading apart in a typed table: its number, its place, its indent, bold text or a colour."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import chain, compress, groupby, pairwise
from operator import gt, itemgetter

from npi.formats.plans.names import folded
from npi.formats.plans.table.header_hints import hints
from npi.formats.plans.table.sheet import Sheet
from npi.formats.plans.table.values import Values
from npi.model.dates import Dates, date_of

NUMBERING = re.compile(r"(\d{1,3}(?:\.(?:0|[1-9]\d{0,2}))*)(?:[.)]?\s|\.?$)")
_LETTERED = re.compile(r"(\d{1,3})\.?[A-Za-z]")
_BULLET = re.compile(r"[>\u2013-]+ |[*\u2022]+(?!.*\*$)")
_PHASE = re.compile(r"(?i)(phase|stage|sprint|iteration|wp) ?\d\d?( ?[:\u2013-].*)?", re.DOTALL)
COUNT = re.compile(r"[0-9]{1,4}")
_LEVEL = re.compile(r"(wbs)?(level|n[ií]vel|niveau|ebene|livello)")
_MAX_INDENTS = 8
"""With more different runs of spaces, they only centre the names."""


def depths_by_signs(values: Values) -> Iterator[Sequence[int]]:
    """Each gives every row a depth. The surest comes first."""
    sheet, styles = values.sheet, values.sheet.styles
    numberings = list(_numberings(sheet)) if sheet.mostly_dated and "name" in sheet else []
    yield from (depths for depths, of_all in numberings if of_all)
    yield [styles.levels.get(line, 0) for line in sheet.lines]
    yield _offsets(sheet)
    yield from (depths for depths, of_all in numberings if not of_all)
    if "name" not in sheet:
        return
    if sheet.mostly_dated:
        yield _typed_indents(sheet)
    bold = [bool(is_bold and name) for is_bold, name in zip(sheet.bold(), sheet["name"], strict=True)]
    # Each heading may have a colour of its own, and its tasks another.
    fills = [sheet.name_style(line).fill for line in sheet.lines]
    differs = [
        fill and fill not in (before, after)
        for before, fill, after in zip(["", *fills], fills, [*fills[1:], ""], strict=False)
    ]
    by_colour = 2 * sum(map(bool, differs)) < len(fills) and any(differs[:2])
    unbold = [by_colour and differs[n] and not (bold[n] or timed) for n, timed in enumerate(sheet.timed())]
    if _spans_the_plan(values, bold):
        yield [n > 0 for n in range(len(bold))]
    # Such a heading is of a lower rank only if one comes right after a bold one.
    is_lower = any(compress(unbold[1:], bold))
    tasks, bare = list(compress(bold, sheet.timed())), list(map(gt, bold, sheet.timed()))
    if 2 * len(tasks) / 3 < sum(tasks) < len(tasks) and any(bare):  # most tasks are bold too
        bold = bare
    yield _ranks_by_colour(bare, fills)
    yield [not (is_bold or (other and not is_lower)) for is_bold, other in zip(bold, unbold, strict=True)]
    if by_colour:
        yield [not each for each in differs]
    yield _lettered(sheet)
    if sheet.mostly_dated and not any(sheet["predecessors"]):
        yield _numbered_phases(values)


def _numbered_phases(values: Values) -> list[int]:
    """Rows like "Phase 2: Build", if the rows under each fill its dates, and are not only events."""
    names = values.sheet["name"]
    phases = [n for n, name in enumerate(names) if _PHASE.fullmatch(name)]
    if len(phases) < 2:
        return []
    days = days_of_rows(values)
    for n, end in pairwise([*phases, len(names)]):
        below = list(chain(*days[n + 1 : end]))
        is_work = any(len(set(own)) > 1 for own in days[n + 1 : end])
        if not is_work or days[n] != [min(below), max(below)]:
            return []
    return [n not in phases for n in range(len(names))]


def depths_by_bar_colours(sheet: Sheet, columns: range) -> list[int]:
    """A heading's bar may have a colour that the bars above and below it have not."""
    rows = (sheet.styles.cells.get(line, ())[columns.start : columns.stop] for line in sheet.lines)
    colours = [set(), *({style.fill for style in row} - {""} for row in rows), set(), set()]
    differs = [
        colours[n].isdisjoint(colours[n - 1] | colours[n + 1]) and colours[n + 1] == colours[n + 2]
        for n in range(1, len(colours) - 2)
    ]
    return [not each for each in differs] if sum(differs) > 1 else []


def _ranks_by_colour(headings: list[bool], fills: list[str]) -> list[int]:
    """Where each rank of heading has its colour, one heading right above another shows which is higher."""
    uses = Counter(compress(fills, headings))
    stacked = compress(pairwise(fills), map(all, pairwise(headings)))
    above = {lower: upper for upper, lower in stacked if upper != lower and min(uses[upper], uses[lower]) > 1}
    if not above:
        return []

    def rank(fill: str) -> int:
        seen = {fill}
        while (fill := above.get(fill, fill)) not in seen:
            seen.add(fill)
        return len(seen)

    return [
        rank(fill) if is_heading else len(uses) + 1 for is_heading, fill in zip(headings, fills, strict=True)
    ]


def _offsets(sheet: Sheet) -> list[int]:
    """How far right each name stands. One that is merged across the dates counts as further left."""
    offsets = [sheet.name_offsets.get(line, 0) for line in sheet.lines]
    to_start = sheet.places.get("start", [0])[0] - sheet.name_place
    if min(offsets) >= 0 or to_start <= 0:
        return offsets
    widths = (sheet.styles.widths.get((line, sheet.name_place), 1) for line in sheet.lines)
    return [-1 if width > to_start else offset for width, offset in zip(widths, offsets, strict=True)]


def _lettered(sheet: Sheet) -> list[int]:
    """1A and 1B lie under 1. After one number alone, they may be tasks that were inserted later."""
    codes = sheet["id"] if "id" in sheet else sheet.column(max(0, sheet.name_place - 1))
    known = set(codes)
    heads = [found[1] if found and found[1] in known else "" for found in map(_LETTERED.fullmatch, codes)]
    return list(map(bool, heads)) if len(set(heads)) > 2 else []


def _typed_indents(sheet: Sheet) -> list[int]:
    """Spaces, or marks as in "> Solder". One space before a few tasks is a slip."""
    spaces, timed = sheet.leading_spaces("name"), sheet.timed()
    if len(set(spaces)) > _MAX_INDENTS:
        spaces = [0] * len(spaces)
    indented = [(line, sheet.name_place) in sheet.table.grid.indents for line in sheet.lines]
    are_slips = 4 * spaces.count(1) < len(spaces)
    depths = []
    for n, (count, name) in enumerate(zip(spaces, sheet["name"], strict=True)):
        is_slip = are_slips and count == 1 and timed[n]
        is_read = n and indented[n - 1] and not indented[n]  # as the indent of the row above
        depths.append(
            (0 if is_slip or is_read else count) + (len(mark[0]) if (mark := _BULLET.match(name)) else 0)
        )
    return depths


def _spans_the_plan(values: Values, bold: list[bool]) -> bool:
    """The first row is bold, and has the dates of all the others, and not just of its own section."""
    if not (bold[0] and any(bold[1:])) or all(bold):
        return False
    own, *others = days_of_rows(values)
    every, section = (list(chain(*rows)) for rows in (others, others[: bold.index(True, 1) - 1]))
    return bool(section) and own == [min(every), max(every)] and max(section) < own[1]


def _numberings(sheet: Sheet) -> Iterator[tuple[list[int], bool]]:
    """Depths by numbers such as 2.1 or by a column of levels, and whether every row has one."""
    for n in sheet.unread():
        if _LEVEL.fullmatch(folded(sheet.header[n])) and all(map(COUNT.fullmatch, sheet.column(n))):
            yield list(map(int, sheet.column(n))), True
    for column in (sheet["id"], sheet["name"], sheet.column(max(0, sheet.name_place - 1))):
        numbers = [found and found[1].removesuffix(".0") for found in map(NUMBERING.match, column)]
        if any(number and "." in number for number in numbers):
            bold = sheet.bold()
            some_plain = not all(bold)
            depths = [  # a bold row with no number stands above them all
                number.count(".") if number else -(some_plain and bold[n] and not column[n][:1].isdigit())
                for n, number in enumerate(numbers)
            ]
            for n, depth in _inner_rows(numbers, bold).items():
                depths[n] = depth + (not bold[n])
            yield depths, all(numbers)


def _inner_rows(numbers: Sequence[str | None], bold: list[bool]) -> dict[int, int]:
    """By row, the depth of one with no number that lies between 3.1 and 3.2, and so belongs to 3.1."""
    numbered = [(n, number) for n, number in enumerate(numbers) if number]
    tops = {number for _, number in numbered if "." not in number}
    gaps = [(range(n + 1, m), own, then) for (n, own), (m, then) in pairwise(numbered) if m > n + 1]
    inner = [
        "." in own and "." in then and own.split(".")[0] == then.split(".")[0] in tops
        for _, own, then in gaps
    ]
    if 2 * sum(inner) > len(gaps):  # so do those after 3.5, unless one heads 4
        inner = [is_inner or not bold[rows[-1]] for is_inner, (rows, _, _) in zip(inner, gaps, strict=True)]
    return {n: own.count(".") + 1 for rows, own, _ in compress(gaps, inner) for n in rows}


def side_groups(sheet: Sheet) -> set[int]:
    """The rows at which the column before the names begins another group."""
    side = sheet.name_place - 1
    if not sheet.mostly_dated or side not in (*sheet.unread(), *sheet.places.get("phase", ())):
        return set()
    if (
        sheet.header[side]
        and side not in sheet.places.get("phase", ())
        and not hints(sheet.header[side], "name")
    ):
        return set()  # such as each row's team
    labels = [(n, text) for n, text in enumerate(sheet.column(side)) if any(map(str.isalpha, text))]
    firsts = [next(rows) for _, rows in groupby(labels, itemgetter(1))]
    is_grouped = len({text for _, text in firsts}) == len(firsts) < len(sheet.lines) / 2
    return {n for n, _ in firsts} if is_grouped and firsts and not firsts[0][0] else set()


def days_of_rows(values: Values) -> list[list[date]]:
    """Each row's start and finish, as far as they can be read."""
    sheet = values.sheet
    ends = list(zip(sheet["start"], sheet[sheet.end_field], strict=True))
    texts = {text for pair in ends for text in pair if text}
    dates, read = Dates(texts, values.builder.options.date_order), {}
    for text in texts:
        with suppress(ValueError):
            read[text] = date_of(dates.parse(text))
    return [[read[text] for text in pair if text in read] for pair in ends]
