"""Demand against supply, and servers against time."""

from collections.abc import Mapping, Sequence
from datetime import date

import plotly.graph_objects as go

from npi.dashboard.charts.base import figure, mark_y
from npi.dashboard.theme import BAD, GOOD, PLAIN
from npi.schedule.levelling.demand import Week


def demand_chart(weeks: Sequence[Week], supply_stated: bool) -> go.Figure:
    """In a week with a shortage, the line is the supply at that moment."""
    chart = figure(340, y="Servers, at the week's peak")
    for name, colour, pattern, short in (
        ("Demand", PLAIN, "", False),
        ("Demand over supply", BAD, "/", True),
    ):
        if chosen := [week for week in weeks if bool(week.short and supply_stated) == short]:
            marker = {"color": colour, "pattern": {"shape": pattern, "solidity": 0.7}}
            x, y = [week.monday for week in chosen], [week.peak for week in chosen]
            chart.add_bar(x=x, y=y, name=name, marker=marker, width=6 * 86_400_000)
    if supply_stated:
        x, y = [week.monday for week in weeks], [week.supply_when_short for week in weeks]
        line = {"color": GOOD, "shape": "hvh", "width": 2.5}
        chart.add_scatter(x=x, y=y, name="Supply", mode="lines+markers", line=line)
    chart.update_layout(barmode="overlay", showlegend=True, xaxis={"tickformat": "%-d %b<br>%Y"})
    return chart


def curve_chart(dates: Mapping[int, date], notes: Sequence[str], title: str, due: date | None) -> go.Figure:
    chart = figure(340, "Servers", title)
    line = {"color": PLAIN, "shape": "hv"}
    chart.add_scatter(
        x=list(dates), y=list(dates.values()), mode="lines+markers", line=line, customdata=notes
    )
    chart.update_traces(hovertemplate="%{x} servers: %{customdata}<extra></extra>")
    if max(dates) - min(dates) < 20:  # or Plotly would mark half servers
        chart.update_xaxes(dtick=1)
    if due:
        mark_y(chart, due, "Wanted by")
    chart.update_layout(margin={"t": 10}, yaxis={"tickformat": "%-d %b %Y"})
    return chart
