"""The cells that lie under a worksheet's shapes, which openpyxl does not read."""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring
from openpyxl.packaging.relationship import get_dependents

from npi.formats.tabular.styles import MAX_STYLED_COLUMNS, MAX_STYLED_ROWS

MAX_DRAWING_BYTES = 16 * 2**20
_SLIVER = 0.25
"""A shape that is drawn by hand reaches a little into the next column."""


class _Corner(NamedTuple):
    column: int
    right: int
    """From the left edge of that column."""
    row: int
    down: int


def shape_columns(archive: ZipFile, worksheet: str) -> dict[int, set[int]]:
    """By line, the columns under the shapes that lie in that one row."""
    found: dict[int, set[int]] = defaultdict(set)
    folder, _, name = worksheet.rpartition("/")
    relations = f"{folder}/_rels/{name}.rels"
    with suppress(KeyError, ValueError, ParseError):  # a missing or damaged drawing leaves the cells whole
        for part in get_dependents(archive, relations):
            if part.Type.endswith("/drawing") and archive.getinfo(part.target).file_size <= MAX_DRAWING_BYTES:
                anchors = fromstring(archive.read(part.target)).iterfind("{*}twoCellAnchor")
                for line, columns in filter(None, map(_cells_under, anchors)):
                    found[line].update(columns)
    return dict(found)


def _cells_under(anchor: Element) -> tuple[int, range] | None:
    first, last = (
        _Corner(
            *(
                int(anchor.findtext(f"{{*}}{end}/{{*}}{name}", "0"))
                for name in ("col", "colOff", "row", "rowOff")
            )
        )
        for end in ("from", "to")
    )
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
