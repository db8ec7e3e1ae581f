"""A pack as a PowerPoint deck of native, editable text, tables and shapes.

Each topic takes exactly one slide. In the appendix a section runs on, and short ones share a slide.
"""

from collections.abc import Iterator, Sequence

from npi.reports.pack.document import Block, Pack, Section, Slide, Table
from npi.reports.pack.printing import for_print, titled_once
from npi.reports.pack.slides.deck import BODY, Deck
from npi.reports.pack.slides.fitting import SIZES, Fitted, fitted
from npi.reports.pack.slides.flow import APPENDIX, GAP, HEADING_HEIGHT, Flow, block_height
from npi.reports.pack.slides.opening import add_opening
from npi.reports.pack.slides.shapes import Frame

_LOWEST_COLUMNS = 170
_APPENDIX_SIZE = 10
_MAX_SHARING = 3
_IN_FULL = "The rest of what the slides shortened"


def render(pack: Pack) -> bytes:
    held = {block.title for each in pack.sections for block in each.blocks if isinstance(block, Table)}
    pack = for_print(pack)
    deck = Deck(pack)
    cut = add_opening(deck, pack)
    for slide in pack.slides:
        cut += _add_topic(deck, slide)
    cut = [block for block in cut if not (isinstance(block, Table) and block.title in held)]
    _add_appendix(deck, [*([Section(title=_IN_FULL, blocks=tuple(cut))] if cut else []), *pack.sections])
    return deck.saved()


def _add_topic(deck: Deck, slide: Slide) -> list[Block]:
    """Returns what had to be cut."""
    shapes = deck.add_slide(slide.topic, slide.finding)
    for size in SIZES:  # one size for the whole slide
        placed = _placed(slide, size)
        if all(shown.is_whole for _, shown in placed):
            break
    for frame, shown in placed:
        Flow(deck, "", shapes, frame, size).add_all(titled_once(shown.blocks, slide.topic, slide.finding))
    return [block for _, shown in placed for block in shown.cut]


def _placed(slide: Slide, size: float) -> list[tuple[Frame, Fitted]]:
    columns, placed, below = [each for each in (slide.left, slide.right) if each], [], BODY
    if slide.top:
        frame = BODY._replace(height=BODY.height - _LOWEST_COLUMNS * bool(columns))
        placed.append((frame, top := fitted(slide.top, frame, size)))
        below = BODY._replace(top=BODY.top + top.height + GAP, height=BODY.height - top.height - GAP)
    frames = below.split(slide.left_share, 2 * GAP) if len(columns) == 2 else [below] * len(columns)
    return placed + [
        (frame, fitted(blocks, frame, size)) for blocks, frame in zip(columns, frames, strict=True)
    ]


def _add_appendix(deck: Deck, sections: Sequence[Section]) -> None:
    for sharing in _shared(sections):
        title = " · ".join(section.title for section in sharing)
        flow = Flow(deck, title, deck.add_slide(APPENDIX, title), BODY, _APPENDIX_SIZE)
        for section in sharing:
            if len(sharing) > 1 and not any(getattr(block, "title", "") for block in section.blocks[:1]):
                flow.add_heading(section.title)
            flow.add_all(section.blocks)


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
    blocks = sum(
        block_height(block, BODY.width, _APPENDIX_SIZE) + GAP
        for section in sections
        for block in section.blocks
    )
    return len(sections) <= _MAX_SHARING and blocks + len(sections) * HEADING_HEIGHT <= BODY.height
