"""Adding, editing, linking and removing one task."""

from collections.abc import Callable, Mapping
from typing import Any, get_args

import streamlit as st

from npi.dashboard.actions import as_first_shown, widget_key
from npi.dashboard.components.inputs import (
    NONE,
    axis_names,
    filled_in,
    group_names,
    id_from,
    one_of,
    phase_names,
)
from npi.dashboard.components.task_lists import MAX_OFFERED, choose_links, choose_task
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.dashboard.views.update.saving import preview_and_save
from npi.model.formatting import truncated_list
from npi.model.nodes.kinds import linkable_nodes
from npi.model.plan.edits import TaskEdit, written
from npi.model.plan.tasks import ConstraintType, Task

_KINDS = {"task": "Task", "milestone": "Milestone", "tapeout": "Tape-out", "delivery": "Delivery"}
_CONSTRAINTS = {"": "As soon as possible"} | {
    kind: kind.replace("_", " ").capitalize() for kind in get_args(ConstraintType)
}
_DEFAULT_PRIORITY = Task.model_fields["priority"].default
_Key = Callable[[str], str]


def show(page: PageContext) -> None:
    with st.container(horizontal=True):
        task = choose_task(page, "A new task")
    name = f"task-{task.id if task else ''}"
    current = (page.snapshot.revision, written(task) if task else {})

    def key(field: str) -> str:
        return widget_key(f"{name}-{field}")

    # Held while the form is open, so that someone else's save cannot replace what is being typed.
    revision, was = as_first_shown(name, current, untouched=key("name") not in st.session_state)
    with st.container(border=True):
        with st.container(horizontal=True):
            typed = _identity(was, key)
            task_id = task.id if task else _new_id(typed["name"], key)
        with st.container(horizontal=True):
            typed |= _placement(page, was, key)
        with st.container(horizontal=True):
            typed |= _size(was, key)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            typed |= _dates(was, key)
        typed |= _links(page, was, key)
        typed["notes"] = st.text_area("Notes", was.get("notes", ""), key=key("notes"), height=68)
        remove = task is not None and st.checkbox("Remove this task", key=key("remove"))
    stated = {field: None if value in ("", []) else value for field, value in typed.items()}
    fields = {field: value for field, value in stated.items() if value != was.get(field)}
    if remove:
        preview_and_save(page, revision, _removal(page, task_id))
    elif fields and filled_in(_needed(task_id, typed)):
        preview_and_save(
            page, revision, [TaskEdit(id=task_id, action="update" if task else "add", fields=fields)]
        )


def _new_id(name: str, key: _Key) -> str:
    return st.text_input("Id", key=key("id"), placeholder="From the name").strip() or id_from(name)


def _needed(task_id: str, typed: Mapping[str, Any]) -> dict[str, Any]:
    """By label, given what else was typed."""
    needed = {"Name": task_id} | dict(zip(("Best case", "Worst case"), typed["range"] or (), strict=False))
    if "date" in (constraint := typed["constraint"] or {}):
        needed["Constraint date"] = constraint["date"]
    return needed


def _removal(page: PageContext, task_id: str) -> list[TaskEdit]:
    """Removing a task also removes its successors' links to it."""
    edits = [TaskEdit(id=task_id, action="remove")]
    successors = [
        task for task in page.program.tasks if any(link.predecessor == task_id for link in task.after)
    ]
    for task in successors:
        links = zip(task.after, written(task)["after"], strict=True)
        kept = [text for link, text in links if link.predecessor != task_id]
        edits.append(TaskEdit(id=task.id, fields={"after": kept or None}))
    if successors:
        titles = truncated_list([task.title for task in successors], 10)
        st.warning(md(f"These wait for it, and will lose that link: {titles}."))
    return edits


def _identity(was: Mapping[str, Any], key: _Key) -> dict[str, Any]:
    name = st.text_input("Name", was.get("name", ""), key=key("name"))
    kind = one_of("Kind", _KINDS, key("kind"), was.get("kind"))
    return {"name": name, "kind": None if kind == "task" else kind}


def _placement(page: PageContext, was: Mapping[str, Any], key: _Key) -> dict[str, Any]:
    program = page.program
    choices = {"axis": axis_names(program), "phase": phase_names(program), "group": group_names(program)}
    placed = {
        field: one_of(field.title(), NONE | options, key(field), was.get(field))
        for field, options in choices.items()
    }
    return placed | {"owner": st.text_input("Owner", was.get("owner", ""), key=key("owner"))}


def _size(was: Mapping[str, Any], key: _Key) -> dict[str, Any]:
    best, worst = was.get("range", ("", ""))
    estimate = st.text_input(
        "Estimate, unpadded", was.get("estimate", ""), key=key("estimate"), placeholder="5d"
    )
    span = [
        st.text_input("Best case", best, key=key("best")),
        st.text_input("Worst case", worst, key=key("worst")),
    ]
    typed: dict[str, Any] = {"estimate": estimate, "range": span if any(span) else None}
    if isinstance(servers := was.get("servers", 0), int):
        typed["servers"] = st.number_input("Servers", 0, value=servers, key=key("servers")) or None
    hint = "When servers are short, the higher goes first"
    priority = st.number_input(
        "Priority", value=was.get("priority", _DEFAULT_PRIORITY), key=key("priority"), help=hint
    )
    return typed | {"priority": None if priority == _DEFAULT_PRIORITY else priority}


def _dates(was: Mapping[str, Any], key: _Key) -> dict[str, Any]:
    held = was.get("constraint", {})
    kind = one_of("Constraint", _CONSTRAINTS, key("constraint"), held.get("type"))
    constraint = {"type": kind} if kind else None
    if constraint and kind != "as_late_as_possible":
        constraint["date"] = st.text_input(
            "Constraint date", held.get("date", ""), key=key("constraint-date"), placeholder="2027-03-01"
        )
    hint = "Gives negative float; it never pins the forecast"
    deadline = st.text_input(
        "Deadline", was.get("deadline", ""), key=key("deadline"), placeholder="2027-03-01", help=hint
    )
    typed = {"constraint": constraint, "deadline": deadline}
    if "manual" in was:
        hint = "The imported plan schedules it manually. Clear this to let its links move it."
        pinned = st.checkbox("Keep its typed dates", True, key=key("manual"), help=hint)
        typed["manual"] = was["manual"] if pinned else None
    return typed


def _links(page: PageContext, was: Mapping[str, Any], key: _Key) -> dict[str, Any]:
    nodes = page.assessment.schedule.tasks
    ends = (*nodes[:MAX_OFFERED], *nodes[-MAX_OFFERED:])
    linkable = linkable_nodes(page.program)
    offered = (each for each in ends if each.is_task or each.id in linkable)
    hint = "Choose, or type an id with a link type and lag, such as `bringup SS+2d`."
    tags = was.get("tags", [])
    known = list(dict.fromkeys([*tags, "enablement", "tooling", "performance"]))
    return {
        "after": choose_links("Waits for", was.get("after", ()), offered, key("after"), help=hint),
        "tags": st.multiselect("Tags", known, tags, key=key("tags"), accept_new_options=True),
    }
