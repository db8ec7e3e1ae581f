"""What a task's assignments say of its dates: who works on it until when, its splits, and when it resumes.

MS Project's `Duration` counts the time in which anyone works. It leaves out splits, unless the task has a
fixed duration. Where people's calendars differ it is itself a result, so the estimate comes from their work.
"""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from npi.formats.plans.builder import PlanBuilder, Row
from npi.formats.plans.mspdi.records import BadValueError, Record
from npi.formats.plans.mspdi.resources import Resources
from npi.model.base import name_key
from npi.model.plan.duration import MAX_YEARS, Duration
from npi.model.plan.resources import Assignment, ResourceCalendar, Split
from npi.model.plan.staffing import ELAPSED_CALENDAR, Staffing
from npi.model.plan.tasks import Plan
from npi.model.plan.worktime import WorkTime, wall_minutes

_FIXED_DURATION = 1
_CONTOURS = {1: 0.6, 2: 0.6, 3: 0.5, 4: 0.5, 5: 0.5, 6: 0.5, 7: 0.7}
"""The mean of the units over a built-in contour, such as a bell, as a share of their peak."""
_ROUNDING = 2
"""Minutes. MS Project counts in tenths of one."""

_Span = tuple[int, int]
"""Working minutes from where the task's remaining work begins."""


class _Work(NamedTuple):
    """What is left of one assignment."""

    name: str
    calendar: int
    spans: list[_Span]

    @property
    def end(self) -> int:
        return self.spans[-1][1] if self.spans else 0


def read_assignments(builder: PlanBuilder, resources: Resources, tasks: Sequence[tuple[Record, Row]]) -> None:
    """Completes the rows of those detail tasks, and the plan's resource calendars."""
    as_the_project = list(builder.settings.get("resource_calendars", ()))  # as npi exported them
    if not as_the_project:
        # On a task that has a calendar of its own, even the project's hours limit a person.
        on_own = (task for task, row in tasks if "calendar" in row and not _ignores_calendars(task))
        as_the_project = [name for task in on_own for name in resources.names(task)]
    calendars = dict.fromkeys(as_the_project, ResourceCalendar()) | resources.calendars
    builder.settings["resource_calendars"] = calendars
    plan = Plan(start=builder.options.today).model_copy(update=builder.settings)
    reader = _Reader(plan, resources)
    for task, row in tasks:
        reader.complete(task, row)


def _ignores_calendars(task: Record) -> bool:
    return task.flag("IgnoreResourceCalendar") and task.number("CalendarUID", -1) >= 0


