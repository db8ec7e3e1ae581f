"""News of a program, and how much of it has been told."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from npi.model.base import Frozen

Channel = Literal["webhook", "mail"]
Access = Literal["program", "deliveries", "bugs"]
"""What a person may see: the whole program, or only their own rows of one kind."""


class Message(Frozen):
    """Plain text, which may quote anything that a user wrote."""

    subject: str
    text: str
    page: Literal["overview", "criteria", "sign-off", "my-work"]
    """Where the dashboard shows more."""
    phase: str | None = None
    access: Access = "program"
    """What its recipient must be allowed to see."""
    author: str | None = None
    """The person who gets the replies."""


@dataclass(frozen=True)
class Notice:
    message: Message
    people: frozenset[str]
    for_webhooks: bool = True


class Forecasts(Frozen):
    """The open gates' dates, by phase, as they stood on one day."""

    day: date
    dates: dict[str, datetime]


class SlipWatch(Frozen):
    seen: Forecasts
    """At the last look."""
    believed: dict[str, datetime]
    """The dates that a slip is counted from."""
    told_on: date | None = None


class Cursor(Frozen):
    started: datetime
    entries: int
    """How many ledger entries have been looked at."""
    told: dict[str, frozenset[str]]
    """Who has been told of each state that lasts, such as a sign-off being needed."""
    slips: SlipWatch
