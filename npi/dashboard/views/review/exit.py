"""Recording a gate's exit, and reopening one."""

import streamlit as st

from npi.dashboard import address, grids
from npi.dashboard.actions import fresh, record
from npi.dashboard.blocks import banner, long_table
from npi.dashboard.task_lists import title_of
from npi.dashboard.text import md
from npi.dashboard.visit import Visit
from npi.gating.gates import Gate
from npi.model.program import Phase
from npi.model.wording import count
from npi.reports.words import gate_look, verdict_sentence
from npi.services.exits import exit_gate, reopen, unfinished_through


def show(visit: Visit) -> None:
    gate = address.gate(visit)
    banner(gate_look(visit.assessment, gate.phase.id), verdict_sentence(visit.assessment, gate.phase.id))
    if gate.state == "exited":
        _show_exited(visit, gate)
        return
    if gate.blockers:
        grids.blockers(visit, gate)
    _show_unfinished(visit, gate.phase)
    with st.form(fresh(f"exit-{gate.phase.id}"), border=False, enter_to_submit=False):
        reason = st.text_input("Note for the ledger")
        words = md(f"Record the {gate.phase.name} exit")
        pressed = st.form_submit_button(words, type="primary", disabled=gate.state != "ready")
    if pressed:
        record(visit, lambda: exit_gate(visit.context, visit.program_id, gate.phase.id, reason))


def _show_unfinished(visit: Visit, phase: Phase) -> None:
    program = visit.program
    if left := visit.per_plan(("unfinished through", phase.id), lambda: unfinished_through(program, phase)):
        whither = "" if phase == program.phases[-1] else " to the next gate"
        st.caption(f"An exit now would carry {count(len(left), 'unfinished task')} over{whither}, by name.")


def _show_exited(visit: Visit, gate: Gate) -> None:
    if gate.exit is None:
        st.caption("It closed before the program was loaded, and so was declared, not judged.")
        return
    st.caption(md(f"Recorded by {gate.exit.by}, {visit.when(gate.exit.time)}."))
    if gate.carried_over:
        st.subheader("Carried over", anchor=False)
        long_table(("Id", "Task"), ((name, title_of(visit, name)) for name in gate.carried_over))
    with st.expander("Reopen this gate"), st.form(fresh(f"reopen-{gate.phase.id}"), border=False):
        reason = st.text_input("Why")
        if st.form_submit_button("Reopen"):
            record(visit, lambda: reopen(visit.context, visit.program_id, gate.phase.id, reason))
