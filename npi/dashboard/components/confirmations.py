"""Requests that wait for a second person: waivers, withdrawals, lifts and guarded revisions."""

from collections.abc import Iterable

import streamlit as st

from npi.dashboard.actions import action_button, record, widget_key
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.gating.ledger_text import awaited, describe
from npi.gating.signoff.requests import Request, confirmable_guards, confirmers, revokers
from npi.services.decisions.confirmations import confirm, reject, revoke


def show_requests(page: PageContext, requests: Iterable[Request]) -> None:
    for request in requests:
        _show_request(page, request)


def _show_request(page: PageContext, request: Request) -> None:
    arguments = (page.context, page.program_id, request.number)
    with st.container(border=True):
        st.markdown(md(describe(request.entry, page.program)))
        people = "; and for ".join(awaited(page.program, request))
        st.caption(md(f"Asked {page.when(request.entry.time)}. Waits for {people}."))
        guards = confirmable_guards(page.program, request, page.user, page.context.caller.administrator)
        may_confirm = bool(guards) or page.user in confirmers(page.program, request)
        if not (may_confirm or page.user == request.requester):
            return
        with st.container(horizontal=True, vertical_alignment="bottom"):
            reason = st.text_input(
                "Reason", key=widget_key(f"reason-{page.program_id}/{request.number}"), width=340
            )
            confirmed = may_confirm and action_button(
                "Confirm", widget_key(f"confirm-{page.program_id}/{request.number}"), type="primary"
            )
            rejected = action_button("Reject", widget_key(f"reject-{page.program_id}/{request.number}"))
        if confirmed:
            record(page, lambda: confirm(*arguments, reason))
        if rejected:
            record(page, lambda: reject(*arguments, reason))


def revoke_button(page: PageContext, number: int, words: str) -> None:
    if page.user not in revokers(page.program, page.snapshot.entries[number - 1]):
        return
    with st.popover(words), st.form(widget_key(f"revoke-{number}"), border=False):
        reason = st.text_input("Why")
        if action_button(words):
            record(page, lambda: revoke(page.context, page.program_id, number, reason))
