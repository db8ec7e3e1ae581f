"""Lays blocks and tables down a slide, and starts another when it is full. Rows are measured beforehand."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from pptx.enum.text import PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.shapes.shapetree import SlideShapes
from pptx.table import _Cell
from pptx.util import Pt

from npi.reports.pack.charts import drawings
from npi.reports.pack.charts.shapes import Canvas
from npi.reports.pack.columns import NOTE_SCALE, PADDING, column_widths
from npi.reports.pack.document import Block, Cell, Chart, Paragraph, State, Table, Trend
from npi.reports.pack.palette import ACCENT, INK, MUTED, RULE, TONES
from npi.reports.pack.slides.deck import BODY, Deck
from npi.reports.pack.slides.shapes import Frame, Words, add_drawing, add_text, height_of, paint, rgb, write
from npi.reports.pack.text_metrics import LINE_HEIGHT

_INSET = 3.5
_MAX_LINES = 14  # a taller row goes on in the next one
_MAX_HEADING_LINES = 3
_UNSTYLED = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # Office's "No Style, No Grid"

GAP, HEADING_HEIGHT = 14.0, 32.0
APPENDIX = "Appendix"

_CAPTION_GAP = 4.0
_HEADING_SIZE, _CAPTION_SIZE, _NOTE_SIZE = 15, 13, 10
_MAX_TREND_SIZE, _LOWEST_TREND, _TALLEST_TREND = 11, 140, 280
_MAX_TEXT_LINES, _MAX_CAPTION_LINES = 20, 2
_ENDLESS = 1_000_000
_MIN_ROWS = 2  # left at the foot of a slide, or carried to the next


class Entry(NamedTuple):
    passage: list[Words]
    fill: str | None = None


class Row(NamedTuple):
    entries: Sequence[Entry]
    height: float


class MeasuredTable:
    def __init__(self, table: Table, width: float, size: float) -> None:
        self._table, self._size = table, size
        self._widths = column_widths(table, width, size)
        self._rooms = [each - 2 * PADDING * size for each in self._widths]
        titles = [Words(column.title, size, MUTED, True) for column in table.columns]
        self.heading = self._row(
            [
                Entry([title.clipped(room, _MAX_HEADING_LINES)])
                for title, room in zip(titles, self._rooms, strict=True)
            ]
        )
        self.rows = [part for cells in table.rows for part in self._parts(cells)]

    def height(self, rows: Sequence[Row]) -> float:
        return self.heading.height + sum(row.height for row in rows)

    def fitting(self, rows: Sequence[Row], room: float) -> int:
        """How many of the rows fit, under the heading."""
        return sum(
            self.height(rows[: count + 1]) <= room for count in range(min(len(rows), int(room / self._size)))
        )

    def add(self, shapes: SlideShapes, left: float, top: float, rows: Sequence[Row]) -> None:
        frame = Frame(left, top, sum(self._widths), self.height(rows))
        shape = shapes.add_table(len(rows) + 1, len(self._widths), *frame.lengths)
        shape.name = self._table.title or "Table"
        shape.element.xpath(".//a:tableStyleId")[0].text = _UNSTYLED
        for index, width in enumerate(self._widths):
            shape.table.columns[index].width = Pt(width)
        for native, row in zip(shape.table.rows, [self.heading, *rows], strict=True):
            native.height = Pt(row.height)
            for cell, entry, column in zip(native.cells, row.entries, self._table.columns, strict=True):
                write(cell.text_frame, entry.passage, PP_ALIGN.RIGHT if column.numeric else PP_ALIGN.LEFT)
                self._style(cell, entry.fill, INK if row is self.heading else RULE)

    def _style(self, cell: _Cell, fill: str | None, rule: str) -> None:
        cell.margin_left = cell.margin_right = Pt(PADDING * self._size)
        cell.margin_top = cell.margin_bottom = Pt(_INSET)
        paint(cell, fill)
        # python-pptx has no borders. In the schema they come before the fill.
        ink = f'<a:solidFill><a:srgbClr val="{rgb(rule)}"/></a:solidFill>'
        cell._tc.get_or_add_tcPr().insert(0, parse_xml(f'<a:lnB {nsdecls("a")} w="{Pt(0.75)}">{ink}</a:lnB>'))

    def _parts(self, cells: Sequence[Cell]) -> Iterator[Row]:
        columns = [self._entries(cell, room) for cell, room in zip(cells, self._rooms, strict=True)]
        return map(self._row, zip_longest(*columns, fillvalue=Entry([Words("", self._size)])))

    def _entries(self, cell: Cell, room: float) -> list[Entry]:
        if not isinstance(cell, State):
            return [Entry([part]) for part in Words(cell, self._size).parts(room, _MAX_LINES)]
        shade = TONES[cell.tone]
        texts = Words(cell.text, self._size, shade.ink, True).parts(room, _MAX_LINES // 2)
        notes = Words(cell.note, round(self._size * NOTE_SCALE, 1)).parts(room, _MAX_LINES // 2)
        return [Entry([part for part in pair if part], shade.fill) for pair in zip_longest(texts, notes)]

    def _row(self, entries: Sequence[Entry]) -> Row:
        heights = [height_of(entry.passage, room) for entry, room in zip(entries, self._rooms, strict=True)]
        return Row(entries, max([self._size * LINE_HEIGHT, *heights]) + 2 * _INSET)


class Flow:
    """Starts in a frame on a slide that is already there."""

    def __init__(self, deck: Deck, title: str, shapes: SlideShapes, frame: Frame, table_size: float) -> None:
        self._deck, self._title, self._shapes, self._frame = deck, title, shapes, frame
        self._table_size, self._top = table_size, frame.top

    def add(self, block: Block) -> None:
        if isinstance(block, Paragraph):
            self._add_words(Words(block.text, self._table_size))
        elif not isinstance(block, Table):
            self._add_chart(block)
        elif block.rows:
            self._add_table(block)
        else:
            self._need(block_height(block, self._frame.width, self._table_size))
            self._add_caption(block.title)
            self._add_words(Words(block.note, self._table_size, MUTED))
        self._top += GAP

    def add_all(self, blocks: Sequence[Block]) -> None:
        for block in blocks:
            self.add(block)

    def add_heading(self, title: str) -> None:
        heading = Words(title, _HEADING_SIZE, ACCENT, True).clipped(self._frame.width, 1)
        spare = HEADING_HEIGHT - height_of([heading], self._frame.width)
        self._top += spare / 2
        self._add_words(heading)
        self._top += spare / 2

    @property
    def _room(self) -> float:
        return self._frame.top + self._frame.height - self._top

    def _add_table(self, table: Table) -> None:
        measured = MeasuredTable(table, self._frame.width, self._table_size)
        rows, title = measured.rows, table.title
        if self._room < BODY.height / 2:  # a table that would fit on a slide of its own is not split
            whole = block_height(table, self._frame.width, self._table_size)
            if whole <= BODY.height:
                self._need(whole)
        while rows:
            room = self._room - _caption_height(self._frame.width, title)
            count = self._rows_here(measured, rows, room, table.note)
            if count >= min(_MIN_ROWS, len(rows)) or self._top == self._frame.top:
                shown, rows = rows[: max(1, count)], rows[max(1, count) :]
                self._add_caption(title)
                measured.add(self._shapes, self._frame.left, self._top, shown)
                self._top += measured.height(shown)
                # The next slide's own title may already say so.
                title = "" if table.title in ("", self._title) else f"{table.title} (continued)"
            if rows:
                self._turn()
        self._add_note(table.note)

    def _rows_here(self, measured: MeasuredTable, rows: Sequence[Row], room: float, note: str) -> int:
        if measured.height(rows) + _note_height(self._frame.width, note) <= room:
            return len(rows)
        return min(measured.fitting(rows, room), max(len(rows) - _MIN_ROWS, len(rows) // 2))

    def _add_chart(self, chart: Chart) -> None:
        around = _caption_height(self._frame.width, chart.title) + _note_height(self._frame.width, chart.note)
        canvas = Canvas(self._frame.width, self._frame.height - around, self._table_size)
        if isinstance(chart, Trend):
            height = min(_TALLEST_TREND, max(_LOWEST_TREND, self._room - around))
            canvas = canvas._replace(height=height, font_size=min(_MAX_TREND_SIZE, self._table_size))
        else:  # a little more, so that rounding does not split a chart that just fits
            canvas = canvas._replace(height=canvas.height + 0.01)
        for drawing in drawings(chart, canvas):
            self._need(around + drawing.canvas.height)
            self._add_caption(chart.title)
            add_drawing(self._shapes, self._frame.left, self._top, drawing, chart.title or "Chart")
            self._top += drawing.canvas.height
        self._add_note(chart.note)

    def _add_caption(self, title: str) -> None:
        if title:
            self._add_words(_caption(self._frame.width, title))
            self._top += _CAPTION_GAP

    def _add_note(self, note: str) -> None:
        if note:
            self._top += _CAPTION_GAP
            self._add_words(Words(note, _NOTE_SIZE, MUTED))

    def _add_words(self, words: Words) -> None:
        for part in words.parts(self._frame.width, _MAX_TEXT_LINES) if words.text else ():
            height = height_of([part], self._frame.width)
            self._need(height)
            add_text(self._shapes, self._frame._replace(top=self._top, height=height), [part])
            self._top += height

    def _need(self, height: float) -> None:
        if height > self._room + 0.01 and self._top > self._frame.top:
            self._turn()

    def _turn(self) -> None:
        self._shapes = self._deck.add_slide(APPENDIX, f"{self._title} (continued)")
        self._frame = self._frame._replace(top=BODY.top, height=BODY.height)
        self._top = BODY.top


def block_height(block: Block, width: float, size: float) -> float:
    """What it takes with its title and note, if it is not split. A trend takes at least this."""
    if isinstance(block, Paragraph):
        return height_of([Words(block.text, size)], width)
    caption = _caption_height(width, block.title)
    if isinstance(block, Table) and not block.rows:
        return caption + height_of([Words(block.note, size)], width)
    if isinstance(block, Table):
        measured = MeasuredTable(block, width, size)
        body = measured.height(measured.rows)
    elif isinstance(block, Trend):
        body = _LOWEST_TREND
    else:
        body = drawings(block, Canvas(width, _ENDLESS, size))[0].canvas.height
    return caption + body + _note_height(width, block.note)


def _caption(width: float, title: str) -> Words:
    return Words(title, _CAPTION_SIZE, bold=True).clipped(width, _MAX_CAPTION_LINES)


def _caption_height(width: float, title: str) -> float:
    return height_of([_caption(width, title)], width) + _CAPTION_GAP if title else 0


def _note_height(width: float, note: str) -> float:
    return height_of([Words(note, _NOTE_SIZE)], width) + _CAPTION_GAP if note else 0
