"""Elapsed time to the second, for polling: `15s`, `5m`, `1d`."""

import re
from contextlib import suppress
from datetime import timedelta
from typing import Annotated

from pydantic import PlainSerializer, PlainValidator, WithJsonSchema

from npi.model.duration import as_timedelta, parse_duration

LONGEST_INTERVAL = timedelta(days=400)
_SECONDS = re.compile(r"([0-9]{1,9})\s*(?:s|secs?|seconds?)")
_UNITS = (("d", 86_400), ("h", 3_600), ("m", 60), ("s", 1))


def parse_interval(text: str) -> timedelta:
    interval = _written(text.strip().lower())
    if interval is None:
        raise ValueError(f'"{text}" is not an interval. Write it with its unit, like 30s, 5m or 1d.')
    if not timedelta(seconds=1) <= interval <= LONGEST_INTERVAL:
        raise ValueError(f'"{text}" is out of range. Use from 1s to {_text(LONGEST_INTERVAL)}.')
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
