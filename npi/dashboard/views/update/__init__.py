"""The Update page: recording progress and editing tasks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import timedelta
from typing import Any

import pandas as pd
import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.actions import as_first_shown, saved, submit, widget_key
from npi.dashboard.components import task_lists
from npi.dashboard.components.inputs import target
from npi.dashboard.components.layout import link, table, truncation_note
from npi.dashboard.context import PageContext
from npi.dashboard.views.update import task_form
from npi.dashboard.views.update.saving import preview_and_save
from npi.model.dates import date_of
from npi.model.formatting import truncated_list
from npi.model.ledger.events import Revised, events_of
from npi.model.plan.duration import Duration
from npi.model.plan.edits import TaskEdit
from npi.model.plan.tasks import Task
from npi.model.plan.worktime import wall_minutes
from npi.reports.pack.advice import quoted
from npi.schedule.cpm.schedule import Schedule
from npi.services.plans.task_activity import silent_owners
from npi.services.plans.task_edits import undo_task_edits

_FIELDS = {
    "Owner": "owner",
    "Estimate": "estimate",
    "Started": "actual_start",
    "Finished": "actual_finish",
    "Time left": "remaining",
}
_SCOPES = {"mine": "My tasks", "due": "Under way or due in two weeks", "open": "All unfinished", "all": "All"}
_HOW_TO_EDIT = "Type into the columns with a pencil. You will see the effect on the gates before you save."
_WHILE_EDITED = "Save or discard your changes, below the table, before you choose other tasks."

_WHO_EDITS = "A TPM, an axis's owner or a task's owner edits tasks."

_MAX_SHOWN = 30
_MAX_OWNERS = 200


def show(page: PageContext) -> None:
    tabs: dict[str, Callable[[PageContext], object]] = {
        "Progress": _show_progress,
        "Add or edit a task": task_form.show,
        "Not updated": show_silent_owners,
        "Undo": show_revisions,
    }
    if not _edits_tasks(page):
        tabs["Add or edit a task"] = lambda _: st.caption(_WHO_EDITS)
    query_params.tabs(page, tabs)


def _edits_tasks(page: PageContext) -> bool:
    owns_an_axis = any(page.user in axis.owners for axis in page.program.axes)
    return (
        page.is_tpm
        or owns_an_axis
        or page.user
        in page.cached(
            "task owners", lambda: {task.owner for task in page.program.tasks}, depends_on="ledger"
        )
    )


def _show_progress(page: PageContext) -> None:
    if not page.program.tasks:
        task_lists.show_no_tasks(page)
        return
    # Other rows make another table, which would lose what was typed into this one.
    last_table = st.session_state.get(widget_key("progress-table"))
    edited = bool(last_table and st.session_state.get(last_table, {}).get("edited_rows"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        own = page.user not in page.program.tpms and _scoped(page, "mine")
        scope = query_params.select(
            "Show", "show", _SCOPES, "mine" if own else "due", width=280, locked=edited
        )
        words = query_params.search("Search", locked=edited)
        positions = _scoped(page, scope)
        if words:
            found = set(task_lists.matching(page, words))
            positions = [n for n in positions if n in found]
        shown = query_params.window(len(positions), 100, locked=edited)
    key = widget_key(f"progress-{scope}-{words}-{shown.start}")
    st.session_state[widget_key("progress-table")] = key
    revision, rows = as_first_shown(key, (page.snapshot.revision, _rows(page, positions[shown])), not edited)
    if rows.empty:
        st.caption("No task matches. Choose another under Show.")
        return
    may_edit = _edits_tasks(page)
    st.caption(_WHILE_EDITED if edited else _HOW_TO_EDIT if may_edit else _WHO_EDITS)
    columns = {
        name: st.column_config.DateColumn(format="D MMM YYYY")
        for name in ("Forecast finish", "Started", "Finished")
    }
    columns["Time left"] = st.column_config.TextColumn(help="Days, or such as 4h or 2w")
    columns["Task"] = st.column_config.TextColumn(pinned=True)
    locked = [name for name in rows.columns if name not in _FIELDS or not may_edit]
    order = [name for name in rows.columns if name != "id"]
    st.data_editor(
        rows,
        key=key,
        hide_index=True,
        disabled=locked,
        column_config=columns,
        column_order=order,
        height=min(38 + 35 * len(rows), 480),
        placeholder="",
    )
    preview_and_save(page, revision, list(_edits(list(rows["id"]), st.session_state[key]["edited_rows"])))


def _scoped(page: PageContext, scope: str) -> list[int]:
    """The schedule's positions of the tasks in that scope, earliest first."""
    schedule, positions = page.assessment.schedule, task_lists.by_start(page)
    if scope == "all":
        return positions
    done = schedule.network.finished
    unfinished = page.cached(
        "unfinished", lambda: [n for n in positions if not done[n]], depends_on="schedule"
    )
    if scope == "open":
        return unfinished
    if scope == "due":
        starts, soon = schedule.dates.early_start, wall_minutes(page.today + timedelta(days=15))
        return page.cached("due", lambda: [n for n in unfinished if starts[n] < soon], depends_on="schedule")
    tasks, user = schedule.tasks, page.user
    axes = {axis.id for axis in page.program.axes if user in axis.owners}
    return page.cached(
        ("mine", user),
        lambda: [n for n in unfinished if tasks[n].owner == user or tasks[n].axis in axes],
        depends_on="schedule",
    )


def _rows(page: PageContext, positions: Sequence[int]) -> pd.DataFrame:
    schedule = page.assessment.schedule
    overdue = page.assessment.with_servers.schedule.overdue
    timings = [schedule.timing(schedule.tasks[n].id) for n in positions]
    rows = pd.DataFrame(
        {
            "id": timing.task.id,
            "Task": timing.task.title,
            "Started": timing.task.actual_start and date_of(timing.task.actual_start),
            "Finished": timing.task.actual_finish and date_of(timing.task.actual_finish),
            "Time left": _time_left(schedule, timing.task),
            "Estimate": str(timing.task.estimate or ""),
            "Owner": timing.task.owner or "",
            "Overdue": "Overdue" if overdue[schedule.position(timing.task.id)] else "",
            "Forecast finish": timing.early_finish.date(),
            "Float (days)": None if timing.done else round(timing.total_float_days, 2),
        }
        for timing in timings
    )
    return rows if rows.empty else rows.astype({"Started": "datetime64[s]", "Finished": "datetime64[s]"})


def _time_left(schedule: Schedule, task: Task) -> str:
    """What is left today of the time that was stated. Once that has run out, the cell asks for more."""
    number = schedule.position(task.id)
    if not (task.remaining and schedule.network.counted[number]):
        return str(task.remaining or "")
    left = 0 if number in schedule.network.overrun else int(schedule.durations[number])
    per_day, elapsed = schedule.network.plan.minutes_per_day, schedule.network.is_elapsed(number)
    return str(Duration.of_minutes(left, per_day, elapsed)) if left else ""


def _edits(ids: Sequence[str], edited_rows: Mapping[int, Mapping[str, Any]]) -> Iterator[TaskEdit]:
    for row, cells in edited_rows.items():
        fields: dict[str, Any] = {_FIELDS[column]: value or None for column, value in cells.items()}
        fields |= {key: fields[key][:10] for key in ("actual_start", "actual_finish") if fields.get(key)}
        yield TaskEdit(id=ids[int(row)], fields=fields)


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
    edits_others = page.is_tpm or any(page.user in axis.owners for axis in page.program.axes)
    own = [event for entry, event in recent if edits_others or entry.by == page.user]
    if numbers := [str(event.revision) for event in own if event.revision > 1]:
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
