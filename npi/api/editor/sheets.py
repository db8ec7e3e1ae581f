"""The rows and dates that the browser draws. It gets them whole once, and from then on only what differs."""

import zlib
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntFlag
from operator import attrgetter
from secrets import token_hex
from typing import Any

import numpy as np
from numpy.typing import NDArray

from npi.model.plan.graph_ids import gate_node
from npi.model.plan.positions import kept_positions
from npi.model.plan.task_changes import changed_positions
from npi.model.plan.tasks import DELIVERY_FIELDS, Task
from npi.model.plan.worktime import wall_minutes
from npi.readiness.assessment import Assessment
from npi.services.figures.catalog import BaselineFigure
from npi.services.plans.editor.session import Editing
from npi.services.state.cache import Cache

NO_FLOAT = 2**31 - 1
_MAX_CACHED_SHEETS = 24
"""Of one program. A browser whose sheet is no longer here gets a whole one."""
_MAX_NODE_LINKS = 20


class Flag(IntFlag):
    """As in table.js."""

    SCHEDULED = 1
    DONE = 2
    OVERDUE = 4
    CRITICAL = 8
    TAKES_TIME = 16
    TAKEN_AS_DONE = 32


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def _links(task: Task) -> list[Any] | None:
    """Each is an id, or an id with its type and lag."""
    if not task.after or (not task.is_task and len(task.after) > _MAX_NODE_LINKS):
        return None
    return [
        [link.predecessor, link.type, str(link.lag) if link.lag.amount else ""]
        if link.type != "FS" or link.lag.amount
        else link.predecessor
        for link in task.after
    ]


def _node(task: Task) -> str | None:
    return None if task.is_task else "always" if task.always_shown else "with time"


_AS_THEY_ARE = (
    *("id", "kind", "axis", "phase", "group", "owner", "parent", "percent_complete", "servers", "priority"),
    *("tags", "notes", "active", "deadline", "actual_start", "actual_finish", "resume", *DELIVERY_FIELDS),
)
_COLUMNS: dict[str, Callable[[Task], Any]] = {
    **{key: attrgetter(key) for key in _AS_THEY_ARE},
    "name": lambda task: task.label_prefix + task.title,
    "node": _node,
    "after": _links,
    "estimate": lambda task: _text(task.estimate),
    "remaining": lambda task: _text(task.remaining),
    "levelling_delay": lambda task: _text(task.levelling_delay),
    "splits": lambda task: (
        ", ".join(f"{each.pause} after {each.after}" for each in task.splits) if task.splits else None
    ),
    "range": lambda task: task.range and list(map(str, task.range)),
    "constraint": lambda task: task.constraint and [task.constraint.type, task.constraint.date],
    "manual": lambda task: task.manual and [task.manual.start, task.manual.finish],
}


@dataclass(frozen=True)
class _Sheet:
    tasks: tuple[Task, ...]
    nodes: tuple[Task, ...]
    times: NDArray[np.int32]
    baseline: str | None

    def __len__(self) -> int:
        return len(self.tasks) + len(self.nodes)

    def __getitem__(self, row: int) -> Task:
        return self.tasks[row] if row < len(self.tasks) else self.nodes[row - len(self.tasks)]


