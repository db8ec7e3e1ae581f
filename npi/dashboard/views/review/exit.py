"""Recording a gate's exit, and reopening one."""

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.actions import record, widget_key
from npi.dashboard.components import grids
from npi.dashboard.components.layout import banner, long_table
from npi.dashboard.components.task_lists import title_of
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.gating.gates.gates import Gate
from npi.model.formatting import pluralize
from npi.model.program.program import Phase
from npi.reports.text.status import gate_look, verdict_sentence
from npi.services.decisions.exits import exit_gate, reopen, unfinished_through


def show(page: PageContext) -> None:
    gate = query_params.gate(page)
    banner(gate_look(page.assessment, gate.phase.id), verdict_sentence(page.assessment, gate.phase.id))
    if gate.state == "exited":
        _show_exited(page, gate)
        return
    if gate.blockers:
        grids.blockers(page, gate)
    _show_unfinished(page, gate.phase)
    with st.form(widget_key(f"exit-{gate.phase.id}"), border=False, enter_to_submit=False):
        reason = st.text_input("Note for the ledger")
        words = md(f"Record the {gate.phase.name} exit")
        pressed = st.form_submit_button(words, type="primary", disabled=gate.state != "ready")
    if pressed:
        record(page, lambda: exit_gate(page.context, page.program_id, gate.phase.id, reason))


def _show_unfinished(page: PageContext, phase: Phase) -> None:
    program = page.program
    if left := page.cached(
        ("unfinished through", phase.id), lambda: unfinished_through(program, phase), depends_on="schedule"
    ):
        whither = "" if phase == program.phases[-1] else " to the next gate"
        st.caption(
            f"An exit now would carry {pluralize(len(left), 'unfinished task')} over{whither}, by name."
        )


def _show_exited(page: PageContext, gate: Gate) -> None:
    if gate.exit is None:
        st.caption("It closed before the program was loaded, and so was declared, not judged.")
        return
    st.caption(md(f"Recorded by {gate.exit.by}, {page.when(gate.exit.time)}."))
    if gate.carried_over:
        st.subheader("Carried over", anchor=False)
        long_table(("Id", "Task"), ((name, title_of(page, name)) for name in gate.carried_over))
    with st.expander("Reopen this gate"), st.form(widget_key(f"reopen-{gate.phase.id}"), border=False):
        reason = st.text_input("Why")
        if st.form_submit_button("Reopen"):
            record(page, lambda: reopen(page.context, page.program_id, gate.phase.id, reason))
