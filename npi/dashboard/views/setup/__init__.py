"""The Set-up page: creating and configuring a program."""

from collections.abc import Callable
from datetime import date
from typing import Any

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.actions import submit, widget_key
from npi.dashboard.components.inputs import encoding_input, filled_in, id_from, one_of
from npi.dashboard.components.layout import next_step
from npi.dashboard.context import PageContext
from npi.dashboard.views.setup import criteria, people, plan_import, structure
from npi.dashboard.views.setup.plan_import import show_report
from npi.formats.input_file import InputFile
from npi.model.program.program import DEFAULT_PHASES, PHASE_NAMES
from npi.services.imports.loading import load_file
from npi.services.imports.uploads import Upload
from npi.services.plans.program_edits import TEMPLATES, copy_program, start_program, template_settings

_PHASES = {phase: PHASE_NAMES[phase] for phase in DEFAULT_PHASES}
_JOINING = "For a template. Earlier phases are listed as declared, not judged."


def show(page: PageContext) -> None:
    of_the_program: dict[str, Callable[[PageContext], None]] = {
        "Program": structure.show_program,
        "Import": plan_import.show,
        "Axes": structure.show_axes,
        "Criteria": criteria.show,
        "Groups": structure.show_groups,
        "Fleet": structure.show_fleet,
    }
    of_the_site = {
        "New program": _show_new_program,
        "People": people.show_people,
        "Tokens": people.show_tokens,
    }
    query_params.tabs(page, (of_the_program if page.program_id else {}) | of_the_site)


def _show_new_program(page: PageContext) -> None:
    origins = {f"template:{name}": f"Template: {template.title}" for name, template in TEMPLATES.items()}
    origins |= {f"copy:{program.id}": f"A copy of {program.title}" for program in page.programs}
    with st.form(widget_key("new-program"), enter_to_submit=False):
        with st.container(horizontal=True):
            name = st.text_input("Name", placeholder="Atlas training platform")
            origin = one_of("Begin with", origins, widget_key("origin"))
        with st.container(horizontal=True):
            start = st.date_input("Start", date.today(), key=widget_key("new-start"))
            supplier_ga = st.date_input("Supplier GA, if known", None)
            joins = one_of("It is now in", _PHASES, widget_key("joins"), help=_JOINING)
        pressed = st.form_submit_button("Create the program", type="primary")
    program_id = id_from(name)
    if pressed and filled_in({"Name, with a letter or a digit": program_id}):
        given: dict[str, Any] = {"id": program_id, "name": name, "start": start, "supplier_ga": supplier_ga}
        given["tpms"] = [page.user]
        kind, _, source = origin.partition(":")
        if kind == "copy":
            _create(program_id, lambda: copy_program(page.context, source, given))
        else:
            _create(program_id, lambda: start_program(page.context, template_settings(source, joins) | given))
    if file := st.file_uploader("Or load a program file, or a plan as it is", key=widget_key("program-file")):
        encoding = encoding_input(f"load-{file.file_id}-encoding")
        _load(page, Upload(InputFile.of_bytes(file.name, file.getvalue(), encoding)))


def _load(page: PageContext, upload: Upload) -> None:
    with st.spinner("Reading…"):
        preview = load_file(page.context, upload, only_preview=True).preview
    if preview.revision:
        url = page.url("set-up", program=preview.program_id, view="import")
        next_step(f'The program "{preview.program_id}" is here already.', "Import the file into it.", url)
        return
    show_report(preview.report)
    if st.button("Load it", key=widget_key("load"), type="primary"):
        _create(
            preview.program_id,
            lambda: load_file(page.context, upload),
            "criteria",
            "add criteria and groups",
        )


def _create(
    program_id: str,
    create: Callable[[], object],
    view: str = "import",
    to_do: str = "import your plan, then add criteria and groups",
) -> None:
    def opened(_: object) -> str:
        st.query_params.from_dict({"program": program_id, "view": view})
        return f"Created. Next: {to_do}."

    submit(create, opened)
