"""The ledger events of the week: owners' answers, axes' colours, update requests and the weekly mail."""

from datetime import date
from typing import Literal

from npi.model.base import Frozen

WorkKind = Literal["task", "delivery", "bug", "action", "condition"]
"""What an owner can answer for."""
WorkAnswer = Literal["on_plan", "done", "finish_on"]
Colour = Literal["green", "amber", "red"]

WEEK_EVENTS = ("work_answered", "axis_reported", "updates_requested", "weekly_mailed")


class WorkAnswered(Frozen):
    """What an owner said. If that changed the plan, a bug or an action, the entry before holds the change."""

    kind: Literal["work_answered"] = "work_answered"
    work: WorkKind
    id: str
    title: str
    answer: WorkAnswer
    day: date
    reason: str = ""


class AxisReported(Frozen):
    """An owner's opinion. No state or date depends on it."""

    kind: Literal["axis_reported"] = "axis_reported"
    axis: str
    colour: Colour
    text: str


class UpdatesRequested(Frozen):
    kind: Literal["updates_requested"] = "updates_requested"
    people: tuple[str, ...]


class WeeklyMailed(Frozen):
    kind: Literal["weekly_mailed"] = "weekly_mailed"
    subject: str
    text: str
    """As the TPM left it."""
    computed: str
    """What npi put under that text."""
    people: tuple[str, ...]
