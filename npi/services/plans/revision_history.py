"""A program's revisions, as they were stored."""

from npi.model.diagnostics import NotFound
from npi.model.ledger.events import Entry, Revised, events_of
from npi.model.program.program import Program
from npi.services.state.context import Context
from npi.services.state.transaction import ProgramTransaction, read_program


def list_revisions(context: Context, program_id: str) -> list[tuple[Entry, Revised]]:
    with read_program(context, program_id) as tx:
        return list(events_of(tx.entries, Revised))


def stored_revision(context: Context, program_id: str, number: int | None = None) -> tuple[int, Program]:
    """By default, the current one."""
    with read_program(context, program_id) as tx:
        number = number or tx.revised.revision
        return number, program_at(tx, number)


def program_at(tx: ProgramTransaction, revision: int) -> Program:
    for _, revised in events_of(tx.entries, Revised):
        if revised.revision == revision:
            return tx.program_of(revised)
    raise NotFound("revision", str(revision), ())
