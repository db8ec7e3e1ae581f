"""What the editor shows around its rows: the unsaved changes, their effect, and why a task has its dates."""

from itertools import islice
from typing import Any

from npi.model.diagnostics import Refused
from npi.model.formatting import format_days, truncated_list
from npi.model.nodes.node import Node
from npi.model.nodes.signoff import SignOffNode
from npi.model.plan.changes import changes_in
from npi.model.plan.graph_ids import gate_node
from npi.model.plan.worktime import Ints
from npi.readiness.goals import goal
from npi.readiness.updates import updates_of
from npi.readiness.what_if.impact import moves_between
from npi.reports.text.goals import date_words
from npi.reports.text.status import move_words
from npi.reports.text.work import update_words
from npi.schedule.cpm.near_paths import near_paths
from npi.schedule.explain import explain
from npi.schedule.network.network import SERVER_LINK, Flags
from npi.services.plans.editor.session import Editing
from npi.services.plans.editor.warnings import edit_warnings

_MAX_CHANGES, _MAX_WARNINGS, _MAX_CAUSES, _MAX_NEIGHBOURS, _MAX_PATHS = 200, 20, 10, 12, 5
_MAX_UPDATES = 5


def chosen_gate(editing: Editing, asked: str | None) -> str | None:
    """An open gate's phase, or None for the plan's finish. By default the next gate, if work leads to it."""
    assessment = editing.edited.assessment.with_servers
    evaluation = assessment.evaluation
    if asked == "" or any(gate.phase.id == asked and gate.state != "exited" for gate in evaluation.gates):
        return asked or None
    coming = evaluation.next_gate
    return coming.phase.id if coming and len(assessment.path_to(coming.phase.id)) > 1 else None


def state(editing: Editing, gate: str | None) -> dict[str, Any]:
    before, after = editing.saved.assessment.with_servers, editing.edited.assessment.with_servers
    edits = editing.draft.edits
    changes = list(changes_in(edits, editing.saved.tasks))
    warnings = (
        [] if editing.fault else list(edit_warnings(editing.saved, editing.edited, edits, editing.today))
    )
    target = goal(after, gate)
    return {
        "draft": editing.draft.model_dump(mode="json", exclude_defaults=True),
        "today": editing.today,
        "gate": gate or "",
        "goal": f"{target.title}: {date_words(target)}",
        "gates": [
            [each.phase.id, f"{each.phase.name} gate"]
            for each in after.evaluation.gates
            if each.state != "exited"
        ],
        "moves": [
            {
                "title": move.after.title,
                "before": date_words(move.before),
                "after": date_words(move.after),
                "days": round(move.days, 2) if move.is_known else 0,
                "words": move_words(move.days) if move.is_known else "not known",
            }
            for move in (moves_between(before, after) if edits else ())
        ],
        "changeCount": len(changes),
        "changes": [[each.task, each.field, each.title, each.what] for each in changes[:_MAX_CHANGES]],
        "warnings": warnings[:_MAX_WARNINGS]
        + [f"… and {len(warnings) - _MAX_WARNINGS:,} more."] * (len(warnings) > _MAX_WARNINGS),
        "fault": editing.fault,
        "refusal": editing.refusal,
        "notes": editing.notes[:_MAX_WARNINGS],
        "added": editing.added,
    }


def detail(editing: Editing, node: str) -> dict[str, Any]:
    schedule = editing.edited.assessment.with_servers.schedule
    if node not in schedule.network.index:
        raise Refused("It is not active, so it has no dates.")
    why = explain(schedule, node, name=lambda task: f"“{task.title}”")
    timing, task = why.timing, why.timing.task
    causes = (*why.causes, *why.calendar, *why.late)
    drivers = {each.task_id for each in why.causes}
    network, number = schedule.network, schedule.position(node)
    edges = network.edges
    sources, targets = network.nodes.task[edges.source], network.nodes.task[edges.target]

    def neighbours(ends: Ints, own: Flags) -> dict[str, Any]:
        """Each says whether it drives the task, and whether only servers join the two."""
        linked = set(ends[own & (edges.link >= 0)].tolist())
        found = sorted(linked | set(ends[own & (edges.link == SERVER_LINK)].tolist()))
        tasks = sorted(((schedule.tasks[n], n) for n in found), key=lambda each: each[0].id not in drivers)
        listed = [
            [each.id, each.title, each.id in drivers, n not in linked] for each, n in tasks[:_MAX_NEIGHBOURS]
        ]
        return {"listed": listed, "more": len(found) - len(listed)}

    return {
        "updates": _updates(editing, node),
        "causes": [[each.text, each.task_id] for each in causes[:_MAX_CAUSES]],
        "moreCauses": max(0, len(causes) - _MAX_CAUSES),
        "totalFloat": "" if timing.done else format_days(timing.total_float_days),
        "before": neighbours(sources, targets == number),
        "after": neighbours(targets, sources == number),
        "page": [task.page.name, dict(task.page.parameters)]
        if isinstance(task, Node) and task.page
        else None,
    }


def _updates(editing: Editing, task_id: str) -> list[str]:
    """What its owner has said, newest first. A new promise that was an answer is listed once."""
    program = editing.snapshot.assessment.program
    every = updates_of(program, editing.snapshot.entries)
    own = (each for each in reversed(every) if each.id == task_id and each.work in ("task", "delivery"))
    said = {(each.by, each.day, each.sentence): each for each in own}
    return [update_words(program.zone, each) for each in islice(said.values(), _MAX_UPDATES)]


def next_paths(editing: Editing, gate: str | None) -> list[dict[str, str]]:
    """The next-longest paths, each by the work on it that is not on a longer one."""
    schedule = editing.edited.assessment.with_servers.schedule

    def is_work(name: str) -> bool:
        task = schedule.task(name)
        takes_time = bool(schedule.durations[schedule.position(name)])
        return task.always_shown or (takes_time and not isinstance(task, SignOffNode))

    found = (
        {
            "float": format_days(path.float_days),
            "task": own[0],
            "titles": truncated_list([schedule.task(name).title for name in own], 4),
        }
        for path in near_paths(schedule, gate and gate_node(gate), limit=3 * _MAX_PATHS)[1:]
        if (own := list(filter(is_work, path.tasks)))
    )
    return list(islice(found, _MAX_PATHS))
