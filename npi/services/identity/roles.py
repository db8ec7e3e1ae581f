"""The roles that each name holds, across all programs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from sqlmodel import Session

from npi.services.context import Context
from npi.services.records import Records
from npi.store.identity import name_key
from npi.store.ledger import read_entries
from npi.store.programs import program_ids


@dataclass(frozen=True)
class Role:
    program: str
    title: str
    signs: bool = False


def roles_by_name(context: Context, session: Session) -> dict[str, list[Role]]:
    roles: dict[str, list[Role]] = defaultdict(list)
    for program_id in program_ids(session):
        records = Records(context, session, program_id, read_entries(session, program_id))
        for name, role in dict.fromkeys(_roles(records)):
            roles[name].append(role)
    return dict(roles)


def spellings(name: str, roles: dict[str, list[Role]]) -> list[str]:
    """How the programs write this name, whatever its case. The exact match comes first."""
    return sorted((each for each in roles if name_key(each) == name_key(name)), key=lambda each: each != name)


def _roles(records: Records) -> Iterator[tuple[str, Role]]:
    program = records.program
    holders = [
        (program.tpms, "TPM", False),
        *((group.signers, f"signer for {group.title}", True) for group in program.product_groups),
        *((axis.owners, f"owner of {axis.title}", False) for axis in program.axes),
        *((group.members, f"member of {group.title}", False) for group in program.product_groups),
        (tuple({task.owner for task in program.tasks if task.owner}), "task owner", False),
        (program.viewers, "viewer", False),
    ]
    for names, title, signs in holders:
        yield from ((name, Role(program.id, title, signs)) for name in names)
