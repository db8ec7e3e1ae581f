"""MSPDI's resources. They give tasks their owners, and explain dates that differ from ours."""

from collections import defaultdict
from functools import cache

from npi.formats.plans.mspdi.calendars import Calendars
from npi.formats.plans.mspdi.records import Record
from npi.formats.plans.names import label

_WORK = 1


class Resources:
    def __init__(self, root: Record, calendars: Calendars) -> None:
        self._project_calendar = root.text("CalendarUID")
        self._same_hours = cache(lambda one, other: calendars.get(one) == calendars.get(other))
        people = {
            record.text("UID"): record
            for record in root.all("Resources", "Resource")
            if record.number("Type", _WORK) == _WORK and record.text("Name")
        }
        self._assigned: dict[str, list[tuple[Record, Record]]] = defaultdict(list)
        for assignment in root.all("Assignments", "Assignment"):
            if person := people.get(assignment.text("ResourceUID")):
                self._assigned[assignment.text("TaskUID")].append((assignment, person))

    def names(self, task: Record) -> list[str]:
        return [label(person.text("Name")) for _, person in self._assigned[task.text("UID")]]

    def unmodelled(self, task: Record) -> str:
        """What MS Project may have moved this task for, and npi does not."""
        assigned = self._assigned[task.text("UID")]
        if any(record.number("LevelingDelay") for record in (task, *(each for each, _ in assigned))):
            return "a levelling delay"
        own = task.text("CalendarUID") if task.number("CalendarUID", -1) >= 0 else self._project_calendar
        for assignment, person in assigned:
            theirs = person.text("CalendarUID") if person.number("CalendarUID", -1) >= 0 else own
            if not task.flag("IgnoreResourceCalendar") and not self._same_hours(own, theirs):
                return f'the calendar of its resource "{label(person.text("Name"))}"'
            if assignment.number("Delay") or assignment.number("WorkContour"):
                return f'a delay or contour in the work of its resource "{label(person.text("Name"))}"'
        stop, resume = task.moment("Stop"), task.moment("Resume")
        return "a split in its work" if stop and resume and stop.date() < resume.date() else ""
