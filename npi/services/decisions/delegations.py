"""A signer's delegation, for stated gates and dates."""

from collections.abc import Sequence
from datetime import date

from npi.model.base import name_key
from npi.model.dates import date_of
from npi.model.diagnostics import Diagnostic, InputError, Refused, suggest
from npi.model.ledger.events import Delegated, Entry
from npi.model.program.program import Program
from npi.services.auth.account_store import one_line
from npi.services.auth.permissions import people_of, require_signer
from npi.services.state.context import Context
from npi.services.state.idempotency import record_once
from npi.services.state.transaction import ProgramTransaction, read_program, write_program
from npi.services.text_validation import not_past, optional_text
from npi.store.identity import find_account


def delegate(
    context: Context,
    program_id: str,
    group_id: str,
    person: str,
    phases: Sequence[str],
    last_day: date,
    first_day: date | None = None,
    reason: str = "",
) -> Entry:
    with write_program(context, program_id) as tx:
        group = tx.program.group(group_id)
        require_signer(context.caller, group, "delegate")
        person = _as_known(tx, one_line(person, "delegate's name"))
        if person in group.signers:
            raise Refused(f"{person} is already a signer of {group.title}.")
        if tx.program.is_supplier(person):
            raise Refused(f"{person} is a supplier, and sees only their own deliveries.")
        first, last = date_of(first_day or tx.today), not_past(last_day, tx.today, "last day")
        if last < first:
            raise InputError(
                Diagnostic("bad-dates", "The delegation ends before it begins", "Swap the dates.")
            )
        terms = Delegated(
            group=group.id,
            delegate=person,
            phases=_signoff_phases(tx.program, phases),
            first_day=first,
            last_day=last,
            reason=optional_text(reason),
        )
        return record_once(tx, terms, (tx.entries[each.number - 1] for each in tx.delegations))


def delegate_warning(context: Context, program_id: str, person: str) -> str:
    """Empty unless nobody has that name. It may be a typing error, or someone yet to be invited."""
    with read_program(context, program_id) as tx:
        name, people = _as_known(tx, person.strip()), people_of(tx.program)
        is_delegate = any(each.terms.delegate == name for each in tx.delegations)
        if not is_delegate or name in people or find_account(tx.session, name):
            return ""
        remedy = "Invite them, or revoke this delegation."
        return f'Nobody has the name "{name}". {suggest(name, sorted(people))} {remedy}'.replace("  ", " ")


def _as_known(tx: ProgramTransaction, person: str) -> str:
    """The name as their account or the program spells it. Any other spelling would give them no role."""
    if account := find_account(tx.session, person):
        return account.name
    alike = {name for name in people_of(tx.program) if name_key(name) == name_key(person)}
    return person if person in alike else min(alike, default=person)


def _signoff_phases(program: Program, names: Sequence[str]) -> tuple[str, ...]:
    phases = [program.phase(name) for name in names]
    if not phases:
        raise InputError(Diagnostic("no-gate", "The delegation names no gate", "Name at least one."))
    for phase in phases:
        if not phase.signoff:
            raise Refused(f"{phase.name} does not ask for sign-off.")
    return tuple(dict.fromkeys(phase.id for phase in phases))
