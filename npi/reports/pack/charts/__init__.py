"""One layout of each chart, which the SVG and the slides both draw."""

from collections.abc import Iterator, Sequence
from itertools import cycle, pairwise
from math import ceil, floor
from typing import TypeVar

from npi.model.formatting import format_date
from npi.reports.pack.charts.shapes import (
    MARKER_STROKES,
    Anchor,
    Area,
    Box,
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
from npi.reports.pack.document import Bar, Bars, Chart, FeverChart, ForecastChart, Gantt, Marker, Span
from npi.reports.pack.palette import ACCENT, INK, MUTED, PAPER, RULE, TONES, WASH
from npi.reports.pack.text_metrics import LINE_HEIGHT, map_text, one_line, shorten, text_width

Item = TypeVar("Item")

_ROW, _LANE, _GAP = 1.7, 1.4, 0.6  # in ems
_MAX_FOR_NAMES = 0.42
_THINNEST_BAR = 1.5
_KEY = {"work": "Work", "wait": "Rework, bug, review or veto", "milestone": "Milestone"}

_MAX_DOTS = 30  # more run together, and hide the line


def drawings(chart: Chart, canvas: Canvas) -> list[Drawing]:
    """At least one drawing, and more if the chart's rows overflow the canvas."""
    match map_text(chart, one_line):
        case Gantt() as gantt if gantt.spans:
            return list(gantt_drawings(gantt, canvas))
        case Bars() as bars if bars.bars:
            return list(bar_drawings(bars, canvas))
        case FeverChart() as fever if fever.points:
            return [fever_drawing(fever, canvas)]
        case ForecastChart() as forecast if forecast.points:
            return [forecast_drawing(forecast, canvas)]
    em = canvas.font_size
    return [Drawing(canvas._replace(height=2 * em), [Label(0, em, "Nothing to chart yet.", colour=MUTED)])]


def gantt_drawings(chart: Gantt, canvas: Canvas) -> Iterator[Drawing]:
    """Every part has the same time axis."""
    em = canvas.font_size
    days = [day for span in chart.spans for day in (span.start, span.finish)]
    days += [marker.day for marker in chart.markers]
    max_width = canvas.width * _MAX_FOR_NAMES
    flag_widths = [text_width(marker_words(marker, max_width - em, em), em) + em for marker in chart.markers]
    x = day_scale(days, max([_names_width(chart.spans, canvas), *flag_widths]), canvas.width - em)
    flags = _flags(chart.markers, x, canvas)
    top = max((flag.y + _LANE * em / 2 for flag in flags), default=0)
    for spans in _parts(chart.spans, canvas.height - top - 2 * _ROW * em, em):
        bottom = top + len(spans) * _ROW * em
        shapes = [*_grid(x, len(spans), top, canvas), *_span_rows(spans, x, top, em)]
        for marker, flag, stroke in zip(chart.markers, flags, cycle(MARKER_STROKES), strict=False):
            at = x(marker.day.toordinal())
            shapes += [Line(((at, flag.y - em / 2), (at, bottom)), INK, 0.9, stroke), flag]
        shapes += _key(spans, x.start, bottom + 2.6 * em, em)
        yield Drawing(canvas._replace(height=bottom + 2 * _ROW * em), shapes)


def _grid(x: Scale, rows: int, top: float, canvas: Canvas) -> Iterator[Shape]:
    em, pitch = canvas.font_size, _ROW * canvas.font_size
    bottom = top + rows * pitch
    yield from (Box(0, top + row * pitch, canvas.width, pitch, WASH) for row in range(0, rows, 2))
    for at, name in day_ticks(x, 5.5 * em):
        yield Line(((at, top), (at, bottom)), RULE)
        if at + text_width(name, em) / 2 <= canvas.width:
            yield Label(at, bottom + 0.9 * em, name, "middle", MUTED)


def _span_rows(spans: Sequence[Span], x: Scale, top: float, em: float) -> Iterator[Shape]:
    """A day's place on the axis is its noon."""
    for index, span in enumerate(spans):
        y = top + (index + 0.5) * _ROW * em
        yield _name(span.label, x, y, em)
        yield _span_mark(span.style, x(span.start.toordinal() - 0.5), x(span.finish.toordinal() + 0.5), y, em)


def _flags(markers: Sequence[Marker], x: Scale, canvas: Canvas) -> list[Label]:
    """Markers' names, in steps that rise to the right, so that no marker's line crosses a name."""
    em = canvas.font_size
    latest_first = sorted(range(len(markers)), key=lambda index: markers[index].day, reverse=True)
    flags = []
    for index, marker in enumerate(markers):
        end = x(marker.day.toordinal()) - em / 3
        y = (latest_first.index(index) + 0.5) * _LANE * em
        flags.append(Label(end, y, marker_words(marker, end, em), "end"))
    return flags


def _span_mark(style: str, start: float, finish: float, y: float, em: float) -> Box:
    if style == "milestone":
        return spot(((start + finish) / 2, y), 1.1 * em, INK, "diamond")
    fill, outline = (ACCENT, None) if style == "work" else (TONES["warning"].fill, TONES["warning"].ink)
    return Box(start, y - em / 2, max(_THINNEST_BAR, finish - start), em, fill, outline)


def _key(spans: Sequence[Span], left: float, y: float, em: float) -> Iterator[Shape]:
    for style, name in _KEY.items():
        if any(span.style == style for span in spans):
            yield _span_mark(style, left, left + 1.5 * em, y, em)
            yield Label(left + 1.9 * em, y, name, colour=MUTED)
            left += 3.2 * em + text_width(name, em)


def bar_drawings(chart: Bars, canvas: Canvas) -> Iterator[Drawing]:
    em = canvas.font_size
    low, high = min(0, *(bar.value for bar in chart.bars)), max(0, *(bar.value for bar in chart.bars))
    room = min(canvas.width / 4, max(text_width(bar.text, em, True) for bar in chart.bars))
    end = canvas.width - room - 2 * _GAP * em
    x = Scale(low, high if high > low else 1, _names_width(chart.bars, canvas), end)
    for bars in _parts(chart.bars, canvas.height, em):
        height = len(bars) * _ROW * em
        shapes: list[Shape] = []
        for index, bar in enumerate(bars):
            y = (index + 0.5) * _ROW * em
            left, right = sorted((x(0), x(bar.value)))
            shapes += [
                _name(bar.label, x, y, em),
                Box(left, y - em / 2, right - left, em, ACCENT if bar.value > 0 else PAPER, ACCENT),
                Label(right + _GAP * em, y, shorten(bar.text, room, em, True), bold=True),
            ]
        shapes.append(Line(((x(0), 0), (x(0), height)), MUTED))
        yield Drawing(canvas._replace(height=height), shapes)


def _names_width(items: Sequence[Span | Bar], canvas: Canvas) -> float:
    """Adds a little, so that rounding does not shorten the widest name."""
    widest = max(text_width(item.label, canvas.font_size) for item in items)
    return min(canvas.width * _MAX_FOR_NAMES, widest + 3 * _GAP * canvas.font_size)


def _name(text: str, x: Scale, y: float, em: float) -> Label:
    return Label(_GAP * em, y, shorten(text, x.start - 2 * _GAP * em, em))


def _parts(items: Sequence[Item], height: float, em: float) -> Iterator[Sequence[Item]]:
    """As few parts as fit, of about the same length."""
    parts = ceil(len(items) / max(1, int(height / (_ROW * em))))
    each = ceil(len(items) / parts)
    return (items[start : start + each] for start in range(0, len(items), each))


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
