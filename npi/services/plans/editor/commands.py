"""What a person can do in the editor, and the edits that each command stands for."""

from typing import Literal, NamedTuple

from pydantic import Field

from npi.model.base import Frozen
from npi.model.diagnostics import Refused
from npi.model.plan.edits import TaskEdit
from npi.model.plan.links import LinkType
from npi.model.plan.tasks import Task
from npi.services.plans.editor.drafts import MAX_DRAFT_TASKS, EditedPlan
from npi.services.plans.editor.outline import Outline
from npi.services.plans.editor.rows import Entry, Row, pasted

_OnCells = Literal["set", "insert", "paste"]
_OnRows = Literal["indent", "outdent", "move", "remove", "link", "unlink"]
_OnDraft = Literal["revert", "keep mine", "keep theirs"]


class Command(Frozen):
    do: _OnCells | _OnRows | _OnDraft
    ids: tuple[str, ...] = Field(default=(), max_length=MAX_DRAFT_TASKS)
    """The tasks that it acts on, from the top."""
    cells: dict[str, str] = Field(default_factory=dict)
    """To set or insert: the text of each column."""
    text: str = ""
    """To paste. To revert: the field. To settle a conflict: its text."""
    columns: tuple[str, ...] = ()
    """To paste into."""
    fill: bool = False
    beside: str | None = None
    """The task above which new or moved rows go, or under which rows are indented."""
    after: bool = False
    """Moved rows go below it instead."""
    with_children: bool = False
    type: LinkType = "FS"

    @property
    def names_rows(self) -> bool:
        """It may refer to tasks by the numbers of their rows."""
        return self.do == "paste" or "after" in self.cells


class Planned(NamedTuple):
    edits: list[TaskEdit]
    notes: list[str]


def planned(command: Command, plan: EditedPlan) -> Planned:
    chosen = [_task(plan, name, command.do == "link") for name in dict.fromkeys(command.ids)]
    beside = _task(plan, command.beside) if command.beside else None
    if command.do in ("set", "insert", "paste"):
        if command.do == "paste":
            entry = pasted(plan, command.text, chosen, command.columns, command.beside, command.fill)
        else:
            ids = [task.id for task in chosen] if command.do == "set" else [None]
            entry = Entry(plan, [Row(name, command.cells) for name in ids], command.beside)
        return Planned(entry.edits(), entry.notes)
    if not chosen:
        raise Refused("Choose a row first.")
    if not all(task.is_task for task in chosen[command.do == "link" :]):
        raise Refused("A gate or criterion waits for tasks by their phase and axis, or as Set-up says.")
    outline = Outline(plan.tasks, chosen)
    edits = {
        "indent": lambda: outline.indent(beside) if beside else [],
        "outdent": outline.outdent,
        "move": lambda: outline.move(beside, command.after) if beside else [],
        "remove": lambda: outline.remove(command.with_children),
        "link": lambda: outline.link(command.type),
        "unlink": outline.unlink,
    }[command.do]()
    return Planned(edits, outline.notes)


def _task(plan: EditedPlan, name: str, or_node: bool = False) -> Task:
    if name in plan.tasks:
        return plan.tasks[name]
    if or_node and name in plan.assessment.schedule.network.index:
        return plan.assessment.schedule.task(name)
    raise Refused(f'"{name}" is not a task of the plan. Someone may have just removed it.')
