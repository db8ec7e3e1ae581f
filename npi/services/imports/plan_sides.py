"""The sides of a merge for a plan, which states less than a program file does."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from npi.formats.merge.identity import (
    ids_mean_other_tasks,
    names_changed_ids,
    numbered_rows,
    shares_most_tasks,
)
from npi.formats.merge.trees import Tree, section_of, tree_of
from npi.formats.merge.unchanged import filled_in
from npi.formats.parsed_plan import OutsideLink, ParsedPlan, Place
from npi.formats.plans.joining import ImportOptions, Part, joined, prefixed, renamed, with_links
from npi.formats.plans.names import matching_id
from npi.model.diagnostics import Diagnostic, InputError, raise_errors
from npi.model.formatting import truncated_list
from npi.model.plan.tasks import Task
from npi.model.program.program import Program
from npi.model.program.references import link_targets
from npi.services.imports.bases import Base, Bases, Origin
from npi.services.imports.row_ids import RowIds
from npi.services.imports.sides import Sides


def plan_sides(
    bases: Bases, program: Program, row_ids: RowIds, parsed: ParsedPlan, file: str, how: ImportOptions
) -> Sides:
    tool = row_ids.tool
    is_export = not how.prefix and bases.is_revision(parsed.exported_from)
    origin = Origin(file=file, how=how, exported_from=parsed.exported_from if is_export else None)
    last = bases.last(origin)
    same_file = is_export or last is not None
    base: Tree | None
    if is_export:
        base = bases.of_export(origin, parsed.counted_down)
    else:
        last = last or _renamed_file(bases, parsed, origin.prefix)
        base = bases.tree(last) if last else None
    whole = bool(last and last.origin.whole)
    part = _part(parsed, file, program, how, fitted=not (whole or is_export))
    earlier = base["tasks"] if base else _imported_rows(bases, parsed, part.tasks, origin.prefix)
    new_ids = {}
    # A second plan may have the same names under ids of its own.
    if same_file or any(task.id in earlier for task in part.tasks):
        new_ids = _stable_row_ids(row_ids, parsed, part.tasks, earlier, origin.prefix)
    tasks, unresolved = _linked(part, program, new_ids)
    raise_errors([*part.diagnostics, *unresolved])
    tree = stated_tree(parsed, tasks) if whole else _additions(parsed, program, part, tasks)
    groups, offered = ({}, []) if whole or is_export else _new_groups(parsed, program, base, file)
    tree |= groups
    carried = {key for fields in tree["tasks"].values() for key in fields}
    if base is None:
        # A file that is new to these tasks clears no value that it does not give to any of them.
        base = {"tasks": _borrowed(bases, tasks, tool, file)}
    else:
        carried.update(parsed.carried or Task.model_fields)
    if whole and parsed.program.start != program.start:
        # The file need not state it: --start may have moved it.
        base = {"start": tool["start"]} | base
        tree["start"] = parsed.program.start.isoformat()
    filled = filled_in(tree, base, carried, program)
    back_to_default = (parsed.stated or frozenset()) - tree.keys() if whole else ()
    return Sides(
        base,
        {key: value for key, value in filled.items() if key not in back_to_default},
        origin.model_copy(update={"whole": whole}),
        last,
        _places(parsed, tasks),
        (*unresolved, *offered, *_remarks(bases, parsed, origin, is_new=last is None)),
        {old.id: new.id for old, new in zip(parsed.program.tasks, tasks, strict=True)},
    )


def stated_tree(parsed: ParsedPlan, tasks: Sequence[Task]) -> Tree:
    """The settings that a plan states, and these as its tasks."""
    tree = tree_of(parsed.program.model_copy(update={"tasks": tuple(tasks)}))
    return {key: tree[key] for key in (*sorted(parsed.stated or ()), "tasks") if key in tree}


def _renamed_file(bases: Bases, parsed: ParsedPlan, prefix: str) -> Base | None:
    """An import that held the same tasks, since files are renamed as they are saved."""
    alike = (base for base in bases.plans() if base.origin.prefix == prefix)
    return next((base for base in alike if _held_its_tasks(bases, base, parsed)), None)


def _held_its_tasks(bases: Bases, base: Base, parsed: ParsedPlan) -> bool:
    return shares_most_tasks(prefixed(parsed.program.tasks, base.origin.prefix), bases.tree(base)["tasks"])


def _part(parsed: ParsedPlan, file: str, program: Program, how: ImportOptions, fitted: bool) -> Part:
    """A file that stands for the whole program is not fitted to the program's start or calendars."""
    if fitted:
        return joined(parsed, file, program, how)
    part = joined(replace(parsed, stated=frozenset()), file, program, how)
    new = {name: each for name, each in part.calendars.items() if name not in program.calendars}
    return replace(part, calendars=new, resource_calendars=program.resource_calendars, days_off=())


