"""Writes MS Project XML."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from typing import Any
from xml.sax.saxutils import escape

from npi.formats.plan_export import Export, storable
from npi.formats.plans.embedded_settings import settings_text
from npi.formats.plans.mspdi.codes import (
    CONSTRAINTS,
    DAY_TYPES,
    DETAILS,
    LINK_TYPES,
    NAMESPACE,
    OWN_FIELDS,
    SETTINGS_NOTE,
    UNIT_FORMATS,
    nearest_priority,
)
from npi.model.plan.calendar import Calendar, clock_time, shift_minutes
from npi.model.plan.duration import ZERO, Duration
from npi.model.plan.links import Link
from npi.model.plan.tasks import Constraint, Task

_FIELD_IDS = {key: 188743731 + 3 * number for number, key in enumerate(OWN_FIELDS)}  # Text1, Text2...
_LINK_CODES = {kind: code for code, kind in LINK_TYPES.items()}
_CONSTRAINT_CODES = {kind: code for code, kind in CONSTRAINTS.items()}

_Hours = tuple[str, ...]


def write_mspdi(export: Export) -> bytes:
    project = _Writer(export).project().replace("<Project>", f'<Project xmlns="{NAMESPACE}">', 1)
    return f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n{project}'.encode()


class _Writer:
    def __init__(self, export: Export) -> None:
        self.export, self.program, self.outline = export, export.program, list(export.outline())
        self.per_day = self.program.minutes_per_day
        self.ids_are_uids = all(re.fullmatch("[1-9][0-9]{0,8}", task.id) for task in export.rows)
        self.tasks = {task.id: task for task in export.rows}
        self.uids = {
            task.id: int(task.id) if self.ids_are_uids else n for n, task in enumerate(export.rows, 1)
        }
        self.calendar_uids = {name: uid for uid, name in enumerate(self.program.calendars, start=2)}
        self.summaries = {task.parent for task in export.rows}

    def project(self) -> str:
        export, program = self.export, self.program
        fields = (
            element("ExtendedAttribute", FieldID=_FIELD_IDS[key], FieldName=f"Text{n}", Alias=alias)
            for n, (key, alias) in enumerate(OWN_FIELDS.items(), start=1)
        )
        tasks = (self._task(row, task, depth + 1) for row, (task, depth) in enumerate(self.outline, start=1))
        return element(
            "Project",
            element("ExtendedAttributes", *fields),
            element("Calendars", *self._calendars()),
            element("Tasks", self._project_summary(), *tasks),
            SaveVersion=14,
            Title=program.name or None,
            ScheduleFromStart=True,
            StartDate=export.as_start(program.start, None),
            FinishDate=max((each.finish for each in export.computed.values()), default=None),
            CriticalSlackLimit=int(program.critical_float_days),
            CalendarUID=1,
            MinutesPerDay=self.per_day,
            MinutesPerWeek=5 * self.per_day,
            DaysPerMonth=20,
            HonorConstraints=True,
            StatusDate=export.status_date and export.as_start(export.status_date, None),
            NewTasksAreManual=False,
        )

    def _calendars(self) -> Iterator[str]:
        named = self.program.calendars
        calendars = [(1, "Project calendar" if "Standard" in named else "Standard", self.program.calendar)]
        calendars += ((uid, name, named[name]) for name, uid in self.calendar_uids.items())
        for uid, name, calendar in calendars:
            yield calendar_element(uid, name, calendar, self.export.public_holidays(calendar))

    def _project_summary(self) -> str:
        fractional = ["critical_float_days"] if self.program.critical_float_days % 1 else []
        settings = settings_text(self.export, ["servers", *fractional])
        values = {"UID": 0, "ID": 0, "Name": self.program.title, "OutlineLevel": 0, "Summary": True}
        return element("Task", **values, Notes=SETTINGS_NOTE + settings)

    def _task(self, row: int, task: Task, level: int) -> str:
        if task.promised and not task.constraint:  # so that MS Project computes the same date
            held = Constraint(type="finish_no_earlier_than", date=task.promised)
            task = task.model_copy(update={"constraint": held})
        computed, constraint = self.export.computed.get(task.id), task.constraint
        start, finish = (computed.start, computed.finish) if computed else (None, None)
        if task.manual:
            start, finish = self._start(task, task.manual.start), self._finish(task, task.manual.finish)
        estimate = None if task.id in self.summaries else task.estimate
        spanned = computed.working_minutes if computed else 0
        minutes = estimate.minutes(self.per_day) if estimate else spanned
        baseline = self._finish(task, task.baseline_finish)
        return element(
            "Task",
            *map(self._link, task.after),
            *self._custom_fields(task),
            element("Baseline", Number=0, Finish=baseline) if baseline else "",
            UID=self.uids[task.id],
            ID=row,
            Name=task.name or None,
            Active=task.active,
            Manual=bool(task.manual),
            OutlineLevel=level,
            Priority=nearest_priority(task.priority),
            Start=start,
            Finish=finish,
            Duration=span(minutes),
            DurationFormat=_unit_format(estimate or ZERO),
            Milestone=task.kind != "task",
            Summary=task.id in self.summaries,
            Critical=computed and computed.critical,
            TotalSlack=computed and round(computed.total_float_days * self.per_day * 10),
            **self._progress(task, minutes),
            ConstraintType=_CONSTRAINT_CODES[constraint.type] if constraint else 0,
            CalendarUID=self.calendar_uids.get(task.calendar or "", -1),
            ConstraintDate=self._constraint_date(task),
            Deadline=self._finish(task, task.deadline),
            Notes=task.notes or None,
        )

    def _constraint_date(self, task: Task) -> datetime | None:
        if not task.constraint:
            return None
        with_time = self._start if task.constraint.on_start else self._finish
        return with_time(task, task.constraint.date)

    def _progress(self, task: Task, minutes: int) -> dict[str, object]:
        percent = 100 if task.finished else task.percent_complete or 0
        remaining = round(minutes * (1 - percent / 100))
        if task.remaining and task.actual_start and not task.finished:
            remaining = task.remaining.minutes(self.per_day)
        return {
            "PercentComplete": int(percent),
            "ActualStart": self._start(task, task.actual_start),
            "ActualFinish": self._finish(task, task.actual_finish),
            "ActualDuration": span(max(0, minutes - remaining)),
            "RemainingDuration": span(remaining),
        }

    def _link(self, link: Link) -> str:
        lag, estimate = link.lag, self.tasks[link.predecessor].estimate
        if lag.unit == "%" and lag.amount % 1 and estimate:  # MS Project has only whole percents
            minutes = round(estimate.minutes(self.per_day) * lag.amount / 100)
            lag = Duration.of_minutes(minutes, self.per_day, lag.elapsed or estimate.elapsed)
        return element(
            "PredecessorLink",
            PredecessorUID=self.uids[link.predecessor],
            Type=_LINK_CODES[link.type],
            LinkLag=round(lag.amount) if lag.unit == "%" else 10 * lag.minutes(self.per_day),
            LagFormat=_unit_format(lag),
        )

    def _custom_fields(self, task: Task) -> Iterator[str]:
        fits_ms_project = {
            "kind": task.kind in ("task", "milestone"),
            "remaining": bool(task.actual_start),
            "priority": task.priority == nearest_priority(task.priority),
            "percent_complete": task.finished or not (task.percent_complete or 0) % 1,
        }
        keys = {key for key in DETAILS if not fits_ms_project.get(key)}
        details = task.model_dump(mode="json", include=keys, exclude_defaults=True)
        values: dict[str, Any] = vars(task) | {"details": details and json.dumps(details)}
        for key, field_id in _FIELD_IDS.items():
            if values[key] and not (key == "id" and self.ids_are_uids):
                yield element("ExtendedAttribute", FieldID=field_id, Value=values[key])

    def _start(self, task: Task, moment: date | None) -> datetime | None:
        return self.export.as_start(moment, task.calendar) if moment else None

    def _finish(self, task: Task, moment: date | None) -> datetime | None:
        return self.export.as_finish(moment, task.calendar) if moment else None


def _unit_format(length: Duration) -> int:
    return UNIT_FORMATS[length.unit] + length.elapsed


def element(tag: str, *children: str, **values: object) -> str:
    """Its values in their order, which MS Project insists on, and then its children. None is left out."""
    inner = "".join(f"<{key}>{_text(value)}</{key}>" for key, value in values.items() if value is not None)
    return f"<{tag}>{inner}{''.join(children)}</{tag}>\n"


def span(minutes: int) -> str:
    return f"PT{minutes // 60}H{minutes % 60}M0S"


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    return str(int(value)) if isinstance(value, bool) else escape(storable(str(value)))


def calendar_element(uid: int, name: str, calendar: Calendar, public_holidays: Iterable[date]) -> str:
    week = (_weekday(number, calendar.week.get(weekday, ())) for number, weekday in DAY_TYPES.items())
    exceptions = [_exception(*run) for run in _special_runs(calendar, public_holidays)]
    children = element("WeekDays", *week), element("Exceptions", *exceptions) if exceptions else ""
    return element("Calendar", *children, UID=uid, Name=name, IsBaseCalendar=True, BaseCalendarUID=-1)


def _weekday(number: int, hours: _Hours) -> str:
    return element("WeekDay", _shifts(hours), DayType=number, DayWorking=bool(hours))


def _special_runs(calendar: Calendar, public_holidays: Iterable[date]) -> list[tuple[date, date, _Hours]]:
    """Laid out day by day and joined again, since MS Project refuses exceptions that overlap."""
    special: dict[date, _Hours] = dict.fromkeys((*public_holidays, *calendar.holidays), ())
    for each in calendar.exceptions:
        length = ((each.last or each.first) - each.first).days + 1
        special |= {each.first + timedelta(n): each.hours for n in range(length)}
    runs: list[tuple[date, date, _Hours]] = []
    for day, hours in sorted(special.items()):
        first = day
        if special.get(day - timedelta(1)) == hours:
            first, _, _ = runs.pop()
        runs.append((first, day, hours))
    return runs


def _exception(first: date, last: date, hours: _Hours) -> str:
    begins, ends = datetime.combine(first, time()), datetime.combine(last, time(23, 59))
    period = element("TimePeriod", FromDate=begins, ToDate=ends)
    # The schema puts these values after the period.
    rest = f"<Occurrences>1</Occurrences><Type>1</Type><DayWorking>{int(bool(hours))}</DayWorking>"
    return element("Exception", period, rest, _shifts(hours), EnteredByOccurrences=False)


def _shifts(hours: _Hours) -> str:
    shifts = [
        element("WorkingTime", FromTime=f"{clock_time(start)}:00", ToTime=f"{clock_time(end % 1440)}:00")
        for start, end in map(shift_minutes, hours)
    ]
    return element("WorkingTimes", *shifts) if shifts else ""
