"""The form in which an owner says how long a rework or a veto still takes."""

import streamlit as st

from npi.dashboard.actions import action_button, record, widget_key
from npi.dashboard.components.inputs import several_of
from npi.dashboard.components.task_lists import MAX_OFFERED
from npi.dashboard.context import PageContext
from npi.model.plan.duration import typed_length
from npi.reports.text.status import clears_words
from npi.services.decisions.restating import restate


def restate_form(page: PageContext, node: str) -> None:
    open_tasks = page.cached(
        "fix tasks",
        lambda: [task for task in page.program.tasks if task.active and not task.finished][:MAX_OFFERED],
        depends_on="schedule",
    )
    key, names = widget_key(f"restate-{node}"), {task.id: task.title for task in open_tasks}
    with st.form(key, border=False, enter_to_submit=False):
        st.text(f"Expected to clear: {clears_words(page.assessment, node)}")
        left = st.text_input("Time left, from today", placeholder="5d", width=200)
        tasks = several_of("Or the tasks that fix it", names, f"{key}-tasks", accept_new_options=True)
        reason = st.text_input("Why (optional)")
        pressed = action_button("Restate")
    if pressed:
        record(page, lambda: restate(page.context, page.program_id, node, typed_length(left), tasks, reason))
