"""The ledger, and the requests that await confirmation."""

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.components.confirmations import show_requests
from npi.dashboard.components.layout import table
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.gating.ledger_text import describe
from npi.model.formatting import pluralize
from npi.services.admin.audit import audit


def show(page: PageContext) -> None:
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


def show_open_requests(page: PageContext) -> None:
    requests = page.assessment.evaluation.requests
    show_requests(page, requests)
    if not requests:
        st.caption("No waiver, withdrawal or guarded change waits for a second person.")
