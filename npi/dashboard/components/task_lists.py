"""Choosing among a plan's tasks without sending them all to the browser."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.components.inputs import several_of
from npi.dashboard.components.layout import next_step
from npi.dashboard.context import PageContext
from npi.model.plan.tasks import Task

_MAX_LISTED = 400
MAX_OFFERED = 500
"""In a list that also takes a typed id."""

_Link = str | Mapping[str, str]
"""As in the program file."""


def matching(page: PageContext, words: str) -> list[int]:
    """The positions of the nodes whose id, name or owner holds every word."""
    tasks = page.assessment.schedule.tasks
    texts = page.cached(
        "texts", lambda: [f"{t.id} {t.name} {t.owner or ''}".casefold() for t in tasks], depends_on="schedule"
    )

    def search() -> list[int]:
        found: Sequence[int] = range(len(tasks))
        for word in words.casefold().split():
            found = [n for n in found if word in texts[n]]
        return list(found)

    return page.cached(("matching", words), search, depends_on="schedule")


def choose_links(
    words: str, links: Iterable[_Link], offered: Iterable[Task], key: str, **look: Any
) -> list[_Link]:
    """Those of `links` that stay chosen come back as they were written."""
    held = {each if isinstance(each, str) else "{task} {type} {lag}".format_map(each): each for each in links}
    options = {text: text for text in held} | {task.id: task.title for task in offered}
    chosen = several_of(words, options, key, list(held), accept_new_options=True, **look)
    return [held.get(text, text) for text in chosen]


def title_of(page: PageContext, node: str) -> str:
    """The task's title, or its id if it is not scheduled."""
    schedule = page.assessment.schedule
    return schedule.task(node).title if node in schedule.network.index else node


def show_no_tasks(page: PageContext) -> None:
    next_step("There are no tasks yet.", "Import a plan.", page.set_up_url("import"))


def choose_task(page: PageContext, nothing: str | None = None, *, unfinished: bool = False) -> Task | None:
    """`nothing` is the label of a first option that means no task."""
    tasks = page.program.tasks
    asked = st.query_params.get("task")
    if len(tasks) > _MAX_LISTED and (words := query_params.search("Find a task")):
        nodes = page.assessment.schedule.tasks
        tasks = tuple(nodes[n] for n in matching(page, words)[: 5 * _MAX_LISTED] if nodes[n].is_task)
    listed = (task for task in tasks if not (unfinished and task.finished))
    options = {"": nothing} if nothing else {}
    offered = {task.id: task for task in islice(listed, _MAX_LISTED)}
    if asked and asked in page.assessment.schedule.network.index:  # it may be a rework, a review or a veto
        offered[asked] = page.assessment.schedule.task(asked)
    options |= {name: task.title for name, task in offered.items()}
    return offered.get(query_params.select("Task", "task", options, width=420)) if options else None
