"""The dashboard's entry point: finds the viewer and the program, builds the menu and runs the page."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

import streamlit as st
from markupsafe import Markup

from npi.dashboard import query_params
from npi.dashboard.actions import begin_run, show_error, show_lost_click, show_notice
from npi.dashboard.components.headline import show_outlook
from npi.dashboard.components.layout import apply_style, link, next_step, updating_note
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.dashboard.old_addresses import OLD_PATHS, new_address
from npi.dashboard.updates import keep_up_to_date
from npi.dashboard.views import (
    criteria,
    fleet,
    forecast,
    my_work,
    options,
    overview,
    plan,
    portfolio,
    registers,
    review,
    setup,
    signoff,
    supplier,
)
from npi.model.diagnostics import NotFound, NpiError
from npi.services.auth.permissions import Role, people_of
from npi.services.state.access import roles_held, supplied_programs
from npi.services.state.context import Context
from npi.services.state.site import LOGIN_URL, LOGOUT_URL, SESSION_COOKIE, Site, current_site
from npi.services.state.transaction import visible_programs
from npi.services.week.work import work_without_role

_FIRST_PERSONA = "tpm"


class PageSpec(NamedTuple):
    path: str
    title: str
    icon: str
    show: Callable[[PageContext], None]
    needs_program: bool = True
    live: bool = False
    """It is for reading, so it may be redrawn unasked."""
    group: str = ""
    """Its heading in the menu."""


PAGES = (
    PageSpec("portfolio", "Portfolio", "apps", portfolio.show, needs_program=False, live=True),
    PageSpec("my-work", "My work", "checklist", my_work.show, needs_program=False),
    PageSpec("overview", "Overview", "speed", overview.show, live=True),
    PageSpec("plan", "Plan", "view_timeline", plan.show, live=True, group="Schedule"),
    PageSpec("options", "Options", "alt_route", options.show, live=True, group="Schedule"),
    PageSpec("forecast", "Forecast", "monitoring", forecast.show, live=True, group="Schedule"),
    PageSpec("criteria", "Criteria", "fact_check", criteria.show, live=True, group="Evidence"),
    PageSpec("fleet", "Fleet", "grid_view", fleet.show, live=True, group="Evidence"),
    PageSpec("bugs-and-risks", "Bugs and risks", "bug_report", registers.show, live=True, group="Evidence"),
    PageSpec("sign-off", "Sign-off", "approval", signoff.show, group="Decisions"),
    PageSpec("review", "Review", "co_present", review.show, group="Decisions"),
    PageSpec("set-up", "Set-up", "settings", setup.show, needs_program=False, group="Settings"),
)
_MENUS: dict[Role, tuple[str, ...]] = {
    "axis_owner": ("my-work", "overview", "plan", "options", "criteria", "fleet", "bugs-and-risks"),
    "signer": ("my-work", "overview", "criteria", "sign-off"),
    "reporter": ("my-work", "overview", "criteria"),
    "work_owner": ("my-work", "overview", "plan", "bugs-and-risks"),
    "viewer": ("portfolio", "my-work", "overview", "forecast", "review"),
}
"""A TPM or an administrator has every page. The menu grants nothing: any page opens by its address."""
_MENU_WITH_NO_PROGRAM = ("portfolio", "set-up")
_MAX_UNGROUPED = 4


def main() -> None:
    st.set_page_config(page_icon="🚦", layout="wide", initial_sidebar_state=225)
    apply_style()
    with suppress(NpiError):  # the menu then stays as it was, and the page says what is wrong
        if viewer := _viewer(current_site()):
            st.session_state["menu"] = menu_of(viewer)
    own = st.session_state.get("menu", PAGES)
    offered = PAGES if own and st.session_state.get("all-pages") else own
    # The viewer's first page lives at the root, but its own address should open it too.
    first = (own or PAGES)[0]
    by_path = {
        spec.path: _listed(spec, spec.path, hidden=spec == first or spec not in offered) for spec in PAGES
    }
    groups = {"": [_forwarding(path, by_path) for path in OLD_PATHS]}
    for spec in PAGES:
        group = groups.setdefault(spec.group if spec in offered and len(offered) > _MAX_UNGROUPED else "", [])
        if spec == first:
            group.append(_listed(spec, "home", default=True))
        group.append(by_path[spec.path])
    chosen = st.navigation(groups, position="sidebar" if own else "hidden", expanded=True)
    if 0 < len(own) < len(PAGES):
        st.sidebar.toggle("All pages", key="all-pages")
    chosen.run()


def menu_of(viewer: Context) -> list[PageSpec]:
    """Empty for someone who is only a supplier."""
    if (roles := roles_held(viewer)) == {"supplier"}:
        return []
    if "tpm" in roles or viewer.caller.administrator:
        return list(PAGES)
    paths = {path for role in roles for path in _MENUS.get(role, ())}
    if not paths:  # a tracker may have given them a bug
        paths = {"my-work"} if work_without_role(viewer) else set(_MENU_WITH_NO_PROGRAM)
    return [spec for spec in PAGES if spec.path in paths]


def _forwarding(old_path: str, pages: Mapping[str, st.Page]) -> st.Page:
    def forward() -> None:
        path, address = new_address(old_path, st.query_params)
        st.switch_page(pages[path], query_params=address)

    return st.Page(forward, title="npi", url_path=old_path, visibility="hidden")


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
    about_a_program = bool(page.program_id) and spec.path not in ("portfolio", "my-work")
    title = f"{spec.title} · {page.program.title}" if about_a_program else spec.title
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(md(title), anchor=False, width="content")
        shown = (each for each in page.programs if not about_a_program or each.id == page.program_id)
        if any(each.sample for each in shown) or (page.supplied and current_site().demo):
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
    context = _viewer(site)
    if context is None:
        next_step(
            "You are signed out. Your session ended, or your account was disabled.", "Sign in", LOGIN_URL
        )
        return None
    _show_viewer(site, context)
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


def _viewer(site: Site) -> Context | None:
    """Looked up on every run, since a revoked viewer's connection stays open."""
    if not site.demo:
        return site.session_context(st.context.cookies.get(SESSION_COOKIE))
    asked = st.query_params.get("as", st.session_state.get("persona"))
    name = asked if asked in _personas(site) else _FIRST_PERSONA
    return site.persona_context(name, administrator=name == _FIRST_PERSONA)


def _show_viewer(site: Site, viewer: Context) -> None:
    name = viewer.caller.name or ""
    with st.sidebar:
        if site.demo:
            st.session_state["persona"] = st.query_params["as"] = name
            query_params.select("Demo: act as", "as", {person: person for person in _personas(site)})
        else:
            st.html(Markup('<div class="npi-note">{} · {}</div>').format(name, link("Sign out", LOGOUT_URL)))


def _personas(site: Site) -> list[str]:
    programs = visible_programs(site.persona_context(_FIRST_PERSONA, administrator=True))
    named = (name for program in programs for name in (*people_of(program), *program.suppliers))
    return sorted({_FIRST_PERSONA, *named})
