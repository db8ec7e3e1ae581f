"""Makes summaries of a typed table's headings, which show only by their looks or their empty cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import dropwhile

from npi.formats.plans.builder import described
from npi.formats.plans.names import folded
from npi.formats.plans.table.sheet import Sheet
from npi.formats.plans.table.stray_rows import is_bare, leave_out_untimed
from npi.formats.plans.table.values import Values
from npi.formats.plans.table.written_dates import AWAITED
from npi.formats.tabular.styles import MAX_STYLED_ROWS
from npi.model.dates import Dates, date_of
from npi.model.formatting import pluralize, truncated_list
from npi.model.plan.duration import ZERO

_NUMBERING = re.compile(r"(\d{1,3}(?:\.(?:0|[1-9]\d{0,2}))*)(?:[.)]?\s|\.?$)")
_COUNT = re.compile(r"[0-9]{1,4}")
_YEAR = re.compile(r"20\d\d")
_LEVEL = re.compile(r"(wbs)?(level|n[ií]vel|niveau|ebene|livello)")
_OWN_HIERARCHY = ("parent", "outline_level")


def read_headings(values: Values) -> None:
    sheet, rows = values.sheet, values.builder.rows
    if not rows or any(any(sheet[field]) for field in _OWN_HIERARCHY):
        return
    is_small = sheet.lines[-1] <= MAX_STYLED_ROWS
    if not is_small and all(sheet.timed()):
        return
    if sheet.mostly_dated and sheet.table.grid.indents and "outline_number" not in sheet:
        _free_later_rows(values)
    outline = _Outline(values)
    for depths in _signs(values) if is_small else ():
        outline.nest(depths)
    if not outline.children and outline.has_bare_headings():
        outline.nest([not _could_head(sheet, n) for n in range(len(rows))])
    outline.report()


def _could_head(sheet: Sheet, row: int) -> bool:
    """A row that says "TBD" for its start, or is counted among the tasks, only awaits its dates."""
    if sheet.timed()[row] or not is_bare(sheet, row):
        return False
    if not sheet.mostly_dated or row + 1 == len(sheet.lines):
        return True
    own, below = sheet.cells_of(row), sheet.cells_of(row + 1)
    left = range(sheet.places.get("name", [0])[0])
    is_counted = any(_COUNT.fullmatch(own[n]) and below[n] == str(int(own[n]) + 1) for n in left)
    return not is_counted and not any(AWAITED.fullmatch(own[n]) for n in sheet.places.get("start", ()))


def _free_later_rows(values: Values) -> None:
    """An indent alone does not put rows under a task that is over before they, or a bold one, start."""
    sheet, rows, days = values.sheet, values.builder.rows, _days(values)
    bold = [sheet.styles.at(line, sheet.places.get("name", [0])[0]).bold for line in sheet.lines]
    below: dict[str | None, list[int]] = defaultdict(list)
    for n, row in enumerate(rows):
        below[row.get("parent")].append(n)
    for row, own in zip(rows, days, strict=True):
        parts = below.get(row["id"], [])
        parts = list(dropwhile(lambda n: not bold[n], parts)) or parts
        if len(own) == 2 and own[0] < own[1] and all(days[n] and days[n][0] >= own[1] for n in parts):
            for n in parts:
                del rows[n]["parent"]
                if "parent" in row:
                    rows[n]["parent"] = row["parent"]


def drop_unfilled_rows(values: Values) -> None:
    """In a table of dates, a row that is only a name, and that nothing links to or lies under."""
    sheet, builder = values.sheet, values.builder
    if not sheet.mostly_dated or all(timed := sheet.timed()):
        return
    needed = {link.predecessor for row in builder.rows for link in row.get("after", ())}
    needed |= {row["id"] for n, row in enumerate(builder.rows) if timed[n] or row.keys() & {"after", "kind"}}
    undated = [n for n in range(len(timed)) if not timed[n] and not is_bare(sheet, n)]
    summaries = {row.get("parent") for row in builder.rows}
    for row, line in ((builder.rows[n], builder.lines[n]) for n in undated):
        if row["id"] not in summaries and "kind" not in row and row.get("active", True):
            row["estimate"] = ZERO
            message = f"{described(row)} has no date and no length"
            builder.warn(line, "undated", message, "It takes no time until it has one.")
        needed.add(row["id"])
    parent_of = {row["id"]: row.get("parent") for row in builder.rows}
    for task_id in list(needed):
        while (task_id := parent_of.get(task_id)) and task_id not in needed:
            needed.add(task_id)
    leave_out_untimed(sheet, {n for n, row in enumerate(builder.rows) if row["id"] not in needed})
    builder.rows, builder.lines = [row for row in builder.rows if row["id"] in needed], list(sheet.lines)


def _signs(values: Values) -> Iterator[Sequence[int]]:
    """Each gives every row a depth. The surest comes first."""
    sheet, styles = values.sheet, values.sheet.styles
    numberings = list(_numberings(sheet)) if sheet.mostly_dated and "name" in sheet else []
    yield from (depths for depths, of_all in numberings if of_all)
    yield [styles.levels.get(line, 0) for line in sheet.lines]
    yield [sheet.name_offsets.get(line, 0) for line in sheet.lines]
    yield from (depths for depths, of_all in numberings if not of_all)
    if "name" not in sheet:
        return
    place = sheet.places["name"][0]
    if sheet.mostly_dated:
        yield sheet.leading_spaces("name")
    looks = [styles.at(line, place + sheet.name_offsets.get(line, 0)) for line in sheet.lines]
    yield [not (look.bold and name) for look, name in zip(looks, sheet["name"], strict=True)]
    # Each heading may have a colour of its own, and its tasks another.
    fills = [look.fill for look in looks]
    differs = [
        fill and fill not in (before, after)
        for before, fill, after in zip(["", *fills], fills, [*fills[1:], ""], strict=False)
    ]
    if 2 * sum(map(bool, differs)) < len(fills) and any(differs[:2]):
        yield [not each for each in differs]


def _numberings(sheet: Sheet) -> Iterator[tuple[list[int], bool]]:
    """Depths by numbers such as 2.1 or by a column of levels, and whether every row has one."""
    place = sheet.places["name"][0]
    for n in sheet.unread():
        if _LEVEL.fullmatch(folded(sheet.header[n])) and all(map(_COUNT.fullmatch, sheet.column(n))):
            yield list(map(int, sheet.column(n))), True
    for column in (sheet["id"], sheet["name"], sheet.column(max(0, place - 1))):
        numbers = [found and found[1].removesuffix(".0") for found in map(_NUMBERING.match, column)]
        if any(number and "." in number for number in numbers):
            yield [number.count(".") if number else 0 for number in numbers], all(numbers)


class _Outline:
    def __init__(self, values: Values) -> None:
        self._values, self._rows, self._timed = values, values.builder.rows, values.sheet.timed()
        index = {row["id"]: n for n, row in enumerate(self._rows)}
        self._parents = [index.get(row.get("parent")) for row in self._rows]
        self.children = Counter(parent for parent in self._parents if parent is not None)
        self._found: list[int] = []
        self._days = _days(values)

    def nest(self, depths: Sequence[int]) -> None:
        """Within each summary so far, a row heads the deeper rows that follow it."""
        if len(set(depths)) < 2:
            return
        runs: dict[int, list[int]] = defaultdict(list)
        above: dict[int | None, list[int]] = defaultdict(list)
        for n, depth in enumerate(depths):
            stack = above[self._parents[n]]
            while stack and depths[stack[-1]] >= depth:
                stack.pop()
            for heading in stack[-20:]:
                runs[heading].append(n)
            stack.append(n)
        runs = {n: below for n, below in runs.items() if n not in self.children}
        totals = {n for n, below in runs.items() if self._timed[n] and self._is_total(n, below)}
        # One bold task may span the next by chance.
        if 2 * len(totals) <= sum(
            self._timed[n] and any(self._timed[m] for m in below) for n, below in runs.items()
        ):
            totals.clear()
        elif totals:  # the others were not kept up to date
            totals |= {n for n, below in runs.items() if len(below) > 1 and self._overlaps(n, below)}
        for heading in sorted(runs):  # an inner heading comes later, and takes its own rows back
            if heading in totals or (self._is_bare(heading) and not self._lies_above_a_heading(heading)):
                self._adopt(heading, runs[heading])

    def _is_bare(self, n: int) -> bool:
        return not self._timed[n] and "kind" not in self._rows[n]

    def _lies_above_a_heading(self, n: int) -> bool:
        """The next row is bolder, or further left, so this one belongs to the row before it."""
        sheet = self._values.sheet
        if "name" not in sheet or not n or sheet.lines[n] > MAX_STYLED_ROWS:
            return False
        places = (
            (line, sheet.places["name"][0] + sheet.name_offsets.get(line, 0))
            for line in sheet.lines[n : n + 2]
        )
        own, below = places
        is_bolder = sheet.styles.at(*below).bold > sheet.styles.at(*own).bold
        return below[1] < own[1] or (is_bolder and not _YEAR.fullmatch(sheet["name"][n]))

    def _adopt(self, heading: int, below: list[int]) -> None:
        self._found.append(heading)
        self.children[heading] = len(below)
        for n in below:
            self._parents[n], self._rows[n]["parent"] = heading, self._rows[heading]["id"]

    def _overlaps(self, heading: int, below: list[int]) -> bool:
        own, days = self._days[heading], [day for n in below for day in self._days[n]]
        return len(own) == 2 and bool(days) and own[0] <= min(days) < own[1]

    def _is_total(self, heading: int, below: list[int]) -> bool:
        """Its dates span those below it, or its length is theirs, side by side or one after the other."""
        days = [day for n in below for day in self._days[n]]
        if own := self._days[heading]:
            if len(own) == 2 and days:
                ends_with_them = max(days) <= own[1] + (own[1] - own[0]) / 5 * (
                    own[0] == min(days) or len(below) > 2
                )
                return own[0] <= min(days) and ends_with_them and (len(below) > 1 or own == days)
            if days and (own[0] != min(days) or "estimate" not in self._rows[heading]):
                return own[0] == min(days) and len(below) > 1 and bool(self._values.sheet["start"][heading])
        per_day = self._values.builder.minutes_per_day
        lengths = [self._rows[n]["estimate"].minutes(per_day) for n in below if "estimate" in self._rows[n]]
        total = self._rows[heading].get("estimate")
        if not total or not lengths or (len(lengths) == 1 and self._rows[below[0]].get("after")):
            return False
        linked_to_it = any(
            link.predecessor == self._rows[heading]["id"]
            for n in below
            for link in self._rows[n].get("after", ())
        )
        return not linked_to_it and max(lengths) <= total.minutes(per_day) <= sum(lengths)

    def has_bare_headings(self) -> bool:
        """Among lengths, one empty cell is more likely a missing estimate."""
        timed, sheet = self._timed, self._values.sheet
        if sheet.mostly_dated:
            heads = [n for n in range(len(timed) - 1) if timed[n + 1] and _could_head(sheet, n)]
            every = sum(_could_head(sheet, n) for n in range(len(timed)))
            return _could_head(sheet, 0) or (len(heads) > 1 and 3 * len(heads) > every)
        bare = [n for n in range(len(timed)) if not timed[n]]
        linked = {link.predecessor for row in self._rows for link in row.get("after", ())}
        return (
            len(bare) > 1
            and bare[0] == 0
            and all(n + 1 < len(timed) and timed[n + 1] for n in bare)
            and not any(self._rows[n].get("after") or self._rows[n]["id"] in linked for n in bare)
        )

    def report(self) -> None:
        builder = self._values.builder
        if found := sorted(self._found):
            names = truncated_list(
                [f'"{" ".join((self._rows[n]["name"] or self._rows[n]["id"]).split())[:40]}"' for n in found]
            )
            count = pluralize(
                len(found),
                "heading is the summary of the rows below it",
                "headings are the summaries of the rows below them",
            )
            builder.note(builder.lines[found[0]], "headings", f"{count}: {names}")


def _days(values: Values) -> list[list[date]]:
    """Each row's start and finish, as far as they can be read."""
    sheet = values.sheet
    ends = list(zip(sheet["start"], sheet["finish" if "finish" in sheet else "due"], strict=True))
    texts = {text for pair in ends for text in pair if text}
    dates, read = Dates(texts, values.builder.options.date_order), {}
    for text in texts:
        with suppress(ValueError):
            read[text] = date_of(dates.parse(text))
    return [[read[text] for text in pair if text in read] for pair in ends]
