"""The part of an import's preview that is about a workbook's lists."""

import streamlit as st

from npi.dashboard.components.inputs import several_of
from npi.dashboard.components.layout import long_table
from npi.dashboard.errors import for_dashboard
from npi.formats.input_file import InputFile
from npi.formats.registers.workbook import sheet_names
from npi.model.formatting import pluralize
from npi.services.imports.merging import Preview


def sheets_to_skip(source: InputFile, file_id: str) -> tuple[str, ...]:
    if (key := f"sheets-{file_id}") not in st.session_state:
        st.session_state[key] = sheet_names(source)
    if not (names := st.session_state[key]):
        return ()
    return tuple(several_of("Sheets to leave out", {name: name for name in names}, f"skip-{file_id}"))


def show_lists(preview: Preview) -> None:
    if not preview.lists:
        return
    rows = ((each.sheet, each.kind.capitalize(), each.summary) for each in preview.lists)
    long_table(("Sheet", "Read as", "What changes"), rows)
    if notes := [(each.sheet, for_dashboard(note)) for each in preview.lists for note in each.diagnostics]:
        warned = any(note.severity != "note" for _, note in notes)
        with st.expander(f"{pluralize(len(notes), 'note')} on these sheets", warned):
            lines = ((sheet, note.line, note.message, note.remedy) for sheet, note in notes)
            long_table(("Sheet", "Row", "What", "What to do"), lines)
