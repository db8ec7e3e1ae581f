"""A pack as an archival PDF (PDF/A-2b): the same pack and fonts always give the same bytes."""

import json
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import typst

from npi.reports.pack.document import Pack
from npi.reports.pack.pdf.fonts import STANDARD, missing_glyph_errors, typefaces_for
from npi.reports.pack.pdf.inputs import template_inputs
from npi.reports.pack.printing import for_print
from npi.reports.pack.text_metrics import map_text, texts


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
