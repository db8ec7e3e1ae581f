"""Native tables, with rows measured beforehand so that they can be shared out among slides."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from pptx.enum.text import PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.shapes.shapetree import SlideShapes
from pptx.table import _Cell
from pptx.util import Pt

from npi.reports.pack.columns import NOTE_SCALE, PADDING, column_widths
from npi.reports.pack.document import Cell, State, Table
from npi.reports.pack.palette import INK, MUTED, RULE, TONES
from npi.reports.pack.slides.shapes import Frame, Words, height_of, paint, rgb, write
from npi.reports.pack.text_metrics import LINE_HEIGHT

_INSET = 3.5
_MAX_LINES = 14  # a taller row goes on in the next one
_MAX_HEADING_LINES = 3
_UNSTYLED = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # Office's "No Style, No Grid"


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
