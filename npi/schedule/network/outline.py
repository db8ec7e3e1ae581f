"""Each task's parent, calendar and links as arrays. A later version of the plan reads only what changed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, repeat
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from npi.model.plan.duration import ZERO
from npi.model.plan.links import Link
from npi.model.plan.positions import moved_positions
from npi.model.plan.staffing import PROJECT_CALENDAR, calendar_numbers
from npi.model.plan.tasks import Plan, Task
from npi.model.plan.worktime import Ints
from npi.schedule.network.network import Flags

NO_PARENT, ABSENT = -1, -2
"""ABSENT stands for a task that is inactive or unknown."""


class LinkColumns(NamedTuple):
    """A row for each link, in the order of the tasks that hold them."""

    source: Ints
    from_finish: Flags
    to_finish: Flags
    has_lag: Flags
    minutes: Ints
    elapsed: Flags
    share: NDArray[np.float64]


@dataclass(frozen=True)
class Outline:
    index: Mapping[str, int]
    parent: Ints
    office: Ints
    """Each task's working calendar, even if it runs in elapsed time."""
    has_delay: Ints
    link_count: Ints
    links: LinkColumns

    @property
    def link_holders(self) -> Ints:
        return np.repeat(np.arange(len(self.link_count)), self.link_count)

    @property
    def first_link(self) -> Ints:
        return np.cumsum(self.link_count) - self.link_count


def ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, dtype=np.int64)


def read_outline(plan: Plan, tasks: Sequence[Task], index: Mapping[str, int] | None = None) -> Outline:
    """`index` is that of the whole plan, if these are only some of its active tasks."""
    read = attrgetter("id", "parent", "calendar", "levelling_delay", "after")
    ids, parents, calendars, delays, held = zip(*map(read, tasks), strict=True) if tasks else [()] * 5
    index = dict(zip(ids, count())) if index is None else index
    parent = ints(map(index.get, parents, repeat(ABSENT)))
    parent[~np.fromiter(map(bool, parents), dtype=np.bool_)] = NO_PARENT
    office = ints(map(calendar_numbers(plan).get, calendars, repeat(PROJECT_CALENDAR)))
    links = _link_columns(list(chain.from_iterable(held)), index, plan.minutes_per_day)
    has_delay = ints(map(bool, delays)) if any(delays) else np.zeros_like(office)
    return Outline(index, parent, office, has_delay, ints(map(len, held)), links)


def patch_outline(like: Outline, plan: Plan, tasks: Sequence[Task], was: Ints, changed: list[int]) -> Outline:
    """`was` is each task's position in `like`, or -1. The `changed` tasks include the new ones."""
    index, parent, links = like.index, like.parent, like.links
    if not np.array_equal(was, np.arange(len(parent))):
        index = moved_positions(index, was, {tasks[n].id: n for n in np.flatnonzero(was < 0).tolist()})
        now = np.append(np.full(len(parent), ABSENT), [ABSENT, NO_PARENT])  # so that these two stay as is
        now[was[was >= 0]] = np.flatnonzero(was >= 0)
        parent, links = now[parent], links._replace(source=now[links.source])
    # A task that names an absent one is read again too, since that one may now be there.
    names_absent, first_link = parent == ABSENT, like.first_link
    names_absent[first_link.searchsorted(np.flatnonzero(links.source == ABSENT), side="right") - 1] = True
    again = names_absent[was]
    again[changed] = True
    numbers = np.flatnonzero(again)
    read = read_outline(plan, [tasks[number] for number in numbers.tolist()], index)

    def by_task(old: Ints, new: Ints) -> Ints:
        column = old[was]
        column[numbers] = new
        return column

    link_count = by_task(like.link_count, read.link_count)
    runs = _runs(by_task(first_link, len(links.source) + read.first_link), link_count, len(links.source))
    links = LinkColumns._make(
        np.concatenate([pair[0][:0], *(pair[is_new][rows] for is_new, rows in runs)])
        for pair in zip(links, read.links, strict=True)
    )
    office, has_delay = by_task(like.office, read.office), by_task(like.has_delay, read.has_delay)
    return Outline(index, by_task(parent, read.parent), office, has_delay, link_count, links)


def _runs(first: Ints, counts: Ints, old_rows: int) -> list[tuple[bool, slice]]:
    """Joins neighbouring stretches of rows. Those from `old_rows` on are new, and are counted from there."""
    first, ends = first[counts > 0], (first + counts)[counts > 0]
    begins_run = (first != np.append(-1, ends[:-1])) | (first == old_rows)
    spans = zip(first[begins_run].tolist(), ends[np.roll(begins_run, -1)].tolist(), strict=True)
    return [
        (True, slice(a - old_rows, b - old_rows)) if a >= old_rows else (False, slice(a, b)) for a, b in spans
    ]


def _link_columns(links: Sequence[Link], index: Mapping[str, int], minutes_per_day: int) -> LinkColumns:
    source = ints(map(index.get, map(itemgetter(0), links), repeat(ABSENT)))
    types = (np.bool_, np.bool_, np.bool_, np.int64, np.bool_, np.float64)
    columns = LinkColumns._make([source, *(np.zeros(len(links), each) for each in types)])
    columns.from_finish[:] = True
    others = [
        n for n, (_, kind, lag, _) in enumerate(links) if kind != "FS" or (lag is not ZERO and lag.amount)
    ]
    rows = []
    for _, kind, lag, _ in map(links.__getitem__, others):
        share = lag.amount / 100 if lag.unit == "%" else 0
        minutes = lag.minutes(minutes_per_day) if lag.amount and not share else 0
        rows.append((kind[0] == "F", kind[1] == "F", bool(lag.amount), minutes, lag.elapsed, share))
    for column, values in zip(columns[1:], zip(*rows, strict=True), strict=False):
        column[others] = values
    return columns
