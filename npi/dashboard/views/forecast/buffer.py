"""The baseline, the shared buffer's use, and how likely the dates are."""

from collections.abc import Sequence
from typing import get_args

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.actions import submit, widget_key
from npi.dashboard.charts.base import draw
from npi.dashboard.charts.buffer import distribution_chart, fever_chart, forecast_chart
from npi.dashboard.components.headline import (
    baseline_of,
    buffer_figure,
    commitment_to,
    committed_phase,
    current_fever,
    date_figure,
    forecast_sentence,
    risk_of,
    settled_phase,
)
from npi.dashboard.components.layout import Figure, figures, next_step, table, updating_note
from npi.dashboard.components.slips import owners_of, show_causes, work_link
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.model.formatting import format_date
from npi.model.program.buffer import SizingMethod
from npi.readiness.buffer.fever import baselines
from npi.readiness.buffer.sizing import suggested_size
from npi.readiness.goals import Goal, goal
from npi.reports.text.goals import METHOD_WORDS, date_words, fever_sentence
from npi.services.figures.catalog import TREND, PastPoint
from npi.services.plans.baselines import set_baseline


def show_buffer(page: PageContext) -> None:
    reading = current_fever(page)
    if reading is None:
        sentence = "The buffer is the gap between a baseline and a commitment, and there is none yet."
        next_step(sentence, "Set a baseline.", page.url("forecast", view="baseline") if page.is_tpm else "")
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
    past = [
        (point.day, point.buffer.complete_percent, point.buffer.used_percent)
        for point in _past_points(page)
        if point.buffer and point.buffer.baseline == baseline.number
    ]
    draw(
        fever_chart(
            page.program.buffer, [*past, (page.today, reading.complete_percent, reading.used_percent)]
        )
    )
    show_causes(page, terms.phase)


def _outcome_figure(page: PageContext, target: Goal) -> Figure:
    if target.phase and page.assessment.gate(target.phase).state == "exited":
        return Figure(f"{target.title} exited", format_date(target.date))
    return date_figure(f"{target.title} forecast", target, target.date, "Unpadded")


def show_forecasts(page: PageContext) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        settled = settled_phase(page)
        usual = settled if page.assessment.is_finished else committed_phase(page)
        phase = query_params.goal_phase(page, usual, also=settled)
        st.markdown(md(forecast_sentence(page, phase)))
    past = [(point.day, then) for point in _past_points(page) for then in point.forecasts]
    points = [
        *((day, then) for day, then in past if then.phase == phase),
        (page.today, goal(page.assessment, phase)),
    ]
    baseline = baseline_of(page)
    lines = {
        "Commitment": commitment_to(page, phase),
        "Deadline": page.program.phase(phase).deadline if phase else None,
        "Baseline": baseline.terms.forecast if baseline and baseline.terms.phase == phase else None,
    }
    if dated := [(day, then) for day, then in points if not then.unfit_reasons]:
        draw(forecast_chart(dated, {name: day for name, day in lines.items() if day}))
        st.caption("A rising line is a slip. An open marker is a date that was only “no earlier than”.")
    show_causes(page, phase)


def _past_points(page: PageContext) -> Sequence[PastPoint]:
    trend = page.figure(TREND, "Assessing earlier weeks…")
    updating_note("" if trend.current else f"Earlier points: {page.age_note(trend).lower()}")
    return trend.value.points if trend.value else ()


def show_risk(page: PageContext) -> None:
    reading = risk_of(page, query_params.goal_phase(page, committed_phase(page)))
    updating_note(page.age_note(reading))
    if (risk := reading.value) is None:
        return
    draw(distribution_chart(risk))
    rows = [
        (
            odds.goal.title,
            *(date_words(odds.goal, when) for when in (None, odds.p50, odds.p80)),
            f"{odds.chance_words} by {format_date(odds.due)}" if odds.due and odds.chance_words else "",
        )
        for odds in risk.gates or (risk.odds,)
    ]
    table(("", "Unpadded", "P50", "P80", "Chance of the date due"), rows)
    servers = "within the supply of servers" if page.program.servers else "as if servers were no limit"
    st.caption(f"Seeded simulation, {servers}. {risk.default_range}")
    if risk.over_supply:
        st.warning(risk.over_supply)
    st.subheader("What drives the spread", anchor=False)
    drivers = [
        (work_link(page, each), owners_of(page, each.id), f"{each.criticality:.0%}", each.sensitivity)
        for each in risk.drivers
    ]
    headers = ("Work", "Owner", "Critical in", "Correlation with the date")
    table(headers, drivers, "No uncertain work leads there.")


def show_baseline(page: PageContext) -> None:
    if page.assessment.is_finished:
        st.text("Every gate has exited, so there is nothing left to commit to.")
        _show_baselines(page)
        return
    phase = query_params.goal_phase(page, committed_phase(page))
    assessment = page.snapshot.assessment.committed_to(phase).with_servers
    target = goal(assessment, phase)
    if target.unfit_reasons:
        sentence = f"There is no date to commit to: {target.unfit_reasons[0]}."
        next_step(sentence, "See the servers.", page.url("forecast", view="servers"))
        return
    sizes = page.cached(
        ("sizes", phase),
        lambda: [suggested_size(assessment, target, m) for m in get_args(SizingMethod)],
        depends_on=("schedule", "risks"),
    )
    st.text(f"The unpadded forecast is {date_words(target)}. The buffer goes on top of it.")
    table(
        ("Method", "Buffer (working days)", "Commitment"),
        [(METHOD_WORDS[s.method], s.days, s.commitment) for s in sizes],
    )
    if page.is_tpm:
        _set_baseline(page, phase)
    _show_baselines(page)


def _set_baseline(page: PageContext, phase: str | None) -> None:
    with st.form(widget_key(f"baseline-{phase}"), enter_to_submit=False):
        with st.container(horizontal=True):
            method = st.selectbox(
                "Size the buffer", get_args(SizingMethod), format_func=METHOD_WORDS.__getitem__
            )
            stated = st.date_input("Or commit to this date", None)
            reason = st.text_input("Why", help="A second baseline needs a reason. The old one is kept.")
        pressed = st.form_submit_button("Set the baseline", type="primary")
    if pressed:
        submit(
            lambda: set_baseline(page.context, page.program_id, stated or method, reason, phase_id=phase),
            lambda reading: f"The baseline is set. {fever_sentence(reading)}",
        )


def _show_baselines(page: PageContext) -> None:
    rows = [
        (
            each.number,
            page.when(each.entry.time),
            each.entry.by,
            each.terms.forecast,
            each.terms.commitment,
            each.terms.reason,
        )
        for each in reversed(baselines(page.snapshot.entries))
    ]
    table(("Baseline", "Set", "By", "Forecast then", "Commitment", "Why"), rows, "No baseline has been set.")
