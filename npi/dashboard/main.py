"""The dashboard's script: who is looking, the menu, and the chosen page."""

import logging
from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from npi.dashboard import sidebar
from npi.dashboard.actions import begin_run, show_error, show_notice
from npi.dashboard.blocks import apply_style, next_step
from npi.dashboard.text import md
from npi.dashboard.views import (
    buffer,
    criteria,
    long_poles,
    overview,
    portfolio,
    review,
    schedule,
    servers,
    setup,
    signoff,
    update,
)
from npi.dashboard.visit import Visit
from npi.model.diagnostics import NpiError


class Page(NamedTuple):
    path: str
    title: str
    icon: str
    show: Callable[[Visit], None]
    needs_program: bool = True


PAGES = (
    Page("portfolio", "Portfolio", "apps", portfolio.show, needs_program=False),
    Page("overview", "Overview", "speed", overview.show),
    Page("schedule", "Schedule", "view_timeline", schedule.show),
    Page("update", "Update", "edit_note", update.show),
    Page("long-poles", "Long poles", "content_cut", long_poles.show),
    Page("buffer", "Buffer and risk", "monitoring", buffer.show),
    Page("servers", "Servers", "dns", servers.show),
    Page("criteria", "Criteria", "fact_check", criteria.show),
    Page("sign-off", "Sign-off", "approval", signoff.show),
    Page("review", "Review", "co_present", review.show),
    Page("set-up", "Set-up", "settings", setup.show, needs_program=False),
)


def main() -> None:
    st.set_page_config(page_icon="🚦", layout="wide", initial_sidebar_state=225)
    apply_style()
    # The first page lives at the root, but its own address should open it too.
    first = PAGES[0]
    pages = [_listed(first, "home", default=True), _listed(first, first.path, hidden=True)]
    st.navigation([*pages, *(_listed(page, page.path) for page in PAGES[1:])], expanded=True).run()


def _listed(page: Page, path: str, *, default: bool = False, hidden: bool = False) -> st.Page:
    def run() -> None:
        try:
            show_page(page)
        except Exception:
            logging.getLogger(__name__).exception("The %s page failed", page.title)
            st.error("This page met a fault in npi. Your records are safe; the server's log has the details.")

    return st.Page(
        run,
        title=page.title,
        icon=f":material/{page.icon}:",
        url_path=path,
        default=default,
        visibility="hidden" if hidden else "visible",
    )


def show_page(page: Page) -> None:
    try:
        _show_titled(page)
    except NpiError as error:
        show_error(error)


def _show_titled(page: Page) -> None:
    notice = begin_run()
    visit = sidebar.begin_visit()
    if visit is None:
        return
    about_a_program = bool(visit.program_id) and page.path != "portfolio"
    title = f"{page.title} · {visit.program.title}" if about_a_program else page.title
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(md(title), anchor=False, width="content")
        if any(each.sample for each in visit.programs if not about_a_program or each.id == visit.program_id):
            st.badge("Sample: invented data", color="orange", icon=":material/science:")
    show_notice(notice)
    if page.needs_program and not visit.program_id:
        next_step("You have no program yet. Ask a TPM for a role in theirs, or", "start one.", "./set-up")
    else:
        page.show(visit)
