"""The Set-up page: creating and configuring a program."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any
from urllib.parse import urljoin

import streamlit as st

from npi.config import Settings
from npi.dashboard import query_params
from npi.dashboard.actions import submit, widget_key
from npi.dashboard.components.inputs import encoding_input, filled_in, id_from, one_of, target
from npi.dashboard.components.layout import long_table, next_step, table
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.dashboard.views.setup import criteria, days_off, plan_import, structure
from npi.dashboard.views.setup.plan_import import show_report
from npi.dashboard.views.setup.sheet_questions import ask
from npi.dashboard.views.setup.workbook import sheets_to_skip, show_lists
from npi.formats.input_file import InputFile
from npi.formats.plans.joining import ImportOptions
from npi.formats.table_layout import Layout
from npi.model.formatting import format_date, truncated_list
from npi.model.program.program import DEFAULT_PHASES, PHASE_NAMES
from npi.services.auth.accounts import list_people, set_disabled
from npi.services.auth.invitations import invite
from npi.services.auth.tokens import DEFAULT_TOKEN_DAYS, SCOPES, create_token, list_tokens, revoke_token
from npi.services.imports.loading import load_file
from npi.services.imports.sheet_views import sheet_view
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
        "Days off": days_off.show,
        "Fleet": structure.show_fleet,
    }
    of_the_site = {
        "New program": _show_new_program,
        "People": show_people,
        "Tokens": show_tokens,
    }
    if not page.context.caller.administrator:
        del of_the_site["People"]
    if page.program_id and not page.is_tpm:
        st.caption(md(f"Only a TPM changes the program: {', '.join(page.program.tpms) or 'it names none'}."))
        may_import = page.context.caller.administrator and not page.program.tpms
        of_the_program = {"Import" if may_import else "Export": plan_import.show}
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
    label = "Or, without that form, load a program file, or a plan, which is named after its file"
    if file := st.file_uploader(label, key=widget_key("program-file")):
        encoding = encoding_input(f"load-{file.file_id}-encoding")
        given_file = InputFile.of_bytes(file.name, file.getvalue(), encoding)
        upload = Upload(given_file, skipped_sheets=sheets_to_skip(given_file, file.file_id))
        plan = upload.plan or upload
        look: Any = partial(sheet_view, plan.source, plan.options)
        sheet = look(Layout())
        if layout := ask(sheet, look, lambda name: f"load-{file.file_id}-{name}") if sheet else Layout():
            _load(page, replace(upload, how=ImportOptions(**dict(layout))))


def _load(page: PageContext, upload: Upload) -> None:
    with st.spinner("Reading…"):
        preview = load_file(page.context, upload, only_preview=True).preview
    if preview.revision:
        url = page.url("set-up", program=preview.program_id, view="import")
        next_step(f'The program "{preview.program_id}" is here already.', "Import the file into it.", url)
        return
    show_report(preview.report)
    show_lists(preview)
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


def show_people(page: PageContext) -> None:
    st.caption("Roles are the names under Program, Axes and Groups. An account lets a name sign in.")
    people = {person.name: person for person in list_people(page.context)}
    rows = [
        (
            person.name,
            person.sign_in.capitalize(),
            truncated_list(
                ["Administrator"] * person.administrator
                + [f"{role.title} ({role.program})" for role in person.roles]
            ),
        )
        for person in people.values()
    ]
    long_table(("Name", "Signs in", "Roles"), rows)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Person", people, None, placeholder="Choose, or type a name", accept_new_options=True, width=280
        )
        person = people.get(name or "")
        disabled = person is not None and person.sign_in == "disabled"
        invited = st.button(
            "Make a one-time link", disabled=not name, help="An invitation, or a password reset"
        )
        label = "Enable" if disabled else "Disable"
        switched = st.button(label, key=widget_key("switch"), disabled=not (person and person.has_account))
    if invited and name:
        made = invite(page.context, name)
        st.success(
            md(
                f"Send this to {name}. It works once, until "
                f"{format_date(made.expires)}, and is not shown again."
            )
        )
        st.code(
            urljoin(Settings().public_url or st.context.url or "", made.path), language=None, wrap_lines=True
        )
    if switched and name:
        submit(
            lambda: set_disabled(page.context, name, not disabled),
            f"{name} is {'enabled' if disabled else 'disabled'}.",
        )


def show_tokens(page: PageContext) -> None:
    titles = {program.id: program.title for program in page.programs} | {"": "All of mine"}
    with st.form(widget_key("token"), enter_to_submit=False):
        with st.container(horizontal=True):
            label = st.text_input("What it is for", placeholder="Slurm epilog")
            scopes = st.multiselect(
                "May", SCOPES, help="An evidence token can do nothing else, and needs a program."
            )
            program = one_of("In program", titles, widget_key("token-program"), page.program_id)
            days = st.number_input("Days", 1, value=DEFAULT_TOKEN_DAYS, width=140)
        pressed = st.form_submit_button("Make a token", type="primary")
    if pressed:
        submit(lambda: create_token(page.context, scopes, program or None, label, days).secret, _hand_over)
    if secret := st.session_state.pop("token-secret", None):
        st.code(secret, language=None, wrap_lines=True)
    tokens = list_tokens(page.context)
    rows = [
        (t.id, t.label, t.owner, ", ".join(t.scopes), t.program, t.expires, t.state.capitalize())
        for t in tokens
    ]
    table(("Token", "For", "Acts as", "May", "Program", "Expires", "State"), rows, "You have no token.")
    if active := {token.id: token.id for token in tokens if token.state == "active"}:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = target("Token", active, widget_key("token-to-revoke"), width=220)
            revoked = st.button("Revoke it", key=widget_key("revoke-token"), disabled=not chosen)
        if revoked and chosen:
            submit(lambda: revoke_token(page.context, chosen), "The token is revoked.")


def _hand_over(secret: str) -> str:
    st.session_state["token-secret"] = secret
    return "Copy the token below now: it is not shown again."
