"""Every program at a glance, and what waits for the viewer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import streamlit as st

from npi.dashboard.actions import show_error
from npi.dashboard.components.grids import node_url
from npi.dashboard.components.headline import buffer_figure, current_fever
from npi.dashboard.components.layout import chip, link, next_step, noted, table
from npi.dashboard.context import PageContext
from npi.dashboard.views import supplier
from npi.gating.gates.inbox import Todo
from npi.model.diagnostics import NpiError
from npi.model.formatting import pluralize
from npi.readiness.outlook import due_blockers
from npi.reports.text.status import forecast_words, gate_look, ttp_words
from npi.services.decisions.inbox import waiting_for
from npi.services.state.transaction import supplied_programs


def show(page: PageContext) -> None:
    if not page.programs:
        next_step(
            "There is no program here yet. Ask a TPM for a role in theirs, or", "start one.", "./set-up"
        )
        return
    visits = list(_readable(page))
    table(
        ("Program", "Next gate", "Outlook", "Forecast", "Time to production", "Buffer used"),
        map(_row, visits),
    )
    st.subheader("Waiting for you", anchor=False)
    table(("Program", "What"), (row for each in visits for row in _waiting(each)), "Nothing waits for you.")
    if supplied := supplied_programs(page.context):
        st.subheader(supplier.TITLE, anchor=False)
        supplier.show_rows(page, supplied)


def _readable(page: PageContext) -> Iterator[PageContext]:
    """Shows an error for each program that cannot be assessed, and returns the rest."""
    for program in page.programs:
        to_program = replace(page, program_id=program.id)
        try:
            _ = to_program.snapshot
        except NpiError as error:
            show_error(error)
        else:
            yield to_program


def _row(page: PageContext) -> Sequence[object]:
    assessment, gate, buffer = page.assessment, page.next_gate, buffer_figure(current_fever(page))
    due = due_blockers(assessment, gate)
    blockers = {
        "blocked": pluralize(len(due), "blocker") if due else "",
        "awaiting_signoff": "Awaiting sign-off",
    }.get(gate.state)
    return (
        link(page.program.title, page.url("overview")),
        gate.phase.name if gate.state != "exited" else "All have exited",
        noted(
            chip(gate_look(page.assessment, gate.phase.id)),
            " · ".join(filter(None, (blockers, page.verdicts_note))),
        ),
        forecast_words(assessment, gate.phase.id),
        ttp_words(assessment),
        noted(buffer.value, buffer.note),
    )


def _waiting(page: PageContext) -> Iterator[Sequence[object]]:
    for todo in waiting_for(page.context, page.program_id, page.snapshot):
        yield page.program.title, link(todo.text, _url(page, todo))


def _url(page: PageContext, todo: Todo) -> str:
    if todo.kind == "request":
        return page.url("review", view="requests")
    if todo.kind == "overdue":
        node = page.assessment.schedule.task(todo.node) if todo.node else None
        if node and not node.is_task:
            return node_url(page, node)
        if node and node.kind == "delivery":
            return page.url("bugs-and-risks", view="deliveries", delivery=node.id)
        return page.url("plan", columns="progress", show="due", task=todo.node or "")
    if todo.kind == "exit":
        return page.url("review", view="exit")
    place = {"gate": todo.phase, "group": todo.group}
    return page.url("sign-off", **{key: name for key, name in place.items() if name})
