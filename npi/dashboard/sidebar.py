"""Finds the viewer and the selected program at the start of every run."""

import streamlit as st
from markupsafe import Markup

from npi.dashboard import query_params
from npi.dashboard.components.layout import link, next_step
from npi.dashboard.context import PageContext
from npi.model.diagnostics import NotFound
from npi.services.auth.permissions import people_of
from npi.services.state.context import Context
from npi.services.state.site import LOGIN_URL, LOGOUT_URL, SESSION_COOKIE, Site, current_site
from npi.services.state.transaction import visible_programs

_FIRST_PERSONA = "tpm"


def page_context() -> PageContext | None:
    site = current_site()
    chooser = st.sidebar.container()
    context = _persona(site) if site.demo else _signed_in(site)
    if context is None:
        next_step("You are signed out.", "Sign in", LOGIN_URL)
        return None
    programs = visible_programs(context)
    titles = {program.id: program.title for program in programs}
    if (asked := st.query_params.get("program")) and asked not in titles:
        raise NotFound("program open to you with the id", asked, titles)
    if not titles:
        return PageContext(context, programs, "")
    # The menu's links clear the address, so the session remembers the program across them.
    last = st.session_state.get("program")
    chosen = asked or (last if last in titles else max(programs, key=lambda each: len(each.tasks)).id)
    if not asked:
        st.query_params["program"] = chosen
    st.session_state["program"] = chosen
    with chooser:
        query_params.select_program(titles, chosen)
    return PageContext(context, programs, chosen)


def _signed_in(site: Site) -> Context | None:
    """Looked up on every run, since a revoked viewer's connection stays open."""
    context = site.session_context(st.context.cookies.get(SESSION_COOKIE))
    if context:
        line = Markup('<div class="npi-note">{} · {}</div>').format(
            context.caller.name, link("Sign out", LOGOUT_URL)
        )
        st.sidebar.html(line)
    return context


def _persona(site: Site) -> Context:
    programs = visible_programs(site.persona_context(_FIRST_PERSONA, administrator=True))
    people = sorted({_FIRST_PERSONA, *(name for program in programs for name in people_of(program))})
    asked = st.query_params.get("as", st.session_state.get("persona"))
    name = asked if asked in people else _FIRST_PERSONA
    st.session_state["persona"] = st.query_params["as"] = name
    with st.sidebar:
        query_params.select("Demo: act as", "as", {person: person for person in people})
    return site.persona_context(name, administrator=name == _FIRST_PERSONA)
