"""A program's actions, as its ledger gives them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date

from npi.model.ledger.events import Entry, events_of
from npi.model.registers.actions import ActionEvent, ActionRow, ActionTerms


@dataclass(frozen=True)
class Action:
    number: int
    terms: ActionTerms
    raised: Entry
    latest: Entry
    """The entry that last changed it. For a closed one, that is usually its closing."""
    note: str = ""
    """The last sentence that anyone gave with a change."""
    row: ActionRow | None = None
    """What a sheet last said of it."""


def actions_of(entries: Iterable[Entry]) -> list[Action]:
    """Open and closed, in order of number."""
    found: dict[int, Action] = {}
    for entry, event in events_of(entries, ActionEvent):
        was = found.get(event.action) or Action(event.action, event.terms, entry, entry)
        note = was.note if event.row else event.reason or was.note  # an import's reason is about the sheet
        found[event.action] = replace(
            was, terms=event.terms, latest=entry, note=note, row=event.row or was.row
        )
    return list(found.values())


def open_actions(entries: Iterable[Entry]) -> list[Action]:
    """The earliest due first."""
    still_open = (action for action in actions_of(entries) if action.terms.open)
    return sorted(still_open, key=lambda action: action.terms.due or date.max)
