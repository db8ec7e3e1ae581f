"""Servers: demand against supply, the resulting dates, and how many servers are needed."""

from datetime import date, timedelta
from functools import partial

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.charts.base import draw
from npi.dashboard.charts.servers import curve_chart, demand_chart
from npi.dashboard.components.headline import baseline_of, committed_phase
from npi.dashboard.components.inputs import axis_names
from npi.dashboard.components.layout import (
    long_table,
    next_step,
    progress_bar,
    ranked_table,
    table,
    updating_note,
)
from npi.dashboard.components.slips import work_link
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.model.formatting import format_date, half_days
from npi.readiness.goals import goal
from npi.readiness.servers import server_outlook
from npi.reports.text.servers import drops_sentence, needed_sentence, supply_sentence
from npi.reports.text.status import ttp_days_words
from npi.schedule.levelling.demand import Demand, server_demand
from npi.services.figures.catalog import LEVELLED, levelled_figure
from npi.services.figures.stored import Reading

_WEEK = timedelta(days=7)
_SEARCH_SECONDS = {"0": "As forecast", "5": "Search for 5 seconds", "30": "Search for 30 seconds"}


def show_supply(page: PageContext) -> None:
    if _needs_servers(page):
        _show_demand(page)
        if page.program.servers:
            _show_levelled(page)
        _show_hours(page)


def _needs_servers(page: PageContext) -> bool:
    """If no task does, it says so."""
    if not (needed := bool(_demand(page).by_pool)):
        url = page.url("plan", columns="placement")
        next_step("No task says that it needs servers.", "Give tasks their number of servers.", url)
    return needed


def _demand(page: PageContext) -> Demand:
    return page.cached(
        "demand", lambda: server_demand(page.snapshot.assessment.schedule), depends_on="schedule"
    )


def _pool(page: PageContext) -> str:
    pools = {name: name for name in _demand(page).by_pool}
    return query_params.select("Pool", "pool", pools) if len(pools) > 1 else next(iter(pools))


def _show_demand(page: PageContext) -> None:
    demand, pool = _demand(page), _pool(page)
    stated, phase = bool(page.program.servers), committed_phase(page)
    if not stated:
        url = page.set_up_url("fleet")
        next_step("The plan states no supply, so its dates take servers as no limit.", "State it.", url)
    else:
        sentence = partial(supply_sentence, page.snapshot.assessment, phase)
        st.markdown(md(page.cached(("supply", phase), sentence, depends_on="schedule")))
    if weeks := [week for week in demand.weeks if week.pool == pool and week.monday + _WEEK > page.today]:
        draw(demand_chart(weeks, stated))
        st.caption("Demand if no task waited for servers.")


def _show_hours(page: PageContext) -> None:
    demand = _demand(page)
    st.subheader(f"{demand.server_hours:,.0f} server-hours in all, finished work included", anchor=False)
    axes = axis_names(page.program)
    hours = [(axes.get(axis or "", "No axis"), round(n)) for axis, n in demand.by_axis.items()]
    ranked_table(("Axis", "Server-hours"), hours)


def _show_levelled(page: PageContext) -> None:
    st.subheader("What the supply does to the dates", anchor=False)
    if seconds := int(query_params.select("Effort", "effort", _SEARCH_SECONDS)):
        with progress_bar("Levelling…") as progress:
            search = partial(levelled_figure, page.snapshot, seconds, progress)
            reading = Reading(page.cached(("level", seconds), search, depends_on="schedule"))
    else:
        reading = page.figure(LEVELLED, "Levelling…")
    updating_note(page.age_note(reading))
    if (levelled := reading.value) is None:
        return
    table(("", "With no limit on servers", "With these servers", "Move"), levelled.dates)
    searched = " Other pages keep the forecast's order, which does not change from day to day."
    st.caption(md(f"From start to finish, {levelled.sentence}{searched if seconds else ''}"))
    if listed := [(work_link(page, each), half_days(each.days), each.start) for each in levelled.waits]:
        st.subheader("The work that waits longest for servers", anchor=False)
        table(("Task", "Waits (days)", "Starts"), listed)


def show_sizing(page: PageContext) -> None:
    if not _needs_servers(page):
        return
    baseline, phase = baseline_of(page), committed_phase(page)
    target = goal(page.snapshot.assessment, phase)
    due = baseline.terms.commitment if baseline and baseline.terms.phase == phase else target.date.date()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        pool = _pool(page)
        by = query_params.day(f"{md(target.title)} by", "by", due)
        if st.button("Work it out", type="primary"):
            st.query_params["run"] = "1"
    if "run" not in st.query_params:
        st.caption("This levels the plan many times over, which takes a while on a large one.")
        return
    with progress_bar("Levelling many times…") as progress:
        outlook = page.cached(
            ("outlook", phase, by),
            lambda: server_outlook(page.snapshot.assessment, phase, by, progress),
            depends_on="schedule",
        )
    if wanted := outlook.for_date:
        st.text(needed_sentence(wanted, target))
        st.text(drops_sentence(wanted, target))
        if wanted.drops and wanted.drops.meets and wanted.drops.tasks:
            rows = [
                (each.task.title, each.task.priority, round(each.server_hours)) for each in wanted.drops.tasks
            ]
            long_table(("This must go", "Priority", "Server-hours"), rows)
    if curve := outlook.curves.get(pool):
        of_production = phase == page.program.production_phase.id
        notes = [_note(page, point.date, of_production) for point in curve]
        if len(curve) > 1:
            draw(curve_chart({point.servers: point.date for point in curve}, notes, target.title, by))
        table(("Servers", target.title), zip((point.servers for point in curve), notes, strict=True))


def _note(page: PageContext, when: date, of_production: bool) -> str:
    days = page.assessment.ttp_days_at(when) if of_production else None
    if days is None:
        return format_date(when)
    open_ended = bool(page.snapshot.assessment.internal_ga.unestimated_reasons)
    return f"{format_date(when)} · time to production: {ttp_days_words(days, open_ended)}"
