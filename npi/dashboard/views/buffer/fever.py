"""The buffer's use, and each gate's forecast, over time."""

from collections.abc import Sequence
from datetime import date

import streamlit as st

from npi.dashboard.blocks import Figure, figures, next_step
from npi.dashboard.charts.base import draw
from npi.dashboard.charts.buffer import fever_chart, forecast_chart
from npi.dashboard.headline import buffer_figure, current_fever, date_figure
from npi.dashboard.progress import progress_bar
from npi.dashboard.slips import account_table
from npi.dashboard.visit import Visit
from npi.model.wording import day
from npi.readiness.buffer.fever import TrendPoint
from npi.readiness.goals import Goal
from npi.reports.goal_words import METHOD_WORDS
from npi.services.baselines import buffer_account
from npi.services.trends import trend


def show(visit: Visit) -> None:
    reading = current_fever(visit)
    if reading is None:
        sentence = "The buffer is the gap between a baseline and a commitment, and there is none yet."
        next_step(sentence, "Set a baseline.", visit.url("buffer", view="baseline"))
        return
    baseline, terms = reading.baseline, reading.baseline.terms
    figures(
        Figure("Baseline", day(terms.forecast), f"Set {day(visit.local(baseline.entry.time))}"),
        _outcome_figure(visit, reading.goal),
        Figure("Commitment", day(terms.commitment), f"Buffer sized {METHOD_WORDS[terms.method]}"),
        buffer_figure(reading),
        Figure("Chain completed", f"{reading.complete_percent:.0f}%"),
    )
    past = [(when, point.fever) for when, point in _trend(visit)[:-1] if point.fever]
    readings = [(when, each) for when, each in past if each.baseline.number == baseline.number]
    draw(fever_chart(visit.program.buffer, [*readings, (visit.today, reading)]))
    st.subheader("Who used or returned the buffer", anchor=False)
    used = visit.per_plan(
        ("account", baseline.entry.hash), lambda: buffer_account(visit.context, visit.assessment, baseline)
    )
    account_table(visit, used, most=15)


def _outcome_figure(visit: Visit, target: Goal) -> Figure:
    if target.phase and visit.assessment.gate(target.phase).state == "exited":
        return Figure(f"{target.title} exited", day(target.date))
    return date_figure(f"{target.title} forecast", target, target.date, "Unpadded")


def show_forecasts(visit: Visit) -> None:
    points, reading = _trend(visit), current_fever(visit)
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


def _trend(visit: Visit) -> Sequence[tuple[date, TrendPoint]]:
    with progress_bar("Assessing earlier weeks…") as progress:
        points = visit.per_evidence("trend", lambda: trend(visit.context, visit.status, progress=progress))
    return [(visit.local(point.moment).date(), point) for point in points]
