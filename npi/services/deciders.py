"""Whether the caller may decide for a product group, and in whose name."""

from npi.gating.delegations import delegates_at
from npi.gating.gates import Gate
from npi.gating.signoffs import SignOff
from npi.model.diagnostics import Refused
from npi.model.program import ProductGroup
from npi.model.wording import day
from npi.services.access import Forbidden, require_signer
from npi.services.records import Records


def acting_for(records: Records, group: ProductGroup, action: str, *phase_ids: str) -> str | None:
    """None for a signer. For a delegate at one of these gates, the signer who delegated."""
    caller = records.context.caller
    if caller.name and caller.name not in group.signers:
        for phase_id in phase_ids:
            delegates = delegates_at(records.delegations, group.id, phase_id, records.today)
            if caller.name in delegates:
                return delegates[caller.name]
        _refuse_if_delegate_elsewhere(records, group, caller.name)
    require_signer(caller, group, action)
    return None


def _refuse_if_delegate_elsewhere(records: Records, group: ProductGroup, person: str) -> None:
    held = [
        f"at {', '.join(terms.phases)} from {day(terms.first_day)} to {day(terms.last_day)}"
        for terms in (each.terms for each in records.delegations)
        if (terms.group, terms.delegate) == (group.id, person)
    ]
    if held:
        raise Forbidden(
            f"{person} decides for {group.title} only {'; and '.join(held)}. Ask one of its signers."
        )


def open_signoff(
    records: Records, phase_id: str, group_id: str, action: str
) -> tuple[Gate, SignOff, str | None]:
    """The sign-off that the caller is about to decide, and whom they act for."""
    phase, group = records.program.phase(phase_id), records.program.group(group_id)
    signer = acting_for(records, group, action, phase.id)
    gate = records.standing().gate(phase.id)
    if gate.state == "exited":
        raise Refused(f"{phase.name} has already exited. A TPM may reopen it.")
    if not phase.signoff:
        raise Refused(f"{phase.name} does not ask for sign-off.")
    return gate, gate.signoff(group.id), signer
