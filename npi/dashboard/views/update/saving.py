"""The effect of edits on the gates, and the button that saves them."""

from collections.abc import Sequence

import streamlit as st

from npi.dashboard.actions import reset_widgets, saved, show_error, submit, widget_key
from npi.dashboard.components.layout import table
from npi.dashboard.context import PageContext
from npi.model.diagnostics import NpiError
from npi.model.formatting import pluralize
from npi.model.plan.edits import TaskEdit
from npi.readiness.what_if.impact import Move
from npi.reports.text.goals import date_words
from npi.reports.text.status import move_words
from npi.services.plans.task_edits import edit_tasks, preview_edits


def preview_and_save(page: PageContext, base_revision: int, edits: Sequence[TaskEdit]) -> None:
    if not edits:
        return
    st.subheader(f"If you save {pluralize(len(edits), 'change')}", anchor=False)
    arguments = (page.context, page.program_id, base_revision, edits)
    try:
        moves = page.cached(
            ("edits", page.user, base_revision, repr(edits)),
            lambda: preview_edits(*arguments),
            depends_on=("schedule", "ledger"),
        )
    except NpiError as error:
        show_error(error)
        sound = False
    else:
        sound = True
        table(("", "Now", "After saving", "Move"), map(_row, moves))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        reason = st.text_input("Note for the ledger", key=widget_key("note"), width=380)
        pressed = st.button("Save", key=widget_key("save-edits"), type="primary", disabled=not sound)
        st.button("Discard", on_click=reset_widgets)
    if pressed:
        submit(lambda: edit_tasks(*arguments, reason), saved)


def _row(move: Move) -> Sequence[str]:
    return move.after.title, date_words(move.before), date_words(move.after), move_words(move.days)
