"""A pack as a PowerPoint deck of native, editable text, tables and shapes."""

from npi.reports.pack.document import Pack
from npi.reports.pack.printing import for_print
from npi.reports.pack.slides.deck import Deck
from npi.reports.pack.slides.sections import add_sections
from npi.reports.pack.slides.summary import add_summary


def render(pack: Pack) -> bytes:
    pack = for_print(pack)
    deck = Deck(pack)
    add_summary(deck, pack.summary)
    add_sections(deck, pack.sections)
    return deck.saved()
