"""A fleet at a glance, and a criterion's results over time."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta, tzinfo
from itertools import chain
from math import ceil, sqrt

import plotly.graph_objects as go

from npi.dashboard.charts.base import figure, frame_lone_time, mark_x, mark_y
from npi.dashboard.escaping import chart_text
from npi.dashboard.theme import BAD, CAUTION, GOOD, MUTED, PLAIN, SPECIAL, STATE_COLOURS
from npi.gating.verdicts.node_states import NodeState
from npi.gating.verdicts.trends import Trend

NODE_LOOKS = {
    "fail": ("Failing", BAD, "x"),
    "unusable": ("Errored or skipped", CAUTION, "diamond"),
    "stale": ("Stale", CAUTION, "hourglass"),
    "off_build": ("Off-build", CAUTION, "triangle-up"),
    "silent": ("Silent", MUTED, "square-open"),
    "off_roster": ("Off the roster", SPECIAL, "circle-open"),
    "pass": ("Passing", GOOD, "square"),
}
_PATTERNS = {"fail": "x", "warn": "/", "error": ".", "skipped": "-"}
_TIME_TICKS = (
    {"dtickrange": [None, 86_399_999], "value": "%H:%M<br>%-d %b"},
    {"dtickrange": [86_400_000, None], "value": "%-d %b"},
)


def fleet_map(nodes: Sequence[NodeState]) -> go.Figure:
    """One marker for each node, in roster order."""
    across = 16 * max(1, min(4, ceil(sqrt(len(nodes)) / 8)))
    pitch, down = 26 if across <= 32 else 13, ceil(len(nodes) / across)
    chart = figure(70 + pitch * down)
    by_state = defaultdict(list)
    for place, node in enumerate(nodes):
        by_state[str(node.state)].append((place, node))
    for state, (words, colour, symbol) in NODE_LOOKS.items():
        if placed := by_state[state]:
            chart.add_scatter(
                x=[place % across for place, _ in placed],
                y=[place // across for place, _ in placed],
                name=f"{words} ({len(placed):,})",
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": pitch * 0.72},
                customdata=[
                    [node.node, chart_text(f"{node.node}: {node.note or words}", 120)] for _, node in placed
                ],
                hovertemplate="%{customdata[1]}<extra></extra>",
                unselected={"marker": {"opacity": 1}},
            )
    labels = [chart_text(nodes[row * across].node, 20) for row in range(down)]
    chart.update_yaxes(
        tickvals=list(range(down)),
        ticktext=labels,
        range=[down - 0.4, -0.6],
        showgrid=False,
        zeroline=False,
        fixedrange=True,
    )
    chart.update_xaxes(visible=False, fixedrange=True, range=[-0.6, max(across, 32) - 0.4])
    chart.update_layout(showlegend=True)
    return chart


def trend_chart(trend: Trend, builds: Sequence[tuple[datetime, str]], zone: tzinfo) -> go.Figure:
    measured = [point for point in trend.points if point.mean is not None]
    chart = figure(300, y=(trend.unit or trend.name) if measured else "Results")
    if measured:
        spread = {
            "array": [(point.highest or 0) - (point.mean or 0) for point in measured],
            "arrayminus": [(point.mean or 0) - (point.lowest or 0) for point in measured],
            "thickness": 1,
        }
        x, y = [_local(point.time, zone) for point in measured], [point.mean for point in measured]
        chart.add_scatter(
            x=x, y=y, error_y=spread, mode="lines+markers", line={"color": PLAIN}, name="Mean and range"
        )
        frame_lone_time(chart, x)
        for words, bar in (("At least", trend.at_least), ("At most", trend.at_most)):
            if bar is not None:
                mark_y(chart, bar, f"{words} {bar:,g}", BAD)
    else:
        _add_statuses(chart, trend, zone)
    for row, (moment, words) in enumerate(builds):
        mark_x(chart, _local(moment, zone), words, SPECIAL, row % 3)
    chart.update_layout(showlegend=True, xaxis={"tickformatstops": _TIME_TICKS})
    return chart


def _add_statuses(chart: go.Figure, trend: Trend, zone: tzinfo) -> None:
    """By day, or by hour where all ran within two days."""
    hourly = (trend.points[-1].time - trend.points[0].time).days < 2
    counts: dict[str, dict[datetime, int]] = defaultdict(lambda: defaultdict(int))
    for point in trend.points:
        start = _local(point.time, zone).replace(minute=0, second=0, microsecond=0)
        for status, number in point.statuses.items():
            counts[status][start if hourly else start.replace(hour=0)] += number
    step, starts = timedelta(hours=1 if hourly else 24), sorted({*chain(*counts.values())})
    width = 0.94 * step / timedelta(milliseconds=1)
    for status, found in counts.items():
        marker = {
            "color": STATE_COLOURS.get(status, PLAIN),
            "pattern": {"shape": _PATTERNS.get(status, ""), "solidity": 0.7},
        }
        chart.add_bar(
            x=list(found), y=list(found.values()), name=status.title(), marker=marker, width=width, offset=0
        )
    if starts:  # with room for a dozen, so that a lone bar does not fill the chart
        margin = max(step, (12 * step - (starts[-1] - starts[0])) / 2)
        chart.update_xaxes(range=[starts[0] - margin, starts[-1] + step + margin])
    chart.update_layout(barmode="stack")


def _local(moment: datetime, zone: tzinfo) -> datetime:
    return moment.astimezone(zone).replace(tzinfo=None)
