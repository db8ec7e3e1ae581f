"""The owners who have not updated their tasks, and progress that does not fit the plan."""

import streamlit as st

from npi.dashboard.components.layout import link, table, truncation_note
from npi.dashboard.context import PageContext
from npi.model.formatting import truncated_list
from npi.reports.pack.advice import quoted
from npi.services.plans.task_activity import silent_owners

_MAX_SHOWN = 30
_MAX_OWNERS = 200


def show(page: PageContext) -> None:
    owners = page.cached(
        "silent owners",
        lambda: silent_owners(page.context, page.program_id),
        depends_on=("schedule", "ledger"),
    )
    st.caption("Work that is under way or should be, and that nobody has updated for a week.")
    rows = [
        (
            link(each.owner, page.url("plan", columns="progress", show="due", search=each.owner))
            if each.owner
            else "No owner",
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
