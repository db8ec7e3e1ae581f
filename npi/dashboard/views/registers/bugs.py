"""The bugs: how many over time, and the list."""

from collections.abc import Callable

import plotly.graph_objects as go
import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.charts.base import draw, figure
from npi.dashboard.components.bugs import MAX_ROWS, bugs_table, register_of
from npi.dashboard.components.layout import Figure, figures, next_step
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.dashboard.theme import BAD, MUTED
from npi.dashboard.views.registers import bug_detail
from npi.gating.bugs.register import BugRegister, ListedBug
from npi.reports.text.bugs import origin_words
from npi.services.auth.permissions import tpms_and_owners
from npi.services.bugs.views import list_bugs

_FILTERS: dict[str, tuple[str, Callable[[ListedBug], object]]] = {
    "open": ("Open", bool),
    "blocking": ("Blocking", lambda row: row.state == "blocking"),
    "waived": ("Waived", lambda row: row.state == "waived"),
    "unplaced": ("Cannot be placed", lambda row: row.unplaced),
    "vanished": ("Vanished", lambda row: row.bug.vanished),
    "all": ("Open and closed", bool),
}


def show(page: PageContext) -> None:
    register = register_of(page)
    if not register.origins:
        may_import = page.user in tpms_and_owners(page.program)
        url = page.url("bugs-and-risks", view="import-bugs") if may_import else ""
        next_step("This program has no list of bugs yet.", "Import a sheet or a tracker's export.", url)
        return
    if asked := st.query_params.get("bug"):
        bug_detail.show(page, register, asked)
        return
    counts = st.container()
    with st.container(horizontal=True):
        which = query_params.select("Show", "bugs", {key: title for key, (title, _) in _FILTERS.items()})
        wanted = query_params.search("Find").casefold()
        if (day := query_params.day("As of", "day", page.today)) < page.today:
            register = list_bugs(page.context, page.program_id, day)
    with counts:
        _show_counts(register)
    rows = list(filter(_FILTERS[which][1], register.all if which == "all" else register.open))
    rows = [row for row in rows if wanted in _text(row)] if wanted else rows
    bugs_table(page, rows[query_params.window(len(rows), MAX_ROWS)], "No bug matches.")
    if which == "vanished" and rows and page.is_tpm and day >= page.today:
        bug_detail.settle_form(page, [row.bug.id for row in rows])


def _text(row: ListedBug) -> str:
    bug = row.bug
    return " ".join((bug.id, bug.title, bug.owner, row.severity, bug.criterion, *bug.serials)).casefold()


def _show_counts(register: BugRegister) -> None:
    blocking = [row.bug for row in register.open if row.state == "blocking"]
    undated = sum(not bug.fix_by or bug.fix_by < register.today for bug in blocking)
    vanished = sum(row.bug.vanished for row in register.open)
    figures(
        Figure("Blocking", f"{len(blocking):,}", f"{undated:,} overdue or with no date" if undated else ""),
        Figure("Waived", f"{sum(row.state == 'waived' for row in register.open):,}"),
        Figure(
            "Open", f"{len(register.open):,}", f"{vanished:,} vanished from their list" if vanished else ""
        ),
        Figure("Closed", f"{len(register) - len(register.open):,}"),
    )
    if len(register.counts) > 1:
        draw(_over_time(register))
    if register.origins:
        st.caption(md(origin_words(register)))


def _over_time(register: BugRegister) -> go.Figure:
    days, still_open, closed = zip(*register.counts, strict=True)
    chart = figure(240, y="Bugs")
    for name, counts, line in (
        ("Open", still_open, {"color": BAD}),
        ("Closed", closed, {"color": MUTED, "dash": "dot"}),
    ):
        chart.add_scatter(x=days, y=counts, name=name, mode="lines+markers", line={"shape": "hv", **line})
    chart.update_yaxes(rangemode="tozero")
    chart.update_xaxes(tickformat="%-d %b", dtick=86_400_000 * (1 + (days[-1] - days[0]).days // 8))
    return chart
