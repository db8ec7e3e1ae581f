"""The effect of edits on the gates, and the button that saves them."""

from collections.abc import Sequence

import streamlit as st

from npi.dashboard.actions import attempt, fresh, saved, show_error, start_afresh
from npi.dashboard.blocks import table
from npi.dashboard.visit import Visit
from npi.model.diagnostics import NpiError
from npi.model.edits import TaskEdit
from npi.model.wording import count
from npi.readiness.what_if.impact import Move
from npi.reports.goal_words import date_words
from npi.reports.words import move_words
from npi.services.task_edits import edit_tasks, preview_edits


def preview_and_save(visit: Visit, base_revision: int, edits: Sequence[TaskEdit]) -> None:
    if not edits:
        return
    st.subheader(f"If you save {count(len(edits), 'change')}", anchor=False)
    arguments = (visit.context, visit.program_id, base_revision, edits)
    try:
        moves = visit.per_ledger(
            ("edits", visit.user, base_revision, repr(edits)), lambda: preview_edits(*arguments)
        )
    except NpiError as error:
        show_error(error)
        sound = False
    else:
        sound = True
        table(("", "Now", "After saving", "Move"), map(_row, moves))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        reason = st.text_input("Note for the ledger", key=fresh("note"), width=380)
        pressed = st.button("Save", key=fresh("save-edits"), type="primary", disabled=not sound)
        st.button("Discard", on_click=start_afresh)
    if pressed:
        attempt(lambda: edit_tasks(*arguments, reason), saved)


def _row(move: Move) -> Sequence[str]:
    return move.after.title, date_words(move.before), date_words(move.after), move_words(move.days)
