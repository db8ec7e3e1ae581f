"""The parameters that many routes share."""

import re
from datetime import date
from typing import Annotated

from fastapi import Path, Query
from pydantic import PlainValidator, WithJsonSchema

from npi.model.dates import parse_moment

_MAX_NUMBER = 2**31 - 1
_LOST_PLUS = re.compile(r"T[\d:.]+ \d\d(:?\d\d)?$")


def time_text(value: object) -> str:
    """In a query, the `+` of `T10:00+02:00` arrives as a space unless it was escaped."""
    if _LOST_PLUS.search(text := str(value)):
        raise ValueError(f'"{text}" is not a date. In an address, write the + before a zone as %2B.')
    return text


When = Annotated[
    date,
    PlainValidator(lambda value: parse_moment(time_text(value))),
    WithJsonSchema({"type": "string", "examples": ["2027-03-08", "2027-03-08T12:00:00Z"]}),
]
AsOf = Annotated[When | None, Query(description="Judge at this date or time. By default, now.")]
Number = Annotated[int, Path(ge=1, le=_MAX_NUMBER)]
