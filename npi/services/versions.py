"""A program's revisions, as they were stored."""

from npi.model.acts import Entry, Revised, acts_of
from npi.model.diagnostics import NotFound
from npi.model.program import Program
from npi.services.context import Context
from npi.services.records import Records, viewing


def list_revisions(context: Context, program_id: str) -> list[tuple[Entry, Revised]]:
    with viewing(context, program_id) as records:
        return list(acts_of(records.entries, Revised))


def stored_revision(context: Context, program_id: str, number: int | None = None) -> tuple[int, Program]:
    """By default, the current one."""
    with viewing(context, program_id) as records:
        number = number or records.revised.revision
        return number, program_at(records, number)


def program_at(records: Records, revision: int) -> Program:
    for _, revised in acts_of(records.entries, Revised):
        if revised.revision == revision:
            return records.program_of(revised)
    raise NotFound("revision", str(revision), ())
