"""A review pack as finished words and plain data, which every format renders without judging anything."""

from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import Field

from npi.model.base import Frozen

Tone = Literal["good", "warning", "bad", "neutral"]
"""Only ever repeats what the words say, so that a pack reads in greyscale."""


class State(Frozen):
    """A table cell that holds a state, such as "✖ Failed", with a smaller line under it."""

    text: str
    tone: Tone
    note: str = ""


Cell = str | State


class Column(Frozen):
    title: str
    width: float = 1
    """Relative to the table's other columns."""
    numeric: bool = False


class Table(Frozen):
    kind: Literal["table"] = "table"
    title: str
    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell, ...], ...]
    note: str = ""
    """Goes under the table, and says what was left out. With no rows, it stands in for the table."""


class Paragraph(Frozen):
    kind: Literal["paragraph"] = "paragraph"
    text: str


class Marker(Frozen):
    label: str
    day: date


class Span(Frozen):
    label: str
    start: date
    finish: date
    style: Literal["work", "wait", "milestone"] = "work"
    """`wait` is time that the gate adds: rework, a review or a veto."""


class Gantt(Frozen):
    kind: Literal["gantt"] = "gantt"
    title: str
    spans: tuple[Span, ...]
    markers: tuple[Marker, ...] = ()
    note: str = ""


class FeverPoint(Frozen):
    day: date
    complete_percent: float
    used_percent: float
    """May be negative, or above 100."""


class FeverChart(Frozen):
    kind: Literal["fever"] = "fever"
    title: str
    points: tuple[FeverPoint, ...]
    """Oldest first."""
    amber: tuple[float, float]
    """Where the zone begins: percent of the buffer used at 0% and at 100% complete."""
    red: tuple[float, float]
    note: str = ""


class ForecastPoint(Frozen):
    day: date
    forecast: date


class ForecastChart(Frozen):
    """The forecast as it stood on each day. Markers are levels, such as the commitment."""

    kind: Literal["forecast"] = "forecast"
    title: str
    points: tuple[ForecastPoint, ...]
    markers: tuple[Marker, ...] = ()
    note: str = ""


class Bar(Frozen):
    label: str
    value: float
    """May be negative."""
    text: str
    """The value as it is printed."""


class Bars(Frozen):
    kind: Literal["bars"] = "bars"
    title: str
    bars: tuple[Bar, ...]
    note: str = ""


Chart = Gantt | FeverChart | ForecastChart | Bars
Block = Annotated[Paragraph | Table | Chart, Field(discriminator="kind")]


class Section(Frozen):
    title: str
    blocks: tuple[Block, ...]


class Figure(Frozen):
    label: str
    value: str
    note: str = ""


class Summary(Frozen):
    """Page one: enough to decide on."""

    verdict: str
    tone: Tone
    reason: str
    figures: tuple[Figure, ...]
    blockers: Table
    decisions: Table
    axes: Table
    groups: Table
    trend: FeverChart | ForecastChart | None


class Listing(Frozen):
    """A list that is never cut, for the workbook alone."""

    title: str
    columns: tuple[Column, ...]
    dates: tuple[int, ...] = ()
    """The columns whose text is an ISO 8601 date."""
    rows: tuple[tuple[str | float | None, ...], ...]


class Pack(Frozen):
    title: str
    subtitle: str
    marks: tuple[str, ...]
    """Shown on every page: that this is a draft, or a sample."""
    moment: datetime
    ledger_hash: str
    footer: str
    summary: Summary
    sections: tuple[Section, ...]
    listings: tuple[Listing, ...] = ()
