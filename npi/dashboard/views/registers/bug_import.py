"""Importing a file of bugs, after a preview."""

import streamlit as st

from npi.dashboard.actions import show_error, submit, widget_key
from npi.dashboard.components.bugs import register_of
from npi.dashboard.components.inputs import date_order_input, encoding_input, one_of
from npi.dashboard.context import PageContext
from npi.dashboard.errors import for_dashboard
from npi.dashboard.escaping import first_lines, md
from npi.formats.input_file import InputFile
from npi.model.diagnostics import NpiError
from npi.services.bugs.imports import import_bugs
from npi.services.bugs.recording import BugsOutcome

_MAX_LINES = 30


def show(page: PageContext) -> None:
    hint = "A sheet with id, title, severity and status, or an export from Jira, GitHub or another tracker"
    file = st.file_uploader(hint, key=widget_key("bugs-file"))
    files = {each.name: each.name for each in register_of(page).origins if not each.tracker}
    with st.container(horizontal=True):
        origin = one_of(
            "It replaces", {"": "The list most like it"} | files, widget_key("bugs-origin"), width=220
        )
        order = date_order_input(widget_key("bugs-order"))
        encoding = encoding_input(widget_key("bugs-encoding"))
    if not file:
        st.caption("Include the closed bugs. One that a list no longer holds stays open.")
        return

    def take(reason: str = "", preview: bool = False) -> BugsOutcome:
        source = InputFile.of_bytes(file.name, file.getvalue(), encoding)
        return import_bugs(page.context, page.program_id, source, reason, order, origin, preview)

    try:
        key = ("bugs preview", page.user, file.file_id, origin, order, encoding)
        outcome = page.cached(key, lambda: take(preview=True), depends_on="ledger", doing="Reading it…")
    except NpiError as error:
        show_error(error)
        return
    st.info(md(f"Not stored yet. {outcome.sentence}"))
    if outcome.diagnostics:
        st.warning(md(first_lines([str(for_dashboard(each)) for each in outcome.diagnostics], _MAX_LINES)))
    reason = st.text_input("Reason", key=widget_key("bugs-reason"), width=340)
    if st.button("Import it", type="primary", key=widget_key("import-bugs")):
        submit(lambda: take(reason), lambda done: done.sentence)
