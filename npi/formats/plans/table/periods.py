"""What people write in place of a date: `Week 3`, `WW12`, `15 Feb`, `March 2027`, `8/30 - 9/13`."""

import re
from calendar import monthrange
from collections.abc import Iterable, Sequence
from copy import copy
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal, NamedTuple

from npi.model.date_words import month_number, weekday_number
from npi.model.dates import AmbiguousDateError, DateOrder, Dates, date_of
from npi.model.plan.calendar import Calendar
from npi.model.plan.worktime import WorkTime, wall_time

Unit = Literal["day", "week", "month", "year", "calendar week"]
Kind = Literal["date", "day and month", "month", "numbered", "number"]
DAY_KINDS = ("date", "day and month")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")

_UNIT_WORDS: dict[Unit, str] = {
    "day": "d day days tag jour día dia hari ngày dag dzień",
    "week": "w s wk wks week weeks woche semaine semana sem settimana minggu tuần неделя"
    " weken wochen semaines semanas tydzień týden hét hafta vecka uge uke viikko"
    " săptămâna saptamana",
    "month": "m month months monat mois mes mês meses mese bulan",
    "calendar week": "ww cw kw",
}
UNITS = {word: unit for unit, words in _UNIT_WORDS.items() for word in words.split()}
_COUNTED: dict[str, Unit] = UNITS | dict.fromkeys(("y", "yr", "year"), "year")
"""Before a number. In a title, "year" names no unit."""
_NUMBERED = re.compile(
    r"(?i)(?:(?P<year>20\d\d)[- ]?)?(?P<word>[^\W\d_]+)[ .#+-]{0,3}(?P<number>\d{1,3})"
    r"(?:\s*['/ ]\s*(?P<later_year>20\d\d)|'(?P<short_year>\d\d)|\s*[(\n].*)?",
    re.DOTALL,
)
_WORK_WEEK = re.compile(r"(?i)(?:((?:20)?\d\d)[ '-]?)?[wck]w ?(\d\d?)(?:\.([1-7]))?")
"""`27WW20`, or `WW20.5` for its Friday."""
_YEAR_AND_WEEK = re.compile(r"(?i)(?:[wck]w|wk) ?([23]\d)([0-5]\d)(?:\.([1-7]))?")
"""`WW2720`, for week 20 of 2027."""
_WEEK_AFTER_NUMBER = re.compile(r"第? ?(\d\d?) ?(?:주차|[週周]目?)")
_ORDINAL = re.compile(r"(?i)(\d{1,3})(?:st|nd|rd|th) +([a-z]+)")
_NUMBER = re.compile(r"\d{1,3}(?:\.0+)?|\d(?:\.\d+)?[eE]\+0[0-2]")
_MONTH = re.compile(r"([^\W\d_]{3,})\.?(?:[ ,'-]+(20\d\d|(?<=')\d\d))?")
_MONTH_BY_NUMBER = re.compile(
    r"(?i)(?:(20\d\d) ?[年년] ?)?(?:(1[0-2]|0?[1-9]) ?[月월]|tháng (1[0-2]|0?[1-9]))"
)
_QUARTER = re.compile(r"(?i)(?:(20\d\d)[ /-]?)?(?:q|qtr|quarter) ?([1-4])(?:[ ,'/-]+(20\d\d|(?<=')\d\d))?")
_NUMBER_FIRST = re.compile(r"(?i)(?P<n>[1-4](?=q)|[12](?=(?-i:H)))(?P<part>[qh])[ ']?(?P<year>20\d\d|[23]\d)")
"""`1Q27` or `2H'27`."""
_HALF = re.compile(r"(?P<part>H)(?P<n>[12])[ ']+(?P<year>20\d\d|[23]\d)")
_PART = re.compile(r"(?i)^(early|mid|middle|late|start|beginning|end)[ -]+(?:of )?")
_YEAR = re.compile(r"(?i)year (20\d\d)")
_DAY_AND_MONTH = re.compile(r"(?:[^\W\d_]+\.?,? )?\d\d?(?:/\d\d?|\.\d\d?\.)")
_MONTH_THEN_DAY = re.compile(r"\d\d? ?[月월] ?\d\d? ?[日号일]")
_DASH = re.compile(r"(?i)\s+(?:-+|to|until|through|bis|au|al)\s+|\s*(?:[\u2013\u2014\u2192~]|->)\s*")
_DAY_TO_DAY = re.compile(
    r"\d\d?[a-z]{0,2} ?[-\u2013] ?\d\d?[a-z]{0,2} +[^\W\d]{3}.*"
    r"|[^\W\d]{3,}\.? \d\d?[a-z]{0,2} ?[-\u2013] ?\d\d?(?:st|nd|rd|th)?\b.*"
    r"|[^\W\d]{3,}\.? ?\d\d?\w{0,2} ?(?:[-\u2013]|to) ?[^\W\d]{3,}\.? ?\d\d?\w{0,2}"
    r"|\d\d?\w{0,2} ?[^\W\d]{3,}\.? ?(?:[-\u2013]|to) ?\d\d?\w{0,2} ?[^\W\d]{3,}\.?"
)
"""`1-5 March` or `1 Mar - 15 Mar`, whose second day would pass for a year."""
_DAY = re.compile(r"(?i)(\d\d?)(?:st|nd|rd|th)?")
_DAY_AND_YEAR = re.compile(rf"{_DAY.pattern}(?:,? 20\d\d)?")
_DAY_FIRST = re.compile(rf"{_DAY.pattern}\W*(?:of |de )?([^\W\d]+)(.*)")
_MONTH_FIRST = re.compile(r"([^\W\d]{3,})\.? (\d\d?)")
_NUMBER_AND_DATES = re.compile(r"(?:[^\W\d]+\.? ?)?\d\d?\s*\(([^()]+)\)")
_WITH_REMARK = re.compile(r"~? ?(?P<own>[^()*?~]+)(?:\((?P<remark>[^()]*)\))? ?[*?]*")
WEEK_OF = re.compile(r"(?i)(w/[cbo]|wc|w(ee)?k\.? (of|commencing|beginning|starting)) +")
_ANOTHER_DAY = re.compile(r"(?i)(?<!was )(?<!from )\b\d\d?/\d")
_LEAP_YEAR = 2024
_MAX_LENGTH = 80
_GAP = timedelta(days=120)
_HALF_YEAR = timedelta(days=182)


