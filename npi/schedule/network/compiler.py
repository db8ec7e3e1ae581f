"""Turns a plan into a `Network`: afresh, or by patching the network of an earlier version of the plan."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from itertools import count, repeat
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np

from npi.model.diagnostics import Diagnostic, InputError
from npi.model.plan.positions import kept_positions
from npi.model.plan.staffing import has_staffing, is_elapsed, levelling_delay
from npi.model.plan.task_changes import changed_positions
from npi.model.plan.tasks import MAX_TASKS, Plan, Task, replaced_tasks
from npi.model.plan.worktime import NEVER, Ints
from npi.schedule.cpm.passes import Passes
from npi.schedule.network import constraints, structure
from npi.schedule.network.assembly import BEHIND_EDGES, LENGTHS, LimitsTable, assemble, with_lengths
from npi.schedule.network.constraints import Limits, limits_of
from npi.schedule.network.countdown import Countdown, count_down, counted_along
from npi.schedule.network.crews import Crews, crew_of, read_crews
from npi.schedule.network.network import Network, Role
from npi.schedule.network.outline import ints, patch_outline, read_outline
from npi.schedule.network.structure import Structure

_plan_structure, _task_structure = attrgetter(*structure.PLAN_FIELDS), attrgetter(*structure.TASK_FIELDS)
_summary_inputs, _task_inputs = attrgetter(*constraints.SUMMARY_FIELDS), itemgetter(*constraints.TASK_FIELDS)


@dataclass(frozen=True)
class Compiled:
    """A network, and what it was assembled from."""

    network: Network
    structure: Structure
    table: LimitsTable
    stated: Network
    """From `table` alone, before any time is counted down."""
    countdown: Countdown | None = None


def compile_plan(
    plan: Plan, status_date: date | None = None, *, pins_hold: bool = True, like: Compiled | None = None
) -> Compiled:
    """With `pins_hold` off, every task is as early as its links allow, and its pins become deadlines.

    `like` never changes the result. What it holds of the tasks that are unchanged is used again.
    """
    if len(plan.tasks) > MAX_TASKS:
        message = f"The plan has {len(plan.tasks):,} tasks, and the limit is {MAX_TASKS:,}"
        raise InputError(Diagnostic("too-large", message, "Split it into several programs."))
    if like and (match := _matched(like.network, plan)):
        tasks = match.tasks
        outline = patch_outline(like.structure.outline, plan, tasks, match.was, match.relinked)
    else:
        match, tasks = None, _active(plan.tasks)
        outline = read_outline(plan, tasks)
    earlier = like.structure if like else None
    crews = read_crews(tasks, _known_crews(earlier, match)) if has_staffing(plan) else None
    built = Structure(plan, tasks, outline, status_date, pins_hold, crews, earlier)
    same, guess = np.full(len(tasks), -1), None
    if like and match:
        guess = _likely_levels(like, built, match.was)
        same = np.where(built.summary | like.structure.summary[match.was], -1, match.was)
        same[match.changed] = -1
    known = None
    if like and match and _same_terms(like.network, plan, status_date, pins_hold):
        known = like.table if like.structure.added_calendars == built.added_calendars else None
    table = _table(built, tasks, same, known)
    compiled = _counted_down(_with_summary_lags(assemble(plan, tasks, built, table, guess)), built, table)
    if like and match:
        compiled.network.reuse_server_needs(like.network, same)
    return compiled


def _active(tasks: Iterable[Task]) -> tuple[Task, ...]:
    return tuple(filter(attrgetter("active"), tasks))


class _Match(NamedTuple):
    tasks: tuple[Task, ...]
    was: Ints
    """By task: its position in the earlier network, or -1."""
    changed: list[int]
    relinked: list[int]
    """Those of the changed tasks that are new, or that differ in their structure."""


def _matched(old: Network, plan: Plan) -> _Match | None:
    """None if nothing can be used again."""
    if (plan.minutes_per_day, *plan.calendars) != (old.plan.minutes_per_day, *old.plan.calendars):
        return None
    tasks = plan.tasks if len(old.tasks) == len(old.plan.tasks) else _active(plan.tasks)
    removed, inserted = changed_positions(old.tasks, tasks)
    if not all(tasks[number].active for number in inserted):
        removed, inserted = changed_positions(old.tasks, tasks := _active(tasks))
    if len(inserted) == len(tasks):
        return None
    was = kept_positions(len(old.tasks), removed, inserted)
    was[inserted] = positions = [old.index.get(tasks[number].id, -1) for number in inserted]
    relinked = [
        number
        for number, before in zip(inserted, positions, strict=True)
        if before < 0 or _task_structure(old.tasks[before]) != _task_structure(tasks[number])
    ]
    return _Match(tasks, was, inserted, relinked)


def _known_crews(earlier: Structure | None, match: _Match | None) -> Crews | None:
    if not (earlier and earlier.crews and match):
        return None
    crew = earlier.crews.crew[match.was]
    crew[match.changed] = -1
    return Crews(earlier.crews.numbers, crew)


def _same_terms(old: Network, plan: Plan, status_date: date | None, pins_hold: bool) -> bool:
    """Whether a task has the same limits in both."""
    terms = (status_date, pins_hold, *_plan_structure(plan), *plan.calendars)
    return terms == (old.status_date, old.pins_hold, *_plan_structure(old.plan), *old.plan.calendars)


def _table(built: Structure, tasks: Sequence[Task], same: Ints, known: LimitsTable | None) -> LimitsTable:
    """`same` is each task's row in `known`, or -1."""
    details = np.flatnonzero(~built.summary & (same < 0) if known else ~built.summary)
    rows, row_of = _distinct_limits(built, tasks, details.tolist())
    numbers = np.append(details, ints(built.limits))
    row_of = np.append(row_of, len(rows) + np.arange(len(built.limits)))
    columns, was = _columns([*rows, *built.limits.values()]), np.append(same, np.full(len(built.hubs), -1))
    if not known:
        row = np.empty_like(was)
        row[numbers] = row_of
        return {name: column.take(row) for name, column in columns.items()}
    was[numbers] = numbers
    if not np.array_equal(was, np.arange(len(known["duration"]))):
        known = {name: column.take(was, mode="clip") for name, column in known.items()}
    return _with_rows(known, numbers, {name: column.take(row_of) for name, column in columns.items()})


