"""Adding, editing, linking and removing one task."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from npi.dashboard.actions import as_first_shown, fresh
from npi.dashboard.task_lists import choose_task
from npi.dashboard.views.update.saving import preview_and_save
from npi.dashboard.visit import Visit
from npi.model.edits import TaskEdit, written
from npi.model.nodes import node_kind

_KINDS = {"task": "Task", "milestone": "Milestone", "tapeout": "Tape-out"}
_MOST_SUGGESTED = 500
_Key = Callable[[str], str]


def show(visit: Visit) -> None:
    with st.container(horizontal=True):
        task = choose_task(visit, "A new task")
    name = f"task-{task.id if task else ''}"
    current = (visit.status.revision, written(task) if task else {})
    revision, was = as_first_shown(
        name, current, untouched=not st.session_state.get(fresh(f"{name}-touched"))
    )

    def key(field: str) -> str:
        return fresh(f"{name}-{revision if task else ''}-{field}")

    with st.container(border=True):
        with st.container(horizontal=True):
            task_id = task.id if task else st.text_input("Id", key=key("id"), placeholder="burn-in").strip()
            typed = _identity(was, key)
        with st.container(horizontal=True):
            typed |= _placement(visit, was, key)
        with st.container(horizontal=True):
            typed |= _size(was, key)
        typed |= _links(visit, was, key)
        typed["notes"] = st.text_area("Notes", was.get("notes", ""), key=key("notes"), height=68)
        remove = task is not None and st.checkbox("Remove this task", key=key("remove"))
    fields = {
        field: value or None for field, value in typed.items() if (value or None) != (was.get(field) or None)
    }
    st.session_state[fresh(f"{name}-touched")] = bool(fields or remove)
    if remove:
        preview_and_save(visit, revision, [TaskEdit(id=task_id, action="remove")])
    elif fields and task_id:
        preview_and_save(
            visit, revision, [TaskEdit(id=task_id, action="update" if task else "add", fields=fields)]
        )
    elif fields:
        st.caption("Give the task an id.")


def _identity(was: Mapping[str, Any], key: _Key) -> dict[str, Any]:
    name = st.text_input("Name", was.get("name", ""), key=key("name"))
    kind = _one_of("Kind", _KINDS, was.get("kind", "task"), key("kind"))
    return {"name": name, "kind": None if kind == "task" else kind}


def _placement(visit: Visit, was: Mapping[str, Any], key: _Key) -> dict[str, Any]:
    program = visit.program
    choices = {
        "axis": {axis.id: axis.title for axis in program.axes},
        "phase": {phase.id: phase.name for phase in program.phases},
        "group": {group.id: group.title for group in program.product_groups},
    }
    placed = {
        field: _one_of(field.title(), {"": "None"} | options, was.get(field, ""), key(field))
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
        typed["servers"] = st.number_input("Servers", 0, value=servers, key=key("servers"))
    typed["deadline"] = st.text_input(
        "Deadline", was.get("deadline", ""), key=key("deadline"), placeholder="2027-03-01"
    )
    return typed


def _links(visit: Visit, was: Mapping[str, Any], key: _Key) -> dict[str, Any]:
    schedule = visit.assessment.schedule
    held = {_link_text(link): link for link in was.get("after", ())}
    nodes = [*schedule.tasks[:_MOST_SUGGESTED], *schedule.tasks[-_MOST_SUGGESTED:]]
    names = {each.id: each.title for each in nodes if node_kind(each.id) not in ("signoff", "veto")}
    after = st.multiselect(
        "Waits for",
        list(held | names),
        list(held),
        format_func=lambda link: f"{names[link]} ({link})" if names.get(link, link) != link else link,
        key=key("after"),
        accept_new_options=True,
        help="Choose, or type an id with a link type and lag, such as `bringup SS+2d`.",
    )
    tags = was.get("tags", [])
    known = list(dict.fromkeys([*tags, "enablement", "tooling", "performance"]))
    return {
        "after": [held.get(link, link) for link in after],
        "tags": st.multiselect("Tags", known, tags, key=key("tags"), accept_new_options=True),
    }


def _link_text(link: str | Mapping[str, str]) -> str:
    return link if isinstance(link, str) else f"{link['task']} {link['type']} {link['lag']}"


def _one_of(label: str, options: Mapping[str, str], value: str, key: str) -> str:
    return st.selectbox(label, list(options), list(options).index(value), options.__getitem__, key=key)
