"""A pack as a PowerPoint deck of native, editable text, tables and shapes."""

from npi.reports.pack.document import Pack, Section, Table
from npi.reports.pack.printing import for_print
from npi.reports.pack.slides.deck import BODY, Deck
from npi.reports.pack.slides.flow import Flow
from npi.reports.pack.slides.summary import add_summary

_MOST_ROOMY_COLUMNS = 4


def render(pack: Pack) -> bytes:
    pack = for_print(pack)
    deck = Deck(pack)
    add_summary(deck, pack.summary)
    for section in pack.sections:
        flow = Flow(deck, section.title, deck.add_slide(section.title), BODY, _table_size(section))
        for block in section.blocks:
            flow.add(block)
    return deck.saved()


def _table_size(section: Section) -> float:
    columns = [len(block.columns) for block in section.blocks if isinstance(block, Table)]
    return 12 if max(columns, default=0) <= _MOST_ROOMY_COLUMNS else 11