class Period(NamedTuple):
    first: date
    last: date


class Numbered(NamedTuple):
    unit: Unit | None
    number: int
    year: int | None = None
    weekday: int | None = None
    """Monday is 1."""


def numbered(text: str) -> Numbered | None:
    if week := _WORK_WEEK.fullmatch(text) or _YEAR_AND_WEEK.fullmatch(text):
        of_year = int(week[1]) % 100 + 2000 if week[1] else None
        return Numbered("calendar week", int(week[2]), of_year, int(week[3]) if week[3] else None)
    if _NUMBER.fullmatch(text) and float(text).is_integer():
        return Numbered(None, int(float(text)))
    if week := _WEEK_AFTER_NUMBER.fullmatch(text):
        return Numbered("week", int(week[1]))
    if (ordinal := _ORDINAL.fullmatch(text)) and ordinal[2].casefold() in UNITS:
        return Numbered(UNITS[ordinal[2].casefold()], int(ordinal[1]))
    if not (found := _NUMBERED.fullmatch(text[:_MAX_LENGTH])) or found["word"].casefold() not in _COUNTED:
        return None
    unit = _COUNTED[found["word"].casefold()]
    year = found["year"] or found["later_year"] or (found["short_year"] and f"20{found['short_year']}")
    if year and unit in ("week", "calendar week"):
        return Numbered("calendar week", int(found["number"]), int(year))
    return Numbered(unit, int(found["number"]))


def _months(text: str) -> tuple[range, int | None] | None:
    """The months of `March`, `3月`, `Q2 2027` or `Year 2027`, and its year if it has one."""
    if (found := _MONTH.fullmatch(text)) and (month := month_number(found[1].lower())):
        months, year = range(month, month + 1), found[2]
    elif found := _MONTH_BY_NUMBER.fullmatch(text):
        months, year = range(month := int(found[2] or found[3]), month + 1), found[1]
    elif found := _QUARTER.fullmatch(text):
        months, year = range(3 * int(found[2]) - 2, 3 * int(found[2]) + 1), found[1] or found[3]
    elif found := _NUMBER_FIRST.fullmatch(text) or _HALF.fullmatch(text):
        size = 3 if found["part"] in "qQ" else 6
        months, year = range(size * (int(found["n"]) - 1) + 1, size * int(found["n"]) + 1), found["year"]
    elif found := _YEAR.fullmatch(text):
        months, year = range(1, 13), found[1]
    else:
        return None
    return months, int(year) % 100 + 2000 if year else None


def _part(text: str, whole: Period) -> Period:
    """`Early` and `late` are thirds. `Start of`, `mid` and `end of` are single days."""
    if not (found := _PART.match(text)):
        return whole
    length = (whole.last - whole.first).days + 1
    middle, third = length // 2 - 1, length // 3
    days = {"early": (0, third - 1), "mid": (middle, middle), "late": (2 * third, length - 1)}
    days |= {"middle": days["mid"], "end": (length - 1, length - 1)}
    return Period(*(whole.first + timedelta(days=n) for n in days.get(found[1].lower(), (0, 0))))


