"""The `plans` of a program file: tasks taken from other tools' files."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from pydantic import Field

from npi.formats.plans import read_plan
from npi.formats.reading import Place, PlanOptions
from npi.model.base import Frozen, Id
from npi.model.diagnostics import Diagnostic, InputError, suggest
from npi.model.placement import with_inherited_placement
from npi.model.plan import Task
from npi.model.program import Program


class Placement(Frozen):
    axis: Id | None = None
    phase: Id | None = None
    group: Id | None = None


class PlanFile(Placement):
    """Its own axis, phase and group serve the tasks that get none from a column or a summary."""

    file: str
    prefix: str | None = None
    summaries: dict[str, Placement] = Field(default_factory=dict)
    """By the summary task's name or id."""
    columns: dict[str, str] = Field(default_factory=dict)


@dataclass
class TakenTasks:
    origins: dict[str, tuple[Callable[[str], Place], str]] = field(default_factory=dict)
    whole: bool = True
    """Every file could be read, so a name that is not found is really missing."""

    def place_of(self, task_id: str) -> Place:
        place_of, own_id = self.origins[task_id]
        return place_of(own_id)


def take_tasks(
    program: Program, plan: PlanFile, one_of_several: bool, options: PlanOptions, taken: TakenTasks
) -> tuple[Program, list[Diagnostic]]:
    try:
        if options.beside is None:
            message = f'"{plan.file}" cannot be opened from an uploaded program file'
            raise InputError(Diagnostic("no-file-access", message, "Import that plan on its own."))
        reading = read_plan(
            options.beside(plan.file), replace(options, start=program.start, columns=plan.columns)
        )
    except InputError as error:
        taken.whole = False
        return program, list(error.diagnostics)
    read = reading.program
    default_prefix = f"{PurePath(plan.file).stem}/" if one_of_several else ""
    prefix = default_prefix if plan.prefix is None else plan.prefix
    tasks, diagnostics = _placed(read.tasks, plan)
    own_ids = {task.id for task in tasks}
    taken.origins |= {prefix + task_id: (reading.place_of, task_id) for task_id in own_ids}
    calendars = {prefix + name: calendar for name, calendar in read.calendars.items()}
    calendar = None
    if "calendar" in read.model_fields_set and read.calendar != program.calendar:
        calendar = PurePath(plan.file).stem
        calendars[calendar] = read.calendar
    renamed = (_renamed(task, prefix, own_ids, calendar, program) for task in tasks)
    update = {"tasks": (*program.tasks, *renamed), "calendars": program.calendars | calendars}
    return program.model_copy(update=update), [*reading.diagnostics, *diagnostics]


def _placed(tasks: tuple[Task, ...], plan: PlanFile) -> tuple[tuple[Task, ...], list[Diagnostic]]:
    names = {name for task in tasks for name in (task.id, task.name)}
    diagnostics = [
        Diagnostic("unknown-summary", f'"{plan.file}" has no task "{name}"', suggest(name, sorted(names)))
        for name in plan.summaries
        if name not in names
    ]
    placed = []
    for task in tasks:
        stated = plan.summaries.get(task.id) or plan.summaries.get(task.name)
        defaults = {
            key: vars(plan)[key] for key in Placement.model_fields if not task.parent and not vars(task)[key]
        }
        placed.append(
            task.model_copy(update=defaults | (stated.model_dump(exclude_none=True) if stated else {}))
        )
    return with_inherited_placement(placed), diagnostics


def _renamed(task: Task, prefix: str, own_ids: set[str], calendar: str | None, program: Program) -> Task:
    def own(name: str) -> str:
        return prefix + name if name in own_ids else name

    update = {
        "id": own(task.id),
        "parent": task.parent and own(task.parent),
        "after": tuple(link._replace(predecessor=own(link.predecessor)) for link in task.after),
        "calendar": prefix + task.calendar if task.calendar else calendar,
    }
    # A table says "DVT" or "Hardware" where the program says dvt and hardware.
    for key, known in (("axis", program.axes), ("phase", program.phases), ("group", program.product_groups)):
        if written := vars(task)[key]:
            matches = (
                each.id for each in known if written.casefold() in (each.id.casefold(), each.name.casefold())
            )
            update[key] = next(matches, written)
    return task.model_copy(update=update)
