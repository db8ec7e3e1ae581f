"""MSPDI's resources: who is assigned to each task, and how their calendars differ from the project's."""

from collections import defaultdict
from collections.abc import Callable

from npi.formats.plans.builder import PlanBuilder
from npi.formats.plans.mspdi.calendars import Calendars
from npi.formats.plans.mspdi.records import Record
from npi.formats.plans.names import label
from npi.model.base import name_key
from npi.model.plan.calendar import WEEKDAYS, Calendar
from npi.model.plan.resources import ResourceCalendar

_WORK = 1
_AS_THE_PROJECT = ResourceCalendar()


class Resources:
    """Materials and costs take no part. `calendar_name` adds a calendar to the plan's, by its UID."""

    def __init__(
        self,
        builder: PlanBuilder,
        root: Record,
        calendars: Calendars,
        calendar_name: Callable[[str], str | None],
    ) -> None:
        self._builder, self._calendars, self._calendar_name = builder, calendars, calendar_name
        self.calendars: dict[str, ResourceCalendar] = {}
        """Of those whose working time differs from the project's."""
        self._taken: dict[str, ResourceCalendar] = {}
        names: dict[str, str | None] = {}
        for record in root.all("Resources", "Resource"):
            is_work = record.number("Type", _WORK) == _WORK and not record.flag("IsCostResource")
            names[record.text("UID")] = self._add(record) if is_work else None
        self._assigned: dict[str, list[tuple[str, Record]]] = defaultdict(list)
        for assignment in root.all("Assignments", "Assignment"):
            if (name := names.get(assignment.text("ResourceUID"), "")) is not None:
                self._assigned[assignment.text("TaskUID")].append((name, assignment))

    def assigned(self, task: Record) -> list[tuple[str, Record]]:
        """Each name, with its assignment. A task that nobody works on may have one with no name."""
        return self._assigned.get(task.text("UID"), [])

    def names(self, task: Record) -> list[str]:
        return list(dict.fromkeys(name for name, _ in self.assigned(task) if name))

    def _add(self, resource: Record) -> str:
        name, uid, calendar = label(resource.text("Name")), resource.text("UID"), self._calendar(resource)
        if not name and (calendar == _AS_THE_PROJECT or uid == "0"):
            return ""
        if not name or self._taken.setdefault(name_key(name), calendar) != calendar:
            name = label(f"{uid} {name or 'Resource'}")  # two of one name, who work at different times
        if calendar != _AS_THE_PROJECT:
            self.calendars[name] = calendar
        return name

    def _calendar(self, resource: Record) -> ResourceCalendar:
        uid, records = resource.text("CalendarUID"), self._calendars.records
        if uid not in records:
            return _AS_THE_PROJECT
        if not (own := self._calendars.get(uid)):
            message = f'The calendar of "{label(resource.text("Name"))}" has no working week, and is left out'
            self._builder.warn(resource.line, "unknown-calendar", message)
            return _AS_THE_PROJECT
        if own == self._builder.calendar:
            return _AS_THE_PROJECT
        base_uid = parent if self._calendars.get(parent := records[uid].text("BaseCalendarUID")) else uid
        base = self._calendars.get(base_uid)
        assert base
        return _differences(
            own, base, None if base == self._builder.calendar else self._calendar_name(base_uid)
        )


def _differences(own: Calendar, base: Calendar, base_name: str | None) -> ResourceCalendar:
    week = {day: own.week.get(day, ()) for day in WEEKDAYS if own.week.get(day) != base.week.get(day)}
    inherited = len(base.exceptions) if own.exceptions[: len(base.exceptions)] == base.exceptions else 0
    return ResourceCalendar(base=base_name, week=week, exceptions=own.exceptions[inherited:])