def _imported_rows(bases: Bases, parsed: ParsedPlan, rows: Sequence[Task], prefix: str) -> Tree:
    """At its own first import, a table's rows may already have come in through a program file."""
    earlier = numbered_rows(bases.imported_tasks(), prefix) if parsed.row_numbers else {}
    return earlier if shares_most_tasks(rows, earlier) else {}


def _stable_row_ids(
    row_ids: RowIds, parsed: ParsedPlan, rows: Sequence[Task], earlier: Tree, prefix: str
) -> dict[str, str]:
    """A tool's own ids are trusted, unless the names show that they were given out afresh."""
    shifting = {prefix + row for row in parsed.row_numbers.get("", ())}
    if not shifting and names_changed_ids(rows, earlier):
        shifting = {row.id for row in rows if row.name and row.id.removeprefix(prefix).isdigit()}
    return row_ids.of(rows, shifting, earlier, prefix, _places(parsed, rows)) if shifting else {}


def _linked(
    part: Part, program: Program, new_ids: dict[str, str]
) -> tuple[tuple[Task, ...], list[Diagnostic]]:
    """Its tasks with their links into the program, and what to say of the links that lead nowhere."""
    targets = link_targets(program)

    def leads_somewhere(outside: OutsideLink) -> bool:
        # A bare number is a row of the file, even if the program has a task of that id.
        return outside.link.predecessor in targets and not outside.link.predecessor.isdigit()

    found = filter(leads_somewhere, part.outside_links)
    links = ((new_ids.get(each.successor, each.successor), each.link) for each in found)
    unresolved = [each.otherwise for each in part.outside_links if not leads_somewhere(each)]
    return with_links(renamed(part.tasks, new_ids), links), unresolved


def _additions(parsed: ParsedPlan, program: Program, part: Part, tasks: Sequence[Task]) -> Tree:
    """The plan's tasks and calendars, and its axes, servers and days off if the program has none."""
    added = {
        "calendars": part.calendars,
        "axes": parsed.program.axes,
        "servers": part.servers,
        "days_off": part.days_off,
    }
    wanted = {key: each for key, each in added.items() if key == "calendars" or not getattr(program, key)}
    people = {"resource_calendars": part.resource_calendars}
    tree = tree_of(program.model_copy(update=wanted | people | {"tasks": ()}))
    found = {key: tree[key] for key in wanted if tree.get(key)} | {"tasks": section_of(tasks)}
    if "resource_calendars" in (parsed.stated or ()):  # even if there are none, which ends those that it had
        found["resource_calendars"] = tree.get("resource_calendars", {})
    return found


def _new_groups(
    parsed: ParsedPlan, program: Program, base: Tree | None, file: str
) -> tuple[Tree, list[Diagnostic]]:
    """A plan brings its product groups to a program that has none, or only those that it brought before."""
    brought, known = (base or {}).get("product_groups", {}), program.product_groups
    new = [each for each in parsed.program.product_groups if not matching_id((each.id, each.name), known)]
    if not new or any(each.id not in brought for each in known):
        return {}, []
    added = tree_of(program.model_copy(update={"product_groups": tuple(new), "tasks": ()}))["product_groups"]
    message = (
        f"It creates the product groups {truncated_list([each.title for each in new], 12)}, with no signers"
    )
    offer = Diagnostic("new-groups", message, "To leave them out: --column group=.", file, severity="note")
    return {"product_groups": brought | added}, [offer]


def _borrowed(bases: Bases, tasks: Sequence[Task], tool: Tree, file: str) -> Tree:
    """A new file may update tasks that another brought. It does not answer for those that it lacks."""
    if ids_mean_other_tasks(tasks, tool["tasks"]):
        message = "Its ids are those of other tasks in the program, which have other names"
        raise InputError(Diagnostic("ids-taken", message, "Keep them apart with --prefix.", file))
    held = [task.id for task in tasks if task.id in tool["tasks"]]
    imported = bases.imported_tasks() if held else {}
    return {task_id: imported[task_id] for task_id in held if task_id in imported}


def _places(parsed: ParsedPlan, tasks: Sequence[Task]) -> Callable[[str], Place]:
    in_file = {new.id: old.id for old, new in zip(parsed.program.tasks, tasks, strict=True)}
    return lambda task_id: parsed.place_of(in_file.get(task_id, ""))


def _remarks(bases: Bases, parsed: ParsedPlan, origin: Origin, is_new: bool) -> Iterator[Diagnostic]:
    if origin.exported_from:
        message = "It was exported from this program, so its tasks are merged, and not its start or calendars"
        yield Diagnostic("own-export", message, file=origin.file, severity="note")
    elif is_new and not origin.prefix:
        with_prefix = (base for base in bases.plans() if base.origin.prefix)
        if twin := next((base.origin for base in with_prefix if _held_its_tasks(bases, base, parsed)), None):
            message = f'Most of its tasks already came from "{twin.file}", and this adds them a second time'
            remedy = f'To update those instead, pass --prefix "{twin.prefix}".'
            yield Diagnostic("second-copy", message, remedy, origin.file, severity="warning")
