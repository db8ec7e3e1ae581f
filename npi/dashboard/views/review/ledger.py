"""The ledger, and the requests that wait to enter it."""

import streamlit as st

from npi.dashboard import address
from npi.dashboard.blocks import table
from npi.dashboard.requests import show_requests
from npi.dashboard.text import md
from npi.dashboard.visit import Visit
from npi.gating.sentences import describe
from npi.model.wording import count
from npi.services.audit import audit


def show(visit: Visit) -> None:
    entries = visit.status.entries[::-1]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        known = st.text_input("A review pack's hash, to check against (optional)", width=420).strip()
        pressed = st.button("Verify the ledger")
        shown = address.window(len(entries), 50)
    if pressed:
        found = audit(visit.context, visit.program_id, known or None)
        if found.fault:
            st.error(md(found.fault.text))
        else:
            matched = f" The hash is that of entry {found.matched}." if found.matched else ""
            st.success(f"All {count(found.entries, 'entry', 'entries')} are intact.{matched}")
    rows = [(e.number, visit.when(e.time), describe(e, visit.program), e.actor.via) for e in entries[shown]]
    table(("Entry", "When", "What", "Through"), rows)
    st.caption("Newest hash")
    st.code(entries[0].hash, language=None, wrap_lines=True)


def show_open_requests(visit: Visit) -> None:
    requests = visit.assessment.standing.requests
    show_requests(visit, requests)
    if not requests:
        st.caption("No waiver, withdrawal or guarded change waits for a second person.")
