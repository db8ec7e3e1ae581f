"""Approving, vetoing, lifting, delegating and closing conditions."""

from datetime import timedelta
from functools import partial

import pandas as pd
import streamlit as st

from npi.dashboard.actions import fresh, record
from npi.dashboard.choices import several_of
from npi.dashboard.requests import revoke_button, show_requests
from npi.dashboard.task_lists import MOST_OFFERED, label
from npi.dashboard.text import md
from npi.dashboard.visit import Visit
from npi.gating.conditions import takes_conditions
from npi.gating.gates import Gate
from npi.gating.requests import confirmers
from npi.gating.signoffs import SignOff
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.duration import typed_length
from npi.model.program import ProductGroup
from npi.model.wording import day
from npi.services.approving import NewCondition, approve
from npi.services.conditions import close_condition
from npi.services.delegates import delegate
from npi.services.vetoes import lift, veto


def show(visit: Visit, gate: Gate, signoff: SignOff, may_decide: bool) -> None:
    group, program = signoff.group, visit.program
    requests = visit.assessment.standing.requests
    show_requests(visit, (each for each in requests if visit.user in confirmers(program, each)))
    _show_conditions(visit, group)
    if gate.state == "exited":
        st.caption(md(f"{gate.phase.name} has exited, so this decision is history."))
    elif not may_decide:
        st.caption(
            md(f"Only {', '.join(group.signers) or 'a signer'} or a delegate decides for {group.title}.")
        )
    else:
        first, decide = ("Lift the veto", _lift) if signoff.state == "vetoed" else ("Approve", _approve)
        approving, vetoing, delegating = st.tabs([first, "Veto", "Delegate"])
        with approving:
            decide(visit, gate, group)
        with vetoing:
            _veto(visit, gate, group)
        with delegating:
            _delegate(visit, gate, group)


def _approve(visit: Visit, gate: Gate, group: ProductGroup) -> None:
    key = fresh(f"approve-{gate.phase.id}-{group.id}")
    # The click belongs to the run that drew the page, which may have shown other verdicts than this one.
    seen = st.session_state.get(f"{key}-seen", visit.status.marks.token)
    st.session_state[f"{key}-seen"] = visit.status.marks.token
    with st.form(key, border=False, enter_to_submit=False):
        reason = st.text_input("Comment (optional)")
        typed = _conditions_table() if takes_conditions(visit.program, gate.phase) else pd.DataFrame()
        pressed = st.form_submit_button(md(f"Approve {gate.phase.name} for {group.title}"), type="primary")
    where = (visit.context, visit.program_id, gate.phase.id, group.id)
    if pressed:
        record(visit, lambda: approve(*where, reason, seen=seen, conditions=_conditions(typed)))


def _conditions_table() -> pd.DataFrame:
    types = {"Condition": "string", "Owner": "string", "Due": "datetime64[s]"}
    blank, due = pd.DataFrame(columns=list(types)).astype(types), st.column_config.DateColumn()
    with st.expander("With conditions, which block the next gate until you close them"):
        return st.data_editor(blank, num_rows="dynamic", column_config={"Due": due}, placeholder="")


def _conditions(typed: pd.DataFrame) -> list[NewCondition]:
    rows = typed.dropna(how="all")
    if rows.isna().to_numpy().any():
        raise InputError(
            Diagnostic("condition", "A condition is incomplete", "Give each its text, owner and due date.")
        )
    return [NewCondition(text, owner, pd.Timestamp(due).date()) for text, owner, due in rows.to_numpy()]


def _veto(visit: Visit, gate: Gate, group: ProductGroup) -> None:
    schedule = visit.assessment.schedule
    open_tasks = visit.per_plan(
        ("veto tasks", gate.phase.id),
        lambda: [task for task in visit.program.tasks if task.phase == gate.phase.id and not task.finished],
    )
    names = {task.id: label(task) for task in open_tasks[:MOST_OFFERED] if task.id in schedule.network.index}
    key = fresh(f"veto-{gate.phase.id}-{group.id}")
    with st.form(key, border=False, enter_to_submit=False):
        reason = st.text_input("Why you veto")
        lifts_when = st.text_input("What would lift it")
        with st.container(horizontal=True):
            hint = "With no estimate and no tasks, the gate's date becomes “no earlier than”."
            estimate = st.text_input("Time that will take", placeholder="5d", help=hint, width=200)
            tasks = several_of("Tasks that it waits for", names, f"{key}-tasks", accept_new_options=True)
        pressed = st.form_submit_button(md(f"Veto {gate.phase.name} for {group.title}"))
    where = (visit.context, visit.program_id, gate.phase.id, group.id)
    if pressed:
        record(
            visit, lambda: veto(*where, reason, typed_length(estimate), lifts_when=lifts_when, tasks=tasks)
        )


def _lift(visit: Visit, gate: Gate, group: ProductGroup) -> None:
    with st.form(fresh(f"lift-{gate.phase.id}-{group.id}"), border=False, enter_to_submit=False):
        reason = st.text_input("Why it no longer stands", help="Lifting is not approving.")
        pressed = st.form_submit_button("Lift our veto", type="primary")
    if pressed:
        record(visit, lambda: lift(visit.context, visit.program_id, gate.phase.id, group.id, reason))


def _delegate(visit: Visit, gate: Gate, group: ProductGroup) -> None:
    standing = visit.assessment.standing
    for each in standing.delegations:
        if each.terms.group == group.id:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"{each.terms.delegate} for {each.signer}, until {day(each.terms.last_day)}")
                revoke_button(visit, each.number, "End it")
    gates = {
        each.phase.id: each.phase.name for each in standing.gates if each.signoffs and each.state != "exited"
    }
    key = fresh(f"delegate-{gate.phase.id}-{group.id}")
    with st.form(key, border=False, enter_to_submit=False):
        with st.container(horizontal=True):
            person = st.text_input("Who decides for you").strip()
            phases = several_of("At these gates", gates, f"{key}-gates", [gate.phase.id])
            first = st.date_input("From", visit.today, key=f"{key}-from")
            last = st.date_input("Until", visit.today + timedelta(days=14), key=f"{key}-until")
        pressed = st.form_submit_button("Delegate")
    if pressed:
        record(
            visit, lambda: delegate(visit.context, visit.program_id, group.id, person, phases, last, first)
        )


def _show_conditions(visit: Visit, group: ProductGroup) -> None:
    for condition in visit.assessment.standing.conditions:
        if condition.terms.group == group.id and condition.closed is None:
            terms, number = condition.terms, condition.number
            with st.form(fresh(f"condition-{number}"), enter_to_submit=False):
                st.text(f"Open condition: {terms.text} ({terms.owner}, due {day(terms.due)})")
                reason = st.text_input("How it was met")
                if st.form_submit_button("Close the condition"):
                    record(visit, partial(close_condition, visit.context, visit.program_id, number, reason))
