"""Lengths of time as people type them: `5d`, `1.5 weeks`, `72eh`, `50%`."""

import re
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from typing import Annotated, Literal

from pydantic import AfterValidator, PlainSerializer, PlainValidator, WithJsonSchema

from npi.model.diagnostics import Diagnostic, InputError

Unit = Literal["m", "h", "d", "w", "mo", "%"]

_SPELLINGS: dict[Unit, str] = {
    "m": "m min mins minute minutes",
    "h": "h hr hrs hour hours",
    "d": "d dy dys day days",
    "w": "w wk wks week weeks",
    "mo": "mo mon mons month months",
    "%": "%",
}
_UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_ELAPSED_MINUTES = {"m": 1, "h": 60, "d": 1440, "w": 7 * 1440, "mo": 30 * 1440}
_WORKING_DAYS = {"d": 1, "w": 5, "mo": 20}
_TEXT = re.compile(r"([+-]?)\s*([0-9]+(?:\.[0-9]*)?|\.[0-9]+)\s*(e(?:lapsed)?\s*)?([a-z%]*)\??")
MAX_YEARS = 100


@dataclass(frozen=True, slots=True)
class Duration:
    """Working time, unless `elapsed`. A percentage is a lag's share of its predecessor."""

    amount: float
    unit: Unit = "d"
    elapsed: bool = False

    def minutes(self, minutes_per_day: int = 480) -> int:
        if self.elapsed or self.unit in ("m", "h"):
            return round(self.amount * _ELAPSED_MINUTES[self.unit])
        return round(self.amount * _WORKING_DAYS[self.unit] * minutes_per_day)

    @classmethod
    def of_minutes(cls, minutes: int, minutes_per_day: int = 480, elapsed: bool = False) -> "Duration":
        """The roundest exact spelling."""
        per_day = 1440 if elapsed else minutes_per_day
        if minutes * 4 % per_day == 0:
            return cls(minutes / per_day, "d", elapsed)
        return cls(minutes / 60, "h", elapsed) if minutes % 15 == 0 else cls(minutes, "m", elapsed)

    def __str__(self) -> str:
        amount = f"{self.amount:.6f}".rstrip("0").rstrip(".")
        return f"{amount}{'e' if self.elapsed else ''}{self.unit}"


ZERO = Duration(0)


@lru_cache(maxsize=4096)
def parse_duration(text: str) -> Duration:
    """A bare number is in days."""
    match = _TEXT.fullmatch(text.strip().lower())
    sign, digits, elapsed, spelling = match.groups() if match else ("", "", "", "")
    unit = _UNITS.get(spelling) if spelling or elapsed else "d"
    if not match or unit is None:
        raise ValueError(f'"{text}" is not a duration. Write it like 5d, 4h or 2w, or 3ed for elapsed days.')
    duration = Duration(float(sign + digits), unit, bool(elapsed))
    if abs(duration.amount) * _ELAPSED_MINUTES.get(unit, 1440) > MAX_YEARS * 365 * 1440:
        raise ValueError(f'"{text}" is over {MAX_YEARS} years. Check the number and its unit.')
    return duration


def as_length(value: object) -> Duration:
    """Unlike a lag, it is neither negative nor a percentage."""
    duration = value if isinstance(value, Duration) else parse_duration(str(value))
    if duration.amount < 0 or duration.unit == "%":
        raise ValueError(f'"{duration}" is not a length of time. Use zero or more, such as 5d.')
    return duration


def typed_length(text: str | None) -> Duration | None:
    """From an option or a field. None if it was left empty."""
    try:
        return as_length(text) if text and text.strip() else None
    except ValueError as error:
        raise InputError(Diagnostic("bad-value", str(error))) from None


def _as_elapsed(duration: Duration) -> Duration:
    return Duration(duration.amount, duration.unit, elapsed=True)


def as_timedelta(age: Duration) -> timedelta:
    return timedelta(minutes=_as_elapsed(age).minutes())


_AS_TEXT = PlainSerializer(str, return_type=str)
_SCHEMA = WithJsonSchema({"type": ["string", "number"], "examples": ["5d", "4h", "3ed"]})

Length = Annotated[Duration, PlainValidator(as_length), _AS_TEXT, _SCHEMA]
Age = Annotated[Length, AfterValidator(_as_elapsed)]
"""Always elapsed time: `max_age: 7d` is one week."""
