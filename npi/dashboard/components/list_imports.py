"""Importing a sheet of risks or actions."""

from collections.abc import Callable

import streamlit as st

from npi.dashboard.actions import action_button, submit, widget_key
from npi.dashboard.components.inputs import date_order_input, encoding_input
from npi.dashboard.context import PageContext
from npi.dashboard.errors import for_dashboard
from npi.dashboard.escaping import first_lines
from npi.formats.input_file import InputFile
from npi.services.registers.sheets import SheetOutcome

_MAX_NOTES = 30


def show_sheet_import(page: PageContext, what: str, hint: str, take: Callable[..., SheetOutcome]) -> None:
    """`take` is the service, such as `import_risks`."""
    with st.expander(f"Import a sheet of {what}"):
        file = st.file_uploader(f"CSV or Excel: {hint}", key=widget_key(what))
        with st.container(horizontal=True):
            order = date_order_input(widget_key(f"{what}-order"))
            encoding = encoding_input(widget_key(f"{what}-encoding"))
        pressed = action_button("Import it", widget_key(f"import-{what}"), disabled=not file)
        if pressed and file:
            notes: list[str] = []

            def read() -> SheetOutcome:
                source = InputFile.of_bytes(file.name, file.getvalue(), encoding)
                outcome = take(page.context, page.program_id, source, date_order=order)
                notes.extend(str(for_dashboard(each)) for each in outcome.diagnostics)
                return outcome

            submit(
                read, lambda done: done.sentence(what.capitalize()), lambda: first_lines(notes, _MAX_NOTES)
            )