def _is_date(text: str) -> bool:
    try:
        Dates((text,)).parse(text)
    except ValueError as error:
        return isinstance(error, AmbiguousDateError)
    return True


def _is_a_sentence(words: list[str]) -> bool:
    """`12 weeks starting from 28 Sep` has a month and two numbers, as a date has."""
    long = (word.lower() for word in words if len(word) > 3)
    return sum(not month_number(word) and weekday_number(word) is None for word in long) > 2


def _with_year(text: str, year: int) -> str:
    if _MONTH_THEN_DAY.fullmatch(text):
        return f"{year}年{text}"
    if not _DAY_AND_MONTH.fullmatch(text):
        return f"{text} {year}"
    return f"{text}{year}" if text.endswith(".") else f"{text}/{year}"


def without_remark(text: str) -> str:
    """The day in `3/15 (WW11)`, `WW11 (3/15)`, `8/13 (TBC)`, `~5/21` or `4/16*`. Other text stays."""
    if (week := WEEK_OF.match(text)) and kind_of(day := text[week.end() :]) in DAY_KINDS:
        return day
    if not (found := _WITH_REMARK.fullmatch(text[:_MAX_LENGTH])) or found["own"] == text:
        return text
    own, remark = found["own"].strip(), found["remark"] or ""
    if kind_of(own) != "numbered" and _ANOTHER_DAY.search(remark):
        return text  # "3/19 (now 3/26)" may mean either
    if re.fullmatch(r"20\d\d", remark) or (
        weekday_number(remark.lower()) is not None and kind_of(own) == "date"
    ):
        return text  # it is part of the date
    days = (each for each in (own, remark if kind_of(own) == "numbered" else "") if each)
    return next((each for each in days if kind_of(each) in DAY_KINDS), "") or (
        own if is_time(own) and not remark else text
    )


def is_week_and_day(text: str) -> bool:
    """Such as `w/c 1 Mar`, or `WW9 (3/1)`, where the day may be only the week's first."""
    week = numbered(text)
    return (
        bool(WEEK_OF.match(text) or (week and week.unit in ("week", "calendar week")))
        and without_remark(text) != text
    )


@lru_cache(maxsize=8192)
def kind_of(text: str) -> Kind | None:
    if not text or len(text) > _MAX_LENGTH:
        return None
    if (plain := without_remark(text)) != text:
        return kind_of(plain)
    if found := numbered(text):
        return "numbered" if found.unit else "number"
    if _months(_PART.sub("", text)):
        return "month"
    words, numbers = re.findall(r"[^\W\d_]+", text), re.findall(r"\d+", text)
    if not numbers or len(words) > 5 or _DAY_TO_DAY.fullmatch(text) or _is_a_sentence(words):
        return None
    if _is_date(text):
        return "date"
    yearless = (
        _DAY_AND_MONTH.fullmatch(text)
        or _MONTH_THEN_DAY.fullmatch(text)
        or (len(numbers) == 1 and len(words) <= 3)
    )
    return "day and month" if yearless and _is_date(_with_year(text, _LEAP_YEAR)) else None


@lru_cache(maxsize=8192)
def ends_of(text: str) -> tuple[str, str] | None:
    """Of a range. What only one end says goes for both: `Week 1-3`, `1-5 March`, `Mar 1 - 5, 2027`."""
    text = text[: 2 * _MAX_LENGTH]
    if (bracketed := _NUMBER_AND_DATES.fullmatch(text)) and (ends := ends_of(bracketed[1])):
        return ends if kind_of(ends[0]) in DAY_KINDS else None
    parts = _DASH.split(text) if _DASH.search(text) else text.split("-")
    if len(parts) != 2:
        return None
    first, last = (part.strip() for part in parts)
    if (day := _DAY.fullmatch(first)) and kind_of(last) in DAY_KINDS:
        first = _day_before(int(day[1]), last)
    elif kind_of(first) == "numbered" and last.isdigit():
        last = re.sub(r"\d+$", last, first)
    elif (month := _MONTH_FIRST.match(first)) and (day := _DAY_AND_YEAR.fullmatch(last)):
        number = month_number(month[1].lower())
        runs_over = number and int(day[1]) < int(month[2])
        last = (
            f"{month_of(_LEAP_YEAR, number + 1).first:%b} {last}"
            if number and runs_over
            else f"{month[1]} {last}"
        )
    if kind_of(first) == "day and month" and (year := re.search(r"20\d\d$", last)):
        first = _with_year(first, int(year[0]))
    return (first, last) if kind_of(first) and kind_of(last) else None


def _day_before(day: int, last: str) -> str:
    """`26 - 1 Feb` begins in January."""
    if not (found := _DAY_FIRST.fullmatch(last)):
        return ""
    month, year = month_number(found[2].lower()), re.search(r"20\d\d", found[3])
    if not month or day <= int(found[1]):
        return f"{day} {found[2]}{found[3]}"
    before = month_of(int(year[0]) if year else _LEAP_YEAR, month - 1).first
    return f"{day} {before:%b %Y}" if year else f"{day} {before:%b}"


