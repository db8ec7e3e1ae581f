"""Started tasks whose work was interrupted, or whose remainder MS Project has moved."""

from datetime import datetime, timedelta

from npi.formats.plans.builder import PlanBuilder, Row, described
from npi.formats.plans.mspdi.records import BadValueError, Record
from npi.formats.plans.spans import Spans
from npi.model.formatting import format_date
from npi.model.plan.tasks import Constraint


class Splits:
    """A task has no splits in npi. It keeps its finish through a constraint, and so do its successors."""

    def __init__(self, builder: PlanBuilder) -> None:
        self._builder = builder
        self._spans: dict[str | None, Spans] = {}

    def keep_finish(self, task: Record, row: Row) -> None:
        constraint, resume = row.get("constraint"), task.moment("Resume")
        under_way = "actual_start" in row and "actual_finish" not in row and "estimate" in row
        # A constraint on the start has no effect once the task has begun.
        if not (under_way and resume) or (constraint and not constraint.on_start) or "manual" in row:
            return
        try:
            finish = self._later_finish(row, resume, task.minutes("RemainingDuration") or 0)
        except ValueError:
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
        spans = self._spans_on(row.get("calendar"))
        # Durations are rounded to the minute.
        return spans.finish(resume, remaining) if spans.minutes_between(start, resume) > done + 1 else None

    def _spans_on(self, name: str | None) -> Spans:
        if name not in self._spans:
            builder = self._builder
            calendar = builder.settings["calendars"][name] if name else builder.calendar
            self._spans[name] = Spans(calendar, builder.minutes_per_day)
        return self._spans[name]
