"""The figures that several pages lead with."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import TypeVar

import streamlit as st
from markupsafe import Markup

from npi.dashboard.components.layout import Figure, chip
from npi.dashboard.context import PageContext
from npi.model.formatting import format_date, format_days, half_days, pluralize
from npi.readiness.assessment import Assessment
from npi.readiness.buffer.fever import Baseline, Fever, current_baseline, fever, watched_phase
from npi.readiness.goals import Goal, goal
from npi.reports.text.goals import ZONE_WORDS, date_words, days_words
from npi.reports.text.status import gate_look, progress_words
from npi.services.figures.catalog import (
    POLES,
    RISK,
    MoveFigure,
    OptionsFigure,
    PolesFigure,
    RiskFigure,
    poles_figure,
    risk_figure,
)
from npi.services.figures.stored import Reading, StoredFigure

_OfAPhase = TypeVar("_OfAPhase", RiskFigure, PolesFigure, OptionsFigure, MoveFigure)


def show_outlook(page: PageContext) -> None:
    """Beside a page's title: the next gate's outlook, and how old the progress is."""
    assessment, gate = page.assessment, page.assessment.evaluation.next_gate
    if gate:
        line = Markup('Next gate: {} {} <span class="npi-note" title="{}">{}</span>')
        age, _, meaning = (progress_words(assessment) if page.program.tasks else "").partition(". ")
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


def settled_phase(page: PageContext) -> str | None:
    """The phase that was committed to, once its gate has exited."""
    phase = baseline.terms.phase if (baseline := baseline_of(page)) else None
    return phase if phase and page.assessment.gate(phase).state == "exited" else None


def figure_for(
    page: PageContext,
    stored: StoredFigure[_OfAPhase],
    phase_id: str | None,
    compute: Callable[[], _OfAPhase],
    doing: str = "Working…",
) -> Reading[_OfAPhase]:
    """The worker prepares it only for the committed date. For another, the page computes it."""
    if phase_id != committed_phase(page):
        key = ("figure", stored.name, phase_id)
        return Reading(page.cached(key, compute, depends_on=stored.depends_on, doing=doing))
    reading = page.figure(stored, doing)
    return reading if reading.value and reading.value.phase == phase_id else Reading(None)


def risk_of(page: PageContext, phase_id: str | None) -> Reading[RiskFigure]:
    compute = partial(risk_figure, page.snapshot, phase_id)
    return figure_for(page, RISK, phase_id, compute, "Simulating the ranges…")


def poles_of(page: PageContext, phase_id: str | None) -> Reading[PolesFigure]:
    compute = partial(poles_figure, page.snapshot, phase_id)
    return figure_for(page, POLES, phase_id, compute, "Finding each task's drag…")


def commitment_to(page: PageContext, phase_id: str | None) -> date | None:
    baseline = baseline_of(page)
    return baseline.terms.commitment if baseline and baseline.terms.phase == phase_id else None


def program_look(page: PageContext) -> str:
    """A key of STATE_WORDS: the outlook of the committed date."""
    assessment, phase = page.assessment, committed_phase(page)
    if not page.program.tasks:
        return "unplanned"
    if (due := commitment_to(page, phase)) and _days_to_spare(page, goal(assessment, phase), due) < 0:
        return "off_track"
    return gate_look(assessment, phase or assessment.evaluation.gates[-1].phase.id)


def forecast_sentence(page: PageContext, phase_id: str | None) -> str:
    """That date, against the commitment to it."""
    target, production = goal(page.assessment, phase_id), page.program.production_phase
    name = f"The {target.title}" if phase_id else "The finish"
    if phase_id == production.id:
        name = f"Production (the {production.name} exit)"
    if target.unfit_reasons:
        return f"{name} has no date: {target.unfit_reasons[0]}."
    sentence = f"{name} is forecast {'' if target.unestimated_reasons else 'for '}{date_words(target)}"
    if page.assessment.gate(phase_id).state == "exited" if phase_id else page.assessment.is_finished:
        sentence = f"{name} was reached on {date_words(target)}"
    if not (due := commitment_to(page, phase_id)):
        return f"{sentence}."
    spare, commitment = _days_to_spare(page, target, due), f"the commitment of {format_date(due)}"
    if not (days := half_days(abs(spare))):
        return f"{sentence}, {'just after' if spare < 0 else 'with nothing to spare before'} {commitment}."
    bound, side = ("at most", "before") if spare > 0 else ("at least", "after")
    gap = f"{bound} " * bool(target.unestimated_reasons) + format_days(days, "working")
    return f"{sentence}, {gap} {side} {commitment}."


def outcome_words(page: PageContext) -> str:
    """Whether the commitment was met. Empty until its gate has exited."""
    if not ((phase := settled_phase(page)) and (due := commitment_to(page, phase))):
        return ""
    return "missed" if _days_to_spare(page, goal(page.assessment, phase), due) < 0 else "met"


def _days_to_spare(page: PageContext, target: Goal, due: date) -> float:
    return page.assessment.schedule.days_between(target.date, due)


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
    side, bound = ("from", "at least") if days >= 0 else ("before", "at most")
    prefix = bound if assessment.internal_ga.unestimated_reasons else ""
    value = pluralize(days, "day") if days >= 0 else f"{pluralize(-days, 'day')} early"
    when = format_date(supplier_ga).replace(" ", "\N{NO-BREAK SPACE}")
    return Figure(label, value, f"Calendar days {side} supplier GA, {when}", prefix)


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
