"""Checks that the names in a program refer to something."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter, itemgetter
from typing import NamedTuple

from npi.model.base import name_key
from npi.model.diagnostics import MAX_SUGGESTIONS, Diagnostic, InputError, suggest
from npi.model.nodes.kinds import RESERVED_PREFIXES, linkable_nodes
from npi.model.plan.calendar import Calendar, public_holidays
from npi.model.plan.task_changes import changed_positions
from npi.model.plan.tasks import Task, checked_task
from npi.model.plan.tasks_by_id import TasksById
from npi.model.program.criteria import Criterion
from npi.model.program.limits import overlong_lists, too_many_servers
from npi.model.program.program import Program
from npi.model.program.sources import BaseSource

Path = tuple[str | int, ...]
"""The path to a value in a program, such as `("tasks", 3, "after", 0)`."""


class Fault(NamedTuple):
    path: Path
    diagnostic: Diagnostic
    other: Path | None = None
    """A second place that takes part, such as the first use of a repeated id."""
    unknown: str = ""
    """The name that refers to nothing, if that is the fault."""


def reference_faults(program: Program) -> list[Fault]:
    return [Fault((key,), diagnostic) for key, diagnostic in overlong_lists(vars(program))] or [
        *_repeated_ids(program),
        *_unknown_names(program),
        *_unknown_components(program),
        *_unknown_links(program),
        *_phase_faults(program),
        *_server_faults(program),
        *_source_faults(program),
        *_calendar_faults(program),
        *risk_faults(program),
        *_supplier_faults(program),
    ]


def new_reference_faults(old: Program, new: Program, tasks: TasksById | None = None) -> list[Fault]:
    """As `reference_faults(new)`, where `old` has none and differs only in its tasks and risks.

    It checks the changed tasks beside stand-ins for those that they name. Only a fault costs a whole check.
    `tasks` are those of `old`, if they are at hand.
    """
    removed, inserted = changed_positions(old.tasks, new.tasks)
    if 2 * len(inserted) > len(new.tasks):
        return reference_faults(new)
    changed = [new.tasks[n] for n in inserted]
    before, after = {old.tasks[n].id for n in removed}, {task.id for task in changed}
    named = {*_named_by([*changed, *new.criteria]), *(task.parent for task in changed), *after}
    named.update(risk.task for risk in new.risks)
    tasks, gone = tasks or TasksById(old.tasks), before - after
    others = (name for name in named - before if name in tasks)
    part = new.model_copy(update={"tasks": (*changed, *(checked_task({"id": name}) for name in others))})
    still_named = gone and not before.issuperset(chain(tasks.waiting_for(gone), *map(tasks.children, gone)))
    if still_named or reference_faults(part) or any(overlong_lists(vars(new))):
        return reference_faults(new)
    return []


def _named_by(items: Iterable[Task | Criterion]) -> Iterator[str]:
    return map(itemgetter(0), chain.from_iterable(map(attrgetter("after"), items)))


def missing_estimates(program: Program) -> Iterator[Fault]:
    """Apart from the other faults, since another tool's export may lack estimates."""
    summaries = {task.parent for task in program.tasks}
    for index, task in enumerate(program.tasks):
        if task.estimate is None and task.kind == "task" and task.id not in summaries and not task.manual:
            remedy = "Add one, such as estimate: 5d, or make it kind: milestone."
            yield Fault(
                ("tasks", index), Diagnostic("missing-key", f'Task "{task.id}" has no estimate', remedy)
            )


def risk_faults(program: Program) -> Iterator[Fault]:
    """Only a risk that is no longer open may outlast its task."""
    tasks = {task.id for task in program.tasks} if program.risks else set()
    lost = (
        (n, risk) for n, risk in enumerate(program.risks) if risk.state == "open" and risk.task not in tasks
    )
    for found, (index, risk) in enumerate(lost):
        message = f'The open risk "{risk.id}" names the task "{risk.task}", which is not in the plan'
        nearest = suggest(risk.task, sorted(tasks) if found < MAX_SUGGESTIONS else (), " ")
        remedy = f"{nearest} Give the risk another task, or retire it.".strip()
        yield Fault(("risks", index, "task"), Diagnostic("unknown-task", message, remedy), unknown=risk.task)


def link_targets(program: Program) -> set[str]:
    """Everything that `after` may name."""
    return {task.id for task in program.tasks} | linkable_nodes(program)


def _repeated_ids(program: Program) -> Iterator[Fault]:
    for key in ("phases", "axes", "product_groups", "criteria", "tasks", "sources", "risks"):
        first: dict[str, int] = {}
        for index, item in enumerate(getattr(program, key)):
            if first.setdefault(item.id, index) != index:
                message = f'The id "{item.id}" is used twice in {key}'
                diagnostic = Diagnostic("duplicate-id", message, "Give each its own id.")
                yield Fault((key, index, "id"), diagnostic, (key, first[item.id], "id"))
    for index, task in enumerate(program.tasks):
        if task.id.startswith(RESERVED_PREFIXES):
            message = f'The task id "{task.id}" begins like the name of a gate, criterion or sign-off'
            yield Fault(("tasks", index, "id"), Diagnostic("reserved-id", message, "Leave out the colon."))


def _items(program: Program) -> Iterator[tuple[str, str, int, Task | Criterion]]:
    lists: tuple[tuple[str, str, Sequence[Task | Criterion]], ...] = (
        ("tasks", "Task", program.tasks),
        ("criteria", "Criterion", program.criteria),
    )
    for key, noun, items in lists:
        for index, item in enumerate(items):
            yield key, noun, index, item


