"""Who works on a task and when: resource calendars, days off, assignments and splits."""

from datetime import date
from typing import Annotated, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from npi.model.base import Frozen, Id, OneOrMany
from npi.model.dates import Day
from npi.model.formatting import format_date
from npi.model.plan.calendar import WEEKDAYS, Calendar, CalendarException, Shifts, Weekday
from npi.model.plan.duration import Length

MAX_DAYS_OFF = 366
MAX_ASSIGNMENTS = MAX_SPLITS = 1000


class ResourceCalendar(Frozen):
    """How one person's working time differs from a calendar: by default, from the plan's."""

    base: Id | None = None
    week: dict[Weekday, Shifts] = Field(default_factory=dict)
    exceptions: tuple[CalendarException, ...] = ()

    def applied_to(self, base: Calendar) -> Calendar:
        """The result is not validated: its week may have no working time."""
        week = {day: hours for day in WEEKDAYS if (hours := self.week.get(day, base.week.get(day)))}
        return base.model_copy(update={"week": week, "exceptions": base.exceptions + self.exceptions})


class DaysOff(Frozen):
    """Days on which an owner, or a site that has a calendar, does no work."""

    who: Id
    first: Day = Field(alias="from")
    last: Day | None = Field(default=None, alias="to")
    name: Annotated[str, Field(max_length=200)] = ""

    @property
    def until(self) -> date:
        return self.last or self.first

    @property
    def title(self) -> str:
        days = format_date(self.first) + (f" to {format_date(self.until)}" if self.until > self.first else "")
        return f"{self.name or 'Days off'} for {self.who}, {days}"

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.until < self.first:
            raise ValueError(f"It ends on {self.last}, before it begins. Swap the dates.")
        if (self.until - self.first).days >= MAX_DAYS_OFF:
            raise ValueError(f"It is over {MAX_DAYS_OFF} days long. Check the years, or list it in parts.")
        return self


def without_days(calendar: Calendar, days_off: list[DaysOff]) -> Calendar:
    added = tuple(CalendarException(first=each.first, last=each.last) for each in days_off)
    return calendar.model_copy(update={"exceptions": calendar.exceptions + added}) if added else calendar


class Assignment(Frozen):
    """Someone who works on a task. A name alone stands for one who works on it to its end."""

    who: Id
    until: Length | None = None
    """Their working time from the task's start to the end of their part."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, value: object) -> object:
        return {"who": value} if isinstance(value, str) else value

    @model_serializer(mode="wrap")
    def _as_a_name(self, serialize: SerializerFunctionWrapHandler) -> object:
        return serialize(self) if self.until else self.who


class Split(Frozen):
    """Work stops for `pause`, once `after` of the estimate is done."""

    after: Length
    pause: Length

    @model_validator(mode="after")
    def _is_working_time(self) -> Self:
        if self.after.elapsed or self.pause.elapsed:
            raise ValueError("A split counts in its task's own time. Write it like 2d, not 2ed.")
        return self


Assignments = Annotated[tuple[Assignment, ...], OneOrMany, Field(max_length=MAX_ASSIGNMENTS)]
Splits = Annotated[tuple[Split, ...], Field(max_length=MAX_SPLITS)]
