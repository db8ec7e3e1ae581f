"""What a user can say about a table that npi cannot read on its own."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from npi.model.base import Frozen
from npi.model.dates import DateOrder
from npi.model.plan.duration import Length

MAX_SKIPPED = 10_000

RowName = Annotated[
    str,
    BeforeValidator(lambda value: str(value) if isinstance(value, int) else value),
    Field(min_length=1, max_length=1000),
]
"""A row's number, a range such as `12-20`, or the text that the row begins with."""


class Layout(Frozen):
    columns: dict[str, str] = Field(default_factory=dict)
    date_order: DateOrder | None = None
    sheet: str | None = Field(default=None, max_length=200)
    header_row: RowName | None = None
    skip_rows: Annotated[
        tuple[RowName, ...],
        BeforeValidator(lambda value: [value] if isinstance(value, str | int) else value),
        Field(max_length=MAX_SKIPPED),
    ] = ()
    unit: Length | None = None
    """What 1 stands for in the column of durations."""
