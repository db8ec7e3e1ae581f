"""Gives renumbered rows the ids of their tasks, and asks where a wrong guess would cost something."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from propcache.api import cached_property

from npi.formats.merge.identity import RowMatch
from npi.formats.merge.outcome import ROW, Choices, Conflict
from npi.formats.merge.trees import Tree
from npi.formats.parsed_plan import Place
from npi.model.ledger.events import Entry
from npi.model.plan.tasks import INHERITED, Task


@dataclass
class RowIds:
    """For one merge. Tasks keep their ids, so all that refers to them follows them."""

    tool: Tree
    entries: Sequence[Entry]
    choices: Choices
    questions: list[Conflict] = field(default_factory=list)

    def of(
        self,
        tasks: Sequence[Task],
        shifting: Collection[str],
        earlier: Tree,
        prefix: str,
        place_of: Callable[[str], Place],
        reserved: Collection[str] = (),
    ) -> dict[str, str]:
        """The program's id for each row that has another in the file."""
        match = RowMatch(tasks, shifting, earlier)
        valued = self._valued(earlier) if match.guessed else set()
        rejected = []
        for row in (row for row in match.rows if row in match.guessed and match.found[row] in valued):
            task_id, line = match.found[row], place_of(row)[1]
            path, name = ("tasks", task_id, ROW), self.tool["tasks"].get(task_id, {}).get("name")
            was, now = earlier[task_id].get("name"), f'"{match.rows[row].name}"'
            winner = self.choices.winner(".".join(path))
            self.questions.append(Conflict(path, was, name, f"{now} at line {line}" if line else now, winner))
            if winner == "tool":
                rejected.append(row)
        if rejected:
            match.reject(rejected, earlier.keys() - valued)
        return match.ids(self.tool["tasks"], {*reserved, *self._named_by_vetoes}, prefix)

    def _valued(self, earlier: Tree) -> set[str]:
        """The tasks that were edited or removed in the tool, or that something but the file refers to."""
        held = self.tool["tasks"]
        valued = {name for name, was in earlier.items() if name not in held or _edited(held, name, was)}
        for name, fields in held.items():
            was = earlier.get(name, {})
            valued |= fields.get("after", {}).keys() - was.get("after", {}).keys()
            valued |= {fields.get("parent")} - {was.get("parent"), None}
        for criterion in self.tool["criteria"].values():
            valued.update(criterion.get("after", ()))
        return valued | {risk.get("task") for risk in self.tool["risks"].values()} | self._named_by_vetoes

    @cached_property
    def _named_by_vetoes(self) -> set[str]:
        events = (entry.event for entry in self.entries)
        return {
            name for each in events if each.kind == "vetoed" or each.kind == "restated" for name in each.tasks
        }


def _edited(held: Tree, name: str, was: Tree) -> bool:
    """What it only takes from its summary is no edit."""
    fields, summary = held[name], held.get(held[name].get("parent"), {})
    differing = (key for key in fields.keys() | was.keys() if fields.get(key) != was.get(key))
    return any(key not in INHERITED or fields.get(key) != summary.get(key) for key in differing)
