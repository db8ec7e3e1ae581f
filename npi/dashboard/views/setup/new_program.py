"""Starting a program: from a template, a copy or a program file."""

from collections.abc import Callable
from datetime import date
from typing import Any

import streamlit as st

from npi.dashboard.actions import attempt, fresh
from npi.dashboard.blocks import next_step
from npi.dashboard.choices import one_of
from npi.dashboard.typed import filled_in, id_from
from npi.dashboard.views.setup.import_preview import show_report
from npi.dashboard.visit import Visit
from npi.formats.source import Source
from npi.model.program import DEFAULT_PHASES, PHASE_NAMES
from npi.services.imports.uploads import Upload
from npi.services.loading import load_file
from npi.services.program_edits import copy_program, start_program
from npi.services.templates import TEMPLATES, template_settings

_PHASES = {phase: PHASE_NAMES[phase] for phase in DEFAULT_PHASES}
_JOINING = "For a template. Earlier phases are listed as declared, not judged."


def show(visit: Visit) -> None:
    origins = {f"template:{name}": f"Template: {template.title}" for name, template in TEMPLATES.items()}
    origins |= {f"copy:{program.id}": f"A copy of {program.title}" for program in visit.programs}
    with st.form(fresh("new-program"), enter_to_submit=False):
        with st.container(horizontal=True):
            name = st.text_input("Name", placeholder="Atlas training platform")
            origin = one_of("Begin with", origins, fresh("origin"))
        with st.container(horizontal=True):
            start = st.date_input("Start", date.today(), key=fresh("new-start"))
            supplier_ga = st.date_input("Supplier GA, if known", None)
            joins = one_of("It is now in", _PHASES, fresh("joins"), help=_JOINING)
        pressed = st.form_submit_button("Create the program", type="primary")
    program_id = id_from(name)
    if pressed and filled_in({"Name, with a letter or a digit": program_id}):
        given: dict[str, Any] = {"id": program_id, "name": name, "start": start, "supplier_ga": supplier_ga}
        given["tpms"] = [visit.user]
        kind, _, source = origin.partition(":")
        if kind == "copy":
            _create(program_id, lambda: copy_program(visit.context, source, given))
        else:
            _create(
                program_id, lambda: start_program(visit.context, template_settings(source, joins) | given)
            )
    if file := st.file_uploader("Or load a program file, or a plan as it is", key=fresh("program-file")):
        _load(visit, Upload(Source.of_bytes(file.name, file.getvalue())))


def _load(visit: Visit, upload: Upload) -> None:
    with st.spinner("Reading…"):
        preview = load_file(visit.context, upload, only_preview=True).preview
    if preview.revision:
        url = visit.url("set-up", program=preview.program_id, view="import")
        next_step(f'The program "{preview.program_id}" is here already.', "Import the file into it.", url)
        return
    show_report(preview.report)
    if st.button("Load it", key=fresh("load"), type="primary"):
        _create(
            preview.program_id,
            lambda: load_file(visit.context, upload),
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

    attempt(create, opened)
