"""Writes the resources and assignments from which MS Project computes the dates that npi does."""

from collections.abc import Iterator, Mapping
from itertools import count

from npi.formats.plan_export import Export
from npi.formats.plans.mspdi.elements import calendar_element, element, span
from npi.model.base import name_key
from npi.model.plan.resources import Assignment, DaysOff, ResourceCalendar
from npi.model.plan.staffing import ELAPSED_CALENDAR, Staffing, is_elapsed
from npi.model.plan.tasks import Task
from npi.model.plan.worktime import GAP, NEVER, wall_minutes, wall_time

_NOBODY, _EDITED_CONTOUR, _REMAINING_WORK, _BY_DAY = -65535, 8, 1, 2


class ResourceWriter:
    """An owner who has neither a calendar nor days off stays in the custom field alone."""

    def __init__(
        self, export: Export, task_uids: Mapping[str, int], calendar_uids: Mapping[str, int]
    ) -> None:
        self._export, self._task_uids, self._calendar_uids = export, task_uids, calendar_uids
        self._staffing = Staffing(program := export.program)
        self._own = {name_key(name): each for name, each in program.resource_calendars.items()}
        summaries = {task.parent for task in program.tasks}
        self._tasks = [
            task
            for task in export.rows
            if task.is_task and task.id not in summaries and self._is_needed(task)
        ]
        self._people: dict[str, tuple[int, str]] = {}
        for name in (*program.resource_calendars, *(name for task in self._tasks for name in task.people)):
            self._people.setdefault(name_key(name), (len(self._people) + 1, name))
        self._last_calendar = len(calendar_uids) + 1

    def days_off(self, name: str) -> list[DaysOff]:
        return self._staffing.days_off(name)

    def are_ignored(self, task: Task) -> bool:
        """MS Project would otherwise limit the task's own calendar to its people's office hours."""
        if task.assignments == ():
            return True
        with_calendars = any(name_key(name) in self._own for name in task.people)
        return bool(task.calendar) and self._is_needed(task) and not with_calendars

    def calendars(self) -> Iterator[str]:
        for key, (uid, name) in self._people.items():
            own = self._own.get(key, ResourceCalendar())
            base = self._calendar_uids.get(own.base or "", 1)
            yield calendar_element(
                self._last_calendar + uid, name, own.week, own.exceptions, self.days_off(name), base
            )

    def sections(self) -> Iterator[str]:
        resources = [
            element("Resource", UID=uid, ID=uid, Name=name, Type=1, CalendarUID=self._last_calendar + uid)
            for uid, name in self._people.values()
        ]
        uids = count(1)
        assignments = [
            self._assignment(next(uids), task, each) for task in self._tasks for each in _assigned(task)
        ]
        for tag, children in (("Resources", resources), ("Assignments", assignments)):
            yield element(tag, *children) if children else ""

    def _is_needed(self, task: Task) -> bool:
        matters = task.owner and (name_key(task.owner) in self._own or self.days_off(task.owner))
        return bool(task.assignments or task.splits or matters)

    def _assignment(self, uid: int, task: Task, assigned: Assignment | None) -> str:
        per_day = self._export.program.minutes_per_day
        spans = _spans(task, assigned, per_day)
        work, left = sum(end - begin for begin, end in spans), _left(task, per_day)
        done = min(work, (task.estimate.minutes(per_day) if task.estimate else 0) - left)
        periods = list(self._periods(uid, task, assigned, spans))
        return element(
            "Assignment",
            *periods,
            UID=uid,
            TaskUID=self._task_uids[task.id],
            ResourceUID=self._people[name_key(assigned.who)][0] if assigned else _NOBODY,
            ActualWork=span(done) if done > 0 else None,
            RemainingWork=span(work - max(0, done)),
            Units=1,
            Work=span(work),
            WorkContour=_EDITED_CONTOUR if periods else None,
        )

    def _periods(
        self, uid: int, task: Task, assigned: Assignment | None, spans: list[tuple[int, int]]
    ) -> Iterator[str]:
        """MS Project holds a split only as a gap in the dates of the work."""
        if not task.splits or task.actual_start or not (computed := self._export.computed.get(task.id)):
            return
        number = self._staffing.calendar_of(
            assigned.who if assigned else "", task.calendar, task.assignments == ()
        )
        worktime = self._staffing.calendars[ELAPSED_CALENDAR if is_elapsed(task) else number]
        start = wall_minutes(computed.start)
        for begin, end in spans:
            first = worktime.wall(worktime.tick(worktime.after_work(start, begin)) | GAP)
            yield element(
                "TimephasedData",
                Type=_REMAINING_WORK,
                UID=uid,
                Start=wall_time(first),
                Finish=wall_time(worktime.after_work(start, end)),
                Unit=_BY_DAY,
                Value=span(end - begin),
            )


def _assigned(task: Task) -> tuple[Assignment | None, ...]:
    return task.assignments or (Assignment(who=task.owner) if task.owner else None,)


def _left(task: Task, per_day: int) -> int:
    if task.finished or not task.estimate:
        return 0
    by_percent = round(task.estimate.minutes(per_day) * (1 - (task.percent_complete or 0) / 100))
    return task.remaining.minutes(per_day) if task.remaining and task.actual_start else by_percent


def _spans(task: Task, assigned: Assignment | None, per_day: int) -> list[tuple[int, int]]:
    until = assigned.until.minutes(per_day) if assigned and assigned.until else NEVER
    return [(begin, min(end, until)) for begin, end in task.work_spans(per_day) if begin < until]
