"""The saved revisions, what each did to tasks, and undoing a revision or one of its changes."""

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.actions import saved, submit, widget_key
from npi.dashboard.components.inputs import target
from npi.dashboard.components.layout import link, long_table, table, truncation_note
from npi.dashboard.context import PageContext
from npi.model.ledger.events import Entry, Revised, events_of
from npi.model.plan.changes import TaskChange
from npi.services.auth.permissions import tpms_and_owners
from npi.services.plans.task_edits import revision_changes, undo_task_edits

_MAX_REVISIONS, _MAX_IN_TABLE, _MAX_CHANGES = 30, 12, 2000


def show(page: PageContext) -> None:
    revisions = list(events_of(page.snapshot.entries, Revised))[::-1]
    recent = revisions[:_MAX_REVISIONS]
    if later := {str(event.revision): (entry, event) for entry, event in recent if event.revision > 1}:
        # In the address, so that it stays on its revision when someone saves another.
        st.query_params.setdefault("revision", next(iter(later)))
        labels = {key: f"{key} · {page.when(entry.time)} · {entry.by}" for key, (entry, _) in later.items()}
        with st.container(border=True):
            _show_revision(page, *later[query_params.select("Revision", "revision", labels, width=360)])
    rows = [
        (
            link(event.revision, page.url("plan", view="history", revision=str(event.revision)))
            if event.revision > 1
            else event.revision,
            page.when(entry.time),
            entry.by,
            event.reason,
        )
        for entry, event in recent
    ]
    table(("Revision", "When", "Who", "Why"), rows)
    truncation_note(_MAX_REVISIONS, len(revisions), "The ledger, on the Review page, has them all.")


def _show_revision(page: PageContext, entry: Entry, event: Revised) -> None:
    where = page.context, page.program_id, event.revision
    changes = page.cached(("changes of", event.digest), lambda: revision_changes(*where), depends_on=())
    rows = [(change.title, change.what) for change in changes[:_MAX_CHANGES]]
    if len(rows) > _MAX_IN_TABLE:
        long_table(("Task", "Change"), rows)
        truncation_note(_MAX_CHANGES, len(changes))
    else:
        table(("Task", "Change"), rows, "It changed no task.")
    if not changes or not (entry.by == page.user or page.user in tpms_and_owners(page.program)):
        return
    options: dict[str, TaskChange | None] = {"all": None}
    if len(changes) > 1:
        options |= {str(n): change for n, change in enumerate(changes[:_MAX_CHANGES])}
    labels = {key: str(change or "All its changes to tasks") for key, change in options.items()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = target("What to undo", labels, widget_key(f"undone-{event.revision}"), width=480)
        pressed = st.button("Undo", key=widget_key("undo"), disabled=not chosen)
    st.caption(
        "An undo is a new revision. It leaves others' later edits alone, and is refused if they clash."
    )
    if pressed and chosen:
        submit(lambda: undo_task_edits(*where, options[chosen]), saved)
