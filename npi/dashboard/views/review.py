"""The Review page: packs, actions, comparisons, a gate's exit and the ledger."""

from datetime import timedelta

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.actions import action_button, record, show_error, widget_key
from npi.dashboard.components import grids
from npi.dashboard.components.confirmations import show_requests
from npi.dashboard.components.layout import banner, long_table, table
from npi.dashboard.components.slips import account_table, state_changes_table
from npi.dashboard.components.task_lists import title_of
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.dashboard.views.registers.actions import show_actions
from npi.dashboard.views.review_packs import show_packs
from npi.gating.gates.gates import Gate, unfinished_through
from npi.gating.gates.reviews import reviews_of
from npi.gating.ledger_text import describe
from npi.model.diagnostics import NpiError
from npi.model.formatting import format_date, pluralize
from npi.model.ledger.reviews import ReviewOrDate
from npi.model.program.program import Phase
from npi.readiness.diffs import Diff, states_of
from npi.reports.text.diffs import forecast_moves, move_sentence, work_sentence
from npi.reports.text.names import with_names
from npi.reports.text.status import gate_look, verdict_sentence
from npi.reports.text.weekly import weekly_status
from npi.services.admin.audit import audit
from npi.services.decisions.exits import exit_gate, reopen
from npi.services.figures.catalog import MoveFigure
from npi.services.reviews.diffs import compare, compare_snapshot, past_week_of

_MAX_CAUSES, _MAX_STATES = 25, 200


def show(page: PageContext) -> None:
    tabs = {
        "Packs": show_packs,
        "Actions": show_actions,
        "Compare": _show_comparison,
        "Exit": _show_exit,
        "Requests": _show_open_requests,
        "Ledger": _show_ledger,
    }
    query_params.tabs(page, tabs)


def _show_comparison(page: PageContext) -> None:
    with st.container(horizontal=True):
        phase, (since, until) = query_params.gate(page).phase.id, _period(page)
    try:
        with st.spinner("Comparing…"):  # not cached: a diff holds two whole plans
            _show_diff(page, _compared(page, phase, since, until))
    except NpiError as error:
        show_error(error)
    st.subheader("Weekly status", anchor=False)
    st.caption("The past seven days, in Markdown, to paste into a chat.")
    weekly = page.cached(
        ("weekly", phase),
        lambda: weekly_status(past_week_of(page.context, page.snapshot, phase)),
        depends_on=("schedule", "evidence", "ledger"),
    )
    st.code(weekly, language=None, wrap_lines=True)


def _compared(page: PageContext, phase_id: str, since: ReviewOrDate, until: int | None) -> Diff:
    if until is None:  # the shared status spares judging the present again
        return compare_snapshot(page.context, page.snapshot, phase_id, since)
    return compare(page.context, page.program_id, phase_id, since, until)


def _period(page: PageContext) -> tuple[ReviewOrDate, int | None]:
    reviews = {
        str(each.terms.number): f"Review {each.terms.number}, {format_date(page.local(each.terms.moment))}"
        for each in reversed(reviews_of(page.snapshot.entries))
    }
    start = query_params.select("From", "since", reviews | {"date": "A date"})
    since = (
        query_params.day("Date", "date", page.today - timedelta(days=7)) if start == "date" else int(start)
    )
    end = query_params.select("To", "until", {"now": "Now"} | reviews)
    return since, None if end == "now" else int(end)


def _show_diff(page: PageContext, diff: Diff) -> None:
    st.markdown(f"**{md(move_sentence(diff))}** {md(work_sentence(diff))}")
    if diff.account:
        account_table(page, MoveFigure.of(diff.account), _MAX_CAUSES)
    st.subheader("Forecasts", anchor=False)
    table(("Gate", "Was", "Is"), forecast_moves(diff))
    st.subheader("Changes of state", anchor=False)
    before, after = states_of(diff.before.assessment), states_of(diff.after.assessment)
    state_changes_table(page, before, after, diff.phase.id, _MAX_STATES)
    st.subheader("Changes to the bar or the signers", anchor=False)
    rows = [
        (
            page.when(each.entry.time),
            with_names(page.program, each.change.text),
            "Loosens" if each.change.loosens else "",
        )
        for each in diff.changes
    ]
    table(("When", "Change", "Effect"), rows, "None.")
    if changes := diff.risk_changes:
        st.subheader("Changes to the risks", anchor=False)
        long_table(("Change",), ((text,) for text in changes))


def _show_exit(page: PageContext) -> None:
    gate = query_params.gate(page)
    banner(gate_look(page.assessment, gate.phase.id), verdict_sentence(page.assessment, gate.phase.id))
    if gate.state == "exited":
        _show_exited(page, gate)
        return
    if gate.blockers:
        grids.blockers(page, gate)
    grids.flags(page, gate)
    _show_unfinished(page, gate.phase)
    if not page.is_tpm:
        st.caption("A TPM records the exit.")
        return
    with st.form(widget_key(f"exit-{gate.phase.id}"), border=False, enter_to_submit=False):
        reason = st.text_input("Note for the ledger")
        words = f"Record the {gate.phase.name} exit"
        pressed = action_button(words, type="primary", disabled=gate.state != "ready")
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
    if not page.is_tpm:
        return
    with st.expander("Reopen this gate"), st.form(widget_key(f"reopen-{gate.phase.id}"), border=False):
        reason = st.text_input("Why")
        if action_button("Reopen"):
            record(page, lambda: reopen(page.context, page.program_id, gate.phase.id, reason))


def _show_ledger(page: PageContext) -> None:
    entries = page.snapshot.entries[::-1]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        known = st.text_input("A review pack's hash, to check against (optional)", width=420).strip()
        pressed = st.button("Verify the ledger")
        shown = query_params.window(len(entries), 50)
    if pressed:
        found = audit(page.context, page.program_id, known or None)
        if found.fault:
            st.error(md(found.fault.text))
        else:
            matched = f" The hash is that of entry {found.matched}." if found.matched else ""
            st.success(f"All {pluralize(found.entries, 'entry', 'entries')} are intact.{matched}")
    rows = [(e.number, page.when(e.time), describe(e, page.program), e.actor.via) for e in entries[shown]]
    table(("Entry", "When", "What", "Through"), rows)
    st.caption("Newest hash")
    st.code(entries[0].hash, language=None, wrap_lines=True)


def _show_open_requests(page: PageContext) -> None:
    requests = page.assessment.evaluation.requests
    show_requests(page, requests)
    if not requests:
        st.caption("No waiver, withdrawal or guarded change waits for a second person.")
