"""The `plans` of a program file: tasks taken from other tools' files."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from pydantic import Field

from npi.formats.parsed_plan import OutsideLink, ParsedPlan, Place, PlanOptions
from npi.formats.plans import read_plan
from npi.formats.plans.joining import ImportOptions, joined, with_links
from npi.formats.plans.names import file_stem
from npi.model.diagnostics import Diagnostic, InputError, suggest
from npi.model.nodes.kinds import is_node_id
from npi.model.plan.links import Link
from npi.model.plan.tasks import Links
from npi.model.program.program import Program


class PlanFile(ImportOptions):
    file: str = Field(pattern=r"^[^\x00]+$")
    after: dict[str, Links] = Field(default_factory=dict)
    """Further links for its tasks, by their names or ids in the file."""


@dataclass
class TakenTasks:
    origins: dict[str, tuple[Callable[[str], Place], str]] = field(default_factory=dict)
    outside_links: list[OutsideLink] = field(default_factory=list)
    row_numbers: dict[str, tuple[str, ...]] = field(default_factory=dict)
    whole: bool = True
    """Every file could be read, so a name that is not found is really missing."""

    def place_of(self, task_id: str) -> Place:
        place_of, own_id = self.origins[task_id]
        return place_of(own_id)


def take_tasks(
    program: Program, plan: PlanFile, one_of_several: bool, options: PlanOptions, taken: TakenTasks
) -> tuple[Program, list[Diagnostic]]:
    try:
        parsed = _read(program, plan, options)
    except InputError as error:
        taken.whole = False
        return program, list(error.diagnostics)
    usual_prefix = f"{file_stem(plan.file)}/" if one_of_several else ""
    prefix = usual_prefix if plan.prefix is None else plan.prefix
    stated_links, faults = _stated_links(parsed, plan, prefix)
    part = joined(parsed, plan.file, program, plan.model_copy(update={"prefix": prefix}))
    taken.origins |= {prefix + task.id: (parsed.place_of, task.id) for task in parsed.program.tasks}
    taken.outside_links += part.outside_links
    if parsed.row_numbers:
        taken.row_numbers[prefix] = tuple(prefix + row for row in parsed.row_numbers[""])
    update = {
        "tasks": (*program.tasks, *with_links(part.tasks, stated_links)),
        "calendars": part.calendars | program.calendars,
        "resource_calendars": part.resource_calendars | program.resource_calendars,
        "days_off": tuple(dict.fromkeys((*program.days_off, *part.days_off))),
        "servers": (*program.servers, *part.servers),
    }
    clashes = [
        *_calendar_clashes(plan, part.calendars, program.calendars, "To keep both, give it a prefix."),
        *_calendar_clashes(
            plan, part.resource_calendars, program.resource_calendars, "If they are two people, rename one."
        ),
    ]
    return program.model_copy(update=update), [*parsed.diagnostics, *part.diagnostics, *faults, *clashes]


def link_across_files(program: Program, taken: TakenTasks) -> tuple[Program, list[Diagnostic]]:
    """Once every file is in. A link names a task by its full id, or by an id that only one file has."""
    if not taken.outside_links or not taken.whole:
        return program, []
    full_ids: dict[str, list[str]] = {}
    for full_id, (_, own_id) in taken.origins.items():
        full_ids.setdefault(own_id, []).append(full_id)
    known = {task.id for task in program.tasks}
    resolved, unresolved = [], []
    for outside in taken.outside_links:
        name = outside.link.predecessor
        # A bare number is a row of its own file, whatever another file numbers its rows.
        found = [] if name.isdigit() else full_ids.get(name, [])
        if name in known or is_node_id(name):
            found = [name]
        if len(found) == 1:
            resolved.append((outside.successor, outside.link._replace(predecessor=found[0])))
        else:
            unresolved.append(outside.otherwise)
    return program.model_copy(update={"tasks": with_links(program.tasks, resolved)}), unresolved


def _read(program: Program, plan: PlanFile, options: PlanOptions) -> ParsedPlan:
    if options.beside is None:
        message = f'"{plan.file}" cannot be opened from an uploaded program file'
        raise InputError(Diagnostic("no-file-access", message, "Import that plan on its own."))
    date_order = plan.date_order or options.date_order
    own = replace(options.laid_out(plan), start=program.start, date_order=date_order, joins=program)
    return read_plan(options.beside(plan.file), own)


def _stated_links(
    parsed: ParsedPlan, plan: PlanFile, prefix: str
) -> tuple[list[tuple[str, Link]], list[Diagnostic]]:
    tasks, links, faults = parsed.program.tasks, [], []
    for name, after in plan.after.items():
        by_id = [task.id for task in tasks if task.id == name]
        found = by_id or [task.id for task in tasks if task.name == name]
        if len(found) == 1:
            links += [(prefix + found[0], link) for link in after]
        else:
            remedy = "Name it by its id." if found else suggest(name, (task.title for task in tasks))
            message = f'"{plan.file}" has {len(found) or "no"} tasks called "{name}"'
            faults.append(Diagnostic("unknown-task", message, remedy))
    return links, faults


def _calendar_clashes(
    plan: PlanFile, calendars: Mapping[str, object], known: Mapping[str, object], remedy: str
) -> Iterator[Diagnostic]:
    for name, calendar in calendars.items():
        if known.get(name, calendar) != calendar:
            message = f'"{plan.file}" has its own calendar "{name}", but the program\'s is used'
            yield Diagnostic("calendar-clash", message, remedy, severity="warning")
