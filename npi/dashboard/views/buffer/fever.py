"""The buffer's use, and each gate's forecast, over time."""

from collections.abc import Sequence
from datetime import date

import streamlit as st

from npi.dashboard.charts.base import draw
from npi.dashboard.charts.buffer import fever_chart, forecast_chart
from npi.dashboard.components.headline import buffer_figure, current_fever, date_figure
from npi.dashboard.components.layout import Figure, figures, next_step, progress_bar
from npi.dashboard.components.slips import account_table
from npi.dashboard.context import PageContext
from npi.model.formatting import format_date
from npi.readiness.buffer.fever import TrendPoint
from npi.readiness.goals import Goal
from npi.reports.text.goals import METHOD_WORDS
from npi.services.plans.baselines import buffer_account
from npi.services.reviews.trends import trend


def show(page: PageContext) -> None:
    reading = current_fever(page)
    if reading is None:
        sentence = "The buffer is the gap between a baseline and a commitment, and there is none yet."
        next_step(sentence, "Set a baseline.", page.url("buffer", view="baseline"))
        return
    baseline, terms = reading.baseline, reading.baseline.terms
    figures(
        Figure(
            "Baseline", format_date(terms.forecast), f"Set {format_date(page.local(baseline.entry.time))}"
        ),
        _outcome_figure(page, reading.goal),
        Figure("Commitment", format_date(terms.commitment), f"Buffer sized {METHOD_WORDS[terms.method]}"),
        buffer_figure(reading),
        Figure("Chain completed", f"{reading.complete_percent:.0f}%"),
    )
    past = [(when, point.fever) for when, point in _trend(page)[:-1] if point.fever]
    readings = [(when, each) for when, each in past if each.baseline.number == baseline.number]
    draw(fever_chart(page.program.buffer, [*readings, (page.today, reading)]))
    st.subheader("Who used or returned the buffer", anchor=False)
    used = page.cached(
        ("account", baseline.entry.hash),
        lambda: buffer_account(page.context, page.assessment, baseline),
        depends_on="schedule",
    )
    account_table(page, used, limit=15)


def _outcome_figure(page: PageContext, target: Goal) -> Figure:
    if target.phase and page.assessment.gate(target.phase).state == "exited":
        return Figure(f"{target.title} exited", format_date(target.date))
    return date_figure(f"{target.title} forecast", target, target.date, "Unpadded")


def show_forecasts(page: PageContext) -> None:
    points, reading = _trend(page), current_fever(page)
    latest = points[-1][1].forecasts
    # None is the plan's finish, which is drawn only if there is no gate or it is what was committed to.
    draws_finish = len(latest) == 1 or (reading is not None and reading.goal.phase is None)
    gates = [phase for phase in latest if phase or draws_finish]
    series = [
        [(when, point.forecasts[phase]) for when, point in points if phase in point.forecasts]
        for phase in gates
    ]
    draw(forecast_chart(series, reading))
    st.caption("A rising line is a slipping gate. An open marker is a date that was only “no earlier than”.")


def _trend(page: PageContext) -> Sequence[tuple[date, TrendPoint]]:
    with progress_bar("Assessing earlier weeks…") as progress:
        points = page.cached(
            "trend",
            lambda: trend(page.context, page.snapshot, progress=progress),
            depends_on=("schedule", "evidence"),
        )
    return [(page.local(point.moment).date(), point) for point in points]
