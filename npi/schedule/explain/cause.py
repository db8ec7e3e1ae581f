"""One reason for a date, and the reasons that a task's calendar gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

import numpy as np

from npi.model.base import name_key
from npi.model.formatting import format_date, pluralize, truncated_list
from npi.model.plan.calendar import public_holidays
from npi.model.plan.tasks import Constraint, Task
from npi.model.plan.worktime import Ints, WorkTime, day_number, wall_time
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.naming import minute

Namer = Callable[[Task], str]
Kind = Literal[
    "actual",
    "manual",
    "constraint",
    "deadline",
    "levelling_delay",
    "link",
    "servers",
    "child",
    "status_date",
    "plan_start",
    "plan_finish",
    "calendar",
]


@dataclass(frozen=True)
class Cause:
    kind: Kind
    text: str
    task_id: str | None = None
    """The other task that takes part."""
    spare_days: float | None = None
    """For a link: how much later the task starts than the link asks. Negative where a pin overrides it."""


def as_typed(moment: date) -> str:
    return minute(moment) if isinstance(moment, datetime) else f"{moment:%a} {format_date(moment)}"


def constraint_words(constraint: Constraint) -> str:
    words = constraint.type.replace("_", " ")
    return f"{words} {as_typed(constraint.date)}" if constraint.date else words


def calendar_causes(schedule: Schedule, node: int, since: int) -> Iterator[Cause]:
    network, task = schedule.network, schedule.tasks[node]
    if network.summary[node] or network.nodes.done[node]:
        return
    if network.is_elapsed(node):
        yield Cause("calendar", "It runs in elapsed time, through nights, weekends and holidays.")
        return
    worktime = network.calendar_of(node)
    name = f'the calendar "{task.calendar}"' if task.calendar else "the plan's calendar"
    if worktime is not network.office_calendar(node):
        name = f"the {'calendars' if task.people[1:] else 'calendar'} of {truncated_list(task.people)}"
    if task.estimate and schedule.durations[node]:
        yield Cause("calendar", f"Its estimate is {task.estimate} of working time on {name}.")
    start = int(schedule.dates.early_start[node])
    if start // 1440 - since // 1440 > 1 and not worktime.work_between(since, start):
        yield Cause("calendar", f"On {name}, work next resumes on {minute(wall_time(start))}.")
    days = range(since // 1440, (int(schedule.dates.early_finish[node]) - 1) // 1440 + 1)
    yield from _unusual_days(worktime, days)
    yield from _days_off(schedule, node, days)
    if node in network.shared.tasks:
        yield Cause("calendar", "Each works on their own calendar, and it finishes with the last of them.")
    for split in task.splits if not task.manual else ():
        yield Cause("calendar", f"It is split: after {split.after} of work it pauses for {split.pause}.")


def _days_off(schedule: Schedule, node: int, days: range) -> Iterator[Cause]:
    task = schedule.tasks[node]
    names = {name_key(name) for name in (task.calendar, *(() if task.manual else task.people)) if name}
    for each in schedule.network.plan.days_off if task.is_task else ():
        if (
            name_key(each.who) in names
            and day_number(each.first) < days.stop
            and day_number(each.until) >= days.start
        ):
            yield Cause("calendar", f"It allows for: {each.title}.")


def _unusual_days(worktime: WorkTime, days: range) -> Iterator[Cause]:
    if not days:
        return
    actual, usual = (_minutes_by_day(worktime, days, usual) for usual in (False, True))
    names = public_holidays(worktime.calendar, _date(days[0]).year, _date(days[-1]).year)
    for chosen, what in (
        ((actual == 0) & (usual > 0), ("day off", "days off")),
        ((actual > 0) & (actual != usual), ("day with other hours", "days with other hours")),
    ):
        dates = [_date(days[offset]) for offset in np.flatnonzero(chosen).tolist()]
        listed = [
            f"{format_date(each)} ({names[each]})" if each in names else format_date(each) for each in dates
        ]
        if listed:
            yield Cause(
                "calendar",
                f"Its dates allow for {pluralize(len(listed), *what)}: {truncated_list(listed, 10)}.",
            )


def _minutes_by_day(worktime: WorkTime, days: range, usual: bool) -> Ints:
    starts, ends = worktime.shifts(days, usual=usual)
    return np.bincount(starts // 1440 - days.start, ends - starts, len(days)).astype(np.int64)


def _date(day_number: int) -> date:
    return wall_time(day_number * 1440).date()


def manual_summary(summary: Task, name: Namer) -> Cause:
    assert summary.manual
    text = f"Its summary {name(summary)} is scheduled manually, to start on {as_typed(summary.manual.start)}."
    return Cause("manual", text, summary.id)
