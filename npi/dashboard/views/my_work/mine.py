"""One list of the viewer's work across programs."""

from collections.abc import Iterator
from dataclasses import replace

import streamlit as st
from markupsafe import Markup

from npi.dashboard.actions import action_button, record, show_error, widget_key
from npi.dashboard.components.confirmations import show_requests
from npi.dashboard.components.grids import node_url
from npi.dashboard.components.layout import chip, link, noted, truncation_note
from npi.dashboard.components.work import axis_card, work_cards
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.gating.gates.inbox import Todo
from npi.model.diagnostics import NpiError
from npi.model.nodes.node import Blocker
from npi.model.plan.graph_ids import criterion_node
from npi.readiness.outlook import due_blockers
from npi.readiness.updates import latest_updates, updates_of
from npi.reports.text.work import update_words
from npi.services.decisions.approvals import close_condition
from npi.services.week.work import WorkList, work_in, work_without_role

_MAX_CRITERIA = 15


def show(page: PageContext) -> None:
    with_role = list(_readable(page))
    lists = [*(own for _, own in with_role), *work_without_role(page.context)]
    unmet = [(visit, each) for visit, own in with_role for each in _own_criteria(visit, own)]
    if not (unmet or any(own.items or own.todos or own.axes for own in lists)):
        st.caption("Nothing waits for you.")
    for visit, own in with_role:
        for todo in own.todos:
            _show_todo(visit, todo)
    for visit, blocker in unmet[:_MAX_CRITERIA]:
        _show_criterion(visit, blocker)
    truncation_note(_MAX_CRITERIA, len(unmet))
    work_cards(page, lists)
    for visit, own in with_role:
        for axis in own.axes:
            axis_card(visit, axis)


def _readable(page: PageContext) -> Iterator[tuple[PageContext, WorkList]]:
    """Shows an error for each program that cannot be assessed, and returns the rest."""
    for program in page.programs:
        visit = replace(page, program_id=program.id)
        try:
            yield visit, work_in(page.context, program.id, visit.snapshot)
        except NpiError as error:
            show_error(error)


def _own_criteria(page: PageContext, own: WorkList) -> Iterator[Blocker]:
    """Those that name the viewer as owner, and are due but not met. An overdue one is listed already."""
    owned = {criterion_node(each.id) for each in page.program.criteria if each.owner == page.user}
    owned.difference_update(todo.node for todo in own.todos)
    for gate in page.assessment.evaluation.gates if owned else ():
        yield from (each for each in due_blockers(page.assessment, gate) if each.node in owned)


def _show_criterion(page: PageContext, blocker: Blocker) -> None:
    title = link(blocker.subject, node_url(page, page.assessment.schedule.task(blocker.node)))
    heading = Markup("<strong>{}</strong> {}").format(title, chip(blocker.state))
    with st.container(border=True):
        st.html(noted(heading, f"{page.program.title} · Criterion · {blocker.detail}"))


def _show_todo(page: PageContext, todo: Todo) -> None:
    """A sign-off or an exit is not given here, since its own page shows the evidence and the flags."""
    if todo.kind == "request":
        if len(page.programs) > 1:
            st.caption(md(page.program.title))
        requests = page.assessment.evaluation.requests
        show_requests(page, (each for each in requests if each.number == todo.number))
        return
    with st.container(border=True):
        words = Markup("<strong>{}</strong>").format(link(todo.text, _url(page, todo)))
        st.html(noted(words, page.program.title))
        if todo.kind == "condition" and todo.number:
            _show_closing(page, todo.number)


def _show_closing(page: PageContext, number: int) -> None:
    latest = latest_updates(updates_of(page.program, page.snapshot.entries))
    if update := latest.get(("condition", str(number))):
        st.caption(md(update_words(page.program.zone, update)))
    with st.form(widget_key(f"close-{page.program_id}/{number}"), border=False):
        reason = st.text_input("How it was met")
        if action_button("Close the condition"):
            record(page, lambda: close_condition(page.context, page.program_id, number, reason))


def _url(page: PageContext, todo: Todo) -> str:
    if todo.node:
        return node_url(page, page.assessment.schedule.task(todo.node))
    if todo.kind == "exit":
        return page.url("review", view="exit")
    place = {"gate": todo.phase, "group": todo.group}
    return page.url("sign-off", **{key: name for key, name in place.items() if name})
