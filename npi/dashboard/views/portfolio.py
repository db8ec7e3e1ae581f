"""Every program at a glance, and what waits for the viewer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import streamlit as st

from npi.dashboard.actions import show_error
from npi.dashboard.blocks import chip, link, next_step, noted, table
from npi.dashboard.headline import buffer_figure, current_fever
from npi.dashboard.visit import Visit
from npi.gating.todos import Todo
from npi.model.diagnostics import NpiError
from npi.model.wording import count
from npi.reports.words import forecast_words, gate_look, ttp_words
from npi.services.waiting import waiting_for


def show(visit: Visit) -> None:
    if not visit.programs:
        next_step(
            "There is no program here yet. Ask a TPM for a role in theirs, or", "start one.", "./set-up"
        )
        return
    visits = list(_readable(visit))
    table(
        ("Program", "Next gate", "Verdict", "Forecast", "Time to production", "Buffer used"),
        map(_row, visits),
    )
    st.subheader("Waiting for you", anchor=False)
    table(("Program", "What"), (row for each in visits for row in _waiting(each)), "Nothing waits for you.")


def _readable(visit: Visit) -> Iterator[Visit]:
    """A program that cannot be assessed is reported, and hides no other."""
    for program in visit.programs:
        to_program = replace(visit, program_id=program.id)
        try:
            _ = to_program.status
        except NpiError as error:
            show_error(error)
        else:
            yield to_program


def _row(visit: Visit) -> Sequence[object]:
    assessment, gate, buffer = visit.assessment, visit.next_gate, buffer_figure(current_fever(visit))
    return (
        link(visit.program.title, visit.url("overview")),
        gate.phase.name if gate.state != "exited" else "All have exited",
        noted(
            chip(gate_look(visit.assessment, gate.phase.id)),
            count(len(gate.blockers), "blocker") if gate.state == "blocked" else "",
        ),
        forecast_words(assessment, gate.phase.id),
        ttp_words(assessment),
        noted(buffer.value, buffer.note),
    )


def _waiting(visit: Visit) -> Iterator[Sequence[object]]:
    for todo in waiting_for(visit.context, visit.program_id, visit.status):
        yield visit.program.title, link(todo.text, _url(visit, todo))


def _url(visit: Visit, todo: Todo) -> str:
    if todo.kind == "request":
        return visit.url("review", view="requests")
    if todo.kind == "exit":
        return visit.url("review", view="exit")
    place = {"gate": todo.phase, "group": todo.group}
    return visit.url("sign-off", **{key: name for key, name in place.items() if name})
