"""Lays blocks down a slide, and goes on to a new one when it is full."""

from collections.abc import Sequence

from pptx.shapes.shapetree import SlideShapes

from npi.reports.pack.charts import drawings
from npi.reports.pack.charts.shapes import Canvas
from npi.reports.pack.document import Block, Chart, Paragraph, Table
from npi.reports.pack.palette import MUTED
from npi.reports.pack.slides.deck import BODY, Deck
from npi.reports.pack.slides.pen import Frame, Words, add_drawing, add_text, height_of
from npi.reports.pack.slides.tables import MeasuredTable, Row

GAP = 14.0

_CAPTION_GAP = 4.0
_TEXT_SIZE, _TABLE_SIZE, _NOTE_SIZE, _CHART_SIZE = 14, 11, 10, 10
_TREND_HEIGHT = 260
_MOST_TEXT_LINES, _MOST_CAPTION_LINES = 20, 2
_FEWEST_ROWS = 3  # are left at the foot of a slide, or carried to the next


class Flow:
    """Starts in a frame on a slide that is already there."""

    def __init__(self, deck: Deck, title: str, shapes: SlideShapes, frame: Frame = BODY) -> None:
        self._deck, self._title, self._shapes, self._frame = deck, title, shapes, frame
        self.top = frame.top

    def add(self, block: Block) -> None:
        if isinstance(block, Paragraph):
            self._add_words(Words(block.text, _TEXT_SIZE))
        elif not isinstance(block, Table):
            self._add_chart(block)
        elif block.rows:
            self._add_table(block)
        else:
            note = Words(block.note, _TABLE_SIZE + 1, MUTED)
            self._need(self._caption_height(block.title) + height_of([note], self._frame.width))
            self._add_caption(block.title)
            self._add_words(note)
        self.top += GAP

    def height(self, table: Table) -> float:
        """What the table would take, if it were not split."""
        measured = self._measured(table)
        size = _NOTE_SIZE if table.rows else _TABLE_SIZE + 1
        body = measured.height(measured.rows) if table.rows else 0
        return self._caption_height(table.title) + body + self._note_height(table.note, size)

    @property
    def room(self) -> float:
        return self._frame.top + self._frame.height - self.top

    def _measured(self, table: Table) -> MeasuredTable:
        return MeasuredTable(table, self._frame.width, _TABLE_SIZE)

    def _add_table(self, table: Table) -> None:
        measured = self._measured(table)
        rows, title = measured.rows, table.title
        while rows:
            count = self._rows_here(measured, rows, self.room - self._caption_height(title), table.note)
            if count >= min(_FEWEST_ROWS, len(rows)) or self.top == BODY.top:
                shown, rows = rows[: max(1, count)], rows[max(1, count) :]
                self._add_caption(title)
                measured.add(self._shapes, self._frame.left, self.top, shown)
                self.top += measured.height(shown)
                title = table.title and f"{table.title} (continued)"
            if rows:
                self._turn()
        self._add_note(table.note)

    def _rows_here(self, measured: MeasuredTable, rows: Sequence[Row], room: float, note: str) -> int:
        if measured.height(rows) + self._note_height(note) <= room:
            return len(rows)
        return min(measured.fitting(rows, room), max(len(rows) - 2, len(rows) // 2))

    def _add_chart(self, chart: Chart) -> None:
        around = self._caption_height(chart.title) + min(BODY.height / 4, self._note_height(chart.note))
        tallest = self._frame.height - around
        height = tallest if chart.kind in ("gantt", "bars") else min(_TREND_HEIGHT, tallest)
        for drawing in drawings(chart, Canvas(self._frame.width, height, _CHART_SIZE)):
            self._need(around + drawing.canvas.height)
            self._add_caption(chart.title)
            add_drawing(self._shapes, self._frame.left, self.top, drawing, chart.title or "Chart")
            self.top += drawing.canvas.height
        self._add_note(chart.note)

    def _caption(self, title: str) -> Words:
        return Words(title, _TEXT_SIZE, bold=True).clipped(self._frame.width, _MOST_CAPTION_LINES)

    def _caption_height(self, title: str) -> float:
        return height_of([self._caption(title)], self._frame.width) + _CAPTION_GAP if title else 0

    def _add_caption(self, title: str) -> None:
        if title:
            self._add_words(self._caption(title))
            self.top += _CAPTION_GAP

    def _note_height(self, note: str, size: float = _NOTE_SIZE) -> float:
        return height_of([Words(note, size)], self._frame.width) + _CAPTION_GAP if note else 0

    def _add_note(self, note: str) -> None:
        if note:
            self.top += _CAPTION_GAP
            self._add_words(Words(note, _NOTE_SIZE, MUTED))

    def _add_words(self, words: Words) -> None:
        for part in words.parts(self._frame.width, _MOST_TEXT_LINES) if words.text else ():
            height = height_of([part], self._frame.width)
            self._need(height)
            add_text(self._shapes, self._frame._replace(top=self.top, height=height), [part])
            self.top += height

    def _need(self, height: float) -> None:
        if height > self.room + 0.01 and self.top > BODY.top:
            self._turn()

    def _turn(self) -> None:
        self._shapes = self._deck.add_slide(f"{self._title} (continued)")
        self._frame = self._frame._replace(top=BODY.top, height=BODY.height)
        self.top = BODY.top
