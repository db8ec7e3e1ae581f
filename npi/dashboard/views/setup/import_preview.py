"""What was read from a file, and what it would change."""

from collections.abc import Mapping

import streamlit as st

from npi.dashboard.components.layout import long_table, truncation_note
from npi.dashboard.errors import for_dashboard
from npi.formats.merge.outcome import Change
from npi.model.formatting import format_date, pluralize, truncated_list
from npi.model.program.program import Program
from npi.reports.text import imports as words
from npi.services.imports.merging import Preview
from npi.services.imports.report import ImportReport

_MAX_ROWS = 2000
_MAX_NOTES_OPEN = 10


def show_report(report: ImportReport) -> None:
    st.subheader("Preview", anchor=False)
    st.text(words.read_sentence(report.format, report.tasks, report.summaries, report.links))
    notes, differences = list(map(for_dashboard, report.diagnostics)), report.agreement.differences
    if report.agreement.compared:
        st.text(words.agreement_sentence(report.agreement))
    if report.unused_columns:
        st.text(f"Columns that are not used: {truncated_list(report.unused_columns, 12)}.")
    if total := len(notes) + len(differences):
        notes += (
            words.difference_note(each, report.place_of(each.task.id)) for each in differences[:_MAX_ROWS]
        )
        warned = any(note.severity != "note" for note in notes)
        with st.expander(f"{pluralize(total, 'note')} on what was read", warned or total <= _MAX_NOTES_OPEN):
            rows = ((note.line, note.message, note.remedy) for note in notes[:_MAX_ROWS])
            long_table(("Line", "What", "What to do"), rows)
            truncation_note(_MAX_ROWS, total)


def show_changes(program: Program, preview: Preview) -> None:
    outcome = preview.outcome
    kept = f" {pluralize(outcome.kept_edits, 'edit')} made here will be kept." if outcome.kept_edits else ""
    st.text(f"{pluralize(len(outcome.changes), 'change')}.{kept}{_finish_sentence(preview)}")
    added = [each.after for each in outcome.changes if each.action == "add" and each.path[:-1] == ("tasks",)]
    phased = {task.id for task in program.tasks if task.phase}
    if added and not any(task.get("phase") or task.get("parent") in phased for task in added):
        st.warning(
            "No new task has a phase, so they may move no gate. "
            "Choose one under “Phase, for rows with none”, or give them theirs later under Update."
        )
    titles = {task.id: task.name for task in program.tasks}
    rows = [
        (each.action.capitalize(), _subject(each, titles), _value(each.before), _value(each.after))
        for each in outcome.changes[:_MAX_ROWS]
    ]
    if rows:
        long_table(("Change", "What", "Was", "Becomes"), rows)
        truncation_note(_MAX_ROWS, len(outcome.changes))


def _finish_sentence(preview: Preview) -> str:
    if not preview.finish:
        return ""
    before, after = map(format_date, preview.finish)
    return (
        f" The finish stays at {after}." if before == after else f" The finish goes from {before} to {after}."
    )


def _subject(change: Change, titles: Mapping[str, str]) -> str:
    if change.path[0] != "tasks" or len(change.path) == 1:
        return change.key
    _, task_id, *field = change.path
    task = f"{titles[task_id]} ({task_id})" if titles.get(task_id) else f"Task {task_id}"
    return f"{task}: {' '.join(field).replace('_', ' ')}" if field else task


def _value(value: object) -> str:
    return "" if value is None else words.value_words(value)
