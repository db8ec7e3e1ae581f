"""Requests that wait for a second person: waivers, withdrawals, lifts and guarded revisions."""

from collections.abc import Iterable

import streamlit as st

from npi.dashboard.actions import fresh, record
from npi.dashboard.text import md
from npi.dashboard.visit import Visit
from npi.gating.requests import Request
from npi.gating.sentences import awaited, describe
from npi.services.requests import confirm, reject, revoke


def show_requests(visit: Visit, requests: Iterable[Request]) -> None:
    for request in requests:
        _show_request(visit, request)


def _show_request(visit: Visit, request: Request) -> None:
    arguments = (visit.context, visit.program_id, request.number)
    with st.container(border=True):
        st.markdown(md(describe(request.entry, visit.program)))
        people = "; and for ".join(awaited(visit.program, request))
        st.caption(md(f"Asked {visit.when(request.entry.time)}. Waits for {people}."))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            reason = st.text_input("Reason", key=fresh(f"reason-{request.number}"), width=340)
            confirmed = st.button("Confirm", key=fresh(f"confirm-{request.number}"), type="primary")
            rejected = st.button("Reject", key=fresh(f"reject-{request.number}"))
        if confirmed:
            record(visit, lambda: confirm(*arguments, reason))
        if rejected:
            record(visit, lambda: reject(*arguments, reason))


def revoke_button(visit: Visit, number: int, words: str) -> None:
    with st.popover(words), st.form(fresh(f"revoke-{number}"), border=False):
        reason = st.text_input("Why")
        if st.form_submit_button(words):
            record(visit, lambda: revoke(visit.context, visit.program_id, number, reason))
