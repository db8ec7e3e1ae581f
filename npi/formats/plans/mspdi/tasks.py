"""One MSPDI task as the fields of a `Task`, splits included. MS Project's computed dates are left out."""

from datetime import datetime, timedelta

from npi.formats.plans.builder import PlanBuilder, Row, described
from npi.formats.plans.mspdi.codes import CONSTRAINTS, LINK_TYPES, is_elapsed, is_percent
from npi.formats.plans.mspdi.records import BadValueError, Record
from npi.model.diagnostics import InputError
from npi.model.formatting import format_date
from npi.model.plan.duration import MAX_YEARS, ZERO, Duration, parse_duration
from npi.model.plan.links import Link
from npi.model.plan.tasks import DEFAULT_PRIORITY, Constraint, ManualDates
from npi.model.plan.worktime import WorkTime, wall_minutes, wall_time


def task_fields(task: Record, minutes_per_day: int, summary: bool, exact_percent: float | None) -> Row:
    """Links name their predecessors by UID. `exact_percent` keeps the fraction that MS Project cannot."""
    fields: Row = {
        "name": task.text("Name"),
        "notes": task.text("Notes"),
        "after": tuple(_link(link, minutes_per_day) for link in task.all("PredecessorLink")),
        "constraint": _constraint(task),
        "deadline": task.moment("Deadline"),
        "manual": _typed_dates(task),
        "baseline_finish": _baseline_finish(task),
    }
    if not summary:
        fields |= {"estimate": _length(task, "Duration", minutes_per_day)}
        fields |= _progress(task, minutes_per_day, exact_percent)
        if task.flag("Milestone"):
            fields["kind"] = "milestone"
    stated: Row = {key: value for key, value in fields.items() if value}
    if not task.flag("Active", default=True):
        stated["active"] = False
    if (priority := task.number("Priority", DEFAULT_PRIORITY)) != DEFAULT_PRIORITY:
        stated["priority"] = priority
    return stated


def _length(task: Record, tag: str, minutes_per_day: int) -> Duration | None:
    if (minutes := task.minutes(tag)) is None:
        return None
    return Duration.of_minutes(minutes, minutes_per_day, is_elapsed(task.number("DurationFormat")))


def _link(link: Record, minutes_per_day: int) -> Link:
    kind, lag, unit = link.number("Type", 1), link.number("LinkLag"), link.number("LagFormat")
    if kind not in LINK_TYPES:
        raise BadValueError(f"A link's Type is {kind}, not from 0 to 3", link.line)
    if is_percent(unit):
        length = Duration(lag, "%", is_elapsed(unit))
    else:
        length = Duration.of_minutes(round(lag / 10), minutes_per_day, is_elapsed(unit))
    try:
        length = parse_duration(str(length)) if lag else ZERO
    except ValueError:
        raise BadValueError(f"A link's lag of {length} is too long", link.line) from None
    return Link(link.text("PredecessorUID") or link.text("CrossProjectName"), LINK_TYPES[kind], length)


def _constraint(task: Record) -> Constraint | None:
    if not (number := task.number("ConstraintType")):
        return None
    if number not in CONSTRAINTS:
        raise BadValueError(f"ConstraintType is {number}, not from 0 to 7", task.line)
    if number == 1:
        return Constraint(type=CONSTRAINTS[number])
    if date := task.moment("ConstraintDate"):
        return Constraint(type=CONSTRAINTS[number], date=date)
    raise BadValueError(f"ConstraintType is {number}, but there is no ConstraintDate", task.line)


def _typed_dates(task: Record) -> ManualDates | None:
    """A stand-in for another file's task also keeps its dates: its predecessors are not here."""
    if not (task.flag("Manual") or task.flag("ExternalTask")):
        return None
    start, finish = (task.moment(tag) or task.moment(f"Manual{tag}") for tag in ("Start", "Finish"))
    return ManualDates(start=start, finish=finish and max(start, finish)) if start else None


def _progress(task: Record, minutes_per_day: int, exact_percent: float | None) -> Row:
    start, finish = task.moment("ActualStart"), task.moment("ActualFinish")
    if finish:
        return {"actual_start": start, "actual_finish": finish}
    percent, remaining = exact_percent or task.number("PercentComplete"), task.minutes("RemainingDuration")
    follows_from_percent = remaining == round((task.minutes("Duration") or 0) * (1 - percent / 100))
    stated = (
        _length(task, "RemainingDuration", minutes_per_day) if start and not follows_from_percent else None
    )
    return {"actual_start": start, "remaining": stated, "percent_complete": percent}


def _baseline_finish(task: Record) -> datetime | None:
    return next((each.moment("Finish") for each in task.all("Baseline") if not each.number("Number")), None)


class Splits:
    """A task has no splits in npi. It keeps its finish through a constraint, and so do its successors."""

    def __init__(self, builder: PlanBuilder) -> None:
        self._builder = builder
        self._worktimes: dict[str | None, WorkTime] = {}

    def keep_finish(self, task: Record, row: Row) -> None:
        constraint, resume = row.get("constraint"), task.moment("Resume")
        under_way = "actual_start" in row and "actual_finish" not in row and "estimate" in row
        # A constraint on the start has no effect once the task has begun.
        if not (under_way and resume) or (constraint and not constraint.on_start) or "manual" in row:
            return
        try:
            finish = self._later_finish(row, resume, task.minutes("RemainingDuration") or 0)
        except (ValueError, InputError):
            raise BadValueError("Resume and RemainingDuration give it over 100 years", task.line) from None
        if finish:
            row["constraint"] = Constraint(type="finish_no_earlier_than", date=finish)
            message = f"{described(row)} is split, and resumes on {format_date(resume)}"
            outcome = f"It is read as finishing no earlier than {format_date(finish)}."
            self._builder.note(task.line, "split-task", message, outcome)

    def _later_finish(self, row: Row, resume: datetime, remaining: int) -> datetime | None:
        """None if the task has run without a break."""
        start, estimate = row["actual_start"], row["estimate"]
        done = estimate.minutes(self._builder.minutes_per_day) - remaining
        if not remaining or done < 0 or resume <= start:
            return None
        if estimate.elapsed:
            return resume + timedelta(minutes=remaining) if resume > start + timedelta(minutes=done) else None
        worktime = self._worktime(row.get("calendar"))
        # Durations are rounded to the minute.
        if worktime.work_between(wall_minutes(start), wall_minutes(resume)) <= done + 1:
            return None
        finish = wall_time(worktime.after_work(wall_minutes(resume), remaining))
        if finish.year - start.year > MAX_YEARS:
            raise ValueError(f"It is over {MAX_YEARS} years.")
        return finish

    def _worktime(self, name: str | None) -> WorkTime:
        if name not in self._worktimes:
            builder = self._builder
            calendar = builder.settings["calendars"][name] if name else builder.calendar
            self._worktimes[name] = WorkTime(calendar, builder.options.today)
        return self._worktimes[name]
