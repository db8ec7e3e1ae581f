"""The axes and plain shapes that a chart is laid out into. Lengths are points, from the top left corner."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import count
from math import ceil
from typing import Literal, NamedTuple

from npi.model.formatting import format_date
from npi.reports.pack.document import Marker
from npi.reports.pack.palette import INK
from npi.reports.pack.text_metrics import shorten, text_width

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]
Stroke = Literal["solid", "dashed", "dotted"]

MARKER_STROKES: tuple[Stroke, ...] = ("dashed", "dotted", "solid")

_MARGIN = 0.04
_MIN_SPARE_DAYS = 2


class Canvas(NamedTuple):
    width: float
    height: float
    """A chart of rows takes only what it needs, and goes on in another drawing if it needs more."""
    font_size: float


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    width: float
    height: float
    fill: str
    outline: str | None = None
    form: Literal["rectangle", "oval", "diamond"] = "rectangle"


@dataclass(frozen=True)
class Line:
    points: tuple[Point, ...]
    colour: str
    weight: float = 0.5
    stroke: Stroke = "solid"


@dataclass(frozen=True)
class Area:
    points: tuple[Point, ...]
    fill: str


@dataclass(frozen=True)
class Label:
    """One line of text, centred on `y`."""

    x: float
    y: float
    text: str
    anchor: Anchor = "start"
    colour: str = INK
    bold: bool = False


Shape = Box | Line | Area | Label


class Drawing(NamedTuple):
    canvas: Canvas
    shapes: list[Shape]


def spot(at: Point, size: float, fill: str, form: Literal["oval", "diamond"] = "oval") -> Box:
    return Box(at[0] - size / 2, at[1] - size / 2, size, size, fill, form=form)


class Scale(NamedTuple):
    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)


def day_scale(days: Iterable[date], start: float, end: float) -> Scale:
    """Takes ordinals, and leaves a little room at both ends."""
    ordinals = [each.toordinal() for each in days]
    first, last = min(ordinals), max(ordinals)
    spare = max(_MIN_SPARE_DAYS, (last - first) * _MARGIN)
    return Scale(max(1, first - spare), min(date.max.toordinal(), last + spare), start, end)


def day_ticks(scale: Scale, spacing: float) -> list[tuple[float, str]]:
    """Positions and names of days, Mondays, months or years: the finest that stay `spacing` apart."""
    first, last = ceil(scale.low), int(scale.high)
    least_days = spacing * (scale.high - scale.low) / abs(scale.end - scale.start)
    if step := next((days for days in (1, 2, 7, 14, 28) if days >= least_days), None):
        days = [date.fromordinal(each) for each in range(first, last + 1) if (each - 1) % step == 0]
        return [(scale(each.toordinal()), format_date(each).rpartition(" ")[0]) for each in days]
    months = next(each for each in _month_steps() if each * 30 >= least_days)
    years = range(date.fromordinal(first).year, date.fromordinal(last).year + 1)
    days = [date(year, 1 + at, 1) for year in years for at in range(12) if (year * 12 + at) % months == 0]
    return [
        (scale(each.toordinal()), str(each.year) if months >= 12 else format_date(each).partition(" ")[2])
        for each in days
        if first <= each.toordinal() <= last
    ]


def _month_steps() -> Iterator[int]:
    yield from (1, 2, 3, 6)
    yield from count(12, 12)


def round_step(extent: float, limit: int, bases: Iterable[int]) -> int:
    """The smallest base, times a power of ten, that covers the extent in at most so many steps."""
    steps = (base * 10**power for power in count() for base in bases)
    return int(next(step for step in steps if step * limit >= extent))


def marker_words(marker: Marker, width: float, size: float) -> str:
    when = f" {format_date(marker.day)}"
    return shorten(marker.label, width - text_width(when, size), size) + when
