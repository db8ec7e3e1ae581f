"""The cells that lie under a worksheet's shapes, which openpyxl does not read."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import starmap
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring
from openpyxl.packaging.relationship import get_dependents

from npi.formats.tabular.styles import MAX_STYLED_COLUMNS, MAX_STYLED_ROWS

MAX_DRAWING_BYTES = 16 * 2**20
_POINT = 12_700
_CHARACTER = 7 * 9_525
"""A column's width counts digits, of seven pixels each."""
_DEFAULT_WIDTH = re.compile(rb'defaultColWidth="([\d.]{1,20})"')
_DEFAULT_HEIGHT = re.compile(rb'defaultRowHeight="([\d.]{1,20})"')
_ROW_HEIGHT = re.compile(rb'<row r="(\d{1,7})"[^>]{0,400}? ht="([\d.]{1,20})"')
_COLUMN = re.compile(rb"<col [^>]{0,400}/>")
_SLIVER = 0.25
"""A shape that is drawn by hand reaches a little into the next column."""


class _Corner(NamedTuple):
    column: int
    right: int
    """From the left edge of that column."""
    row: int
    down: int


class _Sizes:
    """Of a worksheet's columns and rows, in the unit of its drawings."""

    def __init__(self, xml: bytes) -> None:
        self._width = _number(_DEFAULT_WIDTH.search(xml), 8.43)
        self._height = _number(_DEFAULT_HEIGHT.search(xml), 15)
        self._heights = {int(line) - 1: float(height) for line, height in _ROW_HEIGHT.findall(xml)}
        self._widths: dict[int, float] = {}
        for tag in _COLUMN.findall(xml)[:MAX_STYLED_COLUMNS]:
            column = fromstring(tag)
            span = range(int(column.get("min", 1)) - 1, min(int(column.get("max", 0)), MAX_STYLED_COLUMNS))
            width = 0 if column.get("hidden") in ("1", "true") else float(column.get("width", self._width))
            self._widths |= dict.fromkeys(span[-MAX_STYLED_COLUMNS:], width)

    def corner(self, first: _Corner, across: int, down: int) -> _Corner:
        """The one that lies so far from `first`."""
        column, right, row, low = first.column, first.right + across, first.row, first.down + down
        while column < MAX_STYLED_COLUMNS and right > (width := self._width_of(column)):
            column, right = column + 1, right - width
        while row < first.row + 3 and low > (height := round(_POINT * self._heights.get(row, self._height))):
            row, low = row + 1, low - height
        return _Corner(column, right, row, low)

    def _width_of(self, column: int) -> int:
        return round(_CHARACTER * self._widths.get(column, self._width))


def _number(found: re.Match[bytes] | None, default: float) -> float:
    return float(found[1]) if found else default


def shape_columns(archive: ZipFile, worksheet: str, xml: bytes) -> dict[int, set[int]]:
    """By line, the columns under the shapes that lie in that one row."""
    found: dict[int, set[int]] = defaultdict(set)
    folder, _, name = worksheet.rpartition("/")
    relations = f"{folder}/_rels/{name}.rels"
    with suppress(
        KeyError, ValueError, OverflowError, ParseError
    ):  # a missing or damaged drawing leaves the cells whole
        for part in get_dependents(archive, relations):
            if part.Type.endswith("/drawing") and archive.getinfo(part.target).file_size <= MAX_DRAWING_BYTES:
                drawing = fromstring(archive.read(part.target))
                for line, columns in filter(None, starmap(_cells_under, _corners(drawing, xml))):
                    found[line].update(columns)
    return dict(found)


def _corners(drawing: Element, xml: bytes) -> Iterator[tuple[Element, _Corner, _Corner]]:
    """Excel gives each shape two corners. Google Sheets gives it one, and its size."""

    def corner(anchor: Element, end: str) -> _Corner:
        names = ("col", "colOff", "row", "rowOff")
        return _Corner(*(int(anchor.findtext(f"{{*}}{end}/{{*}}{name}", "0")) for name in names))

    for anchor in drawing.iterfind("{*}twoCellAnchor"):
        yield anchor, corner(anchor, "from"), corner(anchor, "to")
    sizes = None
    for anchor in drawing.iterfind("{*}oneCellAnchor"):
        if (size := anchor.find("{*}ext")) is not None and (first := corner(anchor, "from")).column >= 0:
            sizes = sizes or _Sizes(xml)
            yield anchor, first, sizes.corner(first, int(size.get("cx", "0")), int(size.get("cy", "0")))


def _cells_under(anchor: Element, first: _Corner, last: _Corner) -> tuple[int, range] | None:
    rows = last.row - first.row
    # A connector that changes rows is a dependency's arrow.
    size = anchor.find("{*}sp/{*}spPr/{*}xfrm/{*}ext")
    size = anchor.find("{*}cxnSp/{*}spPr/{*}xfrm/{*}ext") if size is None and not rows else size
    if size is None or rows > 2 or last.row > MAX_STYLED_ROWS:
        return None
    is_lower = rows == 2 or (rows == 1 and 2 * last.down > int(size.get("cy", "0")))
    left, right = first.column, last.column
    if left < right:
        width = (int(size.get("cx", "0")) + first.right - last.right) / (right - left)
        right -= last.right < _SLIVER * width
        left += left < right and first.right > (1 - _SLIVER) * width
    return first.row + is_lower + 1, range(max(0, left), min(right + 1, MAX_STYLED_COLUMNS))
