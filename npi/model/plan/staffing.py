"""The calendars that tasks run on, once the people who work on them are taken into account.

People who share their working time give the task one calendar. Otherwise each works on their own, as in
MS Project, and the task ends with the last of them. Its node then runs on the hours in which any one works.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from npi.model.base import name_key
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.plan.calendar import Calendar
from npi.model.plan.resources import Assignment, DaysOff, without_days
from npi.model.plan.tasks import Plan, Task
from npi.model.plan.worktime import NEVER, ROUND_THE_CLOCK, CombinedWorkTime, WorkTime, share_hours

PROJECT_CALENDAR, ELAPSED_CALENDAR = 0, 1
MAX_ADDED_CALENDARS = 5000


def calendar_numbers(plan: Plan) -> dict[str | None, int]:
    """Where the plan's named calendars are among a `Staffing`'s, and so a network's."""
    return {name: number for number, name in enumerate(plan.calendars, start=ELAPSED_CALENDAR + 1)}


class Part(NamedTuple):
    """The work of those who share a calendar."""

    calendar: int
    until: int
    """Minutes from the task's start, or NEVER for its end."""


class Staffed(NamedTuple):
    calendar: int
    parts: tuple[Part, ...] = ()
    """Empty if the task's calendar says it all."""


def has_staffing(plan: Plan) -> bool:
    return bool(plan.resource_calendars or plan.days_off)


def is_elapsed(task: Task) -> bool:
    length = task.estimate or task.remaining
    return bool(length and length.elapsed)


def levelling_delay(task: Task) -> int:
    """In elapsed minutes. As in MS Project, a task that has begun or has a fixed date takes none."""
    if not task.levelling_delay or task.actual_start or task.actual_finish or task.manual:
        return 0
    fixed = task.constraint and task.constraint.type.startswith("must")
    return 0 if fixed or task.awaits_promise else task.levelling_delay.minutes()


def staffing_inputs(task: Task) -> Hashable:
    """With its links and calendar, all that a task's `Staffed` follows from."""
    if task.actual_finish or task.manual or not task.is_task or task.awaits_promise or is_elapsed(task):
        return None
    return task.owner, task.assignments, _placed_as_a_whole(task), bool(task.actual_start)


def _placed_as_a_whole(task: Task) -> bool:
    """A date for its finish, or a wait for servers, moves all its people together."""
    if task.finished or task.servers or not (task.estimate and task.estimate.amount):
        return True
    if task.actual_start:
        return False
    placed = task.constraint and task.constraint.type != "start_no_earlier_than"
    return bool(placed) or any(link.type[1] == "F" for link in task.after)


