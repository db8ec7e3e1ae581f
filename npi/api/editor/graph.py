"""The folded graph in words: what each box says, the driving path, and the details of a chosen node."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from npi.model.formatting import format_date, format_days, pluralize
from npi.model.nodes.bug import BugNode
from npi.model.nodes.criterion import CriterionNode
from npi.model.nodes.milestones import AxisNode, GateNode
from npi.model.nodes.node import Page, page_of
from npi.model.nodes.signoff import SignOffNode, VetoNode
from npi.model.plan.graph_ids import gate_node
from npi.model.plan.tasks import Task
from npi.readiness.assessment import Assessment, gate_flags
from npi.readiness.axis_grid import axis_grid
from npi.readiness.folded_graph import TASKS, Box, FoldedGraph, Neighbour
from npi.reports.text import status

MAX_LISTED = 10
WORDS = {look: words[2:] for look, words in status.STATE_WORDS.items()} | {
    "bug": "Blocking bug",
    "done": "Done",
    "open": "To do",
    "overdue": "Overdue",
}
_SHARED = {
    "bug": ("blocking bugs", "bugs-and-risks"),
    "criterion": ("criteria", "criteria"),
    "veto": ("vetoes", "sign-off"),
    "signoff": ("sign-offs", "sign-off"),
}
"""What each kind is called, and the page that lists it."""
_TROUBLED = ("failed", "vetoed", "bug", "stale", "missing", "overdue")
_MAX_NOTES, _MAX_STEPS = 8, 7


def drawing(assessment: Assessment, phase_id: str | None) -> "Drawing":
    """`phase_id` is the gate whose driving path is picked out."""
    if (key := ("drawing", phase_id)) not in assessment.derived:
        assessment.derived[key] = Drawing(assessment, phase_id)
    found: Drawing = assessment.derived[key]
    return found


class Drawing:
    def __init__(self, assessment: Assessment, phase_id: str | None) -> None:
        self._assessment, self._phase_id = assessment, phase_id
        self._schedule, self._graph = assessment.schedule, FoldedGraph(assessment, phase_id)
        self._grid = axis_grid(assessment)
        self._finished, self._on_path = self._schedule.network.finished, set(self._graph.path)
        self.whole = self._whole()

    def _whole(self) -> dict[str, Any]:
        assessment, graph = self._assessment, self._graph
        gates, index = assessment.evaluation.gates, assessment.graph.index
        # The path may leave a box and come back. Each box is drawn at its last turn, so that no line loops.
        route = list(dict.fromkeys(reversed(graph.path_boxes)))[::-1]
        steps = [(n, box) for n, box in zip(graph.path, graph.path_boxes, strict=True) if self._is_step(n)]
        exited = {gate.phase.id for gate in gates if gate.state == "exited"}
        past = [
            (box.id, gate_node(box.cell[0]))
            for box in graph.boxes.values()
            if box.cell[0] in exited and (box.kind == "axis" or (box.kind == "criterion" and not box.cell[1]))
            if box.cell[0]
        ]
        in_order = pairwise(gate_node(gate.phase.id) for gate in gates)
        unplaced = sum(count for (phase, _), count in index.open_by_cell.items() if phase is None)
        return {
            "gate": self._phase_id,
            "today": self._assessment.status_date,
            "phases": [[gate.phase.id, gate.phase.name, gate.state == "exited"] for gate in gates],
            "axes": [[axis.id, axis.title] for axis in assessment.program.axes],
            "boxes": list(map(self._box, graph.boxes.values())),
            "links": list(dict.fromkeys([*graph.links(), *past, *in_order])),
            "route": route if len(route) > 1 else [],
            "ties": graph.ties(),
            "stepBoxes": [box for _, box in steps],
            "steps": [self._item(number) for number, _ in steps[:_MAX_STEPS]],
            "unplaced": f"{pluralize(unplaced, 'open task has', 'open tasks have')} no phase"
            * bool(unplaced),
            "words": WORDS,
        }

    def _is_step(self, number: int) -> bool:
        return self._schedule.tasks[number].is_task or bool(self._schedule.durations[number])

    def _box(self, box: Box) -> dict[str, Any]:
        phase, axis = box.cell
        said: dict[str, Any] = {"id": box.id, "kind": box.kind, "phase": phase, "axis": axis or ""}
        if box.node is None:
            return said | (self._tasks_box(box) if box.kind == TASKS else self._shared_box(box))
        node = self._schedule.tasks[box.node]
        look = self._look(box.node)
        if isinstance(node, GateNode):
            note = status.forecast_words(self._assessment, node.phase or "")
        elif isinstance(node, AxisNode):
            cell = self._grid.get((axis or "", phase or ""))
            note = status.axis_date_words(cell) if cell else ""
        else:
            note = self._when(box.node) if look in _TROUBLED and not isinstance(node, SignOffNode) else ""
        title = node.group_title if isinstance(node, SignOffNode) else node.title
        title = f"Veto by {node.group_title}" if isinstance(node, VetoNode) else title
        return said | {"title": title, "look": look, "note": note, "count": len(box.folded)}

    def _tasks_box(self, box: Box) -> dict[str, Any]:
        left, late = (~self._finished[box.folded]).sum(), self._schedule.overdue[box.folded].sum()
        graph = self._graph
        driving = [
            number for number, name in zip(graph.path, graph.path_boxes, strict=True) if name == box.id
        ]
        counted = f"{left:,} of {len(box.folded):,} left" if left else "all done"
        beside = any(each.kind == "criterion" and each.cell == box.cell for each in graph.boxes.values())
        look = "overdue" if late else "open" if left else "done"
        if len(box.folded) == 1:
            return {"title": self._schedule.tasks[box.folded[0]].title, "look": look, "note": "", "count": 1}
        notes = [f"{late:,} overdue"] if late else []
        if driving:
            more = f" and {len(driving) - 1:,} more" if len(driving) > 1 else ""
            notes.append(self._schedule.tasks[driving[0]].title + more)
        return {
            "title": f"{'Other tasks' if beside else 'Tasks'}: {counted}",
            "look": look,
            "note": "; ".join(notes),
            "count": len(box.folded),
        }

    def _shared_box(self, box: Box) -> dict[str, Any]:
        """It takes the look of the first, which is the worst."""
        looks = Counter(map(self._look, box.folded))
        return {
            "title": f"{len(box.folded):,} more {_SHARED[box.kind][0]}",
            "look": next(iter(looks)),
            "shared": True,
            "note": ", ".join(
                f"{n:,} {WORDS[look].lower()}" for look, n in looks.items() if box.kind != "bug"
            ),
            "count": len(box.folded),
        }

    def _look(self, number: int) -> str:
        """A key of WORDS."""
        assessment, node = self._assessment, self._schedule.tasks[number]
        phase = node.phase or ""
        if isinstance(node, CriterionNode):
            return status.criterion_look(assessment, node.criterion_id)
        if isinstance(node, SignOffNode | VetoNode):
            return assessment.gate(phase).signoff(node.group_id).state
        if isinstance(node, GateNode):
            return "declared" if assessment.gate(phase).declared else status.gate_look(assessment, phase)
        if isinstance(node, AxisNode):
            cell = self._grid.get((node.axis or "", phase))
            return cell.state if cell else "unjudged"
        if isinstance(node, BugNode):
            return "bug"
        return "done" if self._finished[number] else "overdue" if self._schedule.overdue[number] else "open"

    def _when(self, number: int) -> str:
        node = self._schedule.tasks[number]
        if isinstance(node, GateNode):
            return status.forecast_words(self._assessment, node.phase or "")
        if self._finished[number]:
            return format_date(self._schedule.finish_of(node.id)) if node.is_task else ""
        if isinstance(node, BugNode) and not node.fix_by:
            return "no fix date"
        return status.clears_words(self._assessment, node.id)

    def _item(self, number: int) -> dict[str, Any]:
        task = self._schedule.tasks[number]
        return {
            "id": task.id,
            "title": task.title,
            "look": self._look(number),
            "when": self._when(number),
            "home": self._graph.home(number),
            "done": bool(self._finished[number]),
            "onPath": number in self._on_path,
        }

    def chosen(self, name: str, within: str = "") -> dict[str, Any] | None:
        """A box, task or node; None if there is no such thing. `within` is the box that is open now."""
        graph, index = self._graph, self._schedule.network.index
        box = graph.boxes.get(name)
        number = box.node if box else index.get(name)
        if box and number is None:
            return self._about_shared(box) | self._around(box.folded, [], box, None)
        if number is None:
            return None
        task = self._schedule.tasks[number]
        kept = graph.boxes.get(within)
        home = box or (kept if kept and number in kept.folded else graph.boxes.get(graph.home(number) or ""))
        tasks = box.folded if box else graph.tasks_of([number], (task.phase, task.axis))
        return self._about(number) | self._around([number], tasks, home, None if box else number)

    def _around(
        self, numbers: Sequence[int], tasks: Sequence[int], home: Box | None, inside: int | None
    ) -> dict[str, Any]:
        """`inside` is what was chosen, if `home` only holds it."""
        before, after = self._graph.waits_for(numbers, tasks), self._graph.followers(numbers)
        opened = self._most_pressing(home.folded if home else [])
        if home and inside is not None and inside not in opened:
            opened[-1:] = [inside]
        return {
            "home": home and home.id,
            "opened": list(map(self._item, opened)),
            "moreOpened": len(home.folded) - len(opened) if home else 0,
            "list": home and tuple(self._list_page(home)),
            "before": self._side(before),
            "after": self._side(after),
            "related": sorted(self._graph.related(before, after)),
        }

    def _most_pressing(self, numbers: Sequence[int]) -> list[int]:
        """The driving path, then overdue work, then the last open work to end. Nodes keep their order."""
        if not numbers or not self._schedule.tasks[numbers[0]].is_task:
            return list(numbers[:MAX_LISTED])
        found, dates = np.array(numbers), self._schedule.early_dates
        off_path = ~np.isin(found, self._graph.path)
        keys = -dates.finish[found], self._finished[found], ~self._schedule.overdue[found], off_path
        first: list[int] = found[np.lexsort(keys)[:MAX_LISTED]].tolist()
        return sorted(first, key=lambda number: (dates.finish[number], dates.start[number]))

    def _side(self, neighbours: Sequence[Neighbour]) -> dict[str, Any]:
        is_task, finish = self._schedule.network.is_task, self._schedule.early_dates.finish

        def pressing(each: Neighbour) -> tuple[Any, ...]:
            n = each.number
            return n not in self._on_path, is_task[n], not each.drives, self._finished[n], -finish[n]

        listed = sorted(neighbours, key=pressing)[:MAX_LISTED]
        return {
            "listed": [
                self._item(n) | {"drives": drives, "servers": servers} for n, drives, servers in listed
            ],
            "more": len(neighbours) - len(listed),
        }

    def _list_page(self, box: Box) -> Page:
        phase, axis = box.cell
        if box.node is not None or box.kind == TASKS:
            return Page("plan", {"show": "all", "phase": phase or ""} | ({"axis": axis} if axis else {}))
        return Page(_SHARED[box.kind][1], {"gate": phase or ""})

    def _about_shared(self, box: Box) -> dict[str, Any]:
        said = self._box(box)
        return {key: said[key] for key in ("id", "title", "look")} | {
            "facts": self._place(*box.cell),
            "notes": [],
            "page": tuple(self._list_page(box)),
        }

    def _about(self, number: int) -> dict[str, Any]:
        task = self._schedule.tasks[number]
        when = self._when(number)
        if (
            when[:1].isdecimal()
            and not self._finished[number]
            and self._assessment.unestimated_reasons(task.id)
        ):
            when = f"no earlier than {when}"
        facts = [("Finished" if self._finished[number] else "Forecast", when), ("Owner", task.owner or "")]
        if self._phase_id and not self._finished[number] and task.id != gate_node(self._phase_id):
            days = self._graph.floats[number]
            words = format_days(round(float(days), 1)) if np.isfinite(days) else "Does not lead there"
            facts.append((f"Float to {self._schedule.task(gate_node(self._phase_id)).title}", words))
        return self._item(number) | {
            "facts": [each for each in (*facts, *self._place(task.phase, task.axis)) if each[1]],
            "notes": list(dict.fromkeys(filter(None, self._notes(task))))[:_MAX_NOTES],
            "page": tuple(page_of(task)),
        }

    def _place(self, phase: str | None, axis: str | None) -> list[tuple[str, str]]:
        program = self._assessment.program
        names = [program.phase(phase).name if phase else "", program.axis(axis).title if axis else ""]
        return [("In", ", ".join(filter(None, names)))]

    def _notes(self, node: Task) -> list[str]:
        assessment, phase = self._assessment, node.phase or ""
        if isinstance(node, GateNode):
            flags = (f"{flag.text}." for flag in gate_flags(assessment, phase))
            approved = [
                each.group.title for each in assessment.gate(phase).signoffs if each.state == "approved"
            ]
            said = [status.verdict_sentence(assessment, phase), status.reason_words(assessment, phase)]
            said.append(f"Approved by {', '.join(approved)}." if approved else "")
            return [*said, *status.outlook_reasons(assessment, phase), *flags]
        lacks = assessment.graph.unestimated.get(node.id, "")
        if isinstance(node, CriterionNode):
            return [assessment.evaluation.verdicts[node.criterion_id].summary, lacks]
        if isinstance(node, SignOffNode | VetoNode):
            signoff = assessment.gate(phase).signoff(node.group_id)
            lifts = (f"It lifts when: {veto.lifts_when}" for veto in signoff.vetoes if veto.lifts_when)
            return [signoff.reason, *lifts, lacks]
        cell = self._grid.get((node.axis or "", phase)) if isinstance(node, AxisNode) else None
        return [status.axis_cell_words(cell) if cell else "", lacks]
