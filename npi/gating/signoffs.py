"""Where each product group stands, folded from the ledger."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from npi.model.acts import Approved, Entry, Lifted, Vetoed, WentStale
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
    vetoes: tuple[Vetoed, ...] = ()


def sign_off(group: ProductGroup, phase_id: str, entries: Sequence[Entry]) -> SignOff:
    standing = SignOff(group)
    for entry in entries:
        act = entry.act
        if not isinstance(act, Approved | WentStale | Vetoed | Lifted):
            continue
        if (act.group, act.phase) != (group.id, phase_id):
            continue
        if isinstance(act, Vetoed):
            vetoes = (*standing.vetoes, act)
            standing = SignOff(group, "vetoed", entry, "; ".join(veto.reason for veto in vetoes), vetoes)
        elif isinstance(act, WentStale):
            standing = replace(standing, state="stale", reason=act.reason)
        else:
            standing = SignOff(group, "approved" if isinstance(act, Approved) else "pending", entry)
    return standing
