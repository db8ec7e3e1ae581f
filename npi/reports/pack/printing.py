"""Prepares a pack for the PDF and slides: drops repeated titles and unprintable characters."""

from npi.reports.pack.document import Pack, Paragraph, Section
from npi.reports.pack.text_metrics import map_text, printable


def for_print(pack: Pack) -> Pack:
    sections = tuple(map(_titled_once, pack.sections))
    return map_text(pack.model_copy(update={"sections": sections, "listings": ()}), printable)


def _titled_once(section: Section) -> Section:
    if not section.blocks:
        return section
    first, *rest = section.blocks
    if isinstance(first, Paragraph) or first.title != section.title:
        return section
    return section.model_copy(update={"blocks": (first.model_copy(update={"title": ""}), *rest)})
