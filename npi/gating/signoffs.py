"""Where each product group stands, folded from the ledger."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from npi.model.acts import (
    Approved,
    Entry,
    GroupAct,
    Lifted,
    Requirements,
    Revised,
    Vetoed,
    WentStale,
    acts_of,
)
from npi.model.program import ProductGroup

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
        return tuple(veto for _, veto in acts_of(self.veto_entries, Vetoed))

    @property
    def by(self) -> str:
        return self.decision.by if self.decision else ""

    @property
    def requirements(self) -> Requirements | None:
        approval = self.decision.act if self.decision else None
        return approval.requirements if isinstance(approval, Approved) else None


def sign_off(
    group: ProductGroup, phase_id: str, entries: Sequence[Entry], unrecorded: Sequence[WentStale] = ()
) -> SignOff:
    """`unrecorded` has gone stale since the ledger was last written."""
    signoff = SignOff(group)
    acts: list[tuple[Entry | None, GroupAct]] = [
        *acts_of(entries, GroupAct),
        *((None, act) for act in unrecorded),
    ]
    for entry, act in acts:
        if (act.group, act.phase) == (group.id, phase_id):
            signoff = _after(signoff, entry, act)
    return signoff


def _after(signoff: SignOff, entry: Entry | None, act: GroupAct) -> SignOff:
    match act:
        case Approved():
            return SignOff(signoff.group, "approved", entry)
        case WentStale():
            return replace(signoff, state="stale", reason=act.reason)
        case Vetoed() if entry:
            return _vetoed(signoff.group, (*signoff.veto_entries, entry))
        case Lifted():
            left = tuple(veto for veto in signoff.veto_entries if veto.number not in act.vetoes)
            return _vetoed(signoff.group, left) if left else SignOff(signoff.group, "pending", entry)
    return signoff


def _vetoed(group: ProductGroup, vetoes: tuple[Entry, ...]) -> SignOff:
    reasons = "; ".join(veto.reason for _, veto in acts_of(vetoes, Vetoed))
    return SignOff(group, "vetoed", vetoes[-1], reasons, vetoes)


def needs_second_signer(signoff: SignOff, signer: str, entries: Sequence[Entry]) -> bool:
    """Whether an administrator appointed them after the veto, directly or through other such signers."""
    imposed: set[str] = set()
    for _, revised in acts_of(entries[signoff.veto_entries[0].number :], Revised):
        for each in (each for each in revised.appointments if each.group == signoff.group.id):
            if each.as_administrator or each.confirmed_by in imposed:
                imposed.add(each.signer)
            else:
                imposed.discard(each.signer)
    return signer in imposed
