"""The roles that each name holds, across all programs."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from sqlmodel import Session

from npi.gating.signoff.requests import undecided_requests
from npi.gating.signoff.signoffs import open_vetoes
from npi.model.base import name_key
from npi.model.ledger.events import Vetoed, events_of
from npi.services.auth.permissions import criteria_people
from npi.services.state.context import Context
from npi.services.state.transaction import LedgerIntegrityError, ProgramTransaction
from npi.store.programs import program_ids


@dataclass(frozen=True)
class Role:
    program: str
    title: str
    signs: bool = False
    """Its holder may approve and veto, now or once a proposal is confirmed."""
    stake: str | None = None
    """What a stranger who took this signer's name could undo, as the end of a sentence."""


def roles_by_name(context: Context, session: Session) -> dict[str, list[Role]]:
    roles: dict[str, list[Role]] = defaultdict(list)
    for program_id in program_ids(session):
        tx = ProgramTransaction(context, session, program_id)
        with suppress(LedgerIntegrityError):  # nobody can act in such a program, and the others must go on
            for name, role in dict.fromkeys(_roles(tx)):
                roles[name].append(role)
    return dict(roles)


def spellings(name: str, roles: dict[str, list[Role]]) -> list[str]:
    """How the programs write this name, whatever its case. The exact match comes first."""
    return sorted((each for each in roles if name_key(each) == name_key(name)), key=lambda each: each != name)


def _roles(tx: ProgramTransaction) -> Iterator[tuple[str, Role]]:
    program = tx.program
    task_owners = {task.owner for task in program.tasks if task.owner}
    holders = [
        (program.tpms, "TPM", False),
        *((group.signers, f"signer for {group.title}", True) for group in program.product_groups),
        *(((each.terms.delegate,), f"delegate of {each.signer}", True) for each in tx.delegations),
        (tuple(name for name, _ in _proposed_signers(tx)), "proposed signer", True),
        *((axis.owners, f"owner of {axis.title}", False) for axis in program.axes),
        *((group.members, f"member of {group.title}", False) for group in program.product_groups),
        (tuple(name for name in task_owners if not program.is_supplier(name)), "task owner", False),
        (program.suppliers, "supplier", False),
        (program.viewers, "viewer", False),
    ]
    acted = set(map(name_key, {entry.actor.name for entry in tx.entries}))
    vetoed = _under_veto(tx)
    for names, title, signs in holders:
        for name in names:
            stake = "has already acted there" if name_key(name) in acted else vetoed.get(name_key(name))
            yield name, Role(program.id, title, signs, stake if signs else None)
    # Criteria mostly name people who have a wider role, so this one is listed only for the others.
    for name in criteria_people(program).difference(*(names for names, _, _ in holders)):
        yield name, Role(program.id, "criterion owner")


def _under_veto(tx: ProgramTransaction) -> dict[str, str]:
    """Those who decide, or are proposed to, for a group that has an open veto. No other group can lift it."""
    groups = {veto.group for _, veto in events_of(open_vetoes(tx.entries), Vetoed)}
    deciders = (
        *((name, group.id) for group in tx.program.product_groups for name in group.signers),
        *((each.terms.delegate, each.terms.group) for each in tx.delegations),
        *_proposed_signers(tx),
    )
    return {name_key(name): "a veto is open in their group" for name, group in deciders if group in groups}


def _proposed_signers(tx: ProgramTransaction) -> Iterator[tuple[str, str | None]]:
    """Each with the group's id."""
    for request in undecided_requests(tx.entries):
        if request.event.kind == "revision_proposed":
            yield from ((name, guard.group) for guard in request.event.guards for name in guard.appoints)
