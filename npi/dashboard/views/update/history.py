"""Overdue updates, and undoing an update."""

import streamlit as st

from npi.dashboard.actions import saved, submit, widget_key
from npi.dashboard.components.choices import target
from npi.dashboard.components.layout import link, table, truncation_note
from npi.dashboard.context import PageContext
from npi.model.formatting import truncated_list
from npi.model.ledger.events import Revised, events_of
from npi.reports.pack.advice import quoted
from npi.services.plans.task_activity import silent_owners
from npi.services.plans.task_edits import undo_task_edits

_MAX_SHOWN = 30
_MAX_OWNERS = 200


def show_silent_owners(page: PageContext) -> None:
    owners = page.cached(
        "silent owners",
        lambda: silent_owners(page.context, page.program_id),
        depends_on=("schedule", "ledger"),
    )
    st.caption("Work that is under way or should be, and that nobody has updated for a week.")
    rows = [
        (
            link(each.owner, page.url("update", show="due", search=each.owner)) if each.owner else "No owner",
            len(each.tasks),
            truncated_list([task.title for task in each.tasks]),
        )
        for each in owners[:_MAX_OWNERS]
    ]
    table(("Owner", "Tasks", "Which"), rows, "There is none.")
    truncation_note(_MAX_OWNERS, len(owners))
    if warnings := page.assessment.schedule.warnings:
        st.subheader("Progress that does not fit the plan", anchor=False)
        table(("What", "What to do"), ((each.message, quoted(each.remedy)) for each in warnings[:_MAX_SHOWN]))
        truncation_note(_MAX_SHOWN, len(warnings))


def show_revisions(page: PageContext) -> None:
    revisions = list(events_of(page.snapshot.entries, Revised))[::-1]
    recent = revisions[:_MAX_SHOWN]
    if numbers := [str(event.revision) for _, event in recent if event.revision > 1]:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = target("Revision", {each: each for each in numbers}, widget_key("revision"), width=200)
            pressed = st.button("Undo its task changes", key=widget_key("undo"), disabled=not chosen)
        if pressed and chosen:
            submit(lambda: undo_task_edits(page.context, page.program_id, int(chosen)), saved)
        st.caption(
            "An undo is a new revision. It leaves others' later edits alone, and is refused if they clash."
        )
    rows = [(event.revision, page.when(entry.time), entry.by, event.reason) for entry, event in recent]
    table(("Revision", "When", "Who", "Why"), rows)
    truncation_note(_MAX_SHOWN, len(revisions), "The ledger, on the Review page, has them all.")
