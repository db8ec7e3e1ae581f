"""A pack as a PowerPoint deck of native, editable text, tables and shapes."""

from npi.reports.pack.document import Pack
from npi.reports.pack.lettering import printable, reworded
from npi.reports.pack.slides.deck import Deck
from npi.reports.pack.slides.flow import Flow
from npi.reports.pack.slides.summary import add_summary


def render(pack: Pack) -> bytes:
    pack = reworded(pack.model_copy(update={"listings": ()}), printable)
    deck = Deck(pack)
    add_summary(deck, pack.summary)
    for section in pack.sections:
        flow = Flow(deck, section.title, deck.add_slide(section.title))
        for block in section.blocks:
            flow.add(block)
    return deck.saved()
