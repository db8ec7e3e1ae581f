"""What a range of ledger entries means for a review, or for one product group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from npi.gating.ledger_text import describe
from npi.model.ledger import events
from npi.model.ledger.changes import Change
from npi.model.ledger.events import Entry, Event
from npi.model.program.buffer import Baselined
from npi.model.program.program import Program


@dataclass(frozen=True)
class Listed:
    entry: Entry
    change: Change


def listed_changes(program: Program, entries: Sequence[Entry], since: int = 0) -> list[Listed]:
    """Every change to the bar, the signers, the roster or the evidence after entry `since`."""
    return [
        Listed(entry, change) for entry in entries[since:] for change in _changes(program, entry, entries)
    ]


def _changes(program: Program, entry: Entry, entries: Sequence[Entry]) -> Iterator[Change]:
    event, origin = entry.event, origin_of(entry, entries)
    if isinstance(event, events.Revised):
        yield from (_attributed(change, entry, origin) for change in event.changes)
    elif isinstance(event, events.BugsChanged):
        by = entry.model_copy(update={"actor": entry.actor.model_copy(update={"name": event.origin})})
        author = by if event.tracker else entry
        yield from (_attributed(change, author, author) for change in event.changes)
    elif isinstance(event, events.CarriedForward):
        yield Change(kind="evidence", text=describe(entry, program), loosens=True, group=event.group)
    elif isinstance(event, events.Confirmed) and isinstance(origin.event, events.WithdrawalRequested):
        yield Change(kind="evidence", text=_granted(program, origin, entry), loosens=True)
    elif isinstance(event, events.Confirmed) and isinstance(origin.event, events.WaiverRequested):
        yield Change(
            kind="bar", text=_granted(program, origin, entry), loosens=True, group=origin.event.group
        )
    elif isinstance(event, events.UnitsChanged):
        yield Change(kind="roster", text=describe(entry, program))
    elif isinstance(event, events.Confirmed) and isinstance(origin.event, events.RemovalRequested):
        yield Change(kind="roster", text=_granted(program, origin, entry), loosens=True)
    elif isinstance(event, events.Delegated):
        yield Change(kind="signers", text=describe(entry, program), group=event.group)
    elif isinstance(event, events.Revoked) and isinstance(origin.event, events.Attested):
        yield Change(kind="evidence", text=describe(entry, program), loosens=not origin.event.holds)


def _attributed(change: Change, revised: Entry, origin: Entry) -> Change:
    notes = [] if origin is revised else [f"confirmed by {revised.by}"]
    if reason := getattr(origin.event, "reason", ""):
        notes.append(f"reason: {reason}")
    text = f"{origin.by} {change.text}" + (f" ({'; '.join(notes)})." if notes else ".")
    return change.model_copy(update={"text": text})


def _granted(program: Program, request: Entry, confirmation: Entry) -> str:
    return f"{describe(request, program)} Confirmed by {confirmation.by}."


def origin_of(entry: Entry, entries: Sequence[Entry]) -> Entry:
    """The entry that this one answers or carries out, or else itself."""
    match entry.event:
        case events.Answer(entry=number) | events.Revised(request=int(number)):
            return entries[number - 1]
    return entry


def concerning(group_id: str, entries: Sequence[Entry], since: int = 0) -> list[Entry]:
    """Leaves out task updates, actions, owners' answers, mail, and what belongs to other groups."""
    return [entry for entry in entries[since:] if _concerns(group_id, origin_of(entry, entries).event)]


def _concerns(group_id: str, event: Event) -> bool:
    if isinstance(event, events.Revised | events.RevisionProposed | events.BugsChanged):
        return any(change.group in (None, group_id) for change in event.changes)
    if isinstance(event, Baselined) or event.kind in events.NOTE_EVENTS:
        return False
    return getattr(event, "group", None) in (None, group_id)
