"""A Gantt chart of one window of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

import plotly.graph_objects as go

from npi.dashboard.charts.base import figure, mark_x
from npi.dashboard.escaping import chart_text
from npi.dashboard.theme import BAD, CAUTION, MUTED, PLAIN, SPECIAL
from npi.model.formatting import format_date

Look = Literal[
    "Critical", "Has float", "Done", "Rework, bug, veto or review", "Group", "Milestone", "Gate", "Tape-out"
]

_BARS = {
    "Critical": (BAD, ""),
    "Has float": (PLAIN, ""),
    "Done": (MUTED, ""),
    "Rework, bug, veto or review": (CAUTION, "/"),
    "Group": (SPECIAL, ""),
}
_MARKERS = {"Milestone": (PLAIN, "diamond"), "Gate": (SPECIAL, "diamond"), "Tape-out": (CAUTION, "star")}
_ROW_HEIGHT = 25


@dataclass(frozen=True)
class Row:
    id: str
    label: str
    look: Look
    start: datetime
    finish: datetime
    note: str = ""
    float_until: datetime | None = None
    baseline_finish: date | None = None


def gantt(rows: Sequence[Row], today: date | None, arrows: Sequence[tuple[str, str]] = ()) -> go.Figure:
    chart = figure(150 + _ROW_HEIGHT * len(rows))
    placed = list(enumerate(rows))
    _add_float(chart, placed)
    _add_arrows(chart, placed, arrows)
    for look in (*_BARS, *_MARKERS):
        if chosen := [(y, row) for y, row in placed if row.look == look]:
            chart.add_trace(_trace(look, chosen))
    if baselined := [(y, row.baseline_finish) for y, row in placed if row.baseline_finish]:
        y, x = zip(*baselined, strict=True)
        marker = {"symbol": "triangle-up-open", "size": 8, "color": MUTED, "line": {"width": 1.5}}
        chart.add_scatter(
            x=x,
            y=[at + 0.3 for at in y],
            mode="markers",
            marker=marker,
            name="Baseline finish",
            hoverinfo="skip",
        )
    if today:
        mark_x(chart, today, "Today")
    labels = [
        ("<b>{}</b>" if row.look == "Group" else "{}").format(chart_text(row.label, 44)) for row in rows
    ]
    chart.update_yaxes(tickvals=list(range(len(rows))), ticktext=labels, range=[len(rows) - 0.4, -1.3])
    chart.update_yaxes(showgrid=False, zeroline=False, fixedrange=True)
    chart.update_xaxes(type="date", side="top", showgrid=True, tickformat="%-d %b<br>%Y")
    chart.update_layout(
        barmode="overlay", showlegend=True, legend={"y": 0, "yanchor": "top"}, margin={"b": 40}
    )
    return chart


def _trace(look: str, placed: Sequence[tuple[int, Row]]) -> go.Bar | go.Scatter:
    rows = [row for _, row in placed]
    shared = {
        "name": look,
        "y": [y for y, _ in placed],
        "customdata": [[row.id, _tooltip(row)] for row in rows],
        "hovertemplate": "%{customdata[1]}<extra></extra>",
        "unselected": {"marker": {"opacity": 1}},
    }
    if look in _MARKERS:
        colour, symbol = _MARKERS[look]
        marker = {"color": colour, "symbol": symbol, "size": 13}
        return go.Scatter(x=[row.finish for row in rows], mode="markers", marker=marker, **shared)
    colour, pattern = _BARS[look]
    return go.Bar(
        base=[row.start for row in rows],
        x=[(row.finish - row.start).total_seconds() * 1000 for row in rows],
        orientation="h",
        width={"Critical": 0.7, "Done": 0.3}.get(look, 0.5),
        marker={
            "color": colour,
            "pattern": {"shape": pattern, "solidity": 0.7},
            "line": {"color": colour, "width": 1},
        },
        **shared,
    )


def _tooltip(row: Row) -> str:
    dates = (
        format_date(row.finish)
        if row.look in _MARKERS
        else f"{format_date(row.start)} to {format_date(row.finish)}"
    )
    return f"<b>{chart_text(row.label)}</b><br>{dates}<br>{chart_text(row.note)}"


def _add_float(chart: go.Figure, placed: Sequence[tuple[int, Row]]) -> None:
    slack = [(y, row) for y, row in placed if row.float_until and row.float_until > row.finish]
    if slack:
        x = [at for _, row in slack for at in (row.finish, row.float_until, None)]
        y = [at for y, _ in slack for at in (y, y, None)]
        line = {"color": PLAIN, "width": 1, "dash": "dot"}
        chart.add_scatter(x=x, y=y, mode="lines", line=line, name="Float", hoverinfo="skip")


def _add_arrows(
    chart: go.Figure, placed: Sequence[tuple[int, Row]], arrows: Sequence[tuple[str, str]]
) -> None:
    at = {row.id: (y, row) for y, row in placed}
    points: list[tuple[datetime | None, int | None]] = []
    for source, target in arrows:
        if source in at and target in at:
            (y0, before), (y1, after) = at[source], at[target]
            leaves = min(before.finish, max(before.start, after.start))
            points += [(leaves, y0), (leaves, y1), (after.start, y1), (None, None)]
    if points:
        x, y = zip(*points, strict=True)
        chart.add_scatter(
            x=x, y=y, mode="lines", line={"color": MUTED, "width": 1}, showlegend=False, hoverinfo="skip"
        )
