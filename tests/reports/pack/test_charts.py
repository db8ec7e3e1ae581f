from datetime import date
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from npi.reports.pack.charts import drawings
from npi.reports.pack.charts.shapes import Box, Canvas, Label, Line
from npi.reports.pack.document import Gantt, Marker, Span
from npi.reports.pack.html import chart_svg
from tests.reports.pack.printed import (
    LONG_NAME,
    LOOKS_LIKE_CODE,
    bars,
    bug_counts,
    fever,
    forecast,
    gantt,
    later,
    printed_spans,
    timeline,
)

CANVAS = Canvas(500, 200, 8)
NAMES = st.lists(st.sampled_from(["A", "Burn-in", LONG_NAME, "液冷" * 40]), min_size=1, max_size=30)
TRENDS = st.one_of(
    st.lists(st.floats(-500, 50_000), min_size=1, max_size=6).map(fever),
    st.lists(st.integers(-30, 9000), min_size=1, max_size=60).map(forecast),
    st.lists(st.integers(0, 50_000), min_size=1, max_size=60).map(bug_counts),
)
PLACED = st.one_of(
    st.tuples(NAMES.map(gantt) | NAMES.map(bars) | TRENDS, st.sampled_from([CANVAS, Canvas(888, 390, 11)])),
    st.tuples(NAMES.map(lambda names: timeline(names[:7])), st.just(Canvas(888, 390, 13))),
    st.tuples(TRENDS, st.just(Canvas(275, 140, 11))),  # in a slide's narrowest column
)


def shapes_of(chart, kind):
    return [
        shape for drawing in drawings(chart, CANVAS) for shape in drawing.shapes if isinstance(shape, kind)
    ]


def printed_extents(shapes, size):
    labels, half = [each for each in shapes if isinstance(each, Label) and each.text], size / 2
    spans = zip(labels, printed_spans(labels, size), strict=True)
    return [(left, label.y - half, right, label.y + half) for label, (left, right) in spans]


def svg_texts(chart):
    return [each.text for each in ElementTree.fromstring(chart_svg(chart)).findall("{*}text")]


@settings(max_examples=120)
@given(PLACED)
def test_labels_stay_on_the_canvas_and_clear_of_each_other(placed):
    chart, canvas = placed
    for (width, height, size), shapes in drawings(chart, canvas):
        extents = printed_extents(shapes, size)
        assert height <= canvas.height
        for left, top, right, bottom in extents:
            assert -0.01 <= left <= right <= width + 0.01 and 0 <= top <= bottom <= height
        for a, b in combinations(extents, 2):
            assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_a_span_covers_its_first_and_last_days_whole():
    spans = [
        Span(label="a", start=later(0), finish=later(9)),
        Span(label="b", start=later(10), finish=later(14)),
    ]
    chart = Gantt(title="", spans=spans, markers=[Marker(label="Now", day=later(12))])
    _stripe, first, second, _key = shapes_of(chart, Box)
    [marker] = [line for line in shapes_of(chart, Line) if line.stroke == "dashed"]
    assert first.width == pytest.approx(2 * second.width)
    assert second.left == pytest.approx(first.left + first.width)
    assert marker.points[0][0] == pytest.approx(second.left + second.width / 2)


def test_a_negative_bar_runs_left_from_zero():
    boxes = shapes_of(bars("abcdef"), Box)  # +3 down to -2
    assert boxes[5].left + boxes[5].width == pytest.approx(boxes[0].left)
    assert boxes[5].width / boxes[0].width == pytest.approx(2 / 3)


def test_a_long_chart_is_split_with_every_row_once():
    names = [f"Task {number}" for number in range(40)]
    assert len(drawings(gantt(names), CANVAS)) > 1
    assert [each.text for each in shapes_of(gantt(names), Label) if each.text.startswith("Task")] == names


def test_a_buffer_used_past_100_percent_is_on_the_chart():
    assert {"150%", "10 Mar 2027: 135%", "Red", "Amber", "Green"} <= set(svg_texts(fever()))


def test_the_first_and_last_possible_dates_can_be_drawn():
    assert "ever" in svg_texts(Gantt(title="", spans=[Span(label="ever", start=date.min, finish=date.max)]))


@pytest.mark.parametrize(
    "chart",
    [gantt([]), bars([]), fever([]), forecast([]), bug_counts([]), timeline([])],
    ids=lambda chart: chart.kind,
)
def test_an_empty_chart_says_so(chart):
    assert svg_texts(chart) == ["Nothing to chart yet."]


def test_text_in_svg_is_never_markup():
    chart = gantt(LOOKS_LIKE_CODE).model_copy(update={"title": '"><script>'})
    assert set(LOOKS_LIKE_CODE) <= set(svg_texts(chart))
    assert "<script" not in chart_svg(chart)
