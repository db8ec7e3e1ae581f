"""Starting a program: from a template, a copy or a program file."""

import re
from collections.abc import Callable
from datetime import date
from typing import Any

import streamlit as st

from npi.dashboard.actions import attempt, fresh, saved
from npi.dashboard.visit import Visit
from npi.formats.source import Source
from npi.model.program import DEFAULT_PHASES, PHASE_NAMES
from npi.services.files import options_for, read_file
from npi.services.loading import load
from npi.services.program_edits import copy_program, start_program
from npi.services.revisions import Revision
from npi.services.templates import TEMPLATES, template_settings

_PHASES = {phase: PHASE_NAMES[phase] for phase in DEFAULT_PHASES}
_JOINING = "For a template. Earlier phases are listed as declared, not judged."


def show(visit: Visit) -> None:
    origins = {f"template:{name}": f"Template: {template.title}" for name, template in TEMPLATES.items()}
    origins |= {f"copy:{program.id}": f"A copy of {program.title}" for program in visit.programs}
    with st.form(fresh("new-program"), enter_to_submit=False):
        with st.container(horizontal=True):
            name = st.text_input("Name", placeholder="Atlas training platform")
            origin = st.selectbox("Begin with", origins, format_func=origins.__getitem__)
        with st.container(horizontal=True):
            start = st.date_input("Start", date.today())
            supplier_ga = st.date_input("Supplier GA, if known", None)
            joins = st.selectbox("It is now in", _PHASES, format_func=_PHASES.__getitem__, help=_JOINING)
        pressed = st.form_submit_button("Create the program", type="primary")
    if pressed:
        program_id = re.sub(r"\W+", "-", name.casefold()).strip("-")[:60]
        given: dict[str, Any] = {"id": program_id, "name": name, "start": start, "supplier_ga": supplier_ga}
        given["tpms"] = [visit.user]
        kind, _, source = origin.partition(":")
        if kind == "copy":
            _create(program_id, lambda: copy_program(visit.context, source, given))
        else:
            _create(
                program_id, lambda: start_program(visit.context, template_settings(source, joins) | given)
            )
    upload = st.file_uploader("Or load a program file (YAML or JSON)", key=fresh("program-file"))
    if upload and st.button("Load it"):
        reading = read_file(Source.of_bytes(upload.name, upload.getvalue()), options_for(None))
        _create(reading.program.id, lambda: load(visit.context, reading))


def _create(program_id: str, create: Callable[[], Revision]) -> None:
    def opened(revision: Revision) -> str:
        st.query_params.from_dict({"program": program_id, "view": "import"})
        return (
            saved(revision)
            if revision.number > 1
            else "Created. Next: import your plan, then add criteria and groups."
        )

    attempt(create, opened)