class _Reader:
    def __init__(self, plan: Plan, resources: Resources) -> None:
        self._staffing, self._resources, self._per_day = Staffing(plan), resources, plan.minutes_per_day
        self._with_calendars = set(map(name_key, plan.resource_calendars))

    def complete(self, task: Record, row: Row) -> None:
        estimate, until = row.get("estimate"), dict[str, int]()
        from_npi = "assignments" in row or "splits" in row
        if estimate and estimate.amount and "manual" not in row and "actual_finish" not in row:
            works = [self._work(task, row, *each) for each in self._resources.assigned(task)]
            self._read_resume(task, row, works)
            until = {} if from_npi else self._read_spans(task, row, works)
        if not from_npi:
            self._read_people(task, row, until)

    def _read_people(self, task: Record, row: Row, until: dict[str, int]) -> None:
        names, owner = self._resources.names(task), row.get("owner")
        has_calendar = any(name_key(name) in self._with_calendars for name in (*names, owner or ""))
        if has_calendar and (_ignores_calendars(task) or not names):
            row["assignments"] = ()
        elif len(names) > 1 or (has_calendar and names != [owner]):
            row["assignments"] = tuple(
                Assignment(who=name, until=self._length(until[name]) if name in until else None)
                for name in names
            )

    def _calendar(self, task: Record, row: Row, name: str) -> int:
        if row["estimate"].elapsed:
            return ELAPSED_CALENDAR
        return self._staffing.calendar_of(name, row.get("calendar"), _ignores_calendars(task))

    def _work(self, task: Record, row: Row, name: str, assignment: Record) -> _Work:
        calendar, started = self._calendar(task, row, name), "actual_start" in row
        worktime, resume = self._staffing.calendars[calendar], task.moment("Resume") if started else None
        begin = round((assignment.number("Delay") + assignment.number("LevelingDelay")) / 10)
        begin = 0 if assignment.minutes("ActualWork") else max(0, begin - _done(task, row))
        dated = [(each.moment("Start"), each.moment("Finish")) for each in assignment.all("TimephasedData")]
        if periods := sorted((start, finish) for start, finish in dated if start and finish):
            origin = resume if resume and resume < periods[0][0] else periods[0][0]
            begin = 0 if resume else begin
            spans = [
                (begin + _between(worktime, origin, a), begin + _between(worktime, origin, b))
                for a, b in periods
            ]
        else:
            spans = [(begin, begin + _time_needed(assignment, started))]
        if spans[-1][1] > MAX_YEARS * 365 * self._per_day:
            raise BadValueError(f"Its work, units and delay give it over {MAX_YEARS} years", assignment.line)
        return _Work(name, calendar, _joined(spans))

    def _read_resume(self, task: Record, row: Row, works: list[_Work]) -> None:
        start, resume, left = (
            row.get("actual_start"),
            task.moment("Resume"),
            task.minutes("RemainingDuration"),
        )
        if not (start and resume and left) or resume <= start:
            return
        calendars = {work.calendar for work in works} or {self._calendar(task, row, "")}
        pause = _between(self._staffing.calendars[min(calendars)], start, resume) - _done(task, row)
        if len(calendars) > 1 or pause > _ROUNDING:
            row["resume"] = resume
        if len(calendars) == 1 and _ROUNDING < pause < left and task.number("Type") == _FIXED_DURATION:
            self._set_left(task, row, left - pause)

    def _read_spans(self, task: Record, row: Row, works: list[_Work]) -> dict[str, int]:
        """Sets the splits, and gives the end of each part that ends before the task."""
        spans, done = _joined([span for work in works for span in work.spans]), _done(task, row)
        left, worked = row["estimate"].minutes(self._per_day) - done, _total(spans)
        if not spans:
            return {}
        if len({work.calendar for work in works}) > 1:
            lengths = [_total(work.spans) for work in works]
            if not max(lengths) - _ROUNDING <= left <= sum(lengths) + _ROUNDING:
                return {}
            if abs(worked - left) > _ROUNDING:
                self._set_left(task, row, worked)
        elif abs(worked - left) > _ROUNDING:
            return {}  # the duration holds the splits, or the work is spread in a way that the file omits
        splits, after, reached = [], done, 0
        for begin, end in spans:
            if begin - reached > _ROUNDING and (reached or "resume" not in row):
                splits.append(Split(after=self._length(after), pause=self._length(begin - reached)))
            after, reached = after + end - begin, end
        if splits:
            row["splits"] = tuple(splits)
        last = {work.name: work.end for work in sorted(works, key=lambda work: work.end)}
        return {name: done + end for name, end in last.items() if end < reached - _ROUNDING}

    def _set_left(self, task: Record, row: Row, minutes: int) -> None:
        elapsed = row["estimate"].elapsed
        row["estimate"] = Duration.of_minutes(_done(task, row) + minutes, self._per_day, elapsed)
        if "actual_start" in row:
            row["remaining"] = Duration.of_minutes(minutes, self._per_day, elapsed)

    def _length(self, minutes: int) -> Duration:
        return Duration.of_minutes(minutes, self._per_day)


def _done(task: Record, row: Row) -> int:
    whole, left = task.minutes("Duration") or 0, task.minutes("RemainingDuration")
    return max(0, whole - left) if "actual_start" in row and left is not None else 0


def _between(worktime: WorkTime, start: date, finish: date) -> int:
    return int(worktime.work_between(wall_minutes(start), wall_minutes(finish)))


def _time_needed(assignment: Record, started: bool) -> int:
    """Overtime takes no time."""
    which = "Remaining" if started else ""
    work = (assignment.seconds(f"{which}Work") or 0) - (assignment.seconds(f"{which}OvertimeWork") or 0)
    units = assignment.fraction("Units", 1) * _CONTOURS.get(assignment.number("WorkContour"), 1)
    return round(work / 60 / units) if work > 0 and units > 1e-6 else 0


def _joined(spans: list[_Span]) -> list[_Span]:
    joined: list[_Span] = []
    for begin, end in sorted(span for span in spans if span[0] < span[1]):
        if joined and begin <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((begin, end))
    return joined


def _total(spans: list[_Span]) -> int:
    return sum(end - begin for begin, end in spans)
