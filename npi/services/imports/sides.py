"""Two of a merge's three sides: what a file holds now, and what it held when it was last seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from npi.formats.merge.identity import ids_mean_other_tasks, shares_most_tasks, stable_ids
from npi.formats.merge.trees import Tree, section_of, tree_of
from npi.formats.merge.unchanged import filled_in
from npi.formats.plans.joining import Joining, Part, joined, renamed, with_links
from npi.formats.reading import Place, Reading
from npi.model.diagnostics import Diagnostic, InputError, raise_errors
from npi.model.plan import Task
from npi.model.program import Program
from npi.model.references import link_targets
from npi.services.imports.bases import Base, Bases, Origin


@dataclass(frozen=True)
class Sides:
    base: Tree
    file: Tree
    origin: Origin
    replaces: Base | None
    place_of: Callable[[str], Place]
    diagnostics: tuple[Diagnostic, ...] = ()


def program_file_sides(bases: Bases, reading: Reading, file: str) -> Sides:
    last = bases.program_file
    origin = Origin(file=file, program_file=True, exported_from=reading.exported_from)
    seen_before = last and last.origin.exported_from == reading.exported_from
    if not seen_before and (exported := bases.exported(reading.exported_from)):
        base = tree_of(exported)
    else:
        base = bases.tree(last) if last else bases.first_revision()
    return Sides(base, tree_of(reading.program), origin, last, reading.place_of)


def plan_sides(
    bases: Bases, program: Program, tool: Tree, reading: Reading, file: str, how: Joining
) -> Sides:
    exported = None if how.prefix else bases.exported(reading.exported_from)
    last = _last_import(bases, reading, file, how, exported is not None)
    whole = bool(last and last.origin.whole and not exported)
    part = _part(reading, file, program, how, alone=whole or exported is not None)
    base = bases.tree(last) if last else {"tasks": section_of(exported.tasks)} if exported else None
    shifted = last is not None and reading.ids_shift
    new_ids = (
        stable_ids(part.tasks, base["tasks"], tool["tasks"], how.prefix or "") if base and shifted else {}
    )
    tasks, unresolved = _linked(part, program, new_ids)
    raise_errors([*part.diagnostics, *unresolved])
    tree = stated_tree(reading, tasks) if whole else _additions(reading, program, part, tasks)
    # A file that is new to these tasks clears no value that it does not give to any of them.
    carried = {key for fields in tree["tasks"].values() for key in fields}
    carried.update((reading.carried or Task.model_fields) if base else ())
    base = base or {"tasks": _borrowed(bases, tasks, tool, file)}
    filled = filled_in(tree, base, carried, program.minutes_per_day)
    now_default = (reading.stated or frozenset()) - tree.keys() if whole else ()
    return Sides(
        base,
        {key: value for key, value in filled.items() if key not in now_default},
        Origin(file=file, whole=whole, how=how, exported_from=reading.exported_from),
        last or bases.named(file, how.prefix or ""),
        _places(reading, tasks),
        (*unresolved, *([_only_tasks(file)] if exported else [])),
    )


def _places(reading: Reading, tasks: Sequence[Task]) -> Callable[[str], Place]:
    in_file = {new.id: old.id for old, new in zip(reading.program.tasks, tasks, strict=True)}
    return lambda task_id: reading.place_of(in_file.get(task_id, ""))


def stated_tree(reading: Reading, tasks: Sequence[Task]) -> Tree:
    """The settings that a plan states, and these as its tasks."""
    tree = tree_of(reading.program.model_copy(update={"tasks": tuple(tasks)}))
    return {key: tree[key] for key in (*sorted(reading.stated or ()), "tasks") if key in tree}


def _last_import(bases: Bases, reading: Reading, file: str, how: Joining, exported: bool) -> Base | None:
    """The file of that name; or one that held the same tasks, since files are renamed as they are saved."""
    named = bases.named(file, how.prefix or "")
    if exported:
        return named if named and named.origin.exported_from == reading.exported_from else None
    alike = (base for base in bases.plans if (base.origin.how.prefix or "") == (how.prefix or ""))
    tasks = renamed(
        reading.program.tasks, {task.id: (how.prefix or "") + task.id for task in reading.program.tasks}
    )
    return named or next(
        (base for base in alike if shares_most_tasks(tasks, bases.tree(base)["tasks"])), None
    )


def _part(reading: Reading, file: str, program: Program, how: Joining, alone: bool) -> Part:
    """A file that stands for the whole program is not fitted to the program's start or calendars."""
    if not alone:
        return joined(reading, file, program, how)
    part = joined(replace(reading, stated=frozenset()), file, program, how)
    new = {name: each for name, each in part.calendars.items() if name not in program.calendars}
    return replace(part, calendars=new)


def _linked(
    part: Part, program: Program, new_ids: dict[str, str]
) -> tuple[tuple[Task, ...], list[Diagnostic]]:
    targets = link_targets(program)
    # A bare number is a row of the file, even if the program has a task of that id.
    found = [each for each in part.outside_links if each.link[0] in targets and not each.link[0].isdigit()]
    links = ((new_ids.get(each.successor, each.successor), each.link) for each in found)
    resolved = set(found)
    unresolved = [each.otherwise for each in part.outside_links if each not in resolved]
    return with_links(renamed(part.tasks, new_ids), links), unresolved


def _additions(reading: Reading, program: Program, part: Part, tasks: Sequence[Task]) -> Tree:
    """The plan's tasks and calendars, and its axes and servers if the program has none."""
    added = {"calendars": part.calendars, "axes": reading.program.axes, "servers": part.servers}
    wanted = {key: each for key, each in added.items() if key == "calendars" or not getattr(program, key)}
    tree = tree_of(program.model_copy(update=wanted | {"tasks": ()}))
    return {key: tree[key] for key in wanted if tree.get(key)} | {"tasks": section_of(tasks)}


def _borrowed(bases: Bases, tasks: Sequence[Task], tool: Tree, file: str) -> Tree:
    """A new file may update tasks that another brought. It does not answer for those that it lacks."""
    if ids_mean_other_tasks(tasks, tool["tasks"]):
        message = "Its ids are those of other tasks in the program, which have other names"
        raise InputError(Diagnostic("ids-taken", message, "Keep them apart with --prefix.", file))
    imported = bases.imported_tasks() if any(task.id in tool["tasks"] for task in tasks) else {}
    return {task.id: imported[task.id] for task in tasks if task.id in imported and task.id in tool["tasks"]}


def _only_tasks(file: str) -> Diagnostic:
    message = "It was exported from this program, so its tasks are merged, and not its start or calendars"
    return Diagnostic("own-export", message, file=file, severity="note")
