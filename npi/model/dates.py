"""Parsing dates and intervals. A plan's dates carry no zone: they are local to the program."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Annotated, Literal, NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, PlainSerializer, PlainValidator, WithJsonSchema

from npi.model.date_words import AFTERNOON, MORNING, month_number, weekday_number
from npi.model.diagnostics import suggest
from npi.model.formatting import format_date
from npi.model.plan.duration import as_timedelta, parse_duration

YEARS = range(1900, 3000)
DateOrder = Literal["dmy", "mdy", "ymd"]

_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
_TIME = re.compile(r"(?<!\d)(\d{1,2}):(\d\d)(?::(\d\d)(?:\.\d+)?)?")
_ZONE_AFTER_TIME = re.compile(
    r"(?i):\d\d(?: ?[ap]\.?m\.?)? ?(?:z|utc|(?-i:[A-Z]{1,3}T)|gmt|[a-z]{1,2}[sd]t)\W*$"
)
_SERIAL = re.compile(r"[1-7]\d{4}(?:[.,]\d+)?", re.ASCII)
_DOTTED = re.compile(r"(\d\d?)\.(\d\d?)\.\d{2,4}", re.ASCII)
_SERIAL_ZERO = datetime(1899, 12, 30)
_MAX_LIKELY_SPAN = timedelta(days=8 * 365)
_MAX_TEXT_LENGTH = 60

MAX_INTERVAL = timedelta(days=400)
_SECONDS = re.compile(r"([0-9]{1,9})\s*(?:s|secs?|seconds?)")
_UNITS = (("d", 86_400), ("h", 3_600), ("m", 60), ("s", 1))


class AmbiguousDateError(ValueError):
    """The message names the possible days. The caller adds the option that settles it."""

    def __init__(self, text: str, days: list[date]) -> None:
        super().__init__(f'"{text}" could be {" or ".join(map(format_date, days))}.')
        self.days = days


class _Spelling(NamedTuple):
    days: dict[DateOrder, date]
    """What it means in each order that makes sense of it."""
    time: time | None


class Dates:
    """The date parser. The other `cells` of a table settle whether 03/04/2027 is in March or April."""

    def __init__(self, cells: Iterable[str], order: DateOrder | None = None) -> None:
        texts = [cell for cell in set(cells) if not _iso_or_serial(cell)]
        self._order = order = order or ("mdy" if _dotted_month_first(texts) else None)
        spellings = (_spelling(text).days for text in texts)
        self._orders = [order] if order else _likeliest_orders(list(spellings))

    def parse(self, text: str) -> date:
        """A `datetime` if it has a time. Raises ValueError, with the cause and the remedy."""
        if moment := _iso_or_serial(text):
            return moment
        days, at = _spelling(text, every_order=bool(self._order))
        meanings = sorted({days[order] for order in self._orders if order in days})
        if len(meanings) > 1:
            raise AmbiguousDateError(text, meanings)
        if meanings:
            return meanings[0] if at is None else datetime.combine(meanings[0], at)
        if days:
            order = self._orders[0]
            raise ValueError(
                f'"{text}" is not in the order of the other dates ({order}). Write it like 2027-03-01.'
            )
        raise ValueError(f'"{text[:80]}" is not a date. Write it like 2027-03-01 or 1 Mar 2027.')


def parse_moment(text: str) -> date:
    """One date on its own, with or without a time. A bare date stays a `date`."""
    text = text.strip()
    if moment := _iso(text):
        return moment
    # Outside a table, five digits are more likely a typo than a serial, and a zone must not be ignored.
    try:
        if not (_SERIAL.fullmatch(text) or _ZONE_AFTER_TIME.search(text)):
            return Dates([text]).parse(text)
    except AmbiguousDateError as error:
        choices = " or ".join(map(str, error.days))
        raise ValueError(f'In "{text}", day and month are ambiguous. Write {choices}.') from None
    except ValueError:
        if re.match(r"\d{4}-\d\d-\d\d", text) and int(text[:4]) not in YEARS:
            message = f'"{text}" is outside the years {YEARS[0]} to {YEARS[-1]}. Check the year.'
            raise ValueError(message) from None
    raise ValueError(f'"{text}" is not a date. Write it like 2027-03-01 or 2027-03-01T08:00.')


def _iso(text: str) -> date | None:
    try:
        moment = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text.upper())
    except ValueError:
        return None
    return moment if moment.year in YEARS else None


def _iso_or_serial(text: str) -> date | None:
    """A serial is a spreadsheet's count of days."""
    if not _SERIAL.fullmatch(text):
        return _iso(text)
    days = float(text.replace(",", "."))
    step = 1 if len(text) > len("46450.3333") else 60  # four decimals are too few to tell seconds
    moment = _SERIAL_ZERO + timedelta(seconds=round(days * 86_400 / step) * step)
    return moment if days % 1 else date_of(moment)


def _dotted_month_first(texts: list[str]) -> bool:
    """Beside 3.15.27 and 3.22.27, and no 15.3.27, the month of 3.8.27 is March too."""
    pairs = [(int(found[1]), int(found[2])) for found in map(_DOTTED.fullmatch, texts) if found]
    return sum(second > 12 for _, second in pairs) > 1 and all(first <= 12 for first, _ in pairs)


def _likeliest_orders(spellings: list[dict[DateOrder, date]]) -> list[DateOrder]:
    read = {order: [days[order] for days in spellings if order in days] for order in _ORDERS}
    best = max(map(len, read.values()))
    orders = [order for order in _ORDERS if len(read[order]) == best]
    # With two-digit years, the wrong order takes days for years and scatters them over decades.
    close = [each for each in orders if best and max(read[each]) - min(read[each]) <= _MAX_LIKELY_SPAN]
    return close or orders