def is_time(text: str) -> bool:
    return kind_of(text) not in (None, "number")


def is_span(text: str) -> bool:
    """Dates, or numbered weeks, and not a length such as 1-2."""
    return is_time(text) or any(map(is_time, ends_of(text) or ()))


def near_finish(start: Period | None) -> date | None:
    """The middle of the year in which a finish should lie."""
    return start and start.first + timedelta(days=150)


def month_of(year: int, month: int) -> Period:
    """Month 13 is the next January."""
    year, month = year + (month - 1) // 12, (month - 1) % 12 + 1
    return Period(date(year, month, 1), date(year, month, monthrange(year, month)[1]))


class Periods:
    """Turns labels into days. Week 1 begins on `origin`, and a label with no year is near the one before."""

    def __init__(
        self,
        labels: Iterable[str],
        origin: date,
        year: int,
        calendar: Calendar,
        order: DateOrder | None,
        unit: Unit,
    ) -> None:
        texts = set(labels)
        self._origin, self._year, self._unit = origin, year, unit
        self._worktime = WorkTime(calendar, origin)
        whole = (_with_year(text, year) if kind_of(text) == "day and month" else text for text in texts)
        self._dates = Dates(filter(None, whole), order)
        self.from_zero = any(found.number == 0 for found in map(numbered, texts) if found)

    @property
    def year(self) -> int:
        """Of the first label that has none."""
        return self._year

    def in_year(self, year: int) -> "Periods":
        other = copy(self)
        other._year = year
        return other

    def of(self, text: str, near: date | None = None) -> Period | None:
        """Raises AmbiguousDateError."""
        try:
            return self._of(text, near)
        except AmbiguousDateError:
            raise
        except (ValueError, OverflowError):  # such as 29 February, or week 60
            return None

    def _of(self, text: str, near: date | None) -> Period | None:
        kind, found = kind_of(text), numbered(text)
        if kind == "date":
            day = date_of(self._dates.parse(text))
            return Period(day, day)
        if found and found.unit == "week" and self._unit == "calendar week":
            found = found._replace(unit=None)
        if found and (found.unit or self._unit) != "calendar week":
            return self._counted(found.unit or self._unit, found.number - (not self.from_zero))
        if kind is None:
            return None
        period = self._in_year(text, found, near.year if near else self._year)
        if near and abs((period.first - near).days) > 183:
            return self._in_year(text, found, near.year + (1 if period.first < near else -1))
        return period

    def _in_year(self, text: str, week: Numbered | None, year: int) -> Period:
        if week:
            monday = date.fromisocalendar(week.year or year, week.number, 1)
            days = (week.weekday - 1,) * 2 if week.weekday else (0, 6)
            return Period(*(monday + timedelta(days=n) for n in days))
        if named := _months(_PART.sub("", text)):
            months, year = named[0], named[1] or year
            return _part(text, Period(month_of(year, months[0]).first, month_of(year, months[-1]).last))
        day = date_of(self._dates.parse(_with_year(text, year)))
        return Period(day, day)

    def _counted(self, unit: Unit, passed: int) -> Period:
        origin = self._origin
        if unit == "week":
            first = origin + timedelta(weeks=passed)
            return Period(first, first + timedelta(days=6))
        if size := {"month": 1, "year": 12}.get(unit):
            months = (month_of(origin.year, origin.month + size * (passed + n)) for n in (0, 1))
            first, following = (each.first.replace(day=min(origin.day, each.last.day)) for each in months)
            return Period(first, following - timedelta(days=1))
        day = origin - timedelta(days=1)
        for _ in range(passed + 1):
            day = self.working_day(day + timedelta(days=1))
        return Period(day, day)

    def working_day(self, day: date) -> date:
        """That day, or the next that is worked."""
        return wall_time(self._worktime.after_work(self._worktime.as_start(day), 1)).date()

    def last_working_day(self, period: Period) -> date:
        day = period.last
        while day > period.first and self.working_day(day) != day:
            day -= timedelta(days=1)
        return day

    def in_order(self, labels: Sequence[str]) -> list[Period | None]:
        periods, near, earliest = [], None, date.max
        for label in labels:
            period = self.of(label, near)
            # After a long gap, December is this year's, and not a month before the plan began.
            if (
                period
                and near
                and period.first.year < near.year
                and period.first < min(earliest, near - _GAP)
            ):
                period = self.of(label, near + _HALF_YEAR)
            periods.append(period)
            near = period.first if period else near
            earliest = min(earliest, near or earliest)
        return periods
