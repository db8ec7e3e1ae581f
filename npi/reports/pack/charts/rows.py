"""Charts with a named row for each item: the Gantt chart and bars."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from math import ceil
from typing import TypeVar

from npi.reports.pack.charts.scales import MARKER_STROKES, Scale, day_scale, day_ticks, marker_words
from npi.reports.pack.charts.shapes import Box, Canvas, Drawing, Label, Line, Shape, spot
from npi.reports.pack.document import Bar, Bars, Gantt, Marker, Span
from npi.reports.pack.palette import ACCENT, INK, MUTED, PAPER, RULE, TONES, WASH
from npi.reports.pack.text_metrics import shorten, text_width

Item = TypeVar("Item")

_ROW, _LANE, _GAP = 1.7, 1.4, 0.6  # in ems
_MAX_FOR_NAMES = 0.42
_THINNEST_BAR = 1.5
_KEY = {"work": "Work", "wait": "Rework, review or veto", "milestone": "Milestone"}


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
