"""Parsing dates and intervals. A plan's dates carry no zone: they are local to the program."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, PlainSerializer, PlainValidator, WithJsonSchema

from npi.model.diagnostics import suggest
from npi.model.plan.duration import as_timedelta, parse_duration

YEARS = range(1900, 3000)
_NUMERIC = re.compile(r"(\d{1,4})[-/.] ?(\d{1,2})[-/.] ?(\d{1,4})\.?")
_WITH_TIME = re.compile(r"(.+?),?[ T]+(\d{1,2}):(\d\d)(?::\d\d)?")
_SPELT_OUT = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


MAX_INTERVAL = timedelta(days=400)
_SECONDS = re.compile(r"([0-9]{1,9})\s*(?:s|secs?|seconds?)")
_UNITS = (("d", 86_400), ("h", 3_600), ("m", 60), ("s", 1))


def parse_moment(text: str) -> date:
    """A date in any spelling that has one meaning, with or without a time. A bare date stays a `date`."""
    text = text.strip()
    try:
        moment = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text.upper())
    except ValueError:
        moment = _other_spelling(text)
    if moment.year not in YEARS:
        raise ValueError(f'"{text}" is outside the years {YEARS[0]} to {YEARS[-1]}. Check the year.')
    return moment


def _other_spelling(text: str) -> date:
    timed = _WITH_TIME.fullmatch(text) if len(text) < 50 else None
    days = _possible_days(timed[1] if timed else text)
    if len(days) > 1:
        raise ValueError(f'In "{text}", day and month are ambiguous. Write {days[0]} or {days[1]}.')
    if days and not timed:
        return days[0]
    if days and timed and int(timed[2]) < 24 and int(timed[3]) < 60:
        return datetime.combine(days[0], time(int(timed[2]), int(timed[3])))
    raise ValueError(f'"{text}" is not a date. Write it like 2027-03-01 or 2027-03-01T08:00.')


def _possible_days(text: str) -> list[date]:
    spellings: tuple[str, ...] = _SPELT_OUT
    if numeric := _NUMERIC.fullmatch(text):
        spellings = ("%Y %m %d",) if len(numeric[1]) == 4 else ("%d %m %Y", "%m %d %Y")
    words, days = " ".join(re.split(r"[-/.,\s]+", text)).strip(), set()
    for spelling in spellings:
        with suppress(ValueError):
            days.add(datetime.strptime(words, spelling).date())
    return sorted(days)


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
