"""A program's revisions. Most are stored as a delta on the one before; a checkpoint holds the whole program.

The ledger holds each document's digest, and a delta names its base's, so one digest identifies a revision.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, count
from operator import is_not

from pydantic import BaseModel, Field
from sqlmodel import Session, col, select

from npi.model.base import Frozen
from npi.model.ledger.events import Revised
from npi.model.plan.tasks import Task
from npi.model.program.program import Program
from npi.store.tables.programs import RevisionRow

_COST_OF_A_DELTA = 50
"""Counted as this many tasks. A checkpoint is written once the deltas cost more than the whole program."""
_MIN_CHECKPOINT_COST = 1000


class AlteredRevision(Exception):
    """A revision's document is missing, or does not match its digest in the ledger."""

    def __init__(self, number: int) -> None:
        super().__init__(f"Revision {number} was altered or is missing")


class Delta(Frozen):
    """What one revision changes. A changed task is removed and inserted."""

    base: str
    """The digest of the revision before."""
    settings: Program | None = None
    """The program without its tasks, if that changed."""
    removed: tuple[int, ...] = ()
    """Positions in the base, ascending."""
    inserted: dict[int, Task] = Field(default_factory=dict)
    """By position in the result, ascending."""

    @property
    def cost(self) -> int:
        return _COST_OF_A_DELTA + len(self.inserted) + len(self.settings.criteria if self.settings else ())


@dataclass(frozen=True)
class StoredRevision:
    """A parsed revision. It shares its unchanged tasks with the one before."""

    program: Program
    digest: str
    settings_version: str
    """Changes with anything outside the tasks, except the list of viewers."""
    tasks_version: str
    """Changes with anything in the tasks, except their notes."""
    replay_cost: int = 0
    """Of the deltas since the checkpoint. It is 0 for a checkpoint."""


def document_of(model: BaseModel) -> str:
    return model.model_dump_json(by_alias=True, exclude_defaults=True)


def digest_of(document: str) -> str:
    return hashlib.sha256(document.encode()).hexdigest()


def without_tasks(program: Program) -> Program:
    return program.model_copy(update={"tasks": ()})


def delta_between(base: StoredRevision, program: Program) -> Delta | None:
    """None if nothing differs."""
    settings = without_tasks(program)
    same_settings = document_of(settings) == document_of(without_tasks(base.program))
    removed, inserted = _changed_positions(base.program.tasks, program.tasks)
    if same_settings and not (removed or inserted):
        return None
    return Delta.model_construct(
        base=base.digest,
        settings=None if same_settings else settings,
        removed=tuple(removed),
        inserted={position: program.tasks[position] for position in inserted},
    )


def needs_checkpoint(base: StoredRevision, delta: Delta) -> bool:
    return base.replay_cost + delta.cost > max(len(base.program.tasks), _MIN_CHECKPOINT_COST)


def parse_checkpoint(document: str) -> StoredRevision:
    program, digest = Program.model_validate_json(document), digest_of(document)
    return StoredRevision(program, digest, _settings_version(program), digest)


def apply_deltas(base: StoredRevision, documents: Sequence[str]) -> StoredRevision:
    settings, tasks = base.program, list(base.program.tasks)
    digest, tasks_version, cost = base.digest, base.tasks_version, base.replay_cost
    for document in documents:
        delta, digest = Delta.model_validate_json(document), digest_of(document)
        if not _changes_only_notes(tasks, delta):
            tasks_version = digest
        for position in reversed(delta.removed):
            del tasks[position]
        for position, task in delta.inserted.items():
            tasks.insert(position, task)
        settings, cost = delta.settings or settings, cost + delta.cost
    version = base.settings_version if settings is base.program else _settings_version(settings)
    program = settings.model_copy(update={"tasks": tuple(tasks)})
    return StoredRevision(program, digest, version, tasks_version, cost)


def add_revision(session: Session, program_id: str, number: int, document: str) -> None:
    session.add(RevisionRow(program_id=program_id, number=number, document=document))
    session.flush()


def revision_document(session: Session, program_id: str, number: int) -> str | None:
    row = session.get(RevisionRow, (program_id, number))
    return str(row.document) if row else None


def verified_documents(session: Session, program_id: str, revisions: Sequence[Revised]) -> Iterator[str]:
    """The documents of consecutive revisions, each checked against the ledger's digest."""
    wanted = col(RevisionRow.number).between(revisions[0].revision, revisions[-1].revision)
    query = select(RevisionRow.number, RevisionRow.document).where(
        RevisionRow.program_id == program_id, wanted
    )
    documents = dict(session.exec(query).all())
    for revised in revisions:
        document = str(documents.get(revised.revision))
        if digest_of(document) != revised.digest:
            raise AlteredRevision(revised.revision)
        yield document


def _changed_positions(old: Sequence[Task], new: Sequence[Task]) -> tuple[list[int], list[int]]:
    """Those to remove from `old`, and those to insert from `new`."""
    if len(old) == len(new):  # an edit in place, found without looking into the other tasks
        replaced = list(compress(count(), map(is_not, old, new)))
        if all(old[n].id == new[n].id for n in replaced):
            changed = [n for n in replaced if vars(old[n]) != vars(new[n])]
            return changed, changed
    positions = {task.id: n for n, task in enumerate(old)}
    kept, inserted, last_kept = set(), [], -1
    for n, task in enumerate(new):
        was = positions.get(task.id, -1)
        if was > last_kept and (old[was] is task or vars(old[was]) == vars(task)):
            kept.add(last_kept := was)
        else:
            inserted.append(n)
    return [n for n in range(len(old)) if n not in kept], inserted


def _changes_only_notes(tasks: Sequence[Task], delta: Delta) -> bool:
    return delta.removed == tuple(delta.inserted) and all(
        vars(tasks[n]) | {"notes": task.notes} == vars(task) for n, task in delta.inserted.items()
    )


def _settings_version(program: Program) -> str:
    return digest_of(document_of(program.model_copy(update={"tasks": (), "viewers": ()})))
