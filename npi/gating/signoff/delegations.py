"""Who may decide in a signer's place."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from npi.gating.signoff.requests import signers_of
from npi.model.ledger.events import Delegated, Entry, Revoked, answers, events_of
from npi.model.program.program import Program


@dataclass(frozen=True)
class Delegation:
    number: int
    signer: str
    terms: Delegated


def delegations_of(program: Program, entries: Sequence[Entry], today: date) -> tuple[Delegation, ...]:
    """Present and future ones. A delegation ends when its giver stops being a signer."""
    revoked = answers(entries, Revoked)
    return tuple(
        Delegation(entry.number, entry.actor.name, terms)
        for entry, terms in events_of(entries, Delegated)
        if entry.number not in revoked and today <= terms.last_day
        if entry.actor.name in signers_of(program, terms.group)
    )


def delegates_at(
    delegations: Sequence[Delegation], group_id: str, phase_id: str, today: date
) -> dict[str, str]:
    """Each of the day's delegates, with the signer whom they act for."""
    return {
        each.terms.delegate: each.signer
        for each in delegations
        if each.terms.group == group_id and phase_id in each.terms.phases and each.terms.first_day <= today
    }


def groups_decided_by(
    program: Program, delegations: Sequence[Delegation], person: str, phase_id: str, today: date
) -> list[str]:
    """Those that the person may decide for at that gate, as a signer or a delegate."""
    return [
        group.id
        for group in program.product_groups
        if person in group.signers or person in delegates_at(delegations, group.id, phase_id, today)
    ]
