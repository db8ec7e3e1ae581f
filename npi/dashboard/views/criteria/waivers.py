"""Waiving, attesting and carrying evidence forward."""

from collections.abc import Iterable
from datetime import timedelta

import streamlit as st

from npi.dashboard.actions import action_button, record, widget_key
from npi.dashboard.components.confirmations import revoke_button, show_requests
from npi.dashboard.components.inputs import filled_in
from npi.dashboard.components.layout import link, table
from npi.dashboard.components.restating import restate_form
from npi.dashboard.context import PageContext
from npi.gating.rules.attested import Attested
from npi.gating.signoff.requests import criterion_owners, signers_of
from npi.gating.verdicts.evaluator import unrevoked_on_criteria
from npi.gating.verdicts.waivers import Waiver, covers_text, last_day
from npi.model.ledger import events
from npi.model.nodes.bug import dating_bugs
from npi.model.plan.graph_ids import criterion_node
from npi.model.program.criteria import Criterion
from npi.services.decisions.evidence import attest, carry_forward
from npi.services.decisions.waivers import request_waiver

_REVOCABLE: dict[type[events.CriterionEvent], str] = {
    events.Attested: "the attestation",
    events.CarriedForward: "the carrying forward",
}


def waivers_table(page: PageContext, waivers: Iterable[Waiver]) -> None:
    titles = {criterion.id: criterion.title for criterion in page.program.criteria}
    rows = [
        (
            link(
                titles.get(each.terms.criterion, each.terms.criterion),
                page.url("criteria", criterion=each.terms.criterion),
            ),
            each.state.title(),
            each.covers,
            each.terms.reason,
            last_day(page.program, each.terms),
            each.requester,
            each.approver,
        )
        for each in waivers
    ]
    headers = ("Criterion", "State", "Covers", "Why", "Until", "Asked by", "Approved by")
    table(headers, rows, "There is no waiver.")


def show_all(page: PageContext) -> None:
    evaluation = page.assessment.evaluation
    show_requests(
        page, (each for each in evaluation.requests if isinstance(each.entry.event, events.WaiverRequested))
    )
    waivers_table(page, reversed(evaluation.waivers))
    st.caption("To ask for a waiver, open the criterion under Verdicts.")


def show_actions(page: PageContext, criterion: Criterion) -> None:
    evaluation = page.assessment.evaluation
    verdict = evaluation.verdicts[criterion.id]
    own = [waiver for waiver in evaluation.waivers if waiver.terms.criterion == criterion.id]
    if own:
        waivers_table(page, own)
    show_requests(
        page, (each for each in evaluation.requests if each.number in {waiver.number for waiver in own})
    )
    program, owners = page.program, criterion_owners(page.program, criterion)
    carriers = signers_of(program, criterion.group) if criterion.group else owners
    with st.container(horizontal=True):
        if isinstance(criterion.rule, Attested) and page.user in criterion.rule.attesters(program, criterion):
            _attest(page, criterion, criterion.rule)
        if not verdict.satisfied and page.user in owners:
            _request(page, criterion)
        if (
            verdict.needs_rework
            and not dating_bugs(verdict)
            and page.user in owners
            and evaluation.gate(criterion.phase).state != "exited"
        ):
            with st.popover("Restate the rework"):
                restate_form(page, criterion_node(criterion.id))
        if verdict.state == "stale" and page.user in carriers:
            _carry_forward(page, criterion)
        for waiver in own:
            if waiver.state == "live":
                revoke_button(page, waiver.number, f"Revoke waiver {waiver.number}")
        _revoke_the_last(page, criterion)


def _revoke_the_last(page: PageContext, criterion: Criterion) -> None:
    entries = unrevoked_on_criteria(page.snapshot.entries)
    for kind, words in _REVOCABLE.items():
        if own := [
            entry for entry, event in events.events_of(entries, kind) if event.criterion == criterion.id
        ]:
            revoke_button(page, own[-1].number, f"Revoke {words} of {page.when(own[-1].time)}")


def _request(page: PageContext, criterion: Criterion) -> None:
    with st.popover("Ask for a waiver"), st.form(widget_key(f"waive-{criterion.id}"), border=False):
        verdict, nodes, bugs = page.assessment.evaluation.verdicts[criterion.id], "", []
        if faults := verdict.faults:
            st.text(f"It covers: {covers_text(faults, None)}")
        elif verdict.bugs:
            bugs = st.multiselect("The bugs to waive", [bug.id for bug in verdict.bugs])
        reason = st.text_input("Why it can be waived")
        until = st.date_input(
            "Until", page.today + timedelta(days=14), key=widget_key(f"until-{criterion.id}")
        )
        if criterion.rule.kind != "open_bugs":
            nodes = st.text_input("Nodes", placeholder="Those failing or silent now").strip()
        limit = ""
        if any(fault.value is not None for fault in faults):
            limit = st.text_input(
                "Limit", placeholder="The worst value to cover; by default, the present one"
            ).strip()
        if action_button("Ask") and (faults or filled_in({"The bugs to waive": "".join(bugs)})):
            terms = criterion.id, reason, until, nodes or None, limit or None, bugs
            record(page, lambda: request_waiver(page.context, page.program_id, *terms))


def _attest(page: PageContext, criterion: Criterion, rule: Attested) -> None:
    with st.popover("Attest"), st.form(widget_key(f"attest-{criterion.id}"), border=False):
        st.text(rule.statement or criterion.title)
        holds = st.radio(
            "Finding", [True, False], format_func=lambda yes: "It holds" if yes else "It does not hold"
        )
        proof, note = st.text_input("Link to the proof"), st.text_input("Note")
        if action_button("Record it"):
            record(
                page, lambda: attest(page.context, page.program_id, criterion.id, proof, note, holds=holds)
            )


def _carry_forward(page: PageContext, criterion: Criterion) -> None:
    with st.popover("Carry evidence forward"), st.form(widget_key(f"carry-{criterion.id}"), border=False):
        reason = st.text_input("Why the earlier build's results still hold")
        if action_button("Carry them forward"):
            record(page, lambda: carry_forward(page.context, page.program_id, criterion.id, reason))
