"""Prepares a pack for the PDF and slides: drops repeated titles and unprintable characters."""

from collections.abc import Sequence

from npi.reports.pack.document import Block, Pack, Paragraph
from npi.reports.pack.text_metrics import map_text, printable


def for_print(pack: Pack) -> Pack:
    sections = tuple(
        each.model_copy(update={"blocks": titled_once(each.blocks, each.title)}) for each in pack.sections
    )
    return map_text(pack.model_copy(update={"sections": sections, "listings": ()}), printable)


def titled_once(blocks: Sequence[Block], *titles: str) -> tuple[Block, ...]:
    """Without the first block's title, if a heading above it says the same."""
    if not blocks or isinstance(first := blocks[0], Paragraph) or first.title not in titles:
        return tuple(blocks)
    return (first.model_copy(update={"title": ""}), *blocks[1:])
