"""Importing a sheet of units, risks, deliveries or actions."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from npi.dashboard.actions import action_button, submit, widget_key
from npi.dashboard.components.inputs import date_order_input, encoding_input
from npi.dashboard.context import PageContext
from npi.dashboard.errors import for_dashboard
from npi.dashboard.escaping import first_lines
from npi.formats.input_file import InputFile
from npi.services.registers.sheets import SheetOutcome
from npi.services.units.changes import UnitsOutcome

_Outcome = TypeVar("_Outcome", SheetOutcome, UnitsOutcome)
_MAX_NOTES = 30


def show_sheet_form(
    page: PageContext, what: str, hint: str, take: Callable[..., _Outcome], done: Callable[[_Outcome], str]
) -> None:
    """`take` is the service, such as `import_risks`."""
    file = st.file_uploader(f"CSV or Excel: {hint}", key=widget_key(what))
    with st.container(horizontal=True):
        reason = st.text_input("Reason", key=widget_key(f"{what}-reason"), width=340)
        order = date_order_input(widget_key(f"{what}-order"))
        encoding = encoding_input(widget_key(f"{what}-encoding"))
    if action_button("Import it", widget_key(f"import-{what}"), type="primary", disabled=not file) and file:
        notes: list[str] = []

        def read() -> _Outcome:
            source = InputFile.of_bytes(file.name, file.getvalue(), encoding)
            outcome = take(page.context, page.program_id, source, reason, order)
            notes.extend(str(for_dashboard(each)) for each in outcome.diagnostics)
            return outcome

        submit(read, done, lambda: first_lines(notes, _MAX_NOTES))


def show_sheet_import(
    page: PageContext, what: str, hint: str, take: Callable[..., SheetOutcome], expanded: bool = False
) -> None:
    with st.expander(f"Import a sheet of {what}", expanded=expanded):
        show_sheet_form(page, what, hint, take, lambda done: done.sentence(what.capitalize()))
