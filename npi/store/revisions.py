"""A program's revisions. Most are stored as a delta on the one before; a checkpoint holds the whole program.

The ledger holds each document's digest, and a delta names its base's, so one digest identifies a revision.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel, Field
from sqlmodel import Session, col, select

from npi.model.base import Frozen
from npi.model.ledger.events import Revised
from npi.model.plan.task_changes import changed_positions, changed_tasks
from npi.model.plan.tasks import Task
from npi.model.program.program import Program
from npi.model.registers.risks import Risk
from npi.store.tables.programs import RevisionRow

_COST_OF_A_DELTA = 50
"""Counted as this many tasks. A checkpoint is written once the deltas cost more than the whole program."""
_MIN_CHECKPOINT_COST = 1000
_Item = TypeVar("_Item", Task, Risk)


class AlteredRevision(Exception):
    """A revision's document is missing, or does not match its digest in the ledger."""

    def __init__(self, number: int) -> None:
        super().__init__(f"Revision {number} was altered or is missing")


class Delta(Frozen):
    """What one revision changes. A changed task is removed and inserted."""

    base: str
    """The digest of the revision before."""
    settings: Program | None = None
    """The program without its tasks and risks, if that changed."""
    removed: tuple[int, ...] = ()
    """Positions in the base, ascending."""
    inserted: dict[int, Task] = Field(default_factory=dict)
    """By position in the result, ascending."""
    removed_risks: tuple[int, ...] = ()
    inserted_risks: dict[int, Risk] = Field(default_factory=dict)

    @property
    def cost(self) -> int:
        criteria = self.settings.criteria if self.settings else ()
        return _COST_OF_A_DELTA + len(self.inserted) + len(self.inserted_risks) + len(criteria)


@dataclass(frozen=True)
class StoredRevision:
    """A parsed revision. It shares its unchanged tasks with the one before."""

    program: Program
    digest: str
    settings_version: str
    """Changes with anything outside the tasks and the risks, except the list of viewers."""
    tasks_version: str
    """Changes with anything in the tasks, except their notes."""
    risks_version: str
    replay_cost: int = 0
    """Of the deltas since the checkpoint. It is 0 for a checkpoint."""


def document_of(model: BaseModel) -> str:
    return model.model_dump_json(by_alias=True, exclude_defaults=True)


def digest_of(document: str) -> str:
    return hashlib.sha256(document.encode()).hexdigest()


def without_tasks(program: Program) -> Program:
    """And without the risks, which name them."""
    return program.model_copy(update={"tasks": (), "risks": ()})


def delta_between(base: StoredRevision, program: Program) -> Delta | None:
    """None if nothing differs."""
    settings = without_tasks(program)
    same_settings = document_of(settings) == document_of(without_tasks(base.program))
    removed, inserted = _changed_positions(base.program.tasks, program.tasks)
    removed_risks, inserted_risks = _changed_positions(base.program.risks, program.risks)
    if same_settings and not (removed or inserted or removed_risks or inserted_risks):
        return None
    return Delta.model_construct(
        base=base.digest,
        settings=None if same_settings else settings,
        removed=tuple(removed),
        inserted={position: program.tasks[position] for position in inserted},
        removed_risks=tuple(removed_risks),
        inserted_risks={position: program.risks[position] for position in inserted_risks},
    )


def needs_checkpoint(base: StoredRevision, delta: Delta) -> bool:
    return base.replay_cost + delta.cost > max(len(base.program.tasks), _MIN_CHECKPOINT_COST)


def parse_checkpoint(document: str) -> StoredRevision:
    program, digest = Program.model_validate_json(document), digest_of(document)
    return StoredRevision(program, digest, _settings_version(program), digest, digest)


def apply_deltas(base: StoredRevision, documents: Sequence[str]) -> StoredRevision:
    settings, tasks = base.program, list(base.program.tasks)
    digest, tasks_version, cost = base.digest, base.tasks_version, base.replay_cost
    risks, risks_version = base.program.risks, base.risks_version
    for document in documents:
        delta, digest = Delta.model_validate_json(document), digest_of(document)
        if not _changes_only_notes(tasks, delta):
            tasks_version = digest
        _splice(tasks, delta.removed, delta.inserted)
        if delta.removed_risks or delta.inserted_risks:
            risks = tuple(_splice(list(risks), delta.removed_risks, delta.inserted_risks))
            risks_version = digest
        settings, cost = delta.settings or settings, cost + delta.cost
    version = base.settings_version if settings is base.program else _settings_version(settings)
    program = settings.model_copy(update={"tasks": tuple(tasks), "risks": risks})
    return StoredRevision(program, digest, version, tasks_version, risks_version, cost)


def _splice(items: list[_Item], removed: Sequence[int], inserted: dict[int, _Item]) -> list[_Item]:
    for position in reversed(removed):
        del items[position]
    for position, item in inserted.items():
        items.insert(position, item)
    return items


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


def _changed_positions(old: Sequence[_Item], new: Sequence[_Item]) -> tuple[list[int], list[int]]:
    """Those to remove from `old`, and those to insert from `new`."""
    equal = {id(item): was for was, item in changed_tasks(old, new) if was and vars(was) == vars(item)}
    return changed_positions(old, tuple(map(equal.get, map(id, new), new)) if equal else new)


def _changes_only_notes(tasks: Sequence[Task], delta: Delta) -> bool:
    return delta.removed == tuple(delta.inserted) and all(
        vars(tasks[n]) | {"notes": task.notes} == vars(task) for n, task in delta.inserted.items()
    )


def _settings_version(program: Program) -> str:
    return digest_of(document_of(program.model_copy(update={"tasks": (), "risks": (), "viewers": ()})))
