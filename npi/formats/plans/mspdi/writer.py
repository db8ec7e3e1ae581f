"""Writes MS Project XML."""

import json
import re
from collections.abc import Iterator
from datetime import date, datetime
from typing import Any

from npi.formats.plan_export import Export
from npi.formats.plans.embedded_settings import settings_text
from npi.formats.plans.mspdi.codes import (
    CONSTRAINTS,
    DETAILS,
    LINK_TYPES,
    NAMESPACE,
    OWN_FIELDS,
    SETTINGS_NOTE,
    UNIT_FORMATS,
    nearest_priority,
)
from npi.formats.plans.mspdi.elements import calendar_element, element, span
from npi.formats.plans.mspdi.resource_writer import ResourceWriter
from npi.model.plan.calendar import CalendarException
from npi.model.plan.duration import ZERO, Duration
from npi.model.plan.links import Link
from npi.model.plan.tasks import Constraint, Task

_FIELD_IDS = {key: 188743731 + 3 * number for number, key in enumerate(OWN_FIELDS)}  # Text1, Text2...
_LINK_CODES = {kind: code for code, kind in LINK_TYPES.items()}
_CONSTRAINT_CODES = {kind: code for code, kind in CONSTRAINTS.items()}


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
        self.resources = ResourceWriter(export, self.uids, self.calendar_uids)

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
            element("Calendars", *self._calendars(), *self.resources.calendars()),
            element("Tasks", self._project_summary(), *tasks),
            *self.resources.sections(),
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
            holidays = (*self.export.public_holidays(calendar), *calendar.holidays)
            exceptions = (*(CalendarException(first=day) for day in holidays), *calendar.exceptions)
            days_off = self.resources.days_off(name) if uid > 1 else []
            yield calendar_element(uid, name, calendar.week, exceptions, days_off)

    def _project_summary(self) -> str:
        fractional = ["critical_float_days"] if self.program.critical_float_days % 1 else []
        settings = settings_text(self.export, ["servers", "days_off", "resource_calendars", *fractional])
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
            Resume=self._start(task, task.resume),
            Milestone=task.kind != "task",
            Summary=task.id in self.summaries,
            Critical=computed and computed.critical,
            TotalSlack=computed and round(computed.total_float_days * self.per_day * 10),
            **self._progress(task, minutes),
            ConstraintType=_CONSTRAINT_CODES[constraint.type] if constraint else 0,
            CalendarUID=self.calendar_uids.get(task.calendar or "", -1),
            ConstraintDate=self._constraint_date(task),
            Deadline=self._finish(task, task.deadline),
            LevelingDelay=task.levelling_delay and 10 * task.levelling_delay.minutes(),
            LevelingDelayFormat=task.levelling_delay and _unit_format(task.levelling_delay),
            IgnoreResourceCalendar=self.resources.are_ignored(task) or None,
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
