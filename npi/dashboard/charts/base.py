"""What all charts share."""

from collections.abc import Callable, Collection
from datetime import date, timedelta

import plotly.graph_objects as go
import streamlit as st

from npi.dashboard.escaping import chart_text
from npi.dashboard.theme import MUTED

CONFIG = {"displayModeBar": False, "showSendToCloud": False}


def figure(height: int = 340, x: str = "", y: str = "") -> go.Figure:
    return go.Figure(
        layout={
            "height": height,
            "margin": {"l": 10, "r": 20, "t": 40, "b": 10},
            "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0},
            "xaxis": {"title": chart_text(x), "automargin": True},
            "yaxis": {"title": chart_text(y), "automargin": True},
            "template": "none",  # Streamlit brings its own, and the default is slow to copy
        }
    )


def mark_x(chart: go.Figure, at: date | float, words: str, colour: str = MUTED, row: int = 0) -> None:
    """A labelled vertical line. `row` lowers the label, to clear a neighbour's."""
    line = {"color": colour, "width": 1.5, "dash": "dot"}
    chart.add_shape(type="line", x0=at, x1=at, y0=0, y1=1, yref="paper", line=line)
    place = {"xanchor": "left", "yanchor": "top", "yshift": -15 * row, "showarrow": False}
    chart.add_annotation(x=at, y=1, yref="paper", text=chart_text(words, 40), **place)


def mark_y(chart: go.Figure, at: date | float, words: str, colour: str = MUTED) -> None:
    line = {"color": colour, "width": 1.5, "dash": "dash"}
    chart.add_shape(type="line", x0=0, x1=1, xref="paper", y0=at, y1=at, line=line)
    chart.add_annotation(
        x=0,
        xref="paper",
        y=at,
        text=chart_text(words, 40),
        xanchor="left",
        yanchor="top",
        yshift=-3,
        showarrow=False,
    )


def frame_lone_time(chart: go.Figure, times: Collection[date]) -> None:
    """Widens a time axis that has one point, which Plotly would scale in milliseconds."""
    if len(set(times)) == 1:
        only, margin = next(iter(times)), timedelta(days=4)
        chart.update_xaxes(range=[only - margin, only + margin], tickformat="%-d %b", dtick=86_400_000)


def draw(chart: go.Figure) -> None:
    st.plotly_chart(chart, config=CONFIG)


def draw_clickable(chart: go.Figure, key: str, on_click: Callable[[str], None]) -> None:
    """`on_click` gets the point's first `customdata`."""

    def clicked() -> None:
        if points := st.session_state[key].selection.points:
            data = points[0].get("customdata")
            if value := data.get("0") if isinstance(data, dict) else data and data[0]:
                on_click(str(value))

    st.plotly_chart(chart, config=CONFIG, key=key, on_select=clicked, selection_mode="points")
