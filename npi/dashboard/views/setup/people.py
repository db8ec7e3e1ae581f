"""Accounts, invitations and API tokens."""

from urllib.parse import urljoin

import streamlit as st

from npi.config import Settings
from npi.dashboard.actions import submit, widget_key
from npi.dashboard.components.inputs import one_of, target
from npi.dashboard.components.layout import long_table, table
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.model.formatting import format_date, truncated_list
from npi.services.auth.accounts import list_people, set_disabled
from npi.services.auth.invitations import invite
from npi.services.auth.tokens import DEFAULT_TOKEN_DAYS, SCOPES, create_token, list_tokens, revoke_token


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
