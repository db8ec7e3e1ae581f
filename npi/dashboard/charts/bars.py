"""Ranked horizontal bars."""

from collections.abc import Sequence

import plotly.graph_objects as go

from npi.dashboard.charts.base import figure
from npi.dashboard.escaping import chart_text
from npi.dashboard.theme import PLAIN
from npi.reports.text.goals import days_words


def ranked_bars(values: Sequence[tuple[str, float]], measure: str, label_length: int = 44) -> go.Figure:
    chart = figure(80 + 26 * len(values), x=measure)
    rows = list(range(len(values)))
    chart.add_bar(
        x=[value for _, value in values],
        y=rows,
        orientation="h",
        marker={"color": PLAIN},
        text=[days_words(value) for _, value in values],
        textposition="outside",
        cliponaxis=False,
        customdata=[chart_text(name) for name, _ in values],
        hovertemplate="%{customdata}<extra></extra>",
    )
    labels = [chart_text(name, label_length) for name, _ in values]
    chart.update_yaxes(tickvals=rows, ticktext=labels, autorange="reversed", showgrid=False, zeroline=False)
    chart.update_layout(margin={"t": 5, "r": 40})
    return chart
