"""When a bar starts and ends, by Mermaid's rules. An end is the first moment after the bar."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from npi.formats.plans.builder import PlanBuilder
from npi.formats.plans.mermaid.syntax import Chart
from npi.model.dates import YEARS, date_of, datetime_of
from npi.model.plan.calendar import OFFICE_HOURS, WEEKDAYS, Calendar
from npi.model.plan.duration import MAX_YEARS

MAX_DAYS = 1_000_000
"""Of all bars together, since excluded days are stepped over one by one."""

DAY = timedelta(days=1)
_LENGTH = re.compile(r"([0-9]{1,9}(?:\.[0-9]+)?)(ms|[Mdhmswy])")
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
_CODES = {"YYYY": "%Y", "YY": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "DD": "%d", "Do": "%d"}
_CODES |= {"D": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "m": "%M", "ss": "%S"}
_CODES |= {"s": "%S", "SSS": "%f", "A": "%p", "a": "%p", "ZZ": "%z", "Z": "%z", "%": "%%"}
_DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


class Timing:
    def __init__(self, builder: PlanBuilder, chart: Chart) -> None:
        self._builder, self._chart, self._days_left = builder, chart, MAX_DAYS
        self.origin = datetime_of(date_of(builder.options.start or builder.options.today))
        self._format = re.sub("|".join(_CODES), lambda found: _CODES[found[0]], chart.date_format)
        self.has_times = bool(re.search("%[HIMS]", self._format))
        self._weekdays_off: set[int] = set()
        self._worked: dict[date, bool] = {}
        for line, word in chart.excludes:
            if word.lower() == "weekends":
                self._weekdays_off |= {4, 5} if chart.weekend == "friday" else {5, 6}
            elif word.lower() in _DAY_NAMES:
                self._weekdays_off.add(_DAY_NAMES.index(word.lower()))
            else:
                self._list_day(line, word, worked=False)
        for line, word in chart.includes:
            self._list_day(line, word, worked=True)
        if len(self._weekdays_off) == len(WEEKDAYS):
            raise builder.refusal("bad-value", "It excludes every day", "Leave one.", chart.excludes[0][0])

    def _list_day(self, line: int, word: str, worked: bool) -> None:
        if day := self.moment(word):
            self._worked[day.date()] = worked
        else:
            message = f'"{word[:80]}" is not a date, a day of the week or weekends'
            self._builder.warn(line, "bad-value", message, "It is left out, as in Mermaid.")

    def calendar(self) -> Calendar:
        hours, listed = ("00:00-24:00",) if self.has_times else OFFICE_HOURS, sorted(self._worked.items())
        return Calendar.model_validate(
            {
                "week": {day: hours for n, day in enumerate(WEEKDAYS) if n not in self._weekdays_off},
                "holidays": [day for day, worked in listed if not worked],
                "exceptions": [{"from": day, "hours": hours} for day, worked in listed if worked],
            }
        )

    def is_worked(self, moment: datetime) -> bool:
        return self._worked.get(moment.date(), moment.weekday() not in self._weekdays_off)

    def moment(self, text: str) -> datetime | None:
        """In the chart's format, or else as ISO. What the format lacks comes from the plan's start."""
        lacking = (
            ""
            if re.search("%[Yy]", self._format)
            else "%Y "
            if re.search("%[Bbm]", self._format)
            else "%Y %m "
        )
        lacking += "%d " if "%m" in lacking and "%d" not in self._format else ""
        bare = re.sub(r"(?<=\d)(st|nd|rd|th)", "", text)
        found = None
        with suppress(ValueError):
            found = datetime.fromisoformat(text) if "-" in text else None
        with suppress(ValueError, re.error):
            found = datetime.strptime(self.origin.strftime(lacking) + bare, lacking + self._format)
        return found.replace(tzinfo=None) if found and found.year in YEARS else None

    def end(self, start: datetime, text: str) -> datetime:
        """From a date or a length. Raises ValueError."""
        if typed := self.moment(text):
            return typed + DAY * self._chart.inclusive_ends
        if not (length := _LENGTH.fullmatch(text)):
            raise ValueError(f"is neither a length such as 5d nor a date like {self._chart.date_format}")
        amount, unit = float(length[1]), length[2]
        months = amount * (12 if unit == "y" else 1)
        seconds = amount * _SECONDS[unit] if unit in _SECONDS else months * 30 * 86_400
        if seconds > MAX_YEARS * 365 * 86_400:
            raise ValueError(f"is over {MAX_YEARS} years")
        if unit in _SECONDS:
            return self.extended(start, start + timedelta(seconds=seconds))
        return self.extended(start, start + relativedelta(months=int(months), days=round(months % 1 * 30)))

    def extended(self, start: datetime, end: datetime) -> datetime:
        """By each excluded day but its first."""
        day = start + DAY
        while self._chart.excludes and day <= end:
            end += DAY * (not self.is_worked(day))
            day += DAY
        return end

    def working_days(self, start: datetime, end: datetime) -> float:
        worked, day = end - start, datetime.combine(start, time())
        while self._chart.excludes and day < end:
            if not self.is_worked(day):
                worked -= min(end, day + DAY) - max(start, day)
            day += DAY
        return worked / DAY

    def count(self, start: datetime, end: datetime) -> None:
        """Towards `MAX_DAYS`."""
        self._days_left -= (end - start).days if self._chart.excludes else 0
        if self._days_left < 0:
            raise self._builder.refusal("too-large", f"Its tasks last over {MAX_DAYS:,} days", "Split it.")
