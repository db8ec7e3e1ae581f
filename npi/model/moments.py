"""Dates in a plan. They carry no zone: they are local to the program."""

from datetime import date, datetime
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, PlainSerializer, PlainValidator, WithJsonSchema

from npi.model.diagnostics import suggest


def parse_moment(text: str) -> date:
    """An ISO date, or an ISO date and time. A bare date stays a `date`."""
    text = text.strip()
    try:
        moment = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text.upper())
    except ValueError:
        raise ValueError(f'"{text}" is not a date. Write it like 2027-03-01 or 2027-03-01T08:00.') from None
    if not 1900 <= moment.year <= 2999:
        raise ValueError(f'"{text}" is outside the years 1900 to 2999. Check the year.')
    return moment


def date_of(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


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
