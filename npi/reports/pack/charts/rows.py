"""Charts with a row for each item: the critical path, bars, and the timeline of gates."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import cycle
from math import ceil
from typing import TypeVar

from npi.reports.pack.charts.shapes import (
    MARKER_STROKES,
    Box,
    Canvas,
    Drawing,
    Label,
    Line,
    Scale,
    Shape,
    day_scale,
    day_ticks,
    marker_words,
    spot,
)
from npi.reports.pack.document import Bar, Bars, Gantt, Marker, Span, Stage, Timeline
from npi.reports.pack.palette import ACCENT, INK, MUTED, PAPER, RULE, TONES, WASH
from npi.reports.pack.text_metrics import shorten, text_width

Item = TypeVar("Item")

_ROW, _STAGE_ROW, _LANE, _GAP = 1.7, 2.9, 1.4, 0.6  # in ems
_MAX_FOR_NAMES, _MAX_FOR_BAR_NAMES, _MAX_FOR_TEXTS = 0.42, 0.68, 0.26  # of the width
_THINNEST_BAR = 1.5
_KEY = {"work": "Work", "wait": "Rework, bug, review or veto", "milestone": "Milestone or delivery"}


def gantt_drawings(chart: Gantt, canvas: Canvas) -> Iterator[Drawing]:
    """Every part has the same time axis."""
    em = canvas.font_size
    days = [day for span in chart.spans for day in (span.start, span.finish)]
    x = _time_axis(days, chart.spans, [span.text for span in chart.spans], chart.markers, canvas)
    flags = _flags(chart.markers, x, canvas)
    top = max((flag.y + _LANE * em / 2 for flag in flags), default=0)
    for spans in _parts(chart.spans, canvas.height - top - 2 * _ROW * em, em):
        bottom = top + len(spans) * _ROW * em
        shapes = [*_grid(x, len(spans), top, _ROW * em, canvas), *_span_rows(spans, x, top, canvas)]
        shapes += _marker_lines(chart.markers, flags, x, bottom, em)
        shapes += _key(spans, _GAP * em, bottom + 2.6 * em, em)
        yield Drawing(canvas._replace(height=bottom + 2 * _ROW * em), shapes)


def _time_axis(
    days: Sequence[date],
    rows: Sequence[Span | Stage],
    texts: Sequence[str],
    markers: Sequence[Marker],
    canvas: Canvas,
) -> Scale:
    """Between the rows' names on its left and their texts on its right. The first marker's name fits too."""
    em, widest_flag = canvas.font_size, canvas.width * _MAX_FOR_NAMES - canvas.font_size
    flags = [text_width(marker_words(marker, widest_flag, em), em) + em for marker in markers]
    room = min(canvas.width * _MAX_FOR_TEXTS, max(text_width(text, em) for text in texts) + 2 * _GAP * em)
    days = [*days, *(marker.day for marker in markers)]
    return day_scale(days, max([_names_width(rows, canvas, _MAX_FOR_NAMES), *flags]), canvas.width - room)


def _marker_lines(
    markers: Sequence[Marker], flags: Sequence[Label], x: Scale, bottom: float, em: float
) -> Iterator[Shape]:
    for marker, flag, stroke in zip(markers, flags, cycle(MARKER_STROKES), strict=False):
        at = x(marker.day.toordinal())
        yield from (Line(((at, flag.y - em / 2), (at, bottom)), INK, 0.9, stroke), flag)


def _text(text: str, x: Scale, y: float, canvas: Canvas, colour: str) -> Label:
    left = x.end + _GAP * canvas.font_size
    return Label(left, y, shorten(text, canvas.width - left, canvas.font_size), colour=colour)


def _grid(x: Scale, rows: int, top: float, pitch: float, canvas: Canvas) -> Iterator[Shape]:
    em, bottom = canvas.font_size, top + rows * pitch
    yield from (Box(0, top + row * pitch, canvas.width, pitch, WASH) for row in range(0, rows, 2))
    for at, name in day_ticks(x, 5.5 * em):
        yield Line(((at, top), (at, bottom)), RULE)
        if at + text_width(name, em) / 2 <= canvas.width:
            yield Label(at, bottom + 0.9 * em, name, "middle", MUTED)


def _span_rows(spans: Sequence[Span], x: Scale, top: float, canvas: Canvas) -> Iterator[Shape]:
    """A day's place on the axis is its noon."""
    em = canvas.font_size
    for index, span in enumerate(spans):
        y = top + (index + 0.5) * _ROW * em
        yield _name(span.label, x, y, em)
        yield _span_mark(span.style, x(span.start.toordinal() - 0.5), x(span.finish.toordinal() + 0.5), y, em)
        if span.text:
            yield _text(span.text, x, y, canvas, MUTED)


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
    start = min(_names_width(chart.bars, canvas, _MAX_FOR_BAR_NAMES), end - canvas.width / 6)
    x = Scale(low, high if high > low else 1, start, end)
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


