"""A pack as an archival PDF (PDF/A-2b): the same pack and fonts always give the same bytes."""

import json
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import typst

from npi.reports.pack import palette
from npi.reports.pack.charts import drawings
from npi.reports.pack.charts.shapes import Canvas
from npi.reports.pack.columns import NOTE_SCALE, PADDING, column_widths
from npi.reports.pack.document import Block, Cell, Chart, Pack, Paragraph, Slide, State, Summary, Table, Trend
from npi.reports.pack.html import drawing_svg
from npi.reports.pack.pdf.fonts import STANDARD, Typefaces, missing_glyph_errors, typefaces_for
from npi.reports.pack.printing import for_print, titled_once
from npi.reports.pack.text_metrics import breakable, map_text, one_line, shorten, texts, wrap

Data = dict[str, object]

_WIDTH, _GUTTER = 515.0, 14.0  # A4, within its margins
_TABLE_SIZE = 8.0
_ROWS_CANVAS, _TREND_CANVAS = Canvas(_WIDTH, 640, 8), Canvas(_WIDTH, 130, 8)
_FIGURES_ACROSS = 3
_MAX_UNSPLIT_LINES = 20  # a taller row may break between pages


def render(pack: Pack, font_folders: Sequence[Path] = ()) -> bytes:
    """Raises InputError if the pack has letters that no font has."""
    pack = for_print(pack)
    typefaces = typefaces_for("\n".join(texts(pack)), font_folders)
    inputs = template_inputs(map_text(pack, typefaces.name_symbols), typefaces)
    with missing_glyph_errors():
        return typst.compile(
            (files(__name__) / "pack.typ").read_bytes(),
            sys_inputs={"pack": json.dumps(inputs)},  # as data, so that no text is ever read as markup
            font_paths=typefaces.fonts,
            timestamp=int(pack.moment.timestamp()),
            pdf_standards=STANDARD,
        )


def template_inputs(pack: Pack, typefaces: Typefaces) -> Data:
    colours = {name: getattr(palette, name.upper()) for name in ("ink", "muted", "rule", "wash", "accent")}
    return {
        "style": {"width": _WIDTH, "gutter": _GUTTER, "padding": PADDING, "note-scale": NOTE_SCALE},
        "colours": colours,
        "tones": {tone: shade._asdict() for tone, shade in palette.TONES.items()},
        "families": typefaces.families,
        "notice": typefaces.notice,
        "name": one_line(pack.title),
        "title": breakable(pack.title, _WIDTH, 19, True),
        "subtitle": breakable(pack.subtitle, _WIDTH, 9.5),
        "header": shorten(one_line(pack.title), _WIDTH * 0.72, 8),
        "marks": pack.marks,
        "footer": shorten(one_line(pack.footer), _WIDTH, 7),
        "summary": _summary(pack.summary),
        "slides": [_slide(slide, typefaces) for slide in pack.slides],
        "sections": [
            {
                "title": breakable(section.title, _WIDTH, 14, True),
                "blocks": [_block(block, typefaces) for block in section.blocks],
            }
            for section in pack.sections
        ],
    }


def _summary(summary: Summary) -> Data:
    tile = _WIDTH / _FIGURES_ACROSS - _GUTTER
    return {
        "verdict": breakable(summary.verdict, _WIDTH - 2 * _GUTTER, 13, True),
        "reason": breakable(summary.reason, _WIDTH - 2 * _GUTTER, 9.5),
        "tone": summary.tone,
        "statements": [
            {key: breakable(text, _WIDTH, 11, True) for key, text in each} for each in summary.statements
        ],
        "figures-across": _FIGURES_ACROSS,
        "figures": [
            {key: breakable(text, tile, 12 if key == "value" else 8, True) for key, text in figure}
            for figure in summary.figures
        ],
        "blockers": _table(summary.blockers),
        "caveats": [breakable(text, _WIDTH, 9.5) for text in summary.caveats],
    }


def _slide(slide: Slide, typefaces: Typefaces) -> Data:
    """A page is too narrow for two columns, so the blocks follow each other."""
    blocks = titled_once(slide.blocks, slide.topic, slide.finding)
    return {
        "topic": slide.topic,
        "title": breakable(slide.finding, _WIDTH, 14, True),
        "blocks": [_block(block, typefaces) for block in blocks],
    }


def _block(block: Block, typefaces: Typefaces) -> Data:
    if isinstance(block, Paragraph):
        return {"kind": "paragraph", "text": breakable(block.text, _WIDTH, 9.5)}
    if isinstance(block, Table):
        return _table(block)
    return _chart(block, _TREND_CANVAS if isinstance(block, Trend) else _ROWS_CANVAS, typefaces)


def _captions(block: Table | Chart, width: float) -> Data:
    title, note = breakable(block.title, width, 10, True), breakable(block.note, width, 9)
    return {"title": title, "note": note, "width": width}


def _chart(chart: Chart, canvas: Canvas, typefaces: Typefaces) -> Data:
    parts = [drawing_svg(drawing, chart.title, typefaces.families) for drawing in drawings(chart, canvas)]
    return {"kind": "chart", **_captions(chart, canvas.width), "parts": parts}


def _table(table: Table) -> Data:
    width, size = _WIDTH, _TABLE_SIZE
    widths = column_widths(table, width, size)
    rooms = [each - 2 * PADDING * size for each in widths]
    return {
        "kind": "table",
        **_captions(table, width),
        "size": size,
        "columns": [
            {"title": breakable(column.title, room, size, True), "width": share, "numeric": column.numeric}
            for column, share, room in zip(table.columns, widths, rooms, strict=True)
        ],
        "rows": [
            [_cell(cell, room, size) for cell, room in zip(row, rooms, strict=True)] for row in table.rows
        ],
    }


def _cell(cell: Cell, room: float, size: float) -> Data:
    text, tone, note = (cell.text, cell.tone, cell.note) if isinstance(cell, State) else (cell, None, "")
    return {
        "text": breakable(text, room, size, tone is not None),
        "tone": tone,
        "note": breakable(note, room, size * NOTE_SCALE),
        "tall": len(wrap(text + note, room, size)) > _MAX_UNSPLIT_LINES,
    }
