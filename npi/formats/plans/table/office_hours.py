"""An export holds no calendar, and in many countries MS Project's day is not 08:00 to 17:00."""

from collections import Counter
from datetime import date, datetime, time, timedelta

from npi.formats.plans.builder import PlanBuilder
from npi.model.plan.calendar import clock_time, shift_minutes

_Columns = dict[str, list[date | None]]


def in_our_hours(builder: PlanBuilder, columns: _Columns) -> _Columns:
    """Left at 09:00, every task would run an hour into the next day."""
    opens, closes = _usual_minute(columns["start"]), _usual_minute(columns["finish"])
    shifts = next(filter(None, builder.calendar.week.values()))
    ours = shift_minutes(shifts[0])[0], shift_minutes(shifts[-1])[1]
    if opens is None or closes is None or closes - opens < builder.minutes_per_day or (opens, closes) == ours:
        return columns
    theirs, as_read = " to ".join(map(clock_time, (opens, closes))), " to ".join(map(clock_time, ours))
    builder.note(None, "office-hours", f"Its working day of {theirs} is read as {as_read}")
    ours_for = dict(zip((opens, closes), ours, strict=True))

    def moved(moment: date | None) -> date | None:
        if isinstance(moment, datetime) and _minute(moment) in ours_for:
            return datetime.combine(moment, time()) + timedelta(minutes=ours_for[_minute(moment)])
        return moment

    return {field: list(map(moved, column)) for field, column in columns.items()}


def _usual_minute(moments: list[date | None]) -> int | None:
    minutes = Counter(_minute(moment) for moment in moments if isinstance(moment, datetime))
    return minutes.most_common(1)[0][0] if minutes else None


def _minute(moment: datetime) -> int:
    return moment.hour * 60 + moment.minute
