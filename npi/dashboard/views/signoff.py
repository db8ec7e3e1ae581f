"""The Sign-off page: a product group's workloads against its bar, and its decision."""

from datetime import timedelta
from functools import partial

import pandas as pd
import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.actions import action_button, record, widget_key
from npi.dashboard.components.confirmations import revoke_button, show_requests
from npi.dashboard.components.grids import flags
from npi.dashboard.components.inputs import pairs_text, several_of
from npi.dashboard.components.layout import banner, next_step, table
from npi.dashboard.components.restating import restate_form
from npi.dashboard.components.task_lists import MAX_OFFERED
from npi.dashboard.components.verdicts import criteria_table, trends_of
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.dashboard.views.criteria.waivers import waivers_table
from npi.gating.gates.gates import Gate
from npi.gating.ledger_text import describe, is_bookkeeping
from npi.gating.signoff.approvals import criteria_before
from npi.gating.signoff.conditions import takes_conditions
from npi.gating.signoff.requests import confirmers
from npi.gating.signoff.signoffs import SignOff
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.formatting import format_date, pluralize, truncated_list
from npi.model.ledger.events import Vetoed, events_of
from npi.model.plan.duration import typed_length
from npi.model.plan.graph_ids import veto_node
from npi.model.program.program import ProductGroup
from npi.services.decisions.approvals import NewCondition, approve, close_condition
from npi.services.decisions.delegations import delegate, delegate_warning
from npi.services.decisions.inbox import groups_of
from npi.services.decisions.vetoes import lift, veto
from npi.services.reviews.ledger import ledger

_MAX_CHANGES = 15


def show(page: PageContext) -> None:
    evaluation = page.assessment.evaluation
    gates = {gate.phase.id: gate for gate in evaluation.gates if gate.signoffs}
    if not gates:
        next_step("No gate asks a product group to sign.", "Add product groups.", page.set_up_url("groups"))
        return
    coming = next((name for name, gate in gates.items() if gate.state != "exited"), list(gates)[-1])
    with st.container(horizontal=True):
        gate = gates[
            query_params.select(
                "Gate", "gate", {name: each.phase.name for name, each in gates.items()}, coming
            )
        ]
        groups = {signoff.group.id: signoff.group.title for signoff in gate.signoffs}
        decided = groups_of(page.context, page.program_id, gate.phase.id, page.snapshot)
        mine = [name for name in decided if name in groups]
        signoff = gate.signoff(query_params.select("Product group", "group", groups, next(iter(mine), None)))
    _show_state(page, gate, signoff)
    _show_decisions(page, gate, signoff, may_decide=signoff.group.id in mine)
    _show_evidence(page, gate, signoff)


def _show_state(page: PageContext, gate: Gate, signoff: SignOff) -> None:
    group, phase, decision = signoff.group.title, gate.phase.name, signoff.decision
    sentence = {
        "pending": f"{group} has not decided on {phase}.",
        "approved": f"{group} has approved {phase}.",
        "stale": f"{group} must approve {phase} again: {signoff.reason}",
        "vetoed": f"{group} has {len(signoff.vetoes)} vetoes on {phase}."
        if len(signoff.vetoes) > 1
        else f"{group} has vetoed {phase}: {signoff.reason}",
    }[signoff.state]
    notes = []
    for entry, raised in events_of(signoff.veto_entries, Vetoed):
        reason = f": {raised.reason}" if len(signoff.vetoes) > 1 else ""
        notes.append(f"By {entry.by}, {page.when(entry.time)}{reason}")
        notes += [f"It lifts when: {raised.lifts_when}"] if raised.lifts_when else []
    if decision and signoff.state in ("approved", "stale"):
        notes.append(f"By {decision.by}, {page.when(decision.time)}")
    before = criteria_before(page.program, gate.phase.id, signoff.group.id)
    if gate.state != "exited":
        unmet = _unmet(page, gate, signoff.group)
        signed_for = pluralize(len(before), "criterion", "criteria")
        notes.append(f"Met or waived: {len(before) - len(unmet)} of the {signed_for} that it signs for.")
        if unmet and signoff.state != "approved":
            notes.append(f"An approval must wait for: {truncated_list(unmet)}.")
    banner(signoff.state, sentence, notes)


