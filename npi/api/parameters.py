"""The parameters that many routes share."""

from datetime import date
from typing import Annotated

from fastapi import Path, Query
from pydantic import PlainValidator, WithJsonSchema

from npi.model.moments import parse_moment

_LARGEST_NUMBER = 2**31 - 1

When = Annotated[
    date,
    PlainValidator(lambda value: parse_moment(str(value))),
    WithJsonSchema({"type": "string", "examples": ["2027-03-08", "2027-03-08T12:00:00Z"]}),
]
AsOf = Annotated[When | None, Query(description="Judge at this date or time. By default, now.")]
Number = Annotated[int, Path(ge=1, le=_LARGEST_NUMBER)]
