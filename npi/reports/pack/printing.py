"""What the PDF and the slides both do to a pack before they lay it out."""

from npi.reports.pack.document import Pack, Paragraph, Section
from npi.reports.pack.text_metrics import printable, reworded


def for_print(pack: Pack) -> Pack:
    sections = tuple(map(_titled_once, pack.sections))
    return reworded(pack.model_copy(update={"sections": sections, "listings": ()}), printable)


def _titled_once(section: Section) -> Section:
    if not section.blocks:
        return section
    first, *rest = section.blocks
    if isinstance(first, Paragraph) or first.title != section.title:
        return section
    return section.model_copy(update={"blocks": (first.model_copy(update={"title": ""}), *rest)})
