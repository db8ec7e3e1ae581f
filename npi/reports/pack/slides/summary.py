"""Page one, as two slides: what to decide, and where every axis and group stands."""

from collections.abc import Sequence

from pptx.shapes.shapetree import SlideShapes

from npi.reports.pack.charts.shapes import Box
from npi.reports.pack.document import Figure, Summary, Table
from npi.reports.pack.palette import MUTED, TONES, WASH
from npi.reports.pack.slides.deck import BODY, Deck
from npi.reports.pack.slides.flow import GAP, Flow, table_height
from npi.reports.pack.slides.shapes import Frame, Words, add_box, add_text, fill_text, height_of

_BLOCKERS_SHARE, _GRIDS_SHARE = 0.62, 0.66
_TREND_HEIGHT = 340
_TILE_INSET, _TILE_GAP = 7, 8
_MAX_REASON_LINES = 3
_TABLE_SIZES = (12, 11, 10)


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