def _names_width(items: Sequence[Span | Bar | Stage], canvas: Canvas, most: float) -> float:
    """Adds a little, so that rounding does not shorten the widest name."""
    widest = max(text_width(item.label, canvas.font_size) for item in items)
    return min(canvas.width * most, widest + 3 * _GAP * canvas.font_size)


def _name(text: str, x: Scale, y: float, em: float) -> Label:
    return Label(_GAP * em, y, shorten(text, x.start - 2 * _GAP * em, em))


def _parts(items: Sequence[Item], height: float, em: float) -> Iterator[Sequence[Item]]:
    """As few parts as fit, of about the same length."""
    parts = ceil(len(items) / max(1, int(height / (_ROW * em))))
    each = ceil(len(items) / parts)
    return (items[start : start + each] for start in range(0, len(items), each))


def timeline_drawing(chart: Timeline, canvas: Canvas) -> Drawing:
    em, stages = canvas.font_size, chart.stages
    days = [day for each in stages for day in (each.start, each.finish, each.baseline, each.p80) if day]
    texts = [text for each in stages for text in (each.text, each.note)]
    x = _time_axis(days, stages, texts, chart.markers, canvas)
    flags = _flags(chart.markers, x, canvas)
    top, pitch = max((flag.y + _LANE * em / 2 for flag in flags), default=0), _STAGE_ROW * em
    bottom = top + len(stages) * pitch
    shapes = [*_grid(x, len(stages), top, pitch, canvas)]
    for index, stage in enumerate(stages):
        shapes += _stage_row(stage, x, top + (index + 0.5) * pitch, canvas)
    shapes += [
        *_marker_lines(chart.markers, flags, x, bottom, em),
        *_stage_key(stages, 0, bottom + 2.6 * em, em),
    ]
    return Drawing(canvas._replace(height=bottom + 2 * _ROW * em), shapes)


def _stage_row(stage: Stage, x: Scale, y: float, canvas: Canvas) -> Iterator[Shape]:
    em, shade = canvas.font_size, TONES[stage.tone]
    start, finish, level = x(stage.start.toordinal()), x(stage.finish.toordinal()), y - 0.35 * em
    yield _name(stage.label, x, y, em)
    yield Box(start, level - 0.55 * em, max(_THINNEST_BAR, finish - start), 1.1 * em, shade.fill, shade.ink)
    if stage.p80 and stage.p80 > stage.finish:
        yield from _whisker(finish, x(stage.p80.toordinal()), level, em)
    if stage.baseline:
        yield _baseline_mark(x(stage.baseline.toordinal()), y + 0.8 * em, em)
    yield spot((finish, level), 1.3 * em, INK, "diamond")
    yield _text(stage.text, x, y - 0.6 * em if stage.note else y, canvas, shade.ink)
    if stage.note:
        yield _text(stage.note, x, y + 0.6 * em, canvas, MUTED)


def _whisker(start: float, end: float, y: float, em: float) -> Iterator[Shape]:
    yield Line(((start, y), (end, y)), INK, 1)
    yield Line(((end, y - 0.4 * em), (end, y + 0.4 * em)), INK, 1)


def _baseline_mark(x: float, y: float, em: float) -> Box:
    return Box(x - em / 2, y - em / 2, em, em, PAPER, INK, "diamond")


def _stage_key(stages: Sequence[Stage], left: float, y: float, em: float) -> Iterator[Shape]:
    yield from (spot((left + em, y), 1.3 * em, INK, "diamond"), Label(left + 2 * em, y, "Gate", colour=MUTED))
    left += 6 * em
    if any(each.baseline for each in stages):
        yield from (_baseline_mark(left + em, y, em), Label(left + 2 * em, y, "Baseline", colour=MUTED))
        left += 8 * em
    if any(each.p80 for each in stages):
        yield from (*_whisker(left, left + 1.5 * em, y, em), Label(left + 2 * em, y, "P80", colour=MUTED))
