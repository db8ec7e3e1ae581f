"""Who has not updated, and taking an update back."""

import streamlit as st

from npi.dashboard.actions import attempt, fresh, saved
from npi.dashboard.blocks import link, say_if_cut, table
from npi.dashboard.visit import Visit
from npi.model.acts import Revised
from npi.model.wording import some
from npi.reports.pack.advice import quoted
from npi.services.task_activity import silent_owners
from npi.services.task_edits import undo_task_edits

_MOST_SHOWN = 30
_MOST_OWNERS = 200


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
        for each in owners[:_MOST_OWNERS]
    ]
    table(("Owner", "Tasks", "Which"), rows, "There is none.")
    say_if_cut(_MOST_OWNERS, len(owners))
    if warnings := visit.assessment.schedule.warnings:
        st.subheader("Progress that does not fit the plan", anchor=False)
        table(
            ("What", "What to do"), ((each.message, quoted(each.remedy)) for each in warnings[:_MOST_SHOWN])
        )
        say_if_cut(_MOST_SHOWN, len(warnings))


def show_revisions(visit: Visit) -> None:
    revised = {
        e.act.revision: (e, e.act) for e in reversed(visit.status.entries) if isinstance(e.act, Revised)
    }
    recent = list(revised)[:_MOST_SHOWN]
    if len(revised) > 1:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            number = st.selectbox("Revision", [each for each in recent if each > 1], width=140)
            pressed = st.button("Undo its task changes", key=fresh("undo"))
        if pressed:
            attempt(lambda: undo_task_edits(visit.context, visit.program_id, number), saved)
        st.caption(
            "An undo is a new revision. It leaves others' later edits alone, and is refused if they clash."
        )
    rows = [
        (act.revision, visit.when(e.time), e.by, act.reason) for e, act in map(revised.__getitem__, recent)
    ]
    table(("Revision", "When", "Who", "Why"), rows)
    say_if_cut(_MOST_SHOWN, len(revised), "The ledger, on the Review page, has them all.")
