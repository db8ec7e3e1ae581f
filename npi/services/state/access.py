"""The roles that a caller holds, and opening a program for someone who may see only their own rows of it."""

from contextlib import suppress

from sqlmodel import Session

from npi.model.base import name_key
from npi.model.notifications import Access
from npi.services.auth.permissions import Audience, Role
from npi.services.state.context import Caller, Context
from npi.services.state.transaction import (
    LedgerIntegrityError,
    ProgramTransaction,
    cached_audience,
    visible_programs,
)
from npi.store.heads import ledger_heads


def roles_held(context: Context) -> set[Role]:
    """The caller's, in any program."""
    return {role for each in _audiences(context) for role in each.roles(context.caller)}


def supplied_programs(context: Context) -> list[str]:
    """The ids of those that list the caller as a supplier."""
    return [each.program.id for each in _audiences(context) if each.has_supplier(context.caller)]


def is_only_a_supplier(context: Context) -> bool:
    return bool(supplied_programs(context)) and not visible_programs(context)


def _audiences(context: Context) -> list[Audience]:
    with context.store.reading() as session:
        found = (cached_audience(context, session, *each) for each in ledger_heads(session).items())
        return [each for each in found if each]


def access_of(tx: ProgramTransaction, caller: Caller) -> Access | None:
    """Someone who only owns open bugs sees those, as a supplier sees their deliveries."""
    if tx.audience.has_supplier(caller):
        return "deliveries"
    if tx.audience.admits(caller):
        return "program"
    owner = caller.program in (None, tx.program_id) and name_key(caller.name or "") in tx.bugs_by_owner
    return "bugs" if owner else None


def open_without_role(
    context: Context, session: Session, program_id: str
) -> tuple[ProgramTransaction, Access] | None:
    """None unless the caller may see their own rows and no more. They must be shown nothing else of it."""
    tx = ProgramTransaction(context, session, program_id)
    with suppress(LedgerIntegrityError):
        if not tx.ledger.fault and (access := access_of(tx, context.caller)) and access != "program":
            return tx, access
    return None


def open_as_supplier(context: Context, session: Session, program_id: str) -> ProgramTransaction | None:
    opened = open_without_role(context, session, program_id)
    return opened[0] if opened and opened[1] == "deliveries" else None
