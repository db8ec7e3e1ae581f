"""Who may decide for a product group, and who may ask for a waiver of a criterion."""

from npi.gating.gates.evaluation import without_evidence
from npi.gating.gates.gates import Gate
from npi.gating.signoff.delegations import delegates_at
from npi.gating.signoff.requests import criterion_owners, second_people
from npi.gating.signoff.signoffs import SignOff
from npi.model.diagnostics import Refused
from npi.model.formatting import format_date
from npi.model.ledger.events import Entry, WaiverRequested, WithdrawalRequested
from npi.model.program.criteria import Criterion
from npi.model.program.program import ProductGroup
from npi.services.auth.permissions import Forbidden, require_signer
from npi.services.state.transaction import ProgramTransaction


def acting_for(tx: ProgramTransaction, group: ProductGroup, action: str, *phase_ids: str) -> str | None:
    """None for a signer. For a delegate at one of these gates, the signer who delegated."""
    caller = tx.context.caller
    if caller.name and caller.name not in group.signers:
        for phase_id in phase_ids:
            delegates = delegates_at(tx.delegations, group.id, phase_id, tx.today)
            if caller.name in delegates:
                return delegates[caller.name]
        _refuse_if_delegate_elsewhere(tx, group, caller.name)
    require_signer(caller, group, action)
    return None


def _refuse_if_delegate_elsewhere(tx: ProgramTransaction, group: ProductGroup, person: str) -> None:
    held = [
        f"at {', '.join(terms.phases)} from {format_date(terms.first_day)} to {format_date(terms.last_day)}"
        for terms in (each.terms for each in tx.delegations)
        if (terms.group, terms.delegate) == (group.id, person)
    ]
    if held:
        raise Forbidden(
            f"{person} decides for {group.title} only {'; and '.join(held)}. Ask one of its signers."
        )


def open_signoff(
    tx: ProgramTransaction, phase_id: str, group_id: str, action: str
) -> tuple[Gate, SignOff, str | None]:
    """The sign-off that the caller is about to decide, and whom they act for.

    No evidence is read, so an approval that has gone stale may still show as approved.
    """
    phase, group = tx.program.phase(phase_id), tx.program.group(group_id)
    signer = acting_for(tx, group, action, phase.id)
    gate = without_evidence(tx.program, tx.entries).gate(phase.id)
    if gate.state == "exited":
        raise Refused(f"{phase.name} has already exited. A TPM may reopen it.")
    if not phase.signoff:
        raise Refused(f"{phase.name} does not ask for sign-off.")
    return gate, gate.signoff(group.id), signer


def require_criterion_owner(tx: ProgramTransaction, criterion: Criterion, action: str) -> None:
    people = criterion_owners(tx.program, criterion)
    if tx.context.caller.name not in people:
        raise Forbidden(
            f"Only a TPM, a signer, or an owner of the criterion or its axis may {action}. "
            f"That is {', '.join(people) or 'nobody'}."
        )


def ask_second_person(tx: ProgramTransaction, event: WaiverRequested | WithdrawalRequested) -> Entry:
    name = tx.context.caller.actor.name
    if not second_people(tx.program, event, name):
        raise Refused(
            f"This needs a second person, and nobody but {name} may confirm it. Have someone else ask for it."
        )
    return tx.record(event)
