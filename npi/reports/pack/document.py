"""The document model of a review pack: final text and data, which each format only renders."""

from datetime import date, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, model_validator

from npi.formats.plan_export import storable
from npi.model.base import Frozen

Text = Annotated[str, AfterValidator(storable)]
Tone = Literal["good", "warning", "bad", "neutral"]
"""A colour that only repeats what the text says, so that a pack can be read in greyscale."""


class State(Frozen):
    """A table cell that holds a state, such as "✖ Failed", with a smaller line under it."""

    text: Text
    tone: Tone
    note: Text = ""


Cell = Text | State


class Column(Frozen):
    title: Text
    width: float = 1
    """Relative to the table's other columns."""
    numeric: bool = False


class Table(Frozen):
    kind: Literal["table"] = "table"
    title: Text
    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell, ...], ...]
    note: Text = ""
    """Goes under the table, and says what was left out. With no rows, it stands in for the table."""


class Paragraph(Frozen):
    kind: Literal["paragraph"] = "paragraph"
    text: Text


class Marker(Frozen):
    label: Text
    day: date


class Span(Frozen):
    label: Text
    start: date
    finish: date
    style: Literal["work", "wait", "milestone"] = "work"
    """`wait` is time that the gate adds: rework, a review or a veto."""
    text: Text = ""
    """Printed to the right of the chart, such as its owner and length."""


class Gantt(Frozen):
    kind: Literal["gantt"] = "gantt"
    title: Text
    spans: tuple[Span, ...]
    markers: tuple[Marker, ...] = ()
    note: Text = ""


class FeverPoint(Frozen):
    day: date
    complete_percent: float
    used_percent: float
    """May be negative, or above 100."""


class FeverChart(Frozen):
    kind: Literal["fever"] = "fever"
    title: Text
    points: tuple[FeverPoint, ...]
    """Oldest first."""
    amber: tuple[float, float]
    """Where the zone begins: percent of the buffer used at 0% and at 100% complete."""
    red: tuple[float, float]
    note: Text = ""


class ForecastPoint(Frozen):
    day: date
    forecast: date


class ForecastChart(Frozen):
    """The forecast as it stood on each day. Markers are levels, such as the commitment."""

    kind: Literal["forecast"] = "forecast"
    title: Text
    points: tuple[ForecastPoint, ...]
    markers: tuple[Marker, ...] = ()
    note: Text = ""


class Bar(Frozen):
    label: Text
    value: float
    """May be negative."""
    text: Text
    """The value as it is printed."""


class Bars(Frozen):
    kind: Literal["bars"] = "bars"
    title: Text
    bars: tuple[Bar, ...]
    note: Text = ""


class Stage(Frozen):
    """A phase, from the gate before it to its own."""

    label: Text
    start: date
    finish: date
    tone: Tone
    text: Text
    note: Text = ""
    baseline: date | None = None
    p80: date | None = None


class Timeline(Frozen):
    kind: Literal["timeline"] = "timeline"
    title: Text
    stages: tuple[Stage, ...]
    markers: tuple[Marker, ...] = ()
    note: Text = ""


class BugCount(Frozen):
    day: date
    open: int
    closed: int


class BugChart(Frozen):
    kind: Literal["bugs"] = "bugs"
    title: Text
    points: tuple[BugCount, ...]
    note: Text = ""


Trend = FeverChart | ForecastChart | BugChart
"""A chart that takes the height that it is given. The others take what their rows need."""
Chart = Gantt | Bars | Timeline | Trend
Block = Annotated[Paragraph | Table | Chart, Field(discriminator="kind")]


class Section(Frozen):
    title: Text
    blocks: tuple[Block, ...]


class Slide(Frozen):
    """One topic of the review. A table that is too long for it is cut, and repeated whole in the appendix."""

    topic: Text
    finding: Text
    top: tuple[Block, ...] = ()
    """Across the whole width, above the two columns."""
    left: tuple[Block, ...] = ()
    right: tuple[Block, ...] = ()
    left_share: float = 0.6

    @property
    def blocks(self) -> tuple[Block, ...]:
        return (*self.top, *self.left, *self.right)


class Figure(Frozen):
    label: Text
    value: Text
    note: Text = ""


class Statement(Frozen):
    label: Text
    text: Text


class Summary(Frozen):
    """The first slide: enough to decide on."""

    verdict: Text
    tone: Tone
    reason: Text
    figures: tuple[Figure, ...]
    blockers: Table
    statements: tuple[Statement, ...] = ()
    """The ask, and the TPM's recommendation and summary."""
    caveats: tuple[Text, ...] = ()
    """What no choice of sections may hide, and which sections were left out."""


class Listing(Frozen):
    """A list that is never cut, for the workbook alone."""

    title: Text
    columns: tuple[Column, ...]
    dates: tuple[int, ...] = ()
    """The columns whose text is an ISO 8601 date."""
    rows: tuple[tuple[str | float | None, ...], ...]
    note: Text = ""


class Pack(Frozen):
    title: Text
    subtitle: Text
    marks: tuple[str, ...]
    """Shown on every page: that this is a draft, or a sample."""
    moment: datetime
    ledger_hash: str
    footer: Text
    summary: Summary
    slides: tuple[Slide, ...] = ()
    sections: tuple[Section, ...]
    """The appendix."""
    listings: tuple[Listing, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_before_slides(cls, stored: Any) -> Any:
        """Reviews that were frozen before packs had slides hold four more blocks in their summary."""
        if not (
            isinstance(stored, dict) and isinstance(old := stored.get("summary"), dict) and "axes" in old
        ):
            return stored
        summary = dict(old)
        decisions, axes, groups, trend = map(summary.pop, ("decisions", "axes", "groups", "trend"))
        slides = [
            {"topic": "", "finding": decisions["title"], "top": [decisions]},
            {
                "topic": "",
                "finding": "Where each axis and group stands",
                "left": [axes, groups],
                "right": [trend] if trend else [],
            },
        ]
        return stored | {"summary": summary, "slides": slides}
