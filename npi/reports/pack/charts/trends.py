"""Charts of a figure over time: the buffer, the forecast, and the count of bugs."""

from collections.abc import Iterator, Sequence
from itertools import cycle, pairwise
from math import ceil, floor

from npi.model.formatting import format_date
from npi.reports.pack.charts.shapes import (
    MARKER_STROKES,
    Anchor,
    Area,
    Canvas,
    Drawing,
    Label,
    Line,
    Point,
    Scale,
    Shape,
    day_scale,
    day_ticks,
    marker_words,
    round_step,
    spot,
)
from npi.reports.pack.document import BugChart, FeverChart, ForecastChart
from npi.reports.pack.palette import ACCENT, INK, MUTED, RULE, TONES
from npi.reports.pack.text_metrics import LINE_HEIGHT, shorten, text_width

_NARROW = 40  # in ems
_MAX_DOTS = 30  # more run together, and hide the line


def fever_drawing(chart: FeverChart, canvas: Canvas) -> Drawing:
    em = canvas.font_size
    used = [0, 100, *chart.amber, *chart.red, *(point.used_percent for point in chart.points)]
    step = round_step(max(used) - min(used), max(2, int(canvas.height / (3 * em))), (25, 50, 100))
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
    return Drawing(canvas, [*shapes, *_now(f"{format_date(now.day)}: {now.used_percent:.0f}%", canvas)])


def _now(words: str, canvas: Canvas) -> list[Shape]:
    """The key to the last point, in the top right corner."""
    em = canvas.font_size
    start = canvas.width - text_width(words, em, True)
    return [spot((start - 0.7 * em, 0.7 * em), 0.8 * em, INK), Label(start, 0.7 * em, words, bold=True)]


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
    names = [marker_words(marker, canvas.width / 2, em) for marker in chart.markers]
    if canvas.width < _NARROW * em:  # the axis gives their dates
        names = [shorten(marker.label, canvas.width / 3, em) for marker in chart.markers]
    right = canvas.width - max((text_width(name, em) + em / 2 for name in names), default=2.5 * em)
    days = [*(point.forecast for point in chart.points), *(marker.day for marker in chart.markers)]
    x = day_scale((point.day for point in chart.points), 5.5 * em, right)
    y = day_scale(days, canvas.height - 1.8 * em, 2 * em)
    shapes: list[Shape] = [Line(((x.start, y.end), (x.start, y.start), (x.end, y.start)), MUTED)]
    for at, name in day_ticks(y, max(1.8 * em, canvas.height / 10)):
        shapes += [Line(((x.start, at), (x.end, at)), RULE), _tick(x.start - em / 2, at, name, "end")]
    shapes += [_tick(at, y.start + em, name, "middle") for at, name in day_ticks(x, 5 * em)]
    heights = [y(marker.day.toordinal()) for marker in chart.markers]
    for at, stroke in zip(heights, cycle(MARKER_STROKES), strict=False):
        shapes.append(Line(((x.start, at), (x.end, at)), INK, 0.9, stroke))
    for index, at in enumerate(_spread(heights, LINE_HEIGHT * em, y.start - em / 4)):
        shapes.append(Label(x.end + em / 2, at, names[index]))
    shapes += _now(f"Now: {format_date(chart.points[-1].forecast)}", canvas)
    points = [(x(point.day.toordinal()), y(point.forecast.toordinal())) for point in chart.points]
    return Drawing(canvas, [*shapes, *_trail(_stepped(points), points, em)])


def bug_drawing(chart: BugChart, canvas: Canvas) -> Drawing:
    em, last = canvas.font_size, chart.points[-1]
    most = max(1, *(max(point.open, point.closed) for point in chart.points))
    step = round_step(most, max(2, int(canvas.height / (3 * em))), (1, 2, 5))
    levels, names = range(0, most + step, step), (f"{last.open:,} open", f"{last.closed:,} closed")
    left = max(2.5 * em, text_width(f"{levels[-1]:,}", em) + em / 2)
    right = canvas.width - max(text_width(name, em, True) for name in names) - em / 2
    x = day_scale((point.day for point in chart.points), left, right)
    y = Scale(0, levels[-1], canvas.height - 1.8 * em, em)
    shapes: list[Shape] = [_tick(at, y.start + em, name, "middle") for at, name in day_ticks(x, 5 * em)]
    for level in levels:
        shapes += [
            Line(((left, y(level)), (right, y(level))), RULE),
            _tick(left - em / 2, y(level), f"{level:,}", "end"),
        ]
    counts = [each.open for each in chart.points], [each.closed for each in chart.points]
    heights = _spread([y(last.open), y(last.closed)], LINE_HEIGHT * em, y.start - em / 4)
    for series, name, at, colour in zip(counts, names, heights, (TONES["bad"].ink, MUTED), strict=True):
        points = [(x(each.day.toordinal()), y(n)) for each, n in zip(chart.points, series, strict=True)]
        if len(points) > 1:
            shapes.append(Line(_stepped(points), colour, 1.5, "dashed" if colour == MUTED else "solid"))
        shapes += [
            spot(points[-1], 0.6 * em, colour),
            Label(right + em / 2, at, name, colour=colour, bold=True),
        ]
    return Drawing(canvas, shapes)


def _stepped(points: Sequence[Point]) -> tuple[Point, ...]:
    corners = (corner for before, after in pairwise(points) for corner in ((after[0], before[1]), after))
    return (points[0], *corners)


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
