"""Makes summaries of a typed table's headings, which show only by their looks or their empty cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import chain, compress, dropwhile, pairwise
from math import ceil

from npi.formats.plans.builder import described
from npi.formats.plans.names import label
from npi.formats.plans.table.heading_signs import (
    COUNT,
    NUMBERING,
    days_of_rows,
    depths_by_bar_colours,
    depths_by_signs,
    side_groups,
)
from npi.formats.plans.table.lengths import calendar_days
from npi.formats.plans.table.row_names import listed_lines
from npi.formats.plans.table.sheet import Sheet
from npi.formats.plans.table.stray_rows import is_bare, leave_out_untimed
from npi.formats.plans.table.values import Values
from npi.formats.plans.table.written_dates import AWAITED
from npi.formats.tabular.styles import MAX_STYLED_ROWS
from npi.model.formatting import pluralize, truncated_list
from npi.model.plan.duration import ZERO

_CLOSING = re.compile(r"(?i)(finish(ed)?|end of) ")
_YEAR = re.compile(r"20\d\d")
_OWN_HIERARCHY = ("parent", "outline_level")


def read_headings(values: Values) -> None:
    sheet, rows = values.sheet, values.builder.rows
    if not rows or any(any(sheet[field]) for field in _OWN_HIERARCHY):
        return
    is_small = sheet.lines[-1] <= MAX_STYLED_ROWS
    if not is_small and all(sheet.timed()):
        return
    if sheet.mostly_dated and (sheet.table.grid.indents or "outline_number" in sheet):
        _free_later_rows(values)
    outline = _Outline(values)
    for depths in depths_by_signs(values) if is_small else ():
        outline.nest(depths)
    if not outline.children and outline.has_bare_headings():
        years = map(_YEAR.fullmatch, sheet["name"])
        outline.nest([0 if year else 2 - _could_head(sheet, n) for n, year in enumerate(years)])
    if not outline.children and sheet.from_bars and sheet.timeline:
        outline.nest(depths_by_bar_colours(sheet, sheet.timeline.columns))
    outline.report()


def _could_head(sheet: Sheet, row: int) -> bool:
    """A row that says "TBD" for its start, or is counted among the tasks, only awaits its dates."""
    if sheet.timed()[row] or not is_bare(sheet, row):
        return False
    if not sheet.mostly_dated or row + 1 == len(sheet.lines):
        return True
    own, below = sheet.cells_of(row), sheet.cells_of(row + 1)
    left = range(sheet.name_place)
    is_counted = any(COUNT.fullmatch(own[n]) and below[n] == str(int(own[n]) + 1) for n in left)
    starts = [own[n] for n in sheet.places.get("start", ())]
    return not is_counted and "0" not in starts and not any(map(AWAITED.fullmatch, starts))


def _free_later_rows(values: Values) -> None:
    """An indent or a number does not put rows under a task that is over before they, or a bold one, start."""
    sheet, rows, days = values.sheet, values.builder.rows, days_of_rows(values)
    bold, timed = sheet.bold(), sheet.timed()
    below: dict[str | None, list[int]] = defaultdict(list)
    for n, row in enumerate(rows):
        below[row.get("parent")].append(n)

    def begin_after(parts: list[int], day: date) -> bool:
        own = (days[n] or sorted(chain(*(days[m] for m in below[rows[n]["id"]]))) for n in parts)
        return all(each and each[0] >= day for each in own)

    for at, (row, own) in enumerate(zip(rows, days, strict=True)):
        parts = below[row["id"]]
        if not (parts := list(dropwhile(lambda n: not bold[n], parts)) or parts):
            continue
        if len(own) == 1 and sheet["start"][at] and (length := calendar_days(row.get("estimate", ZERO))):
            own = [own[0], own[0] + timedelta(days=ceil(length) - 1)]
        is_over = len(own) == 2 and own[0] < own[1] and begin_after(parts, own[1])
        is_above_a_heading = "parent" in row and timed[at] > bold[at] and bold[parts[0]] > timed[parts[0]]
        for n in parts if is_over or is_above_a_heading else ():
            del rows[n]["parent"]
            if "parent" in row:
                rows[n]["parent"] = row["parent"]


def drop_links_to_headings(sheet: Sheet) -> None:
    """In a table of dates, people give a row its own heading as its predecessor, or its own number."""
    builder = sheet.builder
    if not sheet.mostly_dated or not any(sheet["predecessors"]):
        return
    for row, line, start in zip(builder.rows, builder.lines, sheet["start"], strict=True):
        parent, remedy = row.get("parent"), "That link is left out, and its own dates hold."
        for other, code, what in (
            (parent, "linked-to-parent", f'"{parent}", which it is part of'),
            (row["id"], "linked-to-itself", "itself"),
        ):
            kept = tuple(link for link in row.get("after", ()) if link.predecessor != other)
            if start and len(kept) < len(row.get("after", ())):
                row["after"] = kept
                builder.warn(line, code, f"{described(row)} depends on {what}", remedy)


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


def name_by_rows_above(sheet: Sheet) -> None:
    """A chart names work once, and gives each of its spells or people a row. Each guessed name is noted."""
    builder, above, repeated = sheet.builder, "", []
    if sheet.mostly_dated and "id" not in sheet and "" in sheet["name"]:
        for row, line in zip(builder.rows, sheet.lines, strict=True):
            if above and not row["name"]:
                row["name"] = above
                repeated.append(line)
            above = row["name"]
    borrowed = sheet.name_offsets.keys() & compress(sheet.lines, sheet.timed()) if sheet.name_offsets else ()
    for source, lines in (("the text beside it", sorted(borrowed)), ("the name above it", repeated)):
        if lines:
            rows = listed_lines(lines)
            message = f'Where "{sheet.title("name")}" is empty, a task goes by {source} ({rows})'
            builder.note(
                lines[0], "guessed-name", message, "If it is no task, leave it out with --skip-rows."
            )


class _Outline:
    def __init__(self, values: Values) -> None:
        self._values, self._rows, self._timed = values, values.builder.rows, values.sheet.timed()
        index = {row["id"]: n for n, row in enumerate(self._rows)}
        self._parents = [index.get(row.get("parent")) for row in self._rows]
        self.children = Counter(parent for parent in self._parents if parent is not None)
        self._found: list[int] = []
        self._doubted: set[int] = set()
        self._days = days_of_rows(values)
        self._groups = side_groups(values.sheet)

    def nest(self, depths: Sequence[int]) -> None:
        """Within each summary so far, a row heads the deeper rows that follow it."""
        if len(set(depths)) < 2:
            return
        runs: dict[int, list[int]] = defaultdict(list)
        above: dict[int | None, list[int]] = defaultdict(list)
        # Where groups come before the first heading, they rank above the headings.
        first = next((n for n, (own, below) in enumerate(pairwise(depths)) if own < below), 0)
        groups = self._groups if sum(n <= first for n in self._groups) > 1 else set()
        for n, depth in enumerate(depths):
            stack = above[self._parents[n]]
            while stack and depths[stack[-1]] >= depth:
                stack.pop()
            if stack and n in groups and (stack[0] < n - 1 or stack[0] in groups):
                stack.clear()
            for heading in stack[-20:]:
                runs[heading].append(n)
            stack.append(n)
        runs = {n: below for n, below in runs.items() if n not in self.children}
        totals = {n for n, below in runs.items() if self._timed[n] and self._is_total(n, below)}
        # One bold task may span the next by chance.
        dated = sum(self._timed[n] and any(self._timed[m] for m in below) for n, below in runs.items())
        if 2 * len(totals) + (len(totals) > 1) <= dated:
            totals.clear()
        elif totals:  # the others were not kept up to date
            totals |= {
                n
                for n, below in runs.items()
                if self._overlaps(n, below)
                and (len(below) > 1 or (len(totals) > 1 and self._spans(n, below)))
            }
            starts = (n for n, below in runs.items() if len(self._days[n]) == 1 < len(below))
            totals |= {
                n for n in starts if "estimate" in self._rows[n] and self._days[n] == self._days[n + 1]
            }
        if 3 * sum(map(self._is_bare, runs)) > 2 * len(runs):  # the others show what such a row is
            totals |= {n for n, below in runs.items() if len(below) > 1 and self._starts_with(n, below)}
        self._doubted.update(n for n in runs if self._days[n] and any(self._days[m] for m in runs[n]))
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
        own, below = sheet.lines[n : n + 2]
        is_further_left = sheet.name_offsets.get(below, 0) < sheet.name_offsets.get(own, 0)
        is_bolder = sheet.name_style(below).bold > sheet.name_style(own).bold
        return is_further_left or (is_bolder and not _YEAR.fullmatch(sheet["name"][n]))

    def _adopt(self, heading: int, below: list[int]) -> None:
        self._found.append(heading)
        self.children[heading] = len(below)
        for n in below:
            self._parents[n], self._rows[n]["parent"] = heading, self._rows[heading]["id"]

    def _overlaps(self, heading: int, below: list[int]) -> bool:
        own, days = self._days[heading], [day for n in below for day in self._days[n]]
        return len(own) == 2 and bool(days) and own[0] <= min(days) < own[1]

    def _spans(self, heading: int, below: list[int]) -> bool:
        return all(day <= self._days[heading][1] for n in below for day in self._days[n])

    def _starts_with(self, heading: int, below: list[int]) -> bool:
        return self._overlaps(heading, below) and self._days[heading][:1] == self._days[below[0]][:1]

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
        elif all(len(self._days[n]) == 2 for n in below) and not self._values.sheet["predecessors"][heading]:
            return True  # among dated rows, a length alone places nothing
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
            heads = [n for n in heads if not _CLOSING.match(sheet["name"][n])]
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
            count = pluralize(
                len(found),
                "heading is the summary of the rows below it",
                "headings are the summaries of the rows below them",
            )
            builder.note(builder.lines[found[0]], "headings", f"{count}: {self._names(found)}")
        if kept := list(filter(self._looks_it, sorted(self._doubted - self.children.keys()))):
            message = f"A row whose dates do not span the rows set under it stays a task: {self._names(kept)}"
            remedy = "Is it only their summary? Then clear its dates."
            builder.note(builder.lines[kept[0]], "not-a-heading", message, remedy)

    def _looks_it(self, n: int) -> bool:
        """It is bolder than the next row, or is 2.1 above 2.1.1."""
        sheet = self._values.sheet
        own, below = (
            [
                found[1]
                for cell in sheet.cells_of(row)[: sheet.name_place + 1]
                if (found := NUMBERING.match(cell))
            ]
            for row in (n, n + 1)
        )
        is_bolder = sheet.name_style(sheet.lines[n]).bold > sheet.name_style(sheet.lines[n + 1]).bold
        return (is_bolder and (bool(self.children) or len(self._doubted) > 2)) or any(
            number.rpartition(".")[0] in own[:1] for number in below
        )

    def _names(self, rows: list[int]) -> str:
        return truncated_list([f'"{label(self._rows[n]["name"] or self._rows[n]["id"])[:40]}"' for n in rows])
