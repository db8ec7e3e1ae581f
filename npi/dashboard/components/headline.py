"""The figures that several pages lead with."""

from datetime import date

import streamlit as st
from markupsafe import Markup

from npi.dashboard.components.layout import Figure, chip
from npi.dashboard.context import PageContext
from npi.model.formatting import format_date, format_days, half_days, pluralize
from npi.readiness.assessment import Assessment
from npi.readiness.buffer.fever import Baseline, Fever, current_baseline, fever, watched_phase
from npi.readiness.goals import Goal
from npi.reports.text.goals import ZONE_WORDS, days_words
from npi.reports.text.status import gate_look, progress_words
from npi.services.figures.catalog import RISK, RiskFigure, risk_figure
from npi.services.figures.stored import Reading


def show_outlook(page: PageContext) -> None:
    """Beside a page's title: the next gate's outlook, and how old the progress is."""
    assessment, gate = page.assessment, page.assessment.evaluation.next_gate
    if gate:
        line = Markup('{} {} <span class="npi-note" title="{}">{}</span>')
        age, _, meaning = progress_words(assessment).partition(". ")
        st.html(
            line.format(gate.phase.name, chip(gate_look(assessment, gate.phase.id)), meaning, age),
            width="content",
        )


def baseline_of(page: PageContext) -> Baseline | None:
    return page.cached(
        "baseline",
        lambda: current_baseline(page.assessment, page.snapshot.entries),
        depends_on=("schedule", "decisions"),
    )


def current_fever(page: PageContext) -> Fever | None:
    baseline = baseline_of(page)
    return fever(page.assessment, baseline) if baseline else None


def committed_phase(page: PageContext) -> str | None:
    """The phase whose date the program has committed to, or None for the plan's finish."""
    return page.cached(
        "watched phase",
        lambda: watched_phase(page.assessment, baseline_of(page)),
        depends_on=("schedule", "decisions"),
    )


def risk_of(page: PageContext, phase_id: str | None) -> Reading[RiskFigure]:
    """The worker simulates only the committed date."""
    doing = "Simulating the ranges…"
    if phase_id != committed_phase(page):
        with st.spinner(doing):
            return Reading(risk_figure(page.snapshot, phase_id))
    reading = page.figure(RISK, doing)
    return reading if reading.value and reading.value.odds.goal.phase == phase_id else Reading(None)


def date_figure(label: str, goal: Goal, when: date, note: str) -> Figure:
    if goal.unfit_reasons:
        return Figure(label, "No date", goal.unfit_reasons[0])
    return Figure(
        label, format_date(when), note, prefix="no earlier than" if goal.unestimated_reasons else ""
    )


def ttp_figure(assessment: Assessment) -> Figure:
    label, days, supplier_ga = "Time to production", assessment.ttp_days, assessment.program.supplier_ga
    if supplier_ga is None:
        return Figure(label, "Not known", "Supplier GA is not set")
    if unfit := assessment.internal_ga.unfit_reasons:
        return Figure(label, "Not known", unfit[0])
    if days is None:
        return Figure(label, "Not known", "The production gate's declared exit has no date")
    side, bound = ("From", "at least") if days >= 0 else ("Before", "at most")
    prefix = bound if assessment.internal_ga.unestimated_reasons else ""
    value = pluralize(days, "day") if days >= 0 else f"{pluralize(-days, 'day')} early"
    return Figure(label, value, f"{side} supplier GA, {format_date(supplier_ga)}", prefix)


def buffer_figure(reading: Fever | None) -> Figure:
    if reading is None:
        return Figure("Buffer used", "No baseline")
    if reading.goal.unfit_reasons:
        return Figure("Buffer used", "Not known", f"{ZONE_WORDS[reading.zone]} · A task can never fit")
    if (days := half_days(reading.used_days)) < 0:
        ahead = f"{format_days(-days)} ahead of the baseline"
        if reading.goal.unestimated_reasons:
            return Figure("Buffer used", "Not known", f"At best {ahead}")
        return Figure("Buffer used", "None", f"{ZONE_WORDS[reading.zone]} · {ahead}")
    used = f"{days_words(days)} of {days_words(half_days(reading.buffer_days))} days"
    note = f"{ZONE_WORDS[reading.zone]} · {used}"
    return Figure(
        "Buffer used",
        f"{'≥ ' if reading.goal.unestimated_reasons else ''}{max(0, reading.used_percent):.0f}%",
        note,
    )
