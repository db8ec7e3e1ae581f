"""One MSPDI task as the fields of a `Task`. MS Project's computed dates are left out."""

from datetime import datetime

from npi.formats.plans.builder import Row
from npi.formats.plans.mspdi.codes import CONSTRAINTS, LINK_TYPES, is_elapsed, is_percent
from npi.formats.plans.mspdi.records import BadValueError, Record
from npi.model.plan.duration import ZERO, Duration, parse_duration
from npi.model.plan.links import Link
from npi.model.plan.tasks import DEFAULT_PRIORITY, Constraint, ManualDates


def task_fields(task: Record, minutes_per_day: int, summary: bool, exact_percent: float | None) -> Row:
    """Links name their predecessors by UID. `exact_percent` keeps the fraction that MS Project cannot."""
    fields: Row = {
        "name": task.text("Name"),
        "notes": task.text("Notes"),
        "after": tuple(_link(link, minutes_per_day) for link in task.all("PredecessorLink")),
        "constraint": _constraint(task),
        "deadline": task.moment("Deadline"),
        "manual": _typed_dates(task, summary),
        "baseline_finish": _baseline_finish(task),
    }
    if not summary:
        fields |= {"estimate": _length(task, "Duration", minutes_per_day)}
        fields |= {"levelling_delay": _levelling_delay(task)}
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


def _levelling_delay(task: Record) -> Duration | None:
    minutes = round(task.number("LevelingDelay") / 10)
    return Duration.of_minutes(minutes, elapsed=True) if minutes > 0 else None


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


def _typed_dates(task: Record, summary: bool) -> ManualDates | None:
    """A stand-in for another file, or for its task, also keeps its dates: its predecessors are not here."""
    is_unopened = task.flag("IsSubproject") and not summary
    if not (task.flag("Manual") or task.flag("ExternalTask") or is_unopened):
        return None
    start, finish = (task.moment(tag) or task.moment(f"Manual{tag}") for tag in ("Start", "Finish"))
    return ManualDates(start=start, finish=finish and max(start, finish)) if start else None


def _progress(task: Record, minutes_per_day: int, exact_percent: float | None) -> Row:
    start, finish = task.moment("ActualStart"), task.moment("ActualFinish")
    if finish:
        return {"actual_start": start, "actual_finish": finish}
    percent, remaining = exact_percent or task.number("PercentComplete"), task.minutes("RemainingDuration")
    by_percent = (task.minutes("Duration") or 0) * (1 - percent / 100)
    follows_from_percent = remaining is not None and abs(remaining - by_percent) < 0.501
    stated = (
        _length(task, "RemainingDuration", minutes_per_day) if start and not follows_from_percent else None
    )
    return {"actual_start": start, "remaining": stated, "percent_complete": percent}


def _baseline_finish(task: Record) -> datetime | None:
    return next((each.moment("Finish") for each in task.all("Baseline") if not each.number("Number")), None)
