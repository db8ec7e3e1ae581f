"""The dashboard's entry point: finds the viewer and the program, builds the menu and runs the page."""

import logging
from collections.abc import Callable
from typing import NamedTuple

import streamlit as st
from markupsafe import Markup

from npi.dashboard import query_params
from npi.dashboard.actions import begin_run, show_error, show_lost_click, show_notice
from npi.dashboard.components.headline import show_outlook
from npi.dashboard.components.layout import apply_style, link, next_step, updating_note
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.dashboard.updates import keep_up_to_date
from npi.dashboard.views import (
    buffer,
    criteria,
    fleet,
    long_poles,
    overview,
    plan,
    portfolio,
    registers,
    review,
    servers,
    setup,
    signoff,
    supplier,
)
from npi.dashboard.views.plan.old_addresses import OLD_PATHS, forwarding_page
from npi.model.diagnostics import NotFound, NpiError
from npi.services.auth.permissions import people_of
from npi.services.state.context import Context
from npi.services.state.site import LOGIN_URL, LOGOUT_URL, SESSION_COOKIE, Site, current_site
from npi.services.state.transaction import supplied_programs, visible_programs

_FIRST_PERSONA = "tpm"


class PageSpec(NamedTuple):
    path: str
    title: str
    icon: str
    show: Callable[[PageContext], None]
    needs_program: bool = True
    live: bool = False
    """It is for reading, so it may be redrawn unasked."""


PAGES = (
    PageSpec("portfolio", "Portfolio", "apps", portfolio.show, needs_program=False, live=True),
    PageSpec("overview", "Overview", "speed", overview.show, live=True),
    PageSpec("plan", "Plan", "view_timeline", plan.show, live=True),
    PageSpec("long-poles", "Long poles", "content_cut", long_poles.show),
    PageSpec("buffer", "Buffer and risk", "monitoring", buffer.show, live=True),
    PageSpec("servers", "Servers", "dns", servers.show, live=True),
    PageSpec("criteria", "Criteria", "fact_check", criteria.show, live=True),
    PageSpec("fleet", "Fleet", "grid_view", fleet.show, live=True),
    PageSpec("bugs-and-risks", "Bugs and risks", "bug_report", registers.show, live=True),
    PageSpec("sign-off", "Sign-off", "approval", signoff.show),
    PageSpec("review", "Review", "co_present", review.show),
    PageSpec("set-up", "Set-up", "settings", setup.show, needs_program=False),
)


def main() -> None:
    st.set_page_config(page_icon="🚦", layout="wide", initial_sidebar_state=225)
    apply_style()
    # The first page lives at the root, but its own address should open it too.
    first = PAGES[0]
    pages = [_listed(first, "home", default=True), _listed(first, first.path, hidden=True)]
    listed = {spec.path: _listed(spec, spec.path) for spec in PAGES[1:]}
    former = (forwarding_page(path, listed["plan"]) for path in OLD_PATHS)
    st.navigation([*pages, *listed.values(), *former], expanded=True).run()


def _listed(spec: PageSpec, path: str, *, default: bool = False, hidden: bool = False) -> st.Page:
    def run() -> None:
        try:
            show_page(spec)
        except Exception:
            logging.getLogger(__name__).exception("The %s page failed", spec.title)
            st.error("This page met a fault in npi. Your records are safe; the server's log has the details.")

    return st.Page(
        run,
        title=spec.title,
        icon=f":material/{spec.icon}:",
        url_path=path,
        default=default,
        visibility="hidden" if hidden else "visible",
    )


def show_page(spec: PageSpec) -> None:
    try:
        _show_titled(spec)
    except NpiError as error:
        show_error(error)


def _show_titled(spec: PageSpec) -> None:
    notice, warning = begin_run()
    page = page_context()
    if page is None:
        return
    if page.supplied:
        spec = PageSpec(spec.path, supplier.TITLE, spec.icon, supplier.show, needs_program=False)
    about_a_program = bool(page.program_id) and spec.path != "portfolio"
    title = f"{spec.title} · {page.program.title}" if about_a_program else spec.title
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(md(title), anchor=False, width="content")
        if any(each.sample for each in page.programs if not about_a_program or each.id == page.program_id):
            st.badge("Sample: invented data", color="orange", icon=":material/science:")
        if about_a_program and spec.needs_program:
            show_outlook(page)
    slot = show_notice(notice, warning)
    updating_note(page.verdicts_note if about_a_program else "")
    if spec.needs_program and not page.program_id:
        next_step("You have no program yet. Ask a TPM for a role in theirs, or", "start one.", "./set-up")
    else:
        spec.show(page)
    with slot:
        show_lost_click()
    keep_up_to_date(page, may_rerun=spec.live)


def page_context() -> PageContext | None:
    site = current_site()
    chooser = st.sidebar.container()
    context = _persona(site) if site.demo else _signed_in(site)
    if context is None:
        next_step(
            "You are signed out. Your session ended, or your account was disabled.", "Sign in", LOGIN_URL
        )
        return None
    programs = visible_programs(context)
    if not programs and (supplied := supplied_programs(context)):
        return PageContext(context, [], "", supplied=supplied)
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
    named = (name for program in programs for name in (*people_of(program), *program.suppliers))
    people = sorted({_FIRST_PERSONA, *named})
    asked = st.query_params.get("as", st.session_state.get("persona"))
    name = asked if asked in people else _FIRST_PERSONA
    st.session_state["persona"] = st.query_params["as"] = name
    with st.sidebar:
        query_params.select("Demo: act as", "as", {person: person for person in people})
    return site.persona_context(name, administrator=name == _FIRST_PERSONA)
