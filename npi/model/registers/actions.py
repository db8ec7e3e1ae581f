"""Actions from reviews, and their ledger events. They block nothing and move no date."""

from datetime import date
from typing import Literal

from npi.model.base import Frozen

MAX_ACTIONS = 5_000
ACTION_EVENTS = ("action_raised", "action_changed")


class ActionTerms(Frozen):
    text: str
    owner: str | None = None
    due: date | None = None
    review: str = ""
    """The review that raised it: "Review 3" for a frozen one, or a meeting's name."""
    open: bool = True

    def is_overdue(self, today: date) -> bool:
        return self.open and self.due is not None and self.due < today


class ActionRow(Frozen):
    """One row of a sheet of actions."""

    id: str = ""
    """The sheet's own, which another sheet may use for another action."""
    terms: ActionTerms


class ActionEvent(Frozen):
    action: int
    """1 for a program's first."""
    terms: ActionTerms
    """As they are after the event."""
    reason: str = ""
    row: ActionRow | None = None
    """What a sheet said, so that the next import applies only what has changed in the sheet."""


class ActionRaised(ActionEvent):
    kind: Literal["action_raised"] = "action_raised"


class ActionChanged(ActionEvent):
    """Also closes or reopens one."""

    kind: Literal["action_changed"] = "action_changed"
    was: ActionTerms