def _unmet(page: PageContext, gate: Gate, group: ProductGroup) -> list[str]:
    verdicts = page.assessment.evaluation.verdicts
    before = criteria_before(page.program, gate.phase.id, group.id)
    return [each.title for each in before if not verdicts[each.id].satisfied]


def _show_evidence(page: PageContext, gate: Gate, signoff: SignOff) -> None:
    group, evaluation = signoff.group, page.assessment.evaluation
    before = criteria_before(page.program, gate.phase.id, group.id)
    st.subheader(md(f"{group.title}: its workloads against its bar"), anchor=False)
    facts = {
        "Workloads": ", ".join(group.workloads),
        "Production stack": group.stack,
        "Build": pairs_text(evaluation.builds.at(page.snapshot.watermark.moment)),
    }
    st.caption(md(" · ".join(f"{name}: {value}" for name, value in facts.items() if value)))
    trends = trends_of(page, gate.phase.id, awaited=False)
    criteria_table(
        page, (each for each in before if each.group), trends, "The group has no criterion of its own here."
    )
    ids = {criterion.id for criterion in before}
    if waivers := [
        each for each in evaluation.waivers if each.terms.criterion in ids and each.state == "live"
    ]:
        st.subheader("Waivers that an approval accepts", anchor=False)
        with st.container(key="accepted-waivers"):
            waivers_table(page, waivers)
    st.subheader("Shared criteria", anchor=False)
    criteria_table(page, (each for each in before if not each.group), trends, "This gate has none.")
    _show_changes(page, signoff)


def _show_changes(page: PageContext, signoff: SignOff) -> None:
    since = signoff.decision.number if signoff.decision else 0
    st.subheader(
        "What changed since the group's last decision" if since else "What has happened", anchor=False
    )
    group_id = signoff.group.id
    lines = page.cached(
        ("changes", group_id, since),
        lambda: [
            line
            for line in ledger(page.context, page.program_id, since, group_id)
            if not is_bookkeeping(line.entry)
        ],
        depends_on="ledger",
    )
    rows = [
        (page.when(line.entry.time), describe(line.entry, page.program, plain=True))
        for line in reversed(lines[-_MAX_CHANGES:])
    ]
    table(("When", "What"), rows, "Nothing in the ledger bears on it.")
    if len(lines) > _MAX_CHANGES:
        st.caption(f"The ledger, on the Review page, has the {len(lines) - _MAX_CHANGES:,} earlier entries.")


def _show_decisions(page: PageContext, gate: Gate, signoff: SignOff, may_decide: bool) -> None:
    group, program = signoff.group, page.program
    requests = page.assessment.evaluation.requests
    show_requests(page, (each for each in requests if page.user in confirmers(program, each)))
    _show_conditions(page, group)
    flags(page, gate)
    if gate.state == "exited":
        st.caption(md(f"{gate.phase.name} has exited, so this decision is history."))
    elif not may_decide:
        st.caption(
            md(f"Only {', '.join(group.signers) or 'a signer'} or a delegate decides for {group.title}.")
        )
    else:
        is_signer = page.user in group.signers
        tabs = {} if signoff.state == "vetoed" else {"Approve": _approve}
        if any(is_signer or each.actor.name == page.user for each in signoff.veto_entries):
            tabs["Lift the veto"] = _lift
        if signoff.state == "vetoed":
            tabs["Restate its time"] = _restate
        tabs |= {"Veto": _veto, "Delegate": _delegate}
        for tab, decide in zip(st.tabs(list(tabs)), tabs.values(), strict=True):
            with tab:
                decide(page, gate, group)


def _seen(page: PageContext, key: str) -> str:
    """The click belongs to the run that drew the page, which may have shown another status than this one."""
    seen: str = st.session_state.get(f"{key}-seen", page.snapshot.watermark.token)
    st.session_state[f"{key}-seen"] = page.snapshot.watermark.token
    return seen


