"""The finish distribution, and the work that drives it."""

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.charts.base import draw
from npi.dashboard.charts.buffer import distribution_chart
from npi.dashboard.components.grids import node_url
from npi.dashboard.components.headline import committed_phase, risk_of
from npi.dashboard.components.layout import link, table
from npi.dashboard.context import PageContext
from npi.reports.text.goals import chance_words, date_words, default_range_words


def show(page: PageContext) -> None:
    risk = risk_of(page, query_params.goal_phase(page, committed_phase(page)))
    draw(distribution_chart(risk.odds))
    rows = [
        (
            odds.goal.title,
            *(date_words(odds.goal, when) for when in (None, odds.spread.date(50), odds.spread.date(80))),
            chance_words(odds),
        )
        for odds in risk.gates or (risk.odds,)
    ]
    table(("", "Unpadded", "P50", "P80", "Chance of the date due"), rows)
    st.caption(f"Seeded simulation, as if servers were no limit. {default_range_words(risk)}")
    st.subheader("What drives the spread", anchor=False)
    drivers = [
        (
            link(each.task.title, node_url(page, each.task)),
            each.task.owner,
            f"{each.criticality:.0%}",
            each.sensitivity,
        )
        for each in risk.drivers(10)
    ]
    table(
        ("Work", "Owner", "Critical in", "Correlation with the date"),
        drivers,
        "No uncertain work leads there.",
    )
