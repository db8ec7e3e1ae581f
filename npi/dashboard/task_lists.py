"""Choosing among a plan's tasks without sending them all to the browser."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import streamlit as st

from npi.dashboard import address
from npi.dashboard.blocks import next_step
from npi.dashboard.choices import several_of
from npi.dashboard.visit import Visit
from npi.model.nodes import node_kind
from npi.model.plan import Task

_MOST_LISTED = 400
MOST_OFFERED = 500
"""In a list that also takes a typed id."""

_Link = str | Mapping[str, str]
"""As in the program file."""


def by_start(visit: Visit) -> list[int]:
    """The schedule's positions of the program's own detail tasks, earliest first."""
    schedule = visit.assessment.schedule

    def ordered() -> list[int]:
        order = np.argsort(schedule.dates.early_start, kind="stable")
        details = order[~schedule.network.summary[order]].tolist()
        return [n for n in details if node_kind(schedule.tasks[n].id) == "task"]

    return visit.per_plan("by start", ordered)


def matching(visit: Visit, words: str) -> list[int]:
    """The positions of the nodes whose id, name or owner holds every word."""
    tasks = visit.assessment.schedule.tasks
    texts = visit.per_plan("texts", lambda: [f"{t.id} {t.name} {t.owner or ''}".casefold() for t in tasks])

    def search() -> list[int]:
        found: Sequence[int] = range(len(tasks))
        for word in words.casefold().split():
            found = [n for n in found if word in texts[n]]
        return list(found)

    return visit.per_plan(("matching", words), search)


def label(task: Task) -> str:
    return task.id if task.title == task.id else f"{task.title} ({task.id})"


def choose_links(
    words: str, links: Iterable[_Link], offered: Iterable[Task], key: str, **look: Any
) -> list[_Link]:
    """Those of `links` that stay chosen come back as they were written."""
    held = {each if isinstance(each, str) else "{task} {type} {lag}".format_map(each): each for each in links}
    options = {text: text for text in held} | {task.id: label(task) for task in offered}
    chosen = several_of(words, options, key, list(held), accept_new_options=True, **look)
    return [held.get(text, text) for text in chosen]


def title_of(visit: Visit, node: str) -> str:
    """Its id, if it is not scheduled."""
    schedule = visit.assessment.schedule
    return schedule.task(node).title if node in schedule.network.index else node


def show_no_tasks(visit: Visit) -> None:
    next_step("There are no tasks yet.", "Import a plan.", visit.url("set-up", view="import"))


def choose_task(visit: Visit, nothing: str | None = None, *, unfinished: bool = False) -> Task | None:
    """`nothing` names a first choice that stands for no task."""
    tasks = visit.program.tasks
    asked = st.query_params.get("task")
    if len(tasks) > _MOST_LISTED and (words := address.search("Find a task")):
        nodes = visit.assessment.schedule.tasks
        tasks = tuple(
            nodes[n] for n in matching(visit, words)[: 5 * _MOST_LISTED] if node_kind(nodes[n].id) == "task"
        )
    by_id = visit.per_plan("by id", lambda: {task.id: task for task in visit.program.tasks})
    listed = (task for task in tasks if not (unfinished and task.finished))
    options = {"": nothing} if nothing else {}
    options |= {task.id: label(task) for task in islice(listed, _MOST_LISTED)}
    if asked in by_id:
        options[asked] = label(by_id[asked])
    return by_id.get(address.select("Task", "task", options, width=420)) if options else None
