"""The sections after the summary. Each starts a slide, except that neighbours which fit on one share it."""

from collections.abc import Iterator, Sequence
from math import inf

from npi.reports.pack.document import Block, Paragraph, Section, Table
from npi.reports.pack.slides.deck import BODY, Deck
from npi.reports.pack.slides.flow import GAP, HEADING_HEIGHT, Flow, paragraph_height, table_height

_ROOMY_SIZE, _DENSE_SIZE = 12, 11
_MAX_ROOMY_COLUMNS = 4
_MAX_SHARING = 3


def add_sections(deck: Deck, sections: Sequence[Section]) -> None:
    for sharing in _shared(sections):
        title = " · ".join(section.title for section in sharing)
        flow = Flow(deck, title, deck.add_slide(title), BODY, _table_size(sharing))
        for section in sharing:
            if len(sharing) > 1:
                flow.add_heading(section.title)
            for block in section.blocks:
                flow.add(block)


def _shared(sections: Sequence[Section]) -> Iterator[list[Section]]:
    sharing: list[Section] = []
    for section in sections:
        if sharing and not _can_share([*sharing, section]):
            yield sharing
            sharing = []
        sharing.append(section)
    if sharing:
        yield sharing


def _can_share(sections: Sequence[Section]) -> bool:
    blocks = sum(_height(block) + GAP for section in sections for block in section.blocks)
    return len(sections) <= _MAX_SHARING and blocks + len(sections) * HEADING_HEIGHT <= BODY.height


def _height(block: Block) -> float:
    """A chart takes whatever room there is."""
    if isinstance(block, Paragraph):
        return paragraph_height(block, BODY.width)
    return table_height(block, BODY.width, _ROOMY_SIZE) if isinstance(block, Table) else inf


def _table_size(sections: Sequence[Section]) -> float:
    tables = [block for section in sections for block in section.blocks if isinstance(block, Table)]
    return _DENSE_SIZE if any(len(table.columns) > _MAX_ROOMY_COLUMNS for table in tables) else _ROOMY_SIZE
