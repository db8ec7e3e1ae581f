"""What a stretch of the ledger means for a review, or for one product group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from npi.gating.sentences import describe
from npi.model import acts
from npi.model.acts import Act, Entry
from npi.model.buffer import Baselined
from npi.model.changes import Change
from npi.model.program import Program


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
    act, origin = entry.act, _origin(entry, entries)
    if isinstance(act, acts.Revised):
        yield from (_attributed(change, entry, origin) for change in act.changes)
    elif isinstance(act, acts.CarriedForward):
        yield Change(kind="evidence", text=describe(entry, program), loosens=True, group=act.group)
    elif isinstance(act, acts.Confirmed) and isinstance(origin.act, acts.WithdrawalRequested):
        yield Change(kind="evidence", text=_granted(program, origin, entry), loosens=True)
    elif isinstance(act, acts.Confirmed) and isinstance(origin.act, acts.WaiverRequested):
        yield Change(kind="bar", text=_granted(program, origin, entry), loosens=True, group=origin.act.group)
    elif isinstance(act, acts.Delegated):
        yield Change(kind="signers", text=describe(entry, program), group=act.group)
    elif isinstance(act, acts.Revoked) and isinstance(origin.act, acts.Attested):
        yield Change(kind="evidence", text=describe(entry, program), loosens=not origin.act.holds)


def _attributed(change: Change, revised: Entry, origin: Entry) -> Change:
    notes = [] if origin is revised else [f"confirmed by {revised.by}"]
    if reason := getattr(origin.act, "reason", ""):
        notes.append(f"reason: {reason}")
    text = f"{origin.by} {change.text}" + (f" ({'; '.join(notes)})." if notes else ".")
    return change.model_copy(update={"text": text})


def _granted(program: Program, request: Entry, confirmation: Entry) -> str:
    return f"{describe(request, program)} Confirmed by {confirmation.by}."


def _origin(entry: Entry, entries: Sequence[Entry]) -> Entry:
    """The entry that this one answers or carries out, or else itself."""
    match entry.act:
        case acts.Answer(entry=number) | acts.Revised(request=int(number)):
            return entries[number - 1]
    return entry


def concerning(group_id: str, entries: Sequence[Entry], since: int = 0) -> list[Entry]:
    """Leaves out task updates, and what belongs to other groups."""
    return [entry for entry in entries[since:] if _concerns(group_id, _origin(entry, entries).act)]


def _concerns(group_id: str, act: Act) -> bool:
    if isinstance(act, acts.Revised | acts.RevisionProposed):
        return any(change.group in (None, group_id) for change in act.changes)
    return not isinstance(act, Baselined) and getattr(act, "group", None) in (None, group_id)
