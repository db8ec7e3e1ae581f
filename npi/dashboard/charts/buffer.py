"""The fever chart, forecasts over time, and the finish's distribution."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from itertools import accumulate

import plotly.graph_objects as go

from npi.dashboard.charts.base import figure, frame_lone_time, mark_x, mark_y
from npi.dashboard.theme import BAD, CAUTION, GOOD, MUTED, PLAIN
from npi.model.dates import date_of
from npi.model.formatting import format_date
from npi.model.program.buffer import BufferSettings
from npi.readiness.goals import Goal
from npi.reports.text.goals import date_words
from npi.services.figures.catalog import RiskFigure


def fever_chart(settings: BufferSettings, readings: Sequence[tuple[date, float, float]]) -> go.Figure:
    """Each reading is a day, with the percentages of the chain completed and of the buffer used."""
    days, completed, used = zip(*readings, strict=True)
    chart = figure(380, "Chain completed (%)", "Buffer used (%)")
    low, high = min(0, *used) - 5, max(100, *used) + 8
    edges = ((low, low), settings.amber, settings.red, (high, high))
    for name, colour, below, above in zip(
        ("Green", "Amber", "Red"), (GOOD, CAUTION, BAD), edges, edges[1:], strict=False
    ):
        path = f"M0,{below[0]} L100,{below[1]} L100,{above[1]} L0,{above[0]} Z"
        chart.add_shape(
            type="path", path=path, fillcolor=colour, opacity=0.18, line={"width": 0}, layer="below"
        )
        chart.add_annotation(x=94, y=(below[1] + above[1]) / 2 - 3, text=name, showarrow=False)
    chart.add_scatter(
        x=completed,
        y=used,
        mode="lines+markers+text",
        text=[""] * (len(used) - 1) + ["Now"],
        textposition="top right",
        line={"color": PLAIN},
        marker={"size": [6] * (len(used) - 1) + [13]},
        customdata=[format_date(when) for when in days],
        hovertemplate="%{customdata}: %{y:.0f}% used, %{x:.0f}% completed<extra></extra>",
        cliponaxis=False,
    )
    chart.update_layout(
        xaxis={"range": [0, 100]}, yaxis={"range": [low, high], "showgrid": False}, margin={"t": 10}
    )
    return chart


def forecast_chart(points: Sequence[tuple[date, Goal]], lines: Mapping[str, date]) -> go.Figure:
    """One date as it was forecast on each day, against the named dates."""
    days, dates = [day for day, _ in points], [date_of(goal.date) for _, goal in points]
    chart = figure(320, "As forecast on", points[-1][1].title)
    chart.add_scatter(
        x=days,
        y=dates,
        mode="lines+markers",
        line={"color": PLAIN},
        marker={
            "symbol": ["circle-open" if goal.unestimated_reasons else "circle" for _, goal in points],
            "size": 8,
        },
        customdata=[f"{format_date(day)}: {date_words(goal)}" for day, goal in points],
        hovertemplate="%{customdata}<extra></extra>",
    )
    for name, day in lines.items():
        mark_y(chart, date_of(day), f"{name}, {format_date(day)}", MUTED if name == "Baseline" else BAD)
    frame_lone_time(chart, days)
    heights = [*dates, *map(date_of, lines.values())]
    margin = max((max(heights) - min(heights)) / 8, timedelta(days=4))
    chart.update_yaxes(tickformat="%-d %b %Y", range=[min(heights) - margin, max(heights) + margin])
    chart.update_layout(margin={"t": 10}, xaxis={"tickformat": "%-d %b"})
    return chart


def distribution_chart(risk: RiskFigure) -> go.Figure:
    """A wide spread is drawn by week, since days would make a comb."""
    odds, runs = risk.odds, Counter[date]()
    weekly = max(risk.runs_by_day) - min(risk.runs_by_day) > timedelta(weeks=6)
    for day, number in sorted(risk.runs_by_day.items()):
        runs[day + timedelta(6 - day.weekday()) if weekly else day] += number
    total = runs.total()
    chart = figure(340, y=f"Share of runs, by {'week' if weekly else 'day'} (%)")
    chart.add_bar(
        x=[day - timedelta(3 if weekly else 0) for day in runs],
        y=[100 * n / total for n in runs.values()],
        marker={"color": PLAIN, "opacity": 0.7},
        customdata=[
            f"{100 * n / total:.0f}% by {format_date(when)}"
            for when, n in zip(runs, accumulate(runs.values()), strict=True)
        ],
        hovertemplate="%{customdata}<extra></extra>",
    )
    marks = {
        "Unpadded": odds.goal.date,
        "P50": odds.p50,
        "P80": odds.p80,
        "Due": odds.due,
    }
    for row, (words, when) in enumerate(marks.items()):
        if when:
            mark_x(chart, date(when.year, when.month, when.day), words, BAD if words == "Due" else MUTED, row)
    headroom = {"range": [0, 140 * max(runs.values()) / total]}
    chart.update_layout(margin={"t": 10}, xaxis={"tickformat": "%-d %b<br>%Y"}, yaxis=headroom)
    return chart