def patch_plan(like: Compiled, plan: Plan, status_date: date | None, *, pins_hold: bool) -> Compiled | None:
    """As `compile_plan`, or None if the structure differs. It shares nodes or edges that are unchanged."""
    old, built = like.network, like.structure
    replaced = replaced_tasks(old.plan.tasks, plan.tasks)
    if replaced is None or not _same_terms(old, plan, status_date, pins_hold):
        return None
    changed: dict[int, Task] = {}
    for before, task in replaced:
        if _task_structure(before) != _task_structure(task) or not _same_hubs(plan, before, task):
            return None
        if task.active:
            changed[number := built.index[task.id]] = task
            if built.summary[number] and _summary_inputs(before) != _summary_inputs(task):
                return None
    tasks = plan.tasks
    if len(old.tasks) < len(tasks):
        tasks = tuple(map(changed.get, count(), old.tasks))
    table = _patched_table(like, tasks, [number for number in changed if not built.summary[number]])
    stated = _reassembled(replace(like.stated, plan=plan, tasks=tasks), like.table, built, table)
    compiled = _counted_down(stated, built, table, like)
    if "server_needs" in vars(old) and all(before.servers == task.servers for before, task in replaced):
        vars(compiled.network)["server_needs"] = old.server_needs
    return compiled


def _same_hubs(plan: Plan, before: Task, task: Task) -> bool:
    if has_staffing(plan) and crew_of(before) != crew_of(task):
        return False
    delay = levelling_delay(task)
    return levelling_delay(before) == delay and (not delay or is_elapsed(before) == is_elapsed(task))