def _approve(page: PageContext, gate: Gate, group: ProductGroup) -> None:
    key = widget_key(f"approve-{gate.phase.id}-{group.id}")
    seen, waits = _seen(page, key), bool(_unmet(page, gate, group))
    # A click on a page that still offered it must be told what has changed.
    disabled = waits and st.session_state.get(f"{key}-waits", True)
    st.session_state[f"{key}-waits"] = waits
    with st.form(key, border=False, enter_to_submit=False):
        reason = st.text_input("Comment (optional)")
        typed = _conditions_table() if takes_conditions(page.program, gate.phase) else pd.DataFrame()
        pressed = action_button(
            f"Approve {gate.phase.name} for {group.title}", type="primary", disabled=disabled
        )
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
    names = {task.id: task.title for task in open_tasks[:MAX_OFFERED] if task.id in schedule.network.index}
    key = widget_key(f"veto-{gate.phase.id}-{group.id}")
    with st.form(key, border=False, enter_to_submit=False):
        reason = st.text_input("Why you veto")
        lifts_when = st.text_input("What would lift it")
        with st.container(horizontal=True):
            hint = "With no estimate and no tasks, the gate's date becomes “no earlier than”."
            estimate = st.text_input("Time that will take", placeholder="5d", help=hint, width=200)
            tasks = several_of("Tasks that it waits for", names, f"{key}-tasks", accept_new_options=True)
        pressed = action_button(f"Veto {gate.phase.name} for {group.title}")
    where = (page.context, page.program_id, gate.phase.id, group.id)
    if pressed:
        record(page, lambda: veto(*where, reason, typed_length(estimate), lifts_when=lifts_when, tasks=tasks))


def _lift(page: PageContext, gate: Gate, group: ProductGroup) -> None:
    key = widget_key(f"lift-{gate.phase.id}-{group.id}")
    seen = _seen(page, key)
    with st.form(key, border=False, enter_to_submit=False):
        reason = st.text_input("Why it no longer stands", help="Lifting is not approving.")
        pressed = action_button("Lift our veto", type="primary")
    if pressed:
        record(page, lambda: lift(page.context, page.program_id, gate.phase.id, group.id, reason, seen=seen))


def _restate(page: PageContext, gate: Gate, group: ProductGroup) -> None:
    restate_form(page, veto_node(group.id, gate.phase.id))


def _delegate(page: PageContext, gate: Gate, group: ProductGroup) -> None:
    evaluation = page.assessment.evaluation
    for each in evaluation.delegations:
        if each.terms.group == group.id:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"{each.terms.delegate} for {each.signer}, until {format_date(each.terms.last_day)}")
                revoke_button(page, each.number, "End it")
    if page.user not in group.signers:
        st.caption("A delegate cannot delegate.")
        return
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
        pressed = action_button("Delegate")
    if pressed:
        where = (page.context, page.program_id)
        record(
            page,
            partial(delegate, *where, group.id, person, phases, last, first),
            partial(delegate_warning, *where, person),
        )


def _show_conditions(page: PageContext, group: ProductGroup) -> None:
    for condition in page.assessment.evaluation.conditions:
        if condition.terms.group == group.id and condition.closed is None:
            terms, number = condition.terms, condition.number
            words = f"Open condition: {terms.text} ({terms.owner}, due {format_date(terms.due)})"
            blocked = (
                gate.phase.id for gate in page.assessment.evaluation.gates if condition in gate.conditions
            )
            if not any(
                group.id in groups_of(page.context, page.program_id, phase, page.snapshot)
                for phase in (terms.phase, *blocked)
            ):
                st.text(f"{words}. A signer of {group.title} closes it.")
                continue
            with st.form(widget_key(f"condition-{number}"), enter_to_submit=False):
                st.text(words)
                reason = st.text_input("How it was met")
                if action_button("Close the condition"):
                    record(page, partial(close_condition, page.context, page.program_id, number, reason))
