"""Dates as a table spells them. Its other dates settle whether 03/04/2027 is in March or April."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Literal, NamedTuple

from npi.formats.tabular.date_words import AFTERNOON, MORNING, month_number, weekday_number
from npi.model.dates import YEARS, date_of, parse_moment
from npi.model.formatting import format_date

DateOrder = Literal["dmy", "mdy", "ymd"]

_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
_TIME = re.compile(r"(?<!\d)(\d{1,2}):(\d\d)(?::(\d\d)(?:\.\d+)?)?")
_ISO = re.compile(r"\d{4}-?\d\d-?\d\d")
_SERIAL = re.compile(r"[1-7]\d{4}(?:[.,]\d+)?", re.ASCII)
_SERIAL_ZERO = datetime(1899, 12, 30)
_MAX_LIKELY_SPAN = timedelta(days=8 * 365)
_MAX_TEXT_LENGTH = 60


class AmbiguousDateError(ValueError):
    """The message names the readings. The caller adds the option that settles it."""


class _Spelling(NamedTuple):
    days: dict[DateOrder, date]
    """What it means in each order that makes sense of it."""
    time: time | None


class Dates:
    def __init__(self, cells: Iterable[str], order: DateOrder | None = None) -> None:
        self._order = order
        spellings = (_spelling(cell).days for cell in set(cells) if not _unmistakable(cell))
        self._orders = [order] if order else _likeliest_orders(list(spellings))

    def parse(self, text: str) -> date:
        """A `datetime` if it has a time. Raises ValueError, with the cause and the remedy."""
        if moment := _unmistakable(text):
            return moment
        days, at = _spelling(text, every_order=bool(self._order))
        meanings = sorted({days[order] for order in self._orders if order in days})
        if len(meanings) > 1:
            raise AmbiguousDateError(f'"{text}" could be {" or ".join(map(format_date, meanings))}.')
        if meanings:
            return meanings[0] if at is None else datetime.combine(meanings[0], at)
        if days:
            order = self._orders[0]
            raise ValueError(
                f'"{text}" is not in the order of the other dates ({order}). Write it like 2027-03-01.'
            )
        raise ValueError(f'"{text[:80]}" is not a date. Write it like 2027-03-01 or 1 Mar 2027.')


def _unmistakable(text: str) -> date | None:
    """ISO 8601, or a spreadsheet's count of days."""
    if _SERIAL.fullmatch(text):
        days = float(text.replace(",", "."))
        moment = _SERIAL_ZERO + timedelta(minutes=round(days * 1440))
        return moment if days % 1 else date_of(moment)
    with suppress(ValueError):
        return parse_moment(text) if _ISO.match(text) else None
    return None


def _likeliest_orders(spellings: list[dict[DateOrder, date]]) -> list[DateOrder]:
    read = {order: [days[order] for days in spellings if order in days] for order in _ORDERS}
    most = max(map(len, read.values()))
    orders = [order for order in _ORDERS if len(read[order]) == most]
    # With two-digit years, the wrong order takes days for years and scatters them over decades.
    close = [each for each in orders if most and max(read[each]) - min(read[each]) <= _MAX_LIKELY_SPAN]
    return close or orders


def _spelling(text: str, every_order: bool = False) -> _Spelling:
    plain = unicodedata.normalize("NFKC", text[:_MAX_TEXT_LENGTH]).lower()
    plain = re.sub(r"\b([ap])\. ?m\b\.?", r"\1m", plain)
    clock = _TIME.search(plain)
    rest = _TIME.sub(" ", plain, count=1)
    numbers, words = re.findall(r"[0-9]+", rest), re.findall(r"[^\W\d_]+", rest)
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
