"""The day on which each task's time left was stated.

It is kept in the ledger and not in the task, so that a file that is imported again still equals its plan.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from operator import attrgetter
from zoneinfo import ZoneInfo

from npi.gating.gates.time_left import StatedDays
from npi.gating.revisions.definitions import definitions_of
from npi.model.dates import date_of
from npi.model.ledger.events import Entry, Revised, events_of
from npi.model.nodes.kinds import is_node_id
from npi.model.plan.graph_ids import criterion_node
from npi.model.plan.task_changes import changed_positions, changed_tasks
from npi.model.plan.tasks import Task
from npi.model.program.program import Program
from npi.services.state.cache import Cache, history
from npi.store.revisions import digest_of

Changes = Mapping[str, date | None]
"""None takes a day away."""

_progress = attrgetter("actual_start", "actual_finish", "remaining", "percent_complete")


def stated_days(
    cache: Cache, entries: Sequence[Entry], zone: ZoneInfo, program_of: Callable[[Revised], Program]
) -> StatedDays:
    """It reads only the entries that have been added since the last call."""
    known, stated = cache.peek("stated days") or (entries[0], None)
    if stated is None or [each.hash for each in entries[known.number - 1 : known.number]] != [known.hash]:
        stated, unread = StatedDays(), entries
    else:
        unread = entries[known.number :]
    revisions = list(events_of(unread, Revised))
    if revisions and revisions[-1][1].stated is None:
        every = list(events_of(entries, Revised))
        key = "stated days", every[-1][0].hash
        return history.get_or_compute(key, lambda: _from_documents(every, zone, program_of))
    reports = (entry for entry, each in reversed(revisions) if each.progress or each.stated is None)
    progress = next((_day(entry, zone) for entry in reports), None)
    stated = with_changes(stated, [each.stated for _, each in revisions if each.stated], progress)
    cache.put("stated days", (entries[-1], stated))
    return stated


def with_changes(stated: StatedDays, changes: Sequence[Changes], progress: date | None = None) -> StatedDays:
    days, version = stated.days, stated.version
    if any(changes):
        merged: dict[str, date | None] = dict(days)
        for each in filter(None, changes):
            merged |= each
            version = digest_of(version + repr(sorted(each.items())))
        days = {name: day for name, day in merged.items() if day}
    return StatedDays(days, version, progress or stated.progress)


def stated_changes(
    old: Program | None, new: Program, known: Mapping[str, date], today: date
) -> tuple[dict[str, date | None], bool]:
    """What a revision states anew, and whether it records any progress."""
    changes: dict[str, date | None] = {}
    progress = old is None
    for was, task in _changed_tasks(old, new):
        reported = any(_progress(task)) if was is None else _progress(was) != _progress(task)
        progress = progress or reported
        if task.time_left:
            if was is None or was.time_left != task.time_left:
                changes[task.id] = today
        elif was and task.finished and not (was.finished or task.actual_finish):
            changes[task.id] = today
        elif task.id in known and (was is None or reported):
            changes[task.id] = None
    if old:
        changes |= dict.fromkeys((*_due_when_added(old, new, today), *_redefined(old, new)), today)
    return changes, progress


def _changed_tasks(old: Program | None, new: Program) -> Iterable[tuple[Task | None, Task]]:
    return changed_tasks(old.tasks if old else (), new.tasks)


def _due_when_added(old: Program, new: Program, today: date) -> list[str]:
    """A task is neither taken as begun, nor overdue, from before it was in the plan."""
    if not (old.tasks and today > date_of(new.start)):
        return []
    added = [task for was, task in _changed_tasks(old, new) if was is None and not any(_progress(task))]
    waiting = {task.id for task in added}
    return [task.id for task in added if waiting.isdisjoint(link.predecessor for link in task.after)]


def _redefined(old: Program, new: Program) -> list[str]:
    if old.criteria is new.criteria:
        return []
    before = definitions_of(old)
    return [
        criterion_node(name) for name, digest in definitions_of(new).items() if before.get(name) != digest
    ]


def _from_documents(
    revisions: Sequence[tuple[Entry, Revised]], zone: ZoneInfo, program_of: Callable[[Revised], Program]
) -> StatedDays:
    """For revisions whose entries do not say. It goes back only until it has found each task's day."""
    program, days = program_of(revisions[-1][1]), {}
    unfound = {task.id: task.time_left for task in program.tasks if task.time_left}
    for (entry, _), earlier in zip(reversed(revisions), [*reversed(revisions[:-1]), None], strict=True):
        if not unfound:
            break
        before = program_of(earlier[1]) if earlier else None
        for was, task in _changed_tasks(before, program):
            if task.id in unfound and (was is None or was.time_left != unfound[task.id]):
                days[task.id] = _day(entry, zone)
                del unfound[task.id]
        program = before or program
    return with_changes(StatedDays(), [days], _day(revisions[-1][0], zone))


def followed_nodes(cache: Cache, program: Program) -> frozenset[str]:
    """The nodes that tasks wait for. After an edit it reads only the tasks that changed."""
    tasks, followed = cache.peek("followed nodes") or ((), Counter[str]())
    removed, inserted = changed_positions(tasks, program.tasks)
    followed = followed - _followed(tasks, removed) + _followed(program.tasks, inserted)
    cache.put("followed nodes", (program.tasks, followed))
    return frozenset(followed)


def _followed(tasks: Sequence[Task], positions: Iterable[int]) -> Counter[str]:
    names = Counter(link.predecessor for n in positions for link in tasks[n].after)
    return Counter({name: names[name] for name in filter(is_node_id, names)})


def _day(entry: Entry, zone: ZoneInfo) -> date:
    return entry.time.astimezone(zone).date()
