"""Rows for gates, criteria and sign-offs, which an export of a program holds beside its tasks."""

from itertools import compress
from typing import TYPE_CHECKING

from npi.model.links import relinked
from npi.model.nodes import RESERVED_PREFIXES

if TYPE_CHECKING:
    from npi.formats.plans.draft import Draft


def settle_gate_rows(draft: "Draft") -> None:
    """A program has its own gates. In a plan that stands alone, `gate:dvt` becomes the task `gate/dvt`."""
    reserved = {row["id"] for row in draft.rows if row["id"].startswith(RESERVED_PREFIXES)}
    if not reserved:
        return
    as_tasks, program = {name: name.replace(":", "/") for name in reserved}, draft.options.joins
    # A program that was made from this file already has them as tasks.
    if program and {task.id for task in program.tasks}.isdisjoint(as_tasks.values()):
        kept = [row["id"] not in reserved for row in draft.rows]
        draft.rows, draft.lines = list(compress(draft.rows, kept)), list(compress(draft.lines, kept))
        draft.stored_dates.clear()  # without those rows, they cannot be reproduced
        outcome = "are not imported, since the program has its own"
    else:
        _rename(draft, as_tasks)
        outcome = "are read as ordinary tasks"
    draft.note(None, "gate-rows", f"Its rows for gates, criteria and sign-offs ({len(reserved)}) {outcome}")


def _rename(draft: "Draft", new: dict[str, str]) -> None:
    for row in draft.rows:
        for key in {"id", "parent"} & row.keys():
            row[key] = new.get(row[key], row[key])
        row["after"] = relinked(row.get("after", ()), new)
    draft.stored_dates = {new.get(name, name): dates for name, dates in draft.stored_dates.items()}