def sheet_update(
    editing: Editing, gate: str | None, baseline: BaselineFigure | None, shown: str | None
) -> dict[str, Any]:
    """What turns the sheet `shown` into the present one. Rows are the tasks, and then the graph's nodes.

    `runs` lists the stretches of old rows, or -1 for new ones, and is None if all keep their place. `times`
    holds what to add to each row's numbers: mostly the same few values, so it packs small.
    """
    assessment = editing.edited.assessment.with_servers
    tasks = assessment.program.tasks
    nodes, entry = assessment.graph.plan.tasks[len(tasks) :], baseline.entry if baseline else None
    new = _Sheet(tasks, nodes, _times(assessment, gate), entry)
    sheets = editing.snapshot.cache.get_or_compute("plan sheets", lambda: Cache(_MAX_CACHED_SHEETS))
    old: _Sheet | None = sheets.peek(shown) if shown else None
    if old is None or old.baseline != entry:
        old = _Sheet((), (), new.times[:, :0], entry)
    sources, changed = _compared(old, new)
    before = old.times if sources is None else np.pad(old.times, ((0, 0), (0, 1)))[:, sources]
    rows = [new[n] for n in changed]
    finishes = baseline.finishes if baseline else {}
    baselined = (finishes.get(task.id, task.baseline_finish) for task in rows)
    sheets.put(token := token_hex(8), new)
    return {
        "token": token,
        "count": len(new),
        "runs": None if sources is None else _runs(sources),
        "changed": changed,
        "columns": {key: list(map(read, rows)) for key, read in _COLUMNS.items()}
        | {"baseline": [day and wall_minutes(day) for day in baselined]},
        "times": b64encode(zlib.compress((new.times - before).astype("<i4").tobytes(), 1)).decode(),
    }


def _times(assessment: Assessment, gate: str | None) -> NDArray[np.int32]:
    """By row: start, finish, where the work that is left begins, float, minutes left and flags."""
    schedule, rows = assessment.schedule, assessment.graph.plan.tasks
    network, count = schedule.network, len(schedule.tasks)
    floats = schedule.float_days_to(gate and gate_node(gate))
    open_work = ~network.nodes.done[:count]
    durations = schedule.durations[:count]
    flags = (
        Flag.SCHEDULED.value
        + Flag.DONE.value * network.finished
        + Flag.OVERDUE.value * schedule.overdue
        + Flag.CRITICAL.value * (open_work & (floats <= network.plan.critical_float_days))
        + Flag.TAKES_TIME.value * (durations > 0)
        + Flag.TAKEN_AS_DONE.value * (~open_work & ~network.finished & network.is_task)
    )
    left = np.where(network.counted > 0, durations, -1)
    left[list(network.overrun)] = 0
    columns = (
        *schedule.early_dates,
        np.where(network.begun, schedule.early_walls.start, 0),
        np.where(open_work, np.minimum(np.rint(floats * 100), NO_FLOAT), NO_FLOAT),
        left,
        flags,
    )
    times = np.zeros((len(columns), len(rows)), dtype=np.int32)
    active = (
        slice(None) if count == len(rows) else np.fromiter(map(attrgetter("active"), rows), dtype=np.bool_)
    )
    for row, column in zip(times, columns, strict=True):
        row[active] = np.minimum(column, NO_FLOAT)
    return times


def _compared(old: _Sheet, new: _Sheet) -> tuple[NDArray[np.int64] | None, list[int]]:
    """Each row's old position, or None if all are the same; and the rows whose cells may differ."""
    removed, inserted = changed_positions(old.tasks, new.tasks)
    removed = [*removed, *range(len(old.tasks), len(old))]
    inserted = [*inserted, *range(len(new.tasks), len(new))]
    positions = {old[n].id: n for n in removed}
    found = [positions.get(new[n].id, -1) for n in inserted]
    changed = [
        n for n, source in zip(inserted, found, strict=True) if source < 0 or _differs(old[source], new[n])
    ]
    if removed == inserted == found:
        return None, changed
    sources = kept_positions(len(old), removed, inserted)
    sources[inserted] = found
    return sources, changed


def _differs(one: Task, other: Task) -> bool:
    if one.is_task:
        return vars(one) != vars(other)
    return (one.name, one.estimate, _links(one)) != (other.name, other.estimate, _links(other))


def _runs(sources: NDArray[np.int64]) -> list[list[int]]:
    """Each is a first source and a length."""
    earlier, later = sources[:-1], sources[1:]
    continues = np.where(earlier < 0, later < 0, later == earlier + 1)
    firsts = np.flatnonzero(np.append(True, ~continues))
    return list(np.column_stack((sources[firsts], np.diff(firsts, append=len(sources)))).tolist())
