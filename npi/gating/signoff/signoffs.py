"""Each product group's sign-off state, derived from the ledger."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from npi.model.ledger.events import (
    Approved,
    Entry,
    Event,
    GroupEvent,
    Lifted,
    Requirements,
    Revised,
    Vetoed,
    WentStale,
    events_of,
)
from npi.model.program.program import ProductGroup

GroupState = Literal["pending", "approved", "stale", "vetoed"]


@dataclass(frozen=True)
class SignOff:
    group: ProductGroup
    state: GroupState = "pending"
    decision: Entry | None = None
    """The approval, veto or lifting that it last recorded."""
    reason: str = ""
    """Why it vetoed, or why its approval went stale."""
    veto_entries: tuple[Entry, ...] = ()
    """Its open vetoes, oldest first."""

    @property
    def vetoes(self) -> tuple[Vetoed, ...]:
        return tuple(veto for _, veto in events_of(self.veto_entries, Vetoed))

    @property
    def approved_at(self) -> datetime | None:
        return self.decision.time if self.decision and self.state == "approved" else None

    @property
    def by(self) -> str:
        entries = self.veto_entries or filter(None, [self.decision])
        return ", ".join(dict.fromkeys(entry.by for entry in entries))

    @property
    def requirements(self) -> Requirements | None:
        approval = self.decision.event if self.decision else None
        return approval.requirements if isinstance(approval, Approved) else None


def sign_off(
    group: ProductGroup, phase_id: str, entries: Sequence[Entry], unrecorded: Sequence[WentStale] = ()
) -> SignOff:
    """`unrecorded` has gone stale since the ledger was last written."""
    own = [
        entry
        for entry, event in events_of(entries, GroupEvent)
        if (event.group, event.phase) == (group.id, phase_id)
    ]
    if vetoes := open_vetoes(own):
        several = len({entry.by for entry in vetoes}) > 1
        reasons = "; ".join(
            f"{veto.reason} ({entry.by})" if several else veto.reason
            for entry, veto in events_of(vetoes, Vetoed)
        )
        return SignOff(group, "vetoed", vetoes[-1], reasons, vetoes)
    signoff = SignOff(group)
    for entry in own:
        signoff = _after(signoff, entry, entry.event)
    for event in unrecorded:
        if (event.group, event.phase) == (group.id, phase_id):
            signoff = _after(signoff, None, event)
    return signoff


def open_vetoes(entries: Sequence[Entry]) -> tuple[Entry, ...]:
    """Oldest first."""
    lifted = {number for _, event in events_of(entries, Lifted) for number in event.vetoes}
    return tuple(entry for entry, _ in events_of(entries, Vetoed) if entry.number not in lifted)


def _after(signoff: SignOff, entry: Entry | None, event: Event) -> SignOff:
    match event:
        case Approved():
            return SignOff(signoff.group, "approved", entry)
        case WentStale():
            return replace(signoff, state="stale", reason=event.reason)
        case Lifted():
            return SignOff(signoff.group, "pending", entry)
    return signoff


def needs_second_signer(signoff: SignOff, signer: str, entries: Sequence[Entry]) -> bool:
    """Whether an administrator appointed them after the veto, directly or through other such signers."""
    imposed: set[str] = set()
    for _, revised in events_of(entries[signoff.veto_entries[0].number :], Revised):
        for each in (each for each in revised.appointments if each.group == signoff.group.id):
            if each.as_administrator or each.confirmed_by in imposed:
                imposed.add(each.signer)
            else:
                imposed.discard(each.signer)
    return signer in imposed
