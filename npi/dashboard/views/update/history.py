"""Who has not updated, and taking an update back."""

import streamlit as st

from npi.dashboard.actions import attempt, fresh, saved
from npi.dashboard.blocks import link, say_if_cut, table
from npi.dashboard.choices import target
from npi.dashboard.visit import Visit
from npi.model.acts import Revised, acts_of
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
    revisions = list(acts_of(visit.status.entries, Revised))[::-1]
    recent = revisions[:_MOST_SHOWN]
    if numbers := [str(act.revision) for _, act in recent if act.revision > 1]:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = target("Revision", {each: each for each in numbers}, fresh("revision"), width=200)
            pressed = st.button("Undo its task changes", key=fresh("undo"), disabled=not chosen)
        if pressed and chosen:
            attempt(lambda: undo_task_edits(visit.context, visit.program_id, int(chosen)), saved)
        st.caption(
            "An undo is a new revision. It leaves others' later edits alone, and is refused if they clash."
        )
    rows = [(act.revision, visit.when(entry.time), entry.by, act.reason) for entry, act in recent]
    table(("Revision", "When", "Who", "Why"), rows)
    say_if_cut(_MOST_SHOWN, len(revisions), "The ledger, on the Review page, has them all.")