def _spelling(text: str, every_order: bool = False) -> _Spelling:
    plain = unicodedata.normalize("NFKC", text[:_MAX_TEXT_LENGTH]).lower()
    plain = re.sub(r"\b([ap])\. ?m\b\.?", r"\1m", plain)
    clock = _TIME.search(plain)
    rest = _TIME.sub(" ", plain, count=1)
    numbers, words = re.findall(r"[0-9]+", rest), re.findall(r"[^\W\d_]+", rest)
    if not clock and re.search(r"\d ?[ap]m\b", plain):  # or the 10 of "1 Mar 10am" would be the year
        return _Spelling({}, None)
    try:
        at = _time(clock, words) if clock else None
    except ValueError:
        return _Spelling({}, None)
    months = [number for word in words if (number := month_number(word))]
    if len(numbers) == 2 and months:
        parts = dict.fromkeys(_ORDERS, _with_month_name(numbers, months[-1]))
    else:
        parts = _all_numbers(numbers, rest, every_order) if len(numbers) == 3 else {}
    days = {order: found for order, each in parts.items() if (found := _day(*each))}
    # After the time, "SA" is the morning rather than Saturday.
    dated = re.findall(r"[^\W\d_]+", plain[: clock.start()]) if clock else words
    weekdays = set(map(weekday_number, dated))
    on_that_weekday = {order: found for order, found in days.items() if found.weekday() in weekdays}
    return _Spelling(days if every_order else on_that_weekday or days, at)


def _time(clock: re.Match[str], words: list[str]) -> time:
    hour = int(clock[1])
    if hour < 12 and not AFTERNOON.isdisjoint(words):
        hour += 12
    elif hour == 12 and AFTERNOON.isdisjoint(words) and not MORNING.isdisjoint(words):
        hour = 0
    return time(hour, int(clock[2]), int(clock[3] or 0))


def _with_month_name(numbers: list[str], month: int) -> tuple[str, str, str]:
    day_of_month, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    return year, str(month), day_of_month


def _all_numbers(numbers: list[str], text: str, every_order: bool) -> dict[DateOrder, tuple[str, str, str]]:
    """Year, month and day in each order that is in use with that punctuation: 4.3.27 is never month first."""
    first, second, third = numbers
    if len(first) == 4 or re.search("[年년]", text):
        return dict.fromkeys(_ORDERS, (first, second, third))
    parts: dict[DateOrder, tuple[str, str, str]] = {"dmy": (third, second, first)}
    dotted = f"{first}.{second}." in text.replace(" ", "")
    if every_order or not dotted or int(second) > 12:
        parts["mdy"] = (third, first, second)
    if every_order or (len(third) <= 2 and (f"{first}-" in text or f"{first}. " in text)):
        parts["ymd"] = (first, second, third)
    return parts


def _day(year: str, month: str, day_of_month: str) -> date | None:
    if len(year) not in (2, 4) or len(month) > 2 or len(day_of_month) > 2:
        return None
    number = int(year) if len(year) == 4 else int(year) + (2000 if int(year) < 70 else 1900)
    try:
        return date(number, int(month), int(day_of_month)) if number in YEARS else None
    except ValueError:
        return None


def date_of(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def datetime_of(moment: date) -> datetime:
    """A bare date means the start of that day."""
    return moment if isinstance(moment, datetime) else datetime.combine(moment, time())


def _as_local(value: object) -> date:
    moment = value if isinstance(value, date) else parse_moment(str(value))
    if isinstance(moment, datetime) and moment.tzinfo:
        raise ValueError(f'"{value}" names a time zone. Leave it out: plan times are local to the program.')
    return moment


def _as_day(value: object) -> date:
    return date_of(_as_local(value))


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        remedy = suggest(name, available_timezones(), "Use a name such as America/Los_Angeles.")
        raise ValueError(f'"{name}" is not a time zone. {remedy}') from None
    return name


_AS_TEXT = PlainSerializer(lambda moment: moment.isoformat(), return_type=str)
_SCHEMA = WithJsonSchema({"type": "string", "examples": ["2027-03-01"]})

Moment = Annotated[date, PlainValidator(_as_local), _AS_TEXT, _SCHEMA]
"""A `datetime`, or a whole day: as a start its first working minute, as a finish its last."""

Day = Annotated[date, PlainValidator(_as_day), _AS_TEXT, _SCHEMA]
ZoneName = Annotated[str, AfterValidator(_known_zone)]


def parse_interval(text: str) -> timedelta:
    interval = _written(text.strip().lower())
    if interval is None:
        raise ValueError(f'"{text}" is not an interval. Write it with its unit, like 30s, 5m or 1d.')
    if not timedelta(seconds=1) <= interval <= MAX_INTERVAL:
        raise ValueError(f'"{text}" is out of range. Use from 1s to {_text(MAX_INTERVAL)}.')
    return interval


def _written(text: str) -> timedelta | None:
    if seconds := _SECONDS.fullmatch(text):
        return timedelta(seconds=int(seconds[1]))
    with suppress(ValueError):
        # A bare number means days in a plan, and seconds to Prometheus.
        if text[-1:].isalpha():
            return as_timedelta(parse_duration(text))
    return None


def _text(interval: timedelta) -> str:
    seconds = int(interval.total_seconds())
    return next(f"{seconds // size}{unit}" for unit, size in _UNITS if seconds % size == 0)


def _as_interval(value: object) -> timedelta:
    return parse_interval(_text(value) if isinstance(value, timedelta) else str(value))


Interval = Annotated[
    timedelta,
    PlainValidator(_as_interval),
    PlainSerializer(_text, return_type=str),
    WithJsonSchema({"type": "string", "examples": ["30s", "5m", "1d"]}),
]
