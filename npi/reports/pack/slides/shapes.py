"""Puts flat, native shapes and text on a slide. Lengths are points."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_LINE
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.shapes.autoshape import Shape as Native
from pptx.shapes.connector import Connector
from pptx.shapes.shapetree import SlideShapes
from pptx.table import _Cell
from pptx.text.text import TextFrame, _Paragraph
from pptx.util import Emu, Length, Pt

from npi.reports.pack.charts.shapes import Area, Box, Drawing, Label, Line, Point, Shape
from npi.reports.pack.palette import INK
from npi.reports.pack.text_metrics import LINE_HEIGHT, shorten, text_width, wrap

_WITHIN_AN_ESCAPE = re.compile("(?<=_)(?=x[0-9A-Fa-f]{4}_)")
_FORMS = {"rectangle": MSO_SHAPE.RECTANGLE, "oval": MSO_SHAPE.OVAL, "diamond": MSO_SHAPE.DIAMOND}
_DASHES = {"solid": MSO_LINE.SOLID, "dashed": MSO_LINE.DASH, "dotted": MSO_LINE.ROUND_DOT}
_ANCHORS = {"start": (0, PP_ALIGN.LEFT), "middle": (0.5, PP_ALIGN.CENTER), "end": (1, PP_ALIGN.RIGHT)}


class Frame(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def lengths(self) -> tuple[Length, Length, Length, Length]:
        return Pt(self.left), Pt(self.top), Pt(self.width), Pt(self.height)

    def split(self, share: float, margin: float) -> tuple["Frame", "Frame"]:
        """Into two columns, each that margin from the border between them."""
        border = self.width * share
        second = self._replace(left=self.left + border + margin, width=self.width - border - margin)
        return self._replace(width=border - margin), second


class Words(NamedTuple):
    text: str
    size: float
    colour: str = INK
    bold: bool = False

    def lines(self, width: float) -> list[str]:
        return wrap(self.text, width, self.size, self.bold) if self.text else []

    def parts(self, width: float, most_lines: int) -> list["Words"]:
        lines = self.lines(width) or [""]
        starts = range(0, len(lines), most_lines)
        return [self._replace(text="".join(lines[start : start + most_lines])) for start in starts]

    def clipped(self, width: float, most_lines: int) -> "Words":
        lines = self.lines(width)
        if len(lines) <= most_lines:
            return self
        last = shorten(lines[most_lines - 1].rstrip() + "…", width, self.size, self.bold)
        return self._replace(text="".join(lines[: most_lines - 1]) + last)


def height_of(passage: Sequence[Words], width: float) -> float:
    return sum(len(words.lines(width)) * words.size * LINE_HEIGHT for words in passage)


def rgb(colour: str) -> RGBColor:
    return RGBColor(*bytes.fromhex(colour.removeprefix("#")))  # type: ignore[no-untyped-call]


def write(frame: TextFrame, passage: Sequence[Words], align: PP_ALIGN = PP_ALIGN.LEFT) -> None:
    """Line spacing is fixed, as a font that stands in for another script would stretch it."""
    shown = [words for words in passage if words.text] or passage[:1]
    frame.text = "\n" * (len(shown) - 1)
    for paragraph, words in zip(frame.paragraphs, shown, strict=True):
        paragraph.alignment, paragraph.line_spacing = align, Pt(words.size * LINE_HEIGHT)
        for index, line in enumerate(words.text.splitlines()):
            if index:
                paragraph._p.add_br()
            _add_runs(paragraph, words._replace(text=line))
        # An empty cell takes its height from this, and would be 18 points tall.
        paragraph._p.get_or_add_endParaRPr().set("sz", str(Pt(words.size).centipoints))


def _add_runs(paragraph: _Paragraph, words: Words) -> None:
    """Office reads "_x0041_" as "A", unless it is split between runs."""
    for piece in _WITHIN_AN_ESCAPE.split(words.text):
        run = paragraph.add_run()
        run.text, run.font.size, run.font.bold = piece, Pt(words.size), words.bold
        run.font.color.rgb = rgb(words.colour)


def fill_text(
    shape: Native,
    passage: Sequence[Words],
    align: PP_ALIGN = PP_ALIGN.LEFT,
    anchor: MSO_ANCHOR = MSO_ANCHOR.TOP,
    inset: float = 0,
) -> None:
    text = shape.text_frame
    text.margin_left = text.margin_right = text.margin_top = text.margin_bottom = Pt(inset)
    text.word_wrap, text.auto_size, text.vertical_anchor = True, MSO_AUTO_SIZE.NONE, anchor
    write(text, passage, align)


def add_text(
    shapes: SlideShapes, frame: Frame, passage: Sequence[Words], align: PP_ALIGN = PP_ALIGN.LEFT
) -> Native:
    box = shapes.add_textbox(*frame.lengths)
    fill_text(box, passage, align)
    return box


def add_box(shapes: SlideShapes, box: Box) -> Native:
    shape = shapes.add_shape(_FORMS[box.form], *Frame(box.left, box.top, box.width, box.height).lengths)
    paint(shape, box.fill)
    _outline(shape, box.outline, 0.75)
    return shape


def add_drawing(shapes: SlideShapes, left: float, top: float, drawing: Drawing, name: str) -> None:
    """As one group, which moves as a whole and can be edited shape by shape."""
    # Grouped last, as python-pptx measures a whole group again for each shape that is added to it.
    group = shapes.add_group_shape(
        [_add_shape(shapes, each, drawing.canvas.font_size) for each in drawing.shapes]
    )
    group.name = name
    group.left, group.top = Emu(group.left + Pt(left)), Emu(group.top + Pt(top))


def _add_shape(shapes: SlideShapes, shape: Shape, size: float) -> Native | Connector:
    match shape:
        case Box():
            return add_box(shapes, shape)
        case Label():
            return _add_label(shapes, shape, size)
        case Line():
            return _add_line(shapes, shape)
        case Area():
            area = _add_path(shapes, shape.points, closed=True)
            paint(area, shape.fill)
            _outline(area, None)
            return area


def _add_label(shapes: SlideShapes, label: Label, size: float) -> Native:
    share, align = _ANCHORS[label.anchor]
    width, height = text_width(label.text, size, label.bold) + size / 4, size * LINE_HEIGHT
    frame = Frame(label.x - share * width, label.y - height / 2, width, height)
    box = add_text(shapes, frame, [Words(label.text, size, label.colour, label.bold)], align)
    box.text_frame.word_wrap = False  # in a wider font, or once edited, it would wrap onto the next label
    return box


def _add_line(shapes: SlideShapes, line: Line) -> Native | Connector:
    shape: Native | Connector
    if len(line.points) == 2:
        (x1, y1), (x2, y2) = line.points
        shape = shapes.add_connector(MSO_CONNECTOR.STRAIGHT, Pt(x1), Pt(y1), Pt(x2), Pt(y2))
    else:
        shape = _add_path(shapes, line.points, closed=False)
        paint(shape, None)
    _outline(shape, line.colour, line.weight)
    shape.line.dash_style = _DASHES[line.stroke]
    return shape


def _add_path(shapes: SlideShapes, points: Sequence[Point], closed: bool) -> Native:
    first, *rest = [(Pt(x), Pt(y)) for x, y in points]
    path: Native = shapes.build_freeform(*first).add_line_segments(rest, close=closed).convert_to_shape()
    return path


def paint(shape: Native | _Cell, colour: str | None) -> None:
    fill: Any = shape.fill  # python-pptx leaves its methods untyped
    if colour is None:
        fill.background()
    else:
        fill.solid()
        fill.fore_color.rgb = rgb(colour)


def _outline(shape: Native | Connector, colour: str | None, weight: float = 0) -> None:
    for style in shape.element.xpath("p:style"):  # the theme's style, which brings a shadow
        shape.element.remove(style)
    if colour is None:
        shape.line.fill.background()
    else:
        shape.line.color.rgb, shape.line.width = rgb(colour), Pt(weight)
