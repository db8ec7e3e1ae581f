"""Gives each row its parent: from a column that names it, a level, an outline number or an indent."""

import unicodedata
from collections import Counter
from functools import partial
from itertools import pairwise
from statistics import median_low

from npi.formats.plans.builder import PlanBuilder, Row, described
from npi.formats.plans.outline import nest_by_depth
from npi.formats.plans.table import cells
from npi.formats.plans.table.dialects import GANTT_PROJECT
from npi.formats.plans.table.lookup import Lookup
from npi.formats.plans.table.sheet import Sheet
from npi.formats.plans.table.values import Values

_SPACES_PER_LEVEL = 3
"""In names that are copied from MS Project."""


def read_hierarchy(values: Values, lookup: Lookup) -> None:
    builder, sheet = values.builder, values.sheet
    if "parent" in sheet and any(sheet["parent"]):
        _by_name(builder, sheet, lookup)
    elif "outline_level" in sheet:
        levels = values.of(
            "outline_level", partial(cells.whole_number, numbers=values.numbers("outline_level"))
        )
        top = min((level for level in levels if level is not None), default=0)
        nest_by_depth(builder.rows, (top if level is None else level for level in levels))
    elif "outline_number" in sheet:
        _by_number(values)
    elif (indents := sheet.table.grid.indents) and "name" in sheet:
        depths = [indents.get((line, sheet.name_place), 0) for line in sheet.lines]
        if sheet.mostly_dated:
            depths = _beside_their_task(_as_meant(sheet, depths), sheet.timed())
        nest_by_depth(builder.rows, depths)
    elif "name" in sheet and not sheet.mostly_dated and any(spaces := sheet.leading_spaces("name")):
        _by_spaces(values, spaces)
    elif "id" in sheet and "duration" in sheet and "" in sheet["duration"]:
        _by_dotted_ids(builder, sheet)
    if values.dialect.loose_hierarchy:
        _lift_out_of_cycles(builder)


def _as_meant(sheet: Sheet, depths: list[int]) -> list[int]:
    """A heading that was typed over a task keeps that task's indent, and an inserted row may have none."""
    timed, spaces, outer = sheet.timed(), sheet.leading_spaces("name"), 0
    for n in (n for n, depth in enumerate(depths) if not depth):
        if n and depths[n - 1] and spaces[n] > outer + 1:  # spaces stand in for the indent
            depths[n] = depths[n - 1]
        else:
            outer = spaces[n]
    bold = sheet.bold()
    headings = [n for n, is_bold in enumerate(bold[:-1]) if is_bold and not timed[n]]
    usual = median_low([depths[n] for n in headings] or [0])
    for before, n in pairwise(headings):
        if timed[n - 1] and depths[before] == usual < depths[n] == depths[n - 1] >= depths[n + 1]:
            depths[n] = usual
    for n, name in enumerate(sheet["name"]):
        could_be_task = bold[n] <= timed[n] and depths[n + 1 : n + 2] > [usual]
        is_inserted = depths[n] < usual and n > headings[0] and could_be_task
        if n and (not name or is_inserted):
            depths[n] = depths[n - 1] + (not timed[n - 1])
    return _by_their_colours(sheet, depths)


def _by_their_colours(sheet: Sheet, depths: list[int]) -> list[int]:
    """Where each heading has a colour of its own, so has one that was typed over an indented task."""
    fills = [sheet.name_style(line).fill for line in sheet.lines]
    uses, top = Counter(fills), min(depths, default=0)
    first = {fill: n for n, fill in reversed(list(enumerate(fills)))}
    own = [
        n for n, (fill, below) in enumerate(pairwise(fills)) if fill and uses[fill] == 1 and first[below] > n
    ]
    headings = [n for n in range(len(depths) - 1) if depths[n] == top < depths[n + 1]]
    if len(headings) > 1 and set(own).issuperset(headings):
        for n in own:
            if depths[n] == depths[n + 1] == depths[headings[0] + 1] and depths[n - 1] > top:
                depths[n] = top
    return depths


def _beside_their_task(depths: list[int], timed: list[bool]) -> list[int]:
    """A task would lose its own dates as the summary of rows that have none."""
    rows = [n for n, has_dates in enumerate(timed) if has_dates]
    for row, following in pairwise([*rows, len(depths)]):
        if following == len(depths) or min(depths[row + 1 : following + 1]) <= depths[row]:
            for n in range(row + 1, following):
                if depths[n] <= depths[row]:
                    break
                depths[n] = depths[row]
    return depths