def _unknown_names(program: Program) -> Iterator[Fault]:
    known: dict[str, tuple[str, Collection[str]]] = {
        "axis": ("axes", [axis.id for axis in program.axes]),
        "phase": ("phases", [phase.id for phase in program.phases]),
        "group": ("product_groups", [group.id for group in program.product_groups]),
        "calendar": ("calendars", program.calendars),
        "parent": ("tasks", {task.id for task in program.tasks}),
    }
    found = 0
    for key, noun, index, item in _items(program):
        for field, (section, names) in known.items():
            name = vars(item).get(field)
            if name is not None and name not in names:
                message = f'{noun} "{item.id}" names the {field} "{name}", which is not in {section}'
                found += 1
                remedy = suggest(name, names if found <= MAX_SUGGESTIONS else (), f"Add it to {section}.")
                yield Fault(
                    (key, index, field), Diagnostic(f"unknown-{field}", message, remedy), unknown=name
                )


def _unknown_components(program: Program) -> Iterator[Fault]:
    components = program.components
    for index, criterion in enumerate(program.criteria):
        for name in criterion.depends_on or ():
            if name not in components:
                message = f'Criterion "{criterion.id}" depends on "{name}", which is not part of the build'
                remedy = suggest(name, components, "Add it to build, or to unit_components.")
                diagnostic = Diagnostic("unknown-component", message, remedy)
                yield Fault(("criteria", index, "depends_on"), diagnostic, unknown=name)


def _unknown_links(program: Program) -> Iterator[Fault]:
    targets = link_targets(program)
    found = 0
    for key, noun, index, item in _items(program):
        for position, link in enumerate(item.after):
            if link.predecessor not in targets:
                found += 1
                message = f'{noun} "{item.id}" depends on "{link.predecessor}", which is not in the plan'
                candidates = sorted(targets) if found <= MAX_SUGGESTIONS else ()
                remedy = suggest(link.predecessor, candidates, "Add it, or remove the link.")
                remedy = "List several links as [a, b]." if "," in link.predecessor else remedy
                diagnostic = Diagnostic("unknown-link", message, remedy)
                yield Fault((key, index, "after", position), diagnostic, unknown=link.predecessor)


def _server_faults(program: Program) -> Iterator[Fault]:
    for index, task in enumerate(program.tasks):
        if task.servers and (diagnostic := too_many_servers(task)):
            yield Fault(("tasks", index, "servers"), diagnostic)


def _phase_faults(program: Program) -> Iterator[Fault]:
    phases = [phase.id for phase in program.phases]
    named = [("exited", name) for name in program.exited]
    if program.production_gate:
        named.append(("production_gate", program.production_gate))
    for key, name in named:
        if name not in phases:
            message = f'{key} names "{name}", which is not in phases'
            yield Fault((key,), Diagnostic("unknown-phase", message, suggest(name, phases)), unknown=name)
    declared = [name for name in phases if name in program.exited]
    if skipped := [name for name in phases[: len(declared)] if name not in program.exited]:
        message = f'"{declared[-1]}" is listed as exited, but the earlier "{skipped[0]}" is not'
        yield Fault(("exited",), Diagnostic("exit-order", message, "Gates close in order: list both."))


def _source_faults(program: Program) -> Iterator[Fault]:
    groups = [group.id for group in program.product_groups]
    for index, source in enumerate(program.sources):
        if isinstance(source, BaseSource) and source.group is not None and source.group not in groups:
            message = f'Source "{source.id}" names the group "{source.group}", which is not in product_groups'
            remedy = suggest(source.group, groups, "Add it to product_groups.")
            diagnostic = Diagnostic("unknown-group", message, remedy)
            yield Fault(("sources", index, "group"), diagnostic, unknown=source.group)


def _supplier_faults(program: Program) -> Iterator[Fault]:
    """A supplier sees nothing else, so listing a signer as one would take their veto away."""
    if not program.suppliers:
        return
    roles = {
        "a TPM": program.tpms,
        "a viewer": program.viewers,
        "an axis's owner": [name for axis in program.axes for name in axis.owners],
        "in a product group": [n for each in program.product_groups for n in (*each.signers, *each.members)],
        "named by a criterion": [
            n for each in program.criteria for n in (each.owner, *each.rule.people) if n
        ],
    }
    role_of = {name_key(name): role for role, names in roles.items() for name in names}
    for index, name in enumerate(program.suppliers):
        if role := role_of.get(name_key(name)):
            message = f'The supplier "{name}" is also {role}, but a supplier sees only their own deliveries'
            yield Fault(("suppliers", index), Diagnostic("supplier-role", message, "Keep one of the roles."))


def _calendar_faults(program: Program) -> Iterator[Fault]:
    calendars: dict[Path, Calendar] = {("calendars", name): each for name, each in program.calendars.items()}
    for path, calendar in {("calendar",): program.calendar, **calendars}.items():
        try:
            public_holidays(calendar, program.start.year, program.start.year)
        except InputError as error:
            yield Fault((*path, "country"), error.diagnostics[0])
    for name, resource in program.resource_calendars.items():
        path, base = ("resource_calendars", name), resource.base
        if base is not None and base not in program.calendars:
            message = f'The calendar of "{name}" is based on "{base}", which is not in calendars'
            remedy = suggest(base, program.calendars, "Add it to calendars.")
            yield Fault((*path, "base"), Diagnostic("unknown-calendar", message, remedy), unknown=base)
        elif not resource.applied_to(program.calendars[base] if base else program.calendar).week:
            message = f'The week of "{name}" has no working time'
            yield Fault((*path, "week"), Diagnostic("bad-value", message, "Give a day some hours."))
