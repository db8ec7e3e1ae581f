"""Waiving, attesting and carrying evidence forward."""

from collections.abc import Iterable
from datetime import timedelta

import streamlit as st

from npi.dashboard.actions import fresh, record
from npi.dashboard.blocks import link, table
from npi.dashboard.requests import revoke_button, show_requests
from npi.dashboard.visit import Visit
from npi.gating.judge import unrevoked_on_criteria
from npi.gating.waivers import Waiver, last_day
from npi.model import acts
from npi.model.criteria import Criterion
from npi.model.rules import Attested
from npi.services.evidence_acts import attest, carry_forward
from npi.services.waivers import request_waiver

_REVOCABLE: dict[type[acts.CriterionAct], str] = {
    acts.Attested: "the attestation",
    acts.CarriedForward: "the carrying forward",
}


def waivers_table(visit: Visit, waivers: Iterable[Waiver]) -> None:
    titles = {criterion.id: criterion.title for criterion in visit.program.criteria}
    rows = [
        (
            link(
                titles.get(each.terms.criterion, each.terms.criterion),
                visit.url("criteria", criterion=each.terms.criterion),
            ),
            each.state.title(),
            each.terms.nodes or "The whole criterion",
            each.terms.reason,
            last_day(visit.program, each.terms),
            each.requester,
            each.approver,
        )
        for each in waivers
    ]
    table(
        ("Criterion", "State", "Covers", "Why", "Until", "Asked by", "Approved by"),
        rows,
        "There is no waiver.",
    )


def show_all(visit: Visit) -> None:
    standing = visit.assessment.standing
    show_requests(
        visit, (each for each in standing.requests if isinstance(each.entry.act, acts.WaiverRequested))
    )
    waivers_table(visit, reversed(standing.waivers))
    st.caption("To ask for a waiver, open the criterion under Verdicts.")


def show_actions(visit: Visit, criterion: Criterion) -> None:
    standing = visit.assessment.standing
    verdict = standing.verdicts[criterion.id]
    own = [waiver for waiver in standing.waivers if waiver.terms.criterion == criterion.id]
    if own:
        waivers_table(visit, own)
    show_requests(
        visit, (each for each in standing.requests if each.number in {waiver.number for waiver in own})
    )
    with st.container(horizontal=True):
        if isinstance(criterion.rule, Attested):
            _attest(visit, criterion, criterion.rule)
        if not verdict.satisfied:
            _request(visit, criterion)
        if verdict.state == "stale":
            _carry_forward(visit, criterion)
        for waiver in own:
            if waiver.state == "live":
                revoke_button(visit, waiver.number, f"Revoke waiver {waiver.number}")
        _revoke_the_last(visit, criterion)


def _revoke_the_last(visit: Visit, criterion: Criterion) -> None:
    entries = unrevoked_on_criteria(visit.status.entries)
    for kind, words in _REVOCABLE.items():
        if own := [entry for entry, act in acts.acts_of(entries, kind) if act.criterion == criterion.id]:
            revoke_button(visit, own[-1].number, f"Revoke {words} of {visit.when(own[-1].time)}")


def _request(visit: Visit, criterion: Criterion) -> None:
    with st.popover("Ask for a waiver"), st.form(fresh(f"waive-{criterion.id}"), border=False):
        reason = st.text_input("Why it can be waived")
        until = st.date_input("Until", visit.today + timedelta(days=14), key=fresh(f"until-{criterion.id}"))
        nodes = st.text_input("Nodes", placeholder="Those failing or silent now").strip()
        if st.form_submit_button("Ask"):
            record(
                visit,
                lambda: request_waiver(
                    visit.context, visit.program_id, criterion.id, reason, until, nodes or None
                ),
            )


def _attest(visit: Visit, criterion: Criterion, rule: Attested) -> None:
    with st.popover("Attest"), st.form(fresh(f"attest-{criterion.id}"), border=False):
        st.text(rule.statement or criterion.title)
        holds = st.radio(
            "Finding", [True, False], format_func=lambda yes: "It holds" if yes else "It does not hold"
        )
        proof, note = st.text_input("Link to the proof"), st.text_input("Note")
        if st.form_submit_button("Record it"):
            record(
                visit, lambda: attest(visit.context, visit.program_id, criterion.id, proof, note, holds=holds)
            )


def _carry_forward(visit: Visit, criterion: Criterion) -> None:
    with st.popover("Carry evidence forward"), st.form(fresh(f"carry-{criterion.id}"), border=False):
        reason = st.text_input("Why the earlier build's results still hold")
        if st.form_submit_button("Carry them forward"):
            record(visit, lambda: carry_forward(visit.context, visit.program_id, criterion.id, reason))
