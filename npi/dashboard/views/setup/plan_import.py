"""Importing a plan, with its columns mapped and its changes previewed; and exporting one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from npi.dashboard.actions import saved, submit, widget_key
from npi.dashboard.components.inputs import NONE, axis_names, encoding_input, one_of, phase_names, several_of
from npi.dashboard.components.layout import long_table, truncation_note
from npi.dashboard.context import PageContext
from npi.dashboard.errors import for_dashboard
from npi.dashboard.escaping import md
from npi.dashboard.views.setup.sheet_questions import ask
from npi.dashboard.views.setup.workbook import sheets_to_skip, show_lists
from npi.formats.input_file import InputFile
from npi.formats.merge.outcome import Change, Choices, Conflict, Outcome
from npi.formats.plans.joining import ImportOptions
from npi.formats.table_layout import Layout
from npi.formats.validation import validated
from npi.model.diagnostics import Refused
from npi.model.formatting import format_date, pluralize, truncated_list
from npi.model.program.program import Program
from npi.reports.text import imports as words
from npi.services.imports.exports import SUFFIXES, export_program
from npi.services.imports.merging import NO_CHOICES, Preview, apply_import, preview_import
from npi.services.imports.report import ImportReport
from npi.services.imports.uploads import Upload, sheet_of
from npi.services.plans.revisions import Revision

_SIDES = {"file": "Take the file's", "tool": "Keep the edit made here"}
_ROW_SIDES = {"file": "Yes", "tool": "No, it is another task"}
_MAX_CONFLICTS = 30
_Key = Callable[[str], str]

_MAX_ROWS = 2000
_MAX_NOTES_OPEN = 10


def show(page: PageContext) -> None:
    label = "A plan from MS Project, Excel, Smartsheet, Jira, Asana or another planner, or a program file"
    label += ". A workbook may also have sheets of units, bugs, risks, deliveries and actions"
    may_import = page.is_tpm or (page.context.caller.administrator and not page.program.tpms)
    if may_import and (file := st.file_uploader(label, key=widget_key("plan"))):
        encoding = encoding_input(f"import-{file.file_id}-encoding")
        _import(
            page, InputFile.of_bytes(file.name, file.getvalue(), encoding), f"{file.file_id}{encoding or ''}"
        )
    elif page.program.tasks:
        _export(page)
    else:
        st.caption("A plain table needs only the columns id, name, duration and predecessors.")


def _export(page: PageContext) -> None:
    st.subheader("Export", anchor=False)
    with st.container(horizontal=True):
        for suffix, title in SUFFIXES.items():
            made = partial(export_program, page.context, page.program_id, suffix)
            st.download_button(title, made, page.program_id + suffix, key=suffix, on_click="ignore")


def _import(page: PageContext, source: InputFile, file_id: str) -> None:
    where = (page.context, page.program_id)

    def key(name: str) -> str:
        return f"import-{file_id}-{name}"

    def look(layout: Layout | None) -> Any:
        how = ImportOptions(**dict(layout or {}))
        upload = Upload(source, how, skipped_sheets=skipped, whole_layout=layout is not None)
        what = ("sheet", file_id, skipped, repr(layout))
        return page.cached(what, lambda: sheet_of(*where, upload), depends_on="ledger", doing="Reading…")

    skipped = sheets_to_skip(source, file_id)
    placement, sheet = _placement(page, key), look(None)
    if (layout := ask(sheet, look, key) if sheet else Layout()) is None:
        return

    def previewed_with(mapping: dict[str, str]) -> tuple[Upload, Preview]:
        how = validated(ImportOptions, placement | dict(layout) | {"columns": layout.columns | mapping})
        upload = Upload(source, how, skipped_sheets=skipped, whole_layout=sheet is not None)
        return upload, preview_of(upload, NO_CHOICES)

    def preview_of(upload: Upload, choices: Choices) -> Preview:
        return page.cached(
            ("preview", file_id, skipped, repr(upload.how), choices),
            lambda: preview_import(*where, upload, choices),
            depends_on=("schedule", "ledger"),
            doing="Comparing…",
        )

    upload, preview = previewed_with({})
    if sheet is None and preview.report.unused_columns:
        upload, preview = previewed_with(_custom_fields(preview.report.unused_columns, key))
    offer = next((found for found in preview.report.diagnostics if found.code == "new-groups"), None)
    if (
        sheet
        and offer
        and not st.checkbox(md(offer.message.replace("It creates", "Create", 1)), True, key("groups"))
    ):
        upload, preview = previewed_with({"group": ""})
    # The click belongs to the preview that was on the page.
    previewed = st.session_state.get(key("revision"), preview.revision)
    st.session_state[key("revision")] = preview.revision
    show_report(preview.report)
    # Which row is which task decides what conflicts there are, and those decide the changes.
    titles = {task.id: task.name for task in page.program.tasks}
    rows = [(each, words.row_question(each)) for each in preview.outcome.conflicts if each.asks_for_row]
    choices = _settled(NO_CHOICES, rows, _ROW_SIDES, lambda name: key(f"row-{name}"))
    outcome = preview_of(upload, choices).outcome
    conflicts = [(each, _conflict_words(each, titles)) for each in outcome.conflicts if not each.asks_for_row]
    choices = replace(_settled(choices, conflicts, _SIDES, key), retire=frozenset(_retired(outcome, key)))
    preview = preview_of(upload, choices)
    show_changes(page.program, preview)
    show_lists(preview)
    for line in preview.waiting:
        st.warning(md(f"It will only be proposed, and wait for {line}."))

    def store() -> Revision:
        done = apply_import(*where, upload, choices, previewed, f"Imported {upload.name}")
        if done.revision is None:
            left = pluralize(len(done.preview.outcome.unsettled), "question")
            raise Refused(f"Nothing was imported. Answer the {left} above first.")
        return done.revision

    if st.button("Import it", key=widget_key("import"), type="primary"):
        submit(store, saved)


def _placement(page: PageContext, key: _Key) -> dict[str, str | None]:
    program = page.program
    choices = {
        "axis": ("Axis, for rows with none", NONE | axis_names(program)),
        "phase": ("Phase, for rows with none", NONE | phase_names(program)),
    }
    with st.container(horizontal=True):
        chosen = {
            name: one_of(label, options, key(name)) or None for name, (label, options) in choices.items()
        }
        hint = "Keeps the ids of several plans apart, such as `hw/`."
        return chosen | {"prefix": st.text_input("Prefix for its ids", key=key("prefix"), help=hint) or None}


def _custom_fields(unused: Sequence[str], key: _Key) -> dict[str, str]:
    """For MS Project, whose custom fields are its only columns to choose."""
    with st.expander("Columns: the file's custom fields"), st.container(horizontal=True):
        chosen = {
            field: st.selectbox(
                field.title(), unused, None, key=key(f"custom-{field}"), placeholder="As matched"
            )
            for field in ("axis", "phase", "group", "owner")
        }
    return {field: name for field, name in chosen.items() if name}


def _settled(
    choices: Choices, questions: Sequence[tuple[Conflict, str]], answers: Mapping[str, str], key: _Key
) -> Choices:
    def side(question: str, name: str) -> str | None:
        return st.radio(md(question), answers, None, answers.__getitem__, key(name), horizontal=True)

    listed, further = questions[:_MAX_CONFLICTS], questions[_MAX_CONFLICTS:]
    sides = {"file": set(choices.take), "tool": set(choices.keep), None: set()}
    for conflict, question in listed:
        sides[side(question, f"conflict-{conflict.key}-{conflict.file}")].add(conflict.key)
    if further:
        long_table(("Further conflicts",), ((question,) for _, question in further))
        chosen = side(f"The other {len(further):,} conflicts", "further-conflicts")
        sides[chosen].update(each.key for each, _ in further)
    return Choices(frozenset(sides["file"]), frozenset(sides["tool"]))


def _conflict_words(conflict: Conflict, titles: Mapping[str, str]) -> str:
    base, tool, file = map(words.value_words, (conflict.base, conflict.tool, conflict.file))
    return f"{_subject(conflict, titles)} was {base}. It is now {tool} here, and {file} in the file."


def _retired(outcome: Outcome, key: _Key) -> list[str]:
    proposed = (each for each in outcome.missing if each.state == "proposed")
    if not (missing := {each.id: _unmarked(words.missing_line(each)) for each in proposed}):
        return []
    label = f"{pluralize(len(missing), 'task is', 'tasks are')} no longer in the file. Choose those to retire"
    return several_of(label, missing, key("retire"))


def _unmarked(line: str) -> str:
    """Strips the prefix, such as "!", that the line has in a terminal."""
    return line.partition(" ")[2]


def show_report(report: ImportReport) -> None:
    st.subheader("Preview", anchor=False)
    if report.format:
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
    retired = [each for each in outcome.missing if each.state == "retired"]
    count = len(outcome.changes) + len(retired)
    st.text(f"{pluralize(count, 'change')}.{kept}{_finish_sentence(preview)}")
    added = [each.after for each in outcome.changes if each.action == "add" and each.path[:-1] == ("tasks",)]
    phased = {task.id for task in program.tasks if task.phase}
    if added and not any(task.get("phase") or task.get("parent") in phased for task in added):
        st.warning(
            "No new task has a phase, so they may move no gate. "
            "Choose one under “Phase, for rows with none”, or give them theirs later under Plan."
        )
    titles = {task.id: task.name for task in program.tasks}
    rows = [("Retire", f"{each.name} ({each.id})".lstrip(), "", "") for each in retired]
    rows += [
        (each.action.capitalize(), _subject(each, titles), _value(each.before), _value(each.after))
        for each in outcome.changes[:_MAX_ROWS]
    ]
    if rows:
        long_table(("Change", "What", "Was", "Becomes"), rows[:_MAX_ROWS])
        truncation_note(_MAX_ROWS, count)


def _finish_sentence(preview: Preview) -> str:
    if not preview.finish:
        return " The finish is known once each question is answered." if preview.outcome.unsettled else ""
    before, after = map(format_date, preview.finish)
    return (
        f" The finish stays at {after}." if before == after else f" The finish goes from {before} to {after}."
    )


def _subject(change: Change | Conflict, titles: Mapping[str, str]) -> str:
    if change.path[0] != "tasks" or len(change.path) == 1:
        return change.key
    _, task_id, *field = change.path
    task = f"{titles[task_id]} ({task_id})" if titles.get(task_id) else f"Task {task_id}"
    return f"{task}: {' '.join(field).replace('_', ' ')}" if field else task


def _value(value: object) -> str:
    return "" if value is None else words.value_words(value)
