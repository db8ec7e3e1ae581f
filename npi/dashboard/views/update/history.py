"""Who has not updated, and taking an update back."""

import streamlit as st

from npi.dashboard.actions import attempt, saved
from npi.dashboard.blocks import link, table
from npi.dashboard.visit import Visit
from npi.model.acts import Revised
from npi.model.wording import some
from npi.services.task_activity import silent_owners
from npi.services.task_edits import undo_task_edits

_MOST_SHOWN = 30


def show_silent_owners(visit: Visit) -> None:
    owners = visit.per_ledger("silent owners", lambda: silent_owners(visit.context, visit.program_id))
    st.caption("Work that is under way or should be, and that nobody has updated for a week.")
    rows = [
        (
            link(each.owner, visit.url("update", show="due", search=each.owner))
            if each.owner
            else "No owner",
            len(each.tasks),
            some([task.title for task in each.tasks]),
        )
        for each in owners[:200]
    ]
    table(("Owner", "Tasks", "Which"), rows, "There is none.")
    for warning in visit.assessment.schedule.warnings[:_MOST_SHOWN]:
        st.text(str(warning))


def show_revisions(visit: Visit) -> None:
    revised = {
        e.act.revision: (e, e.act) for e in reversed(visit.status.entries) if isinstance(e.act, Revised)
    }
    recent = list(revised)[:_MOST_SHOWN]
    if len(revised) > 1:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            number = st.selectbox("Revision", [each for each in recent if each > 1], width=140)
            pressed = st.button("Undo its task changes")
        if pressed:
            attempt(lambda: undo_task_edits(visit.context, visit.program_id, number), saved)
        st.caption(
            "An undo is a new revision. It leaves others' later edits alone, and is refused if they clash."
        )
    rows = [
        (act.revision, visit.when(e.time), e.by, act.reason) for e, act in map(revised.__getitem__, recent)
    ]
    table(("Revision", "When", "Who", "Why"), rows)
