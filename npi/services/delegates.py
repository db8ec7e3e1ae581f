"""A signer's delegation, for stated gates and dates."""

from collections.abc import Sequence
from datetime import date

from npi.model.acts import Delegated, Entry
from npi.model.diagnostics import Diagnostic, InputError, Refused
from npi.model.moments import date_of
from npi.model.people import name_key
from npi.model.program import Program
from npi.services.access import people_of, require_signer
from npi.services.context import Context
from npi.services.identity.book import one_line
from npi.services.records import Records, changing
from npi.services.repeats import record_once
from npi.services.statements import not_past, optional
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
    with changing(context, program_id) as records:
        group = records.program.group(group_id)
        require_signer(context.caller, group, "delegate")
        person = _as_known(records, one_line(person, "delegate's name"))
        if person in group.signers:
            raise Refused(f"{person} is already a signer of {group.title}.")
        first, last = date_of(first_day or records.today), not_past(last_day, records.today, "last day")
        if last < first:
            raise InputError(
                Diagnostic("bad-dates", "The delegation ends before it begins", "Swap the dates.")
            )
        terms = Delegated(
            group=group.id,
            delegate=person,
            phases=_signoff_phases(records.program, phases),
            first_day=first,
            last_day=last,
            reason=optional(reason),
        )
        return record_once(records, terms, (records.entries[each.number - 1] for each in records.delegations))


def _as_known(records: Records, person: str) -> str:
    """The name as their account or the program spells it. Any other spelling would give them no role."""
    if account := find_account(records.session, person):
        return account.name
    alike = {name for name in people_of(records.program) if name_key(name) == name_key(person)}
    return person if person in alike else min(alike, default=person)


def _signoff_phases(program: Program, names: Sequence[str]) -> tuple[str, ...]:
    phases = [program.phase(name) for name in names]
    if not phases:
        raise InputError(Diagnostic("no-gate", "The delegation names no gate", "Name at least one."))
    for phase in phases:
        if not phase.signoff:
            raise Refused(f"{phase.name} does not ask for sign-off.")
    return tuple(dict.fromkeys(phase.id for phase in phases))
