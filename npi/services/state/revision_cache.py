"""Loads revisions through the cache, so that a new delta is applied to the revision that is in memory."""

from collections.abc import Sequence

from sqlmodel import Session

from npi.model.ledger.events import Entry, Revised, events_of
from npi.model.plan.tasks_by_id import TasksById
from npi.model.program.program import Program
from npi.services.state.cache import Cache, history
from npi.store.revisions import StoredRevision, apply_deltas, parse_checkpoint, verified_documents

_MIN_REVISION_WEIGHT = 2_000


def tasks_by_id(cache: Cache, program: Program) -> TasksById:
    """After an edit it reads only the tasks that changed."""
    tasks: TasksById = cache.peek("tasks by id") or TasksById(program.tasks)
    if tasks.tasks is not program.tasks:
        tasks = tasks.for_tasks(program.tasks)
    cache.put("tasks by id", tasks)
    return tasks


def load_revision(
    session: Session,
    program_id: str,
    entries: Sequence[Entry],
    wanted: Revised,
    present: StoredRevision | None,
) -> StoredRevision:
    """`present` is the program's newest revision in memory, which the history may have dropped."""

    def cached(revised: Revised) -> StoredRevision | None:
        return present if present and present.digest == revised.digest else history.peek(revised.digest)

    if found := cached(wanted):
        return found
    revisions = revisions_since_checkpoint(entries, wanted)
    for position in reversed(range(len(revisions))):
        if base := cached(revisions[position]):
            break
    else:
        (document,) = verified_documents(session, program_id, revisions[:1])
        base = cache_revision(parse_checkpoint(document))
    if not (deltas := revisions[position + 1 :]):
        return base
    return cache_revision(apply_deltas(base, list(verified_documents(session, program_id, deltas))))


def revisions_since_checkpoint(entries: Sequence[Entry], last: Revised) -> list[Revised]:
    """The checkpoint and the deltas that make up that revision."""
    revisions = [revised for _, revised in events_of(entries, Revised)][: last.revision]
    return revisions[max(n for n, revised in enumerate(revisions) if not revised.delta) :]


def cache_revision(revision: StoredRevision) -> StoredRevision:
    tasks = len(revision.program.tasks)
    weight = tasks // 20 if revision.replay_cost else tasks  # a delta shares most of its tasks
    history.put(revision.digest, revision, weight=max(weight, _MIN_REVISION_WEIGHT))
    return revision
