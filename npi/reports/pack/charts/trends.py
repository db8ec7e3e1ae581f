"""Charts over time: the buffer's fever chart, and the forecast."""

from collections.abc import Iterator, Sequence
from itertools import cycle, pairwise
from math import ceil, floor

from npi.model.formatting import format_date
from npi.reports.pack.charts.scales import (
    MARKER_STROKES,
    Scale,
    day_scale,
    day_ticks,
    marker_words,
    round_step,
)
from npi.reports.pack.charts.shapes import Anchor, Area, Canvas, Drawing, Label, Line, Point, Shape, spot
from npi.reports.pack.document import FeverChart, ForecastChart, Marker
from npi.reports.pack.palette import ACCENT, INK, MUTED, RULE, TONES
from npi.reports.pack.text_metrics import LINE_HEIGHT, text_width

_MAX_DOTS = 30  # more run together, and hide the line


def fever_drawing(chart: FeverChart, canvas: Canvas) -> Drawing:
    em = canvas.font_size
    used = [0, 100, *chart.amber, *chart.red, *(point.used_percent for point in chart.points)]
    step = round_step(max(used) - min(used), max(2, int(canvas.height / (3 * em))))
    levels = range(floor(min(used) / step) * step, ceil(max(used) / step) * step + 1, step)
    left = max(text_width(f"{level}%", em) for level in levels) + em / 2
    x = Scale(0, 100, left, canvas.width - text_width("Amber", em) - em / 2)
    y = Scale(levels[0], levels[-1], canvas.height - 3 * em, 2 * em)
    points = [(x(min(100, max(0, each.complete_percent))), y(each.used_percent)) for each in chart.points]
    shapes: list[Shape] = [
        *_zones(chart, x, y, em),
        Label(0, 0.7 * em, "Buffer used", colour=MUTED),
        *(Label(left - em / 2, y(level), f"{level}%", "end", MUTED) for level in levels),
        *(Label(x(done), y.start + em, f"{done}%", "middle", MUTED) for done in range(0, 101, 25)),
        Label(x(50), canvas.height - 0.7 * em, "Critical chain complete", "middle", MUTED),
        *_trail(points, points, em),
    ]
    now = chart.points[-1]
    words = f"{format_date(now.day)}: {now.used_percent:.0f}%"
    start = canvas.width - text_width(words, em, True)
    shapes += [spot((start - 0.7 * em, 0.7 * em), 0.8 * em, INK), Label(start, 0.7 * em, words, bold=True)]
    return Drawing(canvas, shapes)


def _zones(chart: FeverChart, x: Scale, y: Scale, em: float) -> Iterator[Shape]:
    """Edged, and named beside the plot, as their colours are lost in greyscale."""
    limits = ((y.low, y.low), chart.amber, chart.red, (y.high, y.high))
    edges = [((x.start, y(first)), (x.end, y(last))) for first, last in limits]
    shades = (TONES["good"], TONES["warning"], TONES["bad"])
    for shade, (below, above) in zip(shades, pairwise(edges), strict=True):
        yield Area((*below, *reversed(above)), shade.fill)
    yield from (Line(edge, MUTED) for edge in edges[1:-1])
    right_ends = [y(last) for _, last in limits]
    middles = _spread([(below + above) / 2 for below, above in pairwise(right_ends)], 1.1 * em, y.start)
    for name, shade, middle in zip(("Green", "Amber", "Red"), shades, middles, strict=True):
        yield Label(x.end + em / 2, middle, name, colour=shade.ink)


def forecast_drawing(chart: ForecastChart, canvas: Canvas) -> Drawing:
    em = canvas.font_size
    levels = [*chart.markers, Marker(label="Forecast", day=chart.points[-1].forecast)]
    names = [marker_words(level, canvas.width / 2, em) for level in levels]
    right = canvas.width - max(text_width(name, em, True) for name in names) - em / 2
    days = [*(point.forecast for point in chart.points), *(marker.day for marker in chart.markers)]
    x = day_scale((point.day for point in chart.points), 5.5 * em, right)
    y = day_scale(days, canvas.height - 1.8 * em, em)
    shapes: list[Shape] = [Line(((x.start, y.end), (x.start, y.start), (x.end, y.start)), MUTED)]
    for at, name in day_ticks(y, max(1.8 * em, canvas.height / 10)):
        shapes += [Line(((x.start, at), (x.end, at)), RULE), _tick(x.start - em / 2, at, name, "end")]
    shapes += [_tick(at, y.start + em, name, "middle") for at, name in day_ticks(x, 5 * em)]
    heights = [y(level.day.toordinal()) for level in levels]
    for at, stroke in zip(heights[:-1], cycle(MARKER_STROKES), strict=False):
        shapes.append(Line(((x.start, at), (x.end, at)), INK, 0.9, stroke))
    for index, at in enumerate(_spread(heights, LINE_HEIGHT * em, y.start)):
        shapes.append(Label(x.end + em / 2, at, names[index], bold=index == len(chart.markers)))
    points = [(x(point.day.toordinal()), y(point.forecast.toordinal())) for point in chart.points]
    steps = [corner for before, after in pairwise(points) for corner in ((after[0], before[1]), after)]
    return Drawing(canvas, [*shapes, *_trail([points[0], *steps], points, em)])


def _tick(x: float, y: float, name: str, anchor: Anchor) -> Label:
    return Label(x, y, name, anchor, MUTED)


def _spread(wanted: Sequence[float], gap: float, lowest: float) -> list[float]:
    """Heights near those wanted, in their order, and at least `gap` apart."""
    placed, least = list(wanted), 0.0
    for rank, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        placed[index] = min(max(wanted[index], least), lowest - (len(wanted) - 1 - rank) * gap)
        least = placed[index] + gap
    return placed


def _trail(path: Sequence[Point], points: Sequence[Point], em: float) -> Iterator[Shape]:
    if len(set(path)) > 1:
        yield Line(tuple(path), ACCENT, 1.5)
    if len(points) <= _MAX_DOTS:
        yield from (spot(point, 0.45 * em, ACCENT) for point in points[:-1])
    yield spot(points[-1], 0.8 * em, INK)
