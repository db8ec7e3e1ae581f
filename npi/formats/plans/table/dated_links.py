"""Compares a typed table's links with its rows' own dates."""

from collections.abc import Iterator, Mapping
from datetime import date, datetime
from typing import NamedTuple

from npi.formats.plans.builder import PlanBuilder
from npi.formats.plans.table.lengths import Measure
from npi.formats.plans.table.row_names import listed_lines
from npi.model.formatting import pluralize
from npi.model.plan.duration import Duration
from npi.model.plan.links import Link

Ends = Mapping[str, tuple[date | None, date | None]]
"""Each row's typed start and finish, by id."""


class _Handover(NamedTuple):
    row: int
    link: Link
    start: date
    after_start: date
    after_finish: date


def fit_links(builder: PlanBuilder, ends: Ends, measure: Measure) -> None:
    """Many sheets start each row on the day that the one before it ends, and mean no delay by that."""
    handovers = list(_handovers(builder, ends))
    early = [
        each
        for each in handovers
        if each.start <= each.after_finish and measure(each.start, each.after_finish)
    ]
    same_day = [each for each in early if each.start == each.after_finish]
    # After a task of one day, the same day may only be a start that was never updated.
    on_purpose = sum(each.after_start < each.start == each.after_finish for each in handovers)
    next_day = sum(0 < (each.start - each.after_finish).days <= 3 for each in handovers)
    if same_day and 2 * on_purpose > next_day:
        for each in same_day:
            row, shorter = builder.rows[each.row], each.link._replace(lag=Duration(-1))
            row["after"] = tuple(shorter if link == each.link else link for link in row["after"])
        message = "on the last day of one that it depends on, so that link has a lag of -1d"
        _note(builder, same_day, "same-day-links", message, "If it should wait a day, start it later.")
        early = [each for each in early if each.start < each.after_finish]
    if early:
        remedy = "Should the sheet's dates hold instead? Then give --column predecessors=."
        _note(
            builder,
            early,
            "links-move-dates",
            "before one that it depends on is over, so it is moved",
            remedy,
        )


def _handovers(builder: PlanBuilder, ends: Ends) -> Iterator[_Handover]:
    """The plain finish-to-start links between tasks that have both of their days."""
    days = {
        row["id"]: (start, finish)
        for row in builder.rows
        for start, finish in [ends[row["id"]]]
        if start
        and finish
        and "kind" not in row
        and not isinstance(start, datetime)
        and not isinstance(finish, datetime)
    }
    for n, row in enumerate(builder.rows):
        for link in row.get("after", ()) if row["id"] in days else ():
            if link.predecessor in days and link == Link(link.predecessor):
                yield _Handover(n, link, days[row["id"]][0], *days[link.predecessor])


def _note(builder: PlanBuilder, handovers: list[_Handover], code: str, how: str, remedy: str) -> None:
    lines = sorted({builder.lines[each.row] for each in handovers})
    rows = "A row" if len(lines) == 1 else f"Each of {pluralize(len(lines), 'row')}"
    builder.note(lines[0], code, f"{rows} starts {how} ({listed_lines(lines)})", remedy)
