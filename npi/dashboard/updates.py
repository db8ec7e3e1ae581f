"""Keeps an open page up to date. It polls cheaply, and reruns only if what it shows has changed."""

from time import monotonic

import streamlit as st

from npi.dashboard.actions import has_inputs
from npi.dashboard.context import PageContext, Shown
from npi.model.diagnostics import NpiError
from npi.services.figures.stored import read_figure
from npi.services.figures.verdicts import page_snapshot
from npi.services.state.context import Context
from npi.services.state.site import SESSION_COOKIE, current_site
from npi.store.database import StoreUnavailable

POLL_SECONDS = 2
_MINOR_CHANGE_SECONDS = 30
"""Results that change no state, and the ages of figures, redraw a page only this often."""


def keep_up_to_date(page: PageContext, may_rerun: bool) -> None:
    """Call it last. A page with a form only offers to refresh, so nothing changes under a person's hands."""
    if not page.shown:
        return
    # The fragment lives as long as the browser's tab, so it must not hold the page and its snapshot.
    context, shown, drawn = page.context, page.shown, monotonic()
    site, cookie = current_site(), st.context.cookies.get(SESSION_COOKIE)
    automatic = may_rerun and not has_inputs()
    address: dict[str, str] | None = None

    @st.fragment(run_every=POLL_SECONDS)
    def poll() -> None:
        nonlocal address
        last, address = address, st.query_params.to_dict()
        # The page has only just been drawn, or this poll left the browser before a click's address got there.
        if address != last:
            return
        if not (site.demo or site.session_context(cookie)):  # its downloads would fail without a word
            st.rerun()
        minor_too = automatic and monotonic() - drawn > _MINOR_CHANGE_SECONDS
        if not any(has_changed(context, program, each, minor_too) for program, each in shown.items()):
            return
        if automatic:
            st.rerun()
        st.caption("Something has changed since this page was drawn.")
        if st.button("Refresh", icon=":material/refresh:"):
            st.rerun()

    with st.sidebar:  # where its button moves no other
        poll()


def has_changed(context: Context, program_id: str, shown: Shown, minor_too: bool) -> bool:
    worker_runs = current_site().worker_runs.is_set()
    try:
        now = page_snapshot(context, program_id, worker_runs)
        latest = Shown.of(now)
        if latest.states != shown.states or (shown.trails and not now.trails):
            return True
        if minor_too and (latest.evidence != shown.evidence or now.trails or shown.awaited):
            return True
        for figure, before in shown.awaited:
            reading = read_figure(context, now.snapshot, figure, worker_runs)
            if reading.current or reading.value != before:
                return True
    except StoreUnavailable:
        return False  # the next poll tries again
    except NpiError:
        return True  # the page says what is wrong
    return False
