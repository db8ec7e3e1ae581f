"""Approving, vetoing, lifting, delegating and closing conditions."""

from datetime import timedelta
from functools import partial

import pandas as pd
import streamlit as st

from npi.dashboard.actions import record, widget_key
from npi.dashboard.components.choices import several_of
from npi.dashboard.components.confirmations import revoke_button, show_requests
from npi.dashboard.components.task_lists import MAX_OFFERED, label
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.gating.gates.gates import Gate
from npi.gating.signoff.conditions import takes_conditions
from npi.gating.signoff.requests import confirmers
from npi.gating.signoff.signoffs import SignOff
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.formatting import format_date
from npi.model.plan.duration import typed_length
from npi.model.program.program import ProductGroup
from npi.services.decisions.approvals import NewCondition, approve, close_condition
from npi.services.decisions.delegations import delegate
from npi.services.decisions.vetoes import lift, veto


def show(page: PageContext, gate: Gate, signoff: SignOff, may_decide: bool) -> None:
    group, program = signoff.group, page.program
    requests = page.assessment.evaluation.requests
    show_requests(page, (each for each in requests if page.user in confirmers(program, each)))
    _show_conditions(page, group)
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
            decide(page, gate, group)
        with vetoing:
            _veto(page, gate, group)
        with delegating:
            _delegate(page, gate, group)


def _approve(page: PageContext, gate: Gate, group: ProductGroup) -> None:
    key = widget_key(f"approve-{gate.phase.id}-{group.id}")
    # The click belongs to the run that drew the page, which may have shown other verdicts than this one.
    seen = st.session_state.get(f"{key}-seen", page.snapshot.watermark.token)
    st.session_state[f"{key}-seen"] = page.snapshot.watermark.token
    with st.form(key, border=False, enter_to_submit=False):
        reason = st.text_input("Comment (optional)")
        typed = _conditions_table() if takes_conditions(page.program, gate.phase) else pd.DataFrame()
        pressed = st.form_submit_button(md(f"Approve {gate.phase.name} for {group.title}"), type="primary")
    where = (page.context, page.program_id, gate.phase.id, group.id)
    if pressed:
        record(page, lambda: approve(*where, reason, seen=seen, conditions=_conditions(typed)))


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


def _veto(page: PageContext, gate: Gate, group: ProductGroup) -> None:
    schedule = page.assessment.schedule
    open_tasks = page.cached(
        ("veto tasks", gate.phase.id),
        lambda: [task for task in page.program.tasks if task.phase == gate.phase.id and not task.finished],
        depends_on="schedule",
    )
    names = {task.id: label(task) for task in open_tasks[:MAX_OFFERED] if task.id in schedule.network.index}
    key = widget_key(f"veto-{gate.phase.id}-{group.id}")
    with st.form(key, border=False, enter_to_submit=False):
        reason = st.text_input("Why you veto")
        lifts_when = st.text_input("What would lift it")
        with st.container(horizontal=True):
            hint = "With no estimate and no tasks, the gate's date becomes “no earlier than”."
            estimate = st.text_input("Time that will take", placeholder="5d", help=hint, width=200)
            tasks = several_of("Tasks that it waits for", names, f"{key}-tasks", accept_new_options=True)
        pressed = st.form_submit_button(md(f"Veto {gate.phase.name} for {group.title}"))
    where = (page.context, page.program_id, gate.phase.id, group.id)
    if pressed:
        record(page, lambda: veto(*where, reason, typed_length(estimate), lifts_when=lifts_when, tasks=tasks))


def _lift(page: PageContext, gate: Gate, group: ProductGroup) -> None:
    with st.form(widget_key(f"lift-{gate.phase.id}-{group.id}"), border=False, enter_to_submit=False):
        reason = st.text_input("Why it no longer stands", help="Lifting is not approving.")
        pressed = st.form_submit_button("Lift our veto", type="primary")
    if pressed:
        record(page, lambda: lift(page.context, page.program_id, gate.phase.id, group.id, reason))


def _delegate(page: PageContext, gate: Gate, group: ProductGroup) -> None:
    evaluation = page.assessment.evaluation
    for each in evaluation.delegations:
        if each.terms.group == group.id:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"{each.terms.delegate} for {each.signer}, until {format_date(each.terms.last_day)}")
                revoke_button(page, each.number, "End it")
    gates = {
        each.phase.id: each.phase.name
        for each in evaluation.gates
        if each.signoffs and each.state != "exited"
    }
    key = widget_key(f"delegate-{gate.phase.id}-{group.id}")
    with st.form(key, border=False, enter_to_submit=False):
        with st.container(horizontal=True):
            person = st.text_input("Who decides for you").strip()
            phases = several_of("At these gates", gates, f"{key}-gates", [gate.phase.id])
            first = st.date_input("From", page.today, key=f"{key}-from")
            last = st.date_input("Until", page.today + timedelta(days=14), key=f"{key}-until")
        pressed = st.form_submit_button("Delegate")
    if pressed:
        record(page, lambda: delegate(page.context, page.program_id, group.id, person, phases, last, first))


def _show_conditions(page: PageContext, group: ProductGroup) -> None:
    for condition in page.assessment.evaluation.conditions:
        if condition.terms.group == group.id and condition.closed is None:
            terms, number = condition.terms, condition.number
            with st.form(widget_key(f"condition-{number}"), enter_to_submit=False):
                st.text(f"Open condition: {terms.text} ({terms.owner}, due {format_date(terms.due)})")
                reason = st.text_input("How it was met")
                if st.form_submit_button("Close the condition"):
                    record(page, partial(close_condition, page.context, page.program_id, number, reason))