def _by_name(builder: PlanBuilder, sheet: Sheet, lookup: Lookup) -> None:
    for n, (row, cell) in enumerate(zip(builder.rows, sheet["parent"], strict=True)):
        if cell.casefold() in cells.PLACEHOLDERS and cell not in lookup.row_of:
            continue
        if parent := next(filter(None, (lookup.nearest(name, n) for name in cell.splitlines())), None):
            row["parent"] = parent
        elif cell:
            _report_unknown_parent(builder, row, sheet.lines[n], cell.splitlines()[0])


def _by_number(values: Values) -> None:
    builder, outline = values.builder, values.sheet["outline_number"]
    # A spreadsheet takes 2.3 for a number, and may save it as 2,3.
    respelled = (unicodedata.normalize("NFKC", number).replace(",", ".") for number in outline)
    numbers = [number.removesuffix(".0").rstrip(".") for number in respelled]
    id_of = {number: row["id"] for number, row in zip(numbers, builder.rows, strict=True) if number}
    above, timed = "", values.sheet.timed()
    for n, (number, row, line) in enumerate(zip(numbers, builder.rows, builder.lines, strict=True)):
        # A template's formula gives 0.1 after a blank row.
        is_broken = number.startswith("0.") and "0" not in id_of and n and line > builder.lines[n - 1] + 1
        is_numbered = number and not is_broken
        if is_numbered or not (values.sheet.mostly_dated and timed[n]):  # else it stays beside the row above
            above = number.rpartition(".")[0]
        if above in id_of:
            row["parent"] = id_of[above]
        elif above and values.dialect is GANTT_PROJECT:  # others may number tasks 2.1 and 2.2 with no row 2
            _report_unknown_parent(builder, row, line, above)


def _report_unknown_parent(builder: PlanBuilder, row: Row, line: int, parent: str) -> None:
    message = f'{described(row)} is part of "{parent}", which is not in the plan'
    remedy = "It stands on its own." if builder.exported else "Add it, or clear the cell."
    builder.fault(line, "unknown-parent", message, remedy)


def _by_spaces(values: Values, spaces: list[int]) -> None:
    """A stray space must not turn the row above into a summary, which would lose its estimate."""
    rows = values.builder.rows
    parents = (row for row, depth, below in zip(rows, spaces, spaces[1:], strict=False) if below > depth)
    as_ms_project = values.dialect.schedules and all(depth % _SPACES_PER_LEVEL == 0 for depth in spaces)
    if as_ms_project or not (values.builder.exported or any("estimate" in row for row in parents)):
        nest_by_depth(rows, spaces)


def _by_dotted_ids(builder: PlanBuilder, sheet: Sheet) -> None:
    """A row `2` with no estimate is the summary of `2.1` and `2.2`."""
    headings = {row["id"] for row, cell in zip(builder.rows, sheet["duration"], strict=True) if not cell}
    for row in builder.rows:
        if (parent := row["id"].rpartition(".")[0]) in headings:
            row["parent"] = parent


def _lift_out_of_cycles(builder: PlanBuilder) -> None:
    """A story may block its own epic. The link is kept, and the story leaves the epic."""
    if not (any("parent" in row for row in builder.rows) and any(row.get("after") for row in builder.rows)):
        return
    import networkx as nx

    graph: nx.DiGraph[tuple[str, str]] = nx.DiGraph()
    for row in builder.rows:
        start, finish = (row["id"], "start"), (row["id"], "finish")
        graph.add_edge(start, finish)
        graph.add_edges_from(((link.predecessor, "finish"), start) for link in row.get("after", ()))
        if parent := row.get("parent"):
            graph.add_edges_from((((parent, "start"), start), (finish, (parent, "finish"))))
    knot = {node: n for n, nodes in enumerate(nx.strongly_connected_components(graph)) for node in nodes}
    for row, line in zip(builder.rows, builder.lines, strict=True):
        if "parent" in row and any(
            knot[row["id"], end] == knot[row["parent"], end] for end in ("start", "finish")
        ):
            message = f'{described(row)} is both part of "{row.pop("parent")}" and linked before or after it'
            builder.warn(line, "linked-to-parent", message, "The link is kept, and it stands on its own.")
