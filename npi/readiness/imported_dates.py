"""How the dates that a plan's own tool stored compare with ours, and the cause of each difference."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache

from npi.formats.parsed_plan import StoredDates
from npi.model.formatting import format_date, format_days, truncated_list
from npi.model.plan.staffing import calendar_numbers
from npi.model.plan.tasks import Task
from npi.model.plan.worktime import BITS, WorkTime, wall_minutes
from npi.schedule.cpm.schedule import Schedule

_NOT_STATED = "that the file does not state"


@dataclass(frozen=True)
class Difference:
    task: Task
    theirs: StoredDates
    start: datetime
    finish: datetime
    cause: str


@dataclass(frozen=True)
class DateComparison:
    compared: int = 0
    differences: tuple[Difference, ...] = ()
    moved: int = 0
    """Those that differ only since they were typed on a day off."""

    @property
    def agreeing(self) -> int:
        return self.compared - len(self.differences) - self.moved


def compare_imported_dates(
    stored: Mapping[str, StoredDates], scheduled: Callable[[date | None], Schedule], status_date: date | None
) -> DateComparison:
    """`scheduled` gives the plan's schedule as of a date. Friday 17:00 agrees with Monday 08:00."""
    ours = _Comparison(stored, scheduled(None))
    as_of_status = cache(lambda: _Comparison(stored, scheduled(status_date)))
    differences = []
    for task_id in ours.differing:
        if status_date and task_id not in as_of_status().differing:
            cause = f"They agree as of the file's status date: use --as-of {status_date:%Y-%m-%dT%H:%M}"
        else:
            cause = ours.cause(task_id)
        timing = ours.schedule.timing(task_id)
        differences.append(
            Difference(timing.task, stored[task_id], timing.early_start, timing.early_finish, cause)
        )
    moved = sum(theirs.on_day_off and name not in ours.differing for name, theirs in stored.items())
    return DateComparison(ours.compared, tuple(differences), moved)


class _Comparison:
    def __init__(self, stored: Mapping[str, StoredDates], schedule: Schedule) -> None:
        self.stored, self.schedule, network = stored, schedule, schedule.network
        self._starts = schedule.dates.early_start.tolist()
        self._finishes = schedule.dates.early_finish.tolist()
        self._calendars = {name: network.calendars[n] for name, n in calendar_numbers(network.plan).items()}
        gaps = {name: self._gaps(n, stored[name]) for name, n in network.index.items() if name in stored}
        self.compared = len(gaps)
        self.differing = {name: gap for name, gap in gaps.items() if any(gap)}
        """The working minutes by which the file's start and finish are later than ours."""
        self._differing_child = {schedule.task(name).parent: name for name in reversed(self.differing)}

    def _gaps(self, n: int, theirs: StoredDates) -> tuple[int, int]:
        """On the task's calendar, or else on that of its people."""
        network = self.schedule.network
        office = self._calendars.get(self.schedule.tasks[n].calendar, self.schedule.calendar)
        gaps = self._gaps_on(office, n, theirs)
        if any(gaps) or (working := network.calendar_of(n)) is office or network.is_elapsed(n):
            return gaps
        return self._gaps_on(working, n, theirs)

    def _gaps_on(self, worktime: WorkTime, n: int, theirs: StoredDates) -> tuple[int, int]:
        start, finish = self._starts[n], self._finishes[n]
        as_start, as_finish = [worktime.as_start], [worktime.as_finish]
        if start == finish:  # a milestone at the end of one day may be dated the next
            as_start = as_finish = [worktime.as_start, worktime.as_finish]
        return _gap(worktime, start, theirs.start, as_start), _gap(worktime, finish, theirs.finish, as_finish)

    def cause(self, task_id: str) -> str:
        task, (start, finish) = self.schedule.task(task_id), self.differing[task_id]
        if self.schedule.network.summary[self.schedule.position(task_id)]:
            if child := self._differing_child.get(task_id):
                return f'It spans its tasks, and the dates of "{child}" differ'
            return "It spans its tasks, and the file's dates for it do not"
        if unmodelled := self.stored[task_id].unmodelled:
            return f"The file allows for {unmodelled}, and does not say where it lies"
        links = self._predecessors(task)
        if before := next((name for name in links if name in self.differing), None):
            return f'It follows "{before}", whose dates differ'
        if self.stored[task_id].own_forecast:
            return "The file has changed since this forecast, which is a result and is not read"
        if task.actual_finish or task.actual_start:
            return "It keeps its actual dates, and the file's are the planned ones"
        return self._own_cause(task, links, start, finish)

    def _own_cause(self, task: Task, links: list[str], start: int, finish: int) -> str:
        gap = start or finish
        days = format_days(abs(gap) / self.schedule.network.plan.minutes_per_day, "working")
        if not start and self.stored[task.id].start:
            if gap > 0:
                return (
                    f"Its dates span {days} more than its estimate, as with a holiday or split {_NOT_STATED}"
                )
            return f"Its dates span {days} less than its estimate, as with weekend work {_NOT_STATED}"
        if gap > 0:
            return f"That is {days} later than it need be, as with a holiday or constraint {_NOT_STATED}"
        if links:
            return f"That is {days} earlier than its links allow ({truncated_list(links)})"
        return f"That is {days} earlier than its estimate allows, from {format_date(self.schedule.start)}"

    def _predecessors(self, task: Task) -> list[str]:
        """Its own, and those of the summaries above it."""
        return [link.predecessor for each in self.schedule.lineage(task) for link in each.after]


def _gap(
    worktime: WorkTime, ours: int, theirs: date | None, readings: Sequence[Callable[[date], int]]
) -> int:
    """Working minutes from our wall time to the nearest of the `readings` of their date."""
    if theirs is None:
        return 0
    if isinstance(theirs, datetime):
        theirs += timedelta(seconds=30)  # lengths are rounded to the minute too
    stated = wall_minutes(theirs)
    if stated == ours or (not isinstance(theirs, datetime) and stated // 1440 == ours // 1440):
        return 0
    walls = [reading(theirs) for reading in readings]
    return min(((worktime.tick(wall) >> BITS) - (worktime.tick(ours) >> BITS) for wall in walls), key=abs)
