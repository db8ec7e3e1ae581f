"""One reason for a date."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from npi.model.formatting import format_date
from npi.model.plan.tasks import Constraint, Task
from npi.schedule.naming import minute

Namer = Callable[[Task], str]
Kind = Literal[
    "actual",
    "manual",
    "constraint",
    "deadline",
    "link",
    "servers",
    "child",
    "status_date",
    "plan_start",
    "plan_finish",
    "calendar",
]


@dataclass(frozen=True)
class Cause:
    kind: Kind
    text: str
    task_id: str | None = None
    """The other task that takes part."""
    spare_days: float | None = None
    """For a link: how much later the task starts than the link asks. Negative where a pin overrides it."""


def as_typed(moment: date) -> str:
    return minute(moment) if isinstance(moment, datetime) else f"{moment:%a} {format_date(moment)}"


def constraint_words(constraint: Constraint) -> str:
    words = constraint.type.replace("_", " ")
    return f"{words} {as_typed(constraint.date)}" if constraint.date else words
