"""Fits blocks into a part of one slide, by showing fewer rows."""

from collections.abc import Sequence
from typing import NamedTuple

from npi.reports.pack.columns import keeps_words_whole
from npi.reports.pack.document import Block, Table
from npi.reports.pack.slides.flow import GAP, block_height
from npi.reports.pack.slides.shapes import Frame

SIZES = (13, 12, 11, 10)


class Fitted(NamedTuple):
    blocks: Sequence[Block]
    height: float
    cut: Sequence[Block]
    """Those that are not shown whole, as they were given."""
    splits_words: bool

    @property
    def is_whole(self) -> bool:
        return not (self.cut or self.splits_words)


def fitted(blocks: Sequence[Block], frame: Frame, size: float) -> Fitted:
    shown, heights = list(blocks), [block_height(block, frame.width, size) for block in blocks]
    while _total(heights) > frame.height:
        tables = {n: each for n, each in enumerate(shown) if isinstance(each, Table) and len(each.rows) > 1}
        if tables:
            tallest = max(tables, key=heights.__getitem__)
            shown[tallest] = _shortened(blocks[tallest], len(tables[tallest].rows) - 1)
            heights[tallest] = block_height(shown[tallest], frame.width, size)
        elif isinstance(last := shown[-1], Table) and last.rows:
            shown[-1] = _shortened(blocks[len(shown) - 1], 0)
            heights[-1] = block_height(shown[-1], frame.width, size)
        else:
            del shown[-1], heights[-1]
    cut = [block for n, block in enumerate(blocks) if n >= len(shown) or shown[n] is not block]
    whole = all(keeps_words_whole(each, frame.width, size) for each in shown if isinstance(each, Table))
    return Fitted(shown, _total(heights), cut, not whole)


def _total(heights: Sequence[float]) -> float:
    return sum(heights) + GAP * max(0, len(heights) - 1)


def _shortened(table: Block, rows: int) -> Table:
    """The table's own note goes with it to the appendix, as it may count the rows."""
    assert isinstance(table, Table)
    note = "The list goes on in the appendix." if rows else "See the appendix."
    return table.model_copy(update={"rows": table.rows[:rows], "note": note})