def _reassembled(old: Network, was: LimitsTable, built: Structure, table: LimitsTable) -> Network:
    """`old` has the same plan, and was assembled from the table `was`."""
    differing = {
        name for name, column in table.items() if column is not was[name] and (column != was[name]).any()
    }
    if not differing:
        return old
    if built.lags.share.any() or not differing.isdisjoint(BEHIND_EDGES):
        return _with_summary_lags(assemble(old.plan, old.tasks, built, table, _levels(old)))
    if differing <= LENGTHS:
        return with_lengths(old, built, table)
    return assemble(old.plan, old.tasks, built, table, same_edges=old)


def _levels(network: Network) -> Ints:
    """Of its structure's nodes."""
    return network.nodes.level.compress(network.nodes.role != Role.ACTUAL_START)


def _likely_levels(like: Compiled, built: Structure, was: Ints) -> Ints:
    hubs = ints(like.structure.hubs.get((was.item(task), kind), -1) for task, kind in built.hubs)
    return np.append(_levels(like.stated), 0)[np.append(was, hubs)]


def _counted_down(
    stated: Network, built: Structure, table: LimitsTable, like: Compiled | None = None
) -> Compiled:
    last = like.countdown if like else None
    if not (countdown := count_down(stated, table, last.passes if last else None)):
        return Compiled(stated, built, table, stated)
    old, was = stated, table
    if like and last:
        old, was = replace(like.network, plan=stated.plan, tasks=stated.tasks), last.table
    network = replace(_reassembled(old, was, built, countdown.table), finished=stated.finished)
    return Compiled(network, built, table, stated, countdown)


def recounted(compiled: Compiled, passes: Passes) -> Network:
    """Its network, if the work that counts down also kept to the further links of those passes."""
    stated, table = compiled.stated, counted_along(compiled.stated, compiled.table, passes)
    return replace(_reassembled(stated, compiled.table, compiled.structure, table), finished=stated.finished)


def _patched_table(like: Compiled, tasks: Sequence[Task], changed: list[int]) -> LimitsTable:
    rows, row_of = _distinct_limits(like.structure, tasks, changed)
    return _with_rows(
        like.table, ints(changed), {name: each[row_of] for name, each in _columns(rows).items()}
    )


def _with_rows(table: LimitsTable, numbers: Ints, rows: LimitsTable) -> LimitsTable:
    """It shares the columns that stay the same."""
    patched = dict(table)
    for name, values in rows.items():
        if (table[name][numbers] != values).any():
            patched[name] = table[name].copy()
            patched[name][numbers] = values
    return patched


def _distinct_limits(
    built: Structure, tasks: Sequence[Task], numbers: list[int]
) -> tuple[list[Limits], Ints]:
    """The limits of those detail tasks, worked out once for all that are alike, and which is whose."""
    first_alike: dict[object, int] = {}
    chosen = list(map(tasks.__getitem__, numbers))
    calendars = built.working[numbers].tolist() if built.added_calendars else repeat(0)
    inputs = zip(map(type, chosen), map(_task_inputs, map(vars, chosen)), calendars, strict=False)
    alike = np.fromiter(map(first_alike.setdefault, inputs, numbers), dtype=np.int64)
    rows = [limits_of(tasks[n], built.context(n, is_elapsed(tasks[n]))) for n in first_alike.values()]
    return rows, np.searchsorted(list(first_alike.values()), alike)


def _columns(rows: Sequence[Limits]) -> LimitsTable:
    return {
        field.name: np.array(
            [NEVER if value is None else value for value in map(attrgetter(field.name), rows)],
            dtype=np.bool_ if field.type is bool else np.int64,
        )
        for field in fields(Limits)
    }


def _with_summary_lags(network: Network) -> Network:
    """A percent lag on a summary is known only once its children have dates."""
    nodes, edges = network.nodes, network.edges
    if not network.summary[nodes.task[edges.source[network.percent_edges]]].any():
        return network
    lags = network.lags_at(nodes.duration, Passes(network).forward(nodes.duration))
    return replace(network, edges=replace(edges, lag=lags))
