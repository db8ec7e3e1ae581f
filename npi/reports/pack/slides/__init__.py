"""A pack as a PowerPoint deck of native, editable text, tables and shapes.

The summary takes two slides. Each section then starts a slide, unless neighbours fit on one.
"""

from collections.abc import Iterator, Sequence
from math import inf

from pptx.shapes.shapetree import SlideShapes

from npi.reports.pack.charts.shapes import Box
from npi.reports.pack.document import Block, Figure, Pack, Paragraph, Section, Summary, Table
from npi.reports.pack.palette import MUTED, TONES, WASH
from npi.reports.pack.printing import for_print
from npi.reports.pack.slides.deck import BODY, Deck
from npi.reports.pack.slides.flow import GAP, HEADING_HEIGHT, Flow, paragraph_height, table_height
from npi.reports.pack.slides.shapes import Frame, Words, add_box, add_text, fill_text, height_of

_BLOCKERS_SHARE, _GRIDS_SHARE = 0.62, 0.66
_TREND_HEIGHT = 340
_TILE_INSET, _TILE_GAP = 7, 8
_MAX_REASON_LINES = 3
_TABLE_SIZES = (12, 11, 10)

_ROOMY_SIZE, _DENSE_SIZE = 12, 11
_MAX_ROOMY_COLUMNS = 4
_MAX_SHARING = 3


def render(pack: Pack) -> bytes:
    pack = for_print(pack)
    deck = Deck(pack)
    add_summary(deck, pack.summary)
    add_sections(deck, pack.sections)
    return deck.saved()


def add_summary(deck: Deck, summary: Summary) -> None:
    overflow = _add_decision_slide(deck, summary)
    if summary.axes.rows or summary.groups.rows or summary.trend:
        _add_standing_slide(deck, summary)
    for table in overflow:
        flow = Flow(deck, table.title, deck.add_slide(table.title), BODY, _TABLE_SIZES[0])
        flow.add(table.model_copy(update={"title": ""}))


def _add_decision_slide(deck: Deck, summary: Summary) -> list[Table]:
    """Returns the tables that had to be cut."""
    shapes, top = deck.add_slide(summary.verdict, TONES[summary.tone].ink), BODY.top
    if summary.reason:
        reason = [Words(summary.reason, 14).clipped(BODY.width, _MAX_REASON_LINES)]
        height = height_of(reason, BODY.width)
        add_text(shapes, BODY._replace(height=height), reason)
        top += height + _TILE_GAP
    top += _add_figures(shapes, summary.figures, top) + GAP
    rest = BODY._replace(top=top, height=BODY.top + BODY.height - top)
    sides = list(zip((summary.blockers, summary.decisions), _split(rest, _BLOCKERS_SHARE), strict=True))
    size = min(_size_to_fit([table], frame) for table, frame in sides)
    for table, frame in sides:
        Flow(deck, table.title, shapes, frame, size).add(_cut_to_fit(table, frame, size))
    return [table for table, frame in sides if not _fit([table], frame, size)]


def _add_figures(shapes: SlideShapes, figures: Sequence[Figure], top: float) -> float:
    if not figures:
        return 0
    pitch = (BODY.width + _TILE_GAP) / len(figures)
    room = pitch - _TILE_GAP - 2 * _TILE_INSET
    passages = [_figure_words(figure, room) for figure in figures]
    height = max(height_of(passage, room) for passage in passages) + 2 * _TILE_INSET
    for index, passage in enumerate(passages):
        tile = add_box(shapes, Box(BODY.left + index * pitch, top, pitch - _TILE_GAP, height, WASH))
        fill_text(tile, passage, inset=_TILE_INSET)
    return height


def _figure_words(figure: Figure, room: float) -> list[Words]:
    passage = (
        Words(figure.label, 11, MUTED),
        Words(figure.value, 16, bold=True),
        Words(figure.note, 10, MUTED),
    )
    return [words.clipped(room, 3) for words in passage]


def _fit(tables: Sequence[Table], frame: Frame, size: float) -> bool:
    return sum(table_height(table, frame.width, size) + GAP for table in tables) - GAP <= frame.height


def _size_to_fit(tables: Sequence[Table], frame: Frame) -> float:
    return next((size for size in _TABLE_SIZES if _fit(tables, frame, size)), _TABLE_SIZES[-1])


def _cut_to_fit(table: Table, frame: Frame, size: float) -> Table:
    shown = table
    while shown.rows and not _fit([shown], frame, size):
        rows = shown.rows[:-1]
        # Its own note stays, as it may say that the table is only the start of its list.
        note = f"{len(table.rows) - len(rows)} more on a later slide. {table.note}".rstrip()
        shown = table.model_copy(update={"rows": rows, "note": note})
    return shown


def _add_standing_slide(deck: Deck, summary: Summary) -> None:
    title = "Where each axis and group stands"
    shapes, grids = deck.add_slide(title), (summary.axes, summary.groups)
    narrow, side = _split(BODY, _GRIDS_SHARE)
    abreast = summary.trend is not None and _fit(grids, narrow, _TABLE_SIZES[-1])
    frame = narrow if abreast else BODY
    flow = Flow(deck, title, shapes, frame, _size_to_fit(grids, frame))
    for grid in grids:
        flow.add(grid)
    if abreast:
        flow = Flow(deck, title, shapes, side._replace(height=_TREND_HEIGHT), _TABLE_SIZES[0])
    if summary.trend:
        flow.add(summary.trend)


def _split(frame: Frame, share: float) -> tuple[Frame, Frame]:
    border = frame.width * share
    first = frame._replace(width=border - GAP)
    second = frame._replace(left=frame.left + border + GAP, width=frame.width - border - GAP)
    return first, second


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
