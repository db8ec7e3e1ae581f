"""Started tasks whose work was interrupted, or whose remainder MS Project has moved."""

from datetime import datetime, timedelta

from npi.formats.plans.builder import PlanBuilder, Row, described
from npi.formats.plans.mspdi.records import BadValueError, Record
from npi.model.diagnostics import InputError
from npi.model.formatting import format_date
from npi.model.plan.duration import MAX_YEARS
from npi.model.plan.tasks import Constraint
from npi.model.plan.worktime import WorkTime, wall_minutes, wall_time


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