class Staffing:
    """Its calendars begin with the plan's, and grow by those that tasks turn out to need."""

    def __init__(self, plan: Plan, laid_out: Mapping[Hashable, WorkTime] | None = None) -> None:
        """`laid_out` holds calendars that an earlier one `added`, for a plan with the same start."""
        self._laid_out = laid_out or {}
        self._plan, self._offices = plan, {None: PROJECT_CALENDAR} | calendar_numbers(plan)
        self._days_off: dict[str, list[DaysOff]] = defaultdict(list)
        for each in plan.days_off:
            self._days_off[name_key(each.who)].append(each)
        self._resources = {name_key(name): each for name, each in plan.resource_calendars.items()}
        self._named: dict[str | None, Calendar] = {None: plan.calendar}
        for name, calendar in plan.calendars.items():
            self._named[name] = without_days(calendar, self.days_off(name))
        plan_calendar, *others = self._named.values()
        self.calendars = [WorkTime(each, plan.start) for each in (plan_calendar, ROUND_THE_CLOCK, *others)]
        self.added: dict[Hashable, int] = {}
        """The numbers of the further calendars, by what they are made of."""
        self._people: dict[tuple[str, str | None, bool], int] = {}

    def of_tasks(self, tasks: Sequence[Task]) -> dict[int, Staffed]:
        """For the tasks that their people put on another calendar than the one that they name."""
        known: dict[Hashable, Staffed] = {}
        found = {}
        for number, task in enumerate(tasks):
            if (task.owner or task.assignments) and (inputs := staffing_inputs(task)):
                if (key := (inputs, task.calendar)) not in known:
                    known[key] = self._staffed(task)
                if known[key].calendar != self._offices.get(task.calendar, PROJECT_CALENDAR):
                    found[number] = known[key]
        return found

    def days_off(self, name: str | None) -> list[DaysOff]:
        return self._days_off.get(name_key(name), []) if name else []

    def unused_days_off(self, tasks: Sequence[Task]) -> Iterator[Diagnostic]:
        if not self._days_off:
            return
        names = {name for task in tasks for name in (*task.people, task.calendar)}
        names |= {each.base for each in self._resources.values()}
        for key in sorted(self._days_off.keys() - {name_key(name) for name in names if name}):
            message = f'"{self._days_off[key][0].who}" has days off, but no task has that owner or calendar'
            yield Diagnostic("unused-days-off", message, "Check the name.", severity="warning")

    def _staffed(self, task: Task) -> Staffed:
        assigned = task.assignments or [Assignment(who=name) for name in task.people]
        until: dict[int, int] = {}
        for each in assigned:
            calendar = self.calendar_of(each.who, task.calendar, task.assignments == ())
            minutes = each.until.minutes(self._plan.minutes_per_day) if each.until else NEVER
            until[calendar] = max(until.get(calendar, 0), minutes)
        last = max(until.values())
        parts = tuple(Part(n, NEVER if until[n] == last else until[n]) for n in sorted(until))
        if len(parts) == 1:
            return Staffed(parts[0].calendar)
        if not _placed_as_a_whole(task):
            return Staffed(self._combined(tuple(sorted(until)), needed=1), parts)
        to_the_end = tuple(part.calendar for part in parts if part.until == NEVER)
        return Staffed(self._shared(to_the_end) or to_the_end[0])

    def calendar_of(self, name: str, task_calendar: str | None, ignored: bool) -> int:
        """When that person works on such a task. Their days off count even if their calendar is `ignored`."""
        if (key := (name, task_calendar, ignored)) not in self._people:
            office = self._offices.get(task_calendar, PROJECT_CALENDAR)
            days_off = self.days_off(name)
            resource = None if ignored else self._resources.get(name_key(name))
            own = self.calendars[office].calendar
            if resource:
                days_off = days_off + self.days_off(task_calendar)
                own = resource.applied_to(self._named.get(resource.base, self._plan.calendar))
            number = self._numbered(without_days(own, days_off), office)
            if resource and task_calendar not in (None, resource.base):
                # With no hours in common, MS Project goes by the person's.
                number = self._shared((office, number)) or number
            self._people[key] = number
        return self._people[key]

    def _numbered(self, calendar: Calendar, office: int) -> int:
        if calendar == self.calendars[office].calendar:
            return office
        if (key := calendar.model_dump_json()) not in self.added:
            self._add(key, self._laid_out.get(key) or WorkTime(calendar, self._plan.start))
        return self.added[key]

    def _shared(self, numbers: tuple[int, ...]) -> int | None:
        """The hours in which all of them work. None if their weeks have none."""
        numbers = tuple(dict.fromkeys(numbers))
        if len(numbers) == 1:
            return numbers[0]
        if not share_hours([self.calendars[number] for number in numbers]):
            return None
        return self._combined(numbers, needed=len(numbers))

    def _combined(self, numbers: tuple[int, ...], needed: int) -> int:
        if (key := (numbers, needed)) not in self.added:
            self._add(key, CombinedWorkTime([self.calendars[n] for n in numbers], needed, self._plan.start))
        return self.added[key]

    def _add(self, key: Hashable, worktime: WorkTime) -> None:
        if len(self.added) >= MAX_ADDED_CALENDARS:
            message = f"Its people, alone and in teams, have over {MAX_ADDED_CALENDARS:,} different calendars"
            raise InputError(Diagnostic("too-large", message, "Split it into several programs."))
        self.added[key] = len(self.calendars)
        self.calendars.append(worktime)
