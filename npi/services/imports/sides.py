"""Two of a merge's three sides: what a file holds now, and what it held when it was last seen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from npi.formats.merge.identity import numbered_rows
from npi.formats.merge.trees import Tree, tree_of
from npi.formats.parsed_plan import ParsedPlan, Place
from npi.formats.plans.joining import renamed
from npi.model.diagnostics import Diagnostic
from npi.model.plan.links import relinked
from npi.model.program.program import Program
from npi.services.imports.bases import Base, Bases, Origin
from npi.services.imports.row_ids import RowIds


@dataclass(frozen=True)
class Sides:
    base: Tree
    file: Tree
    origin: Origin
    replaces: Base | None
    place_of: Callable[[str], Place]
    diagnostics: tuple[Diagnostic, ...] = ()
    task_ids: Mapping[str, str] = field(default_factory=dict)
    """The program's id for each id in a plan."""


def program_file_sides(bases: Bases, row_ids: RowIds, parsed: ParsedPlan, file: str) -> Sides:
    exported_from = parsed.exported_from if bases.is_revision(parsed.exported_from) else None
    origin = Origin(file=file, program_file=True, exported_from=exported_from)
    last = bases.last(origin)
    if exported_from:
        base = bases.of_export(origin)
    elif last:
        base = bases.tree(last)
    else:
        base = bases.first_revision()
    new_ids = _stable_row_ids(parsed, base["tasks"], row_ids)
    in_file = {new: old for old, new in new_ids.items()}
    return Sides(
        base,
        tree_of(_with_ids(parsed.program, new_ids)),
        origin,
        last,
        lambda node: parsed.place_of(in_file.get(node, node)),
    )


def _stable_row_ids(parsed: ParsedPlan, earlier: Tree, row_ids: RowIds) -> dict[str, str]:
    """For the tasks that it takes from tables which number their rows."""
    tasks, new_ids = {task.id: task for task in parsed.program.tasks}, dict[str, str]()
    for prefix, rows in parsed.row_numbers.items():
        others = tasks.keys() - rows
        old_rows = {
            row: fields for row, fields in numbered_rows(earlier, prefix).items() if row not in others
        }
        new_ids |= row_ids.of(
            [tasks[row] for row in rows], set(rows), old_rows, prefix, parsed.place_of, others
        )
    return new_ids


def _with_ids(program: Program, new_ids: Mapping[str, str]) -> Program:
    criteria = tuple(
        criterion.model_copy(update={"after": relinked(criterion.after, new_ids)})
        for criterion in program.criteria
    )
    risks = tuple(
        risk.model_copy(update={"task": new_ids.get(risk.task, risk.task)}) for risk in program.risks
    )
    tasks = renamed(program.tasks, new_ids)
    return program.model_copy(update={"tasks": tasks, "criteria": criteria, "risks": risks})
