"""The first slide: the verdict, the ask and the TPM's words, the blockers and the key figures."""

from collections.abc import Sequence

from pptx.shapes.shapetree import SlideShapes

from npi.reports.pack.charts.shapes import Box
from npi.reports.pack.document import Block, Figure, Pack, Paragraph, Statement
from npi.reports.pack.palette import ACCENT, INK, MUTED, TONES, WASH
from npi.reports.pack.slides.deck import BODY, Deck
from npi.reports.pack.slides.fitting import SIZES, fitted
from npi.reports.pack.slides.flow import GAP, Flow
from npi.reports.pack.slides.shapes import Frame, Words, add_box, add_text, fill_text, height_of

_STATEMENTS_SHARE = 0.44
_STATEMENT_SIZES = (16, 15, 14, 13, 12, 11, 10, 9)
_TILE_INSET, _TILE_GAP, _MAX_TILE_LINES = 6, 6, 4
_CAVEAT_SIZE, _MAX_CAVEAT_LINES = 10, 2


def add_opening(deck: Deck, pack: Pack) -> list[Block]:
    """Returns what had to be cut."""
    summary = pack.summary
    shapes = deck.add_slide(pack.title, summary.verdict, TONES[summary.tone].ink)
    top, bottom = BODY.top + _add_figures(shapes, summary.figures) + GAP, BODY.top + BODY.height
    if caveats := [
        Words(each, _CAVEAT_SIZE).clipped(BODY.width, _MAX_CAVEAT_LINES) for each in summary.caveats
    ]:
        height = height_of(caveats, BODY.width)
        add_text(shapes, BODY._replace(top=bottom - height, height=height), caveats)
        bottom -= height + _TILE_GAP
    frame, cut = BODY._replace(top=top, height=bottom - top), list[Block]()
    if summary.statements:
        words, frame = frame.split(_STATEMENTS_SHARE, GAP)
        cut += _add_statements(shapes, summary.statements, words)
    reason = [Paragraph(text=summary.reason)] if summary.reason else []
    for size in SIZES:
        if (shown := fitted([*reason, summary.blockers], frame, size)).is_whole:
            break
    Flow(deck, "", shapes, frame, size).add_all(shown.blocks)
    return [*cut, *shown.cut]


def _add_statements(shapes: SlideShapes, statements: Sequence[Statement], frame: Frame) -> list[Block]:
    """In one box, so that the slide can be edited. The longest goes to the appendix until the rest fit."""
    shown, cut = list(statements), list[Block]()
    while True:
        for size in _STATEMENT_SIZES:
            passage = [words for n, each in enumerate(shown) for words in _statement_words(each, size, not n)]
            if height_of(passage, frame.width) <= frame.height:
                add_text(shapes, frame, passage)
                return cut
        longest = max(shown, key=lambda each: height_of([Words(each.text, size)], frame.width))
        cut.append(Paragraph(text=f"{longest.label}: {longest.text}"))
        shown[shown.index(longest)] = Statement(label=longest.label, text="See the appendix.")


def _statement_words(statement: Statement, size: float, first: bool) -> list[Words]:
    gap = [] if first else [Words(" ", size / 2)]
    return [
        *gap,
        Words(statement.label, min(12, size), ACCENT, True),
        Words(statement.text, size, INK, first),
    ]


def _add_figures(shapes: SlideShapes, figures: Sequence[Figure]) -> float:
    """Returns their height."""
    if not figures:
        return 0
    pitch = (BODY.width + _TILE_GAP) / len(figures)
    room = pitch - _TILE_GAP - 2 * _TILE_INSET
    passages = [_figure_words(figure, room) for figure in figures]
    height = max(height_of(passage, room) for passage in passages) + 2 * _TILE_INSET
    for index, passage in enumerate(passages):
        tile = add_box(shapes, Box(BODY.left + index * pitch, BODY.top, pitch - _TILE_GAP, height, WASH))
        fill_text(tile, passage, inset=_TILE_INSET)
    return height


def _figure_words(figure: Figure, room: float) -> list[Words]:
    passage = (
        Words(figure.label, 10, MUTED),
        Words(figure.value, 14, bold=True),
        Words(figure.note, 9, MUTED),
    )
    return [words.clipped(room, _MAX_TILE_LINES) for words in passage]
