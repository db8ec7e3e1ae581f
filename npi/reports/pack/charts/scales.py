"""Where values fall on an axis, and which of them get a tick."""

from collections.abc import Iterable, Iterator
from datetime import date
from itertools import count
from math import ceil
from typing import NamedTuple

from npi.model.formatting import format_date
from npi.reports.pack.charts.shapes import Stroke
from npi.reports.pack.document import Marker
from npi.reports.pack.text_metrics import shorten, text_width

MARKER_STROKES: tuple[Stroke, ...] = ("dashed", "dotted", "solid")

_MARGIN = 0.04
_MIN_SPARE_DAYS = 2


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


def round_step(extent: float, limit: int) -> int:
    """The smallest of 25, 50, 100, 250... that covers the extent in at most so many steps."""
    steps = (base * 10**power for power in count() for base in (25, 50, 100))
    return int(next(step for step in steps if step * limit >= extent))


def marker_words(marker: Marker, width: float, size: float) -> str:
    when = f" {format_date(marker.day)}"
    return shorten(marker.label, width - text_width(when, size), size) + when
