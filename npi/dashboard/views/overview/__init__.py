"""The Overview page: whether the program is on track, when it ships and what drives that date."""

from datetime import datetime

import streamlit as st
from markupsafe import Markup

from npi.dashboard.components.headline import (
    baseline_of,
    buffer_figure,
    commitment_to,
    committed_phase,
    current_fever,
    date_figure,
    forecast_sentence,
    poles_of,
    program_look,
    risk_of,
    settled_phase,
    ttp_figure,
)
from npi.dashboard.components.layout import (
    Figure,
    banner,
    chip,
    figures,
    link,
    next_step,
    noted,
    updating_note,
)
from npi.dashboard.components.slips import work_link
from npi.dashboard.components.timeline import Mark, Row, Shape, phase_bars, timeline
from npi.dashboard.context import PageContext
from npi.dashboard.views.overview import gate
from npi.model.dates import date_of
from npi.model.formatting import format_date, format_days, half_days
from npi.model.plan.graph_ids import gate_node
from npi.readiness.goals import goal
from npi.reports.text.servers import supply_sentence
from npi.reports.text.status import forecast_words, move_words, outlook_reasons, reason_words
from npi.services.figures.catalog import BASELINE_DATES, MOVE, Drag, GoalOdds

_MAX_REASONS = 4
_POOR_CHANCE = 0.5
_LEGEND: dict[Shape, str] = {
    "gate": "Forecast or exit",
    "baseline": "Baseline",
    "commitment": "Commitment or deadline",
}


def show(page: PageContext) -> None:
    _show_next_steps(page)
    if not page.program.tasks:
        gate.show(page)
        return
    phase = committed_phase(page)
    outlook, tiles = st.empty(), st.container()
    with outlook:
        _show_outlook(page, phase)
    gates, drivers = st.container(key="dates").columns([2, 1], gap="large")
    with gates:
        _show_gates(page)
    gate.show(page)
    with drivers:  # these two come last, since they are the slowest
        _show_drivers(page, phase)
    with tiles:
        _show_tiles(page, phase)
    # A date before the commitment reads as good news, so poor odds go beside it.
    odds = None if page.assessment.is_finished else _commitment_odds(page, phase)
    caveat, slip = "", _largest_slip(page, phase)
    if odds and odds.chance and odds.chance < _POOR_CHANCE:
        caveat = f" The chance of meeting that is {odds.chance_words}."
    if caveat or slip:
        with outlook:
            _show_outlook(page, phase, caveat, slip)


def _largest_slip(page: PageContext, phase: str | None) -> str:
    """Why a commitment is missed. What is failing today may have cost no time at all."""
    if not commitment_to(page, phase) or program_look(page) != "off_track":
        return ""
    moved = page.figure(MOVE, "Reading the journal…").value
    slips = [each for each in moved.slips if each.days > 0] if moved and moved.phase == phase else []
    if not (largest := max(slips, key=lambda each: each.days, default=None)):
        return ""
    days = format_days(largest.days, "working")
    return f"The largest slip since the baseline is “{largest.title}”: {days} ({largest.cause})."


def _show_next_steps(page: PageContext) -> None:
    if not page.program.tasks:
        url = page.set_up_url("import")
        next_step("There is no plan yet, so the dates mean little.", "Import yours.", url)
    elif not page.assessment.graph.open_tasks:
        sentence = "No task has a phase, so only those that a criterion follows move a gate."
        next_step(sentence, "Give a summary or a task its phase.", page.url("plan", columns="placement"))
    if not page.program.criteria:
        next_step("Nothing judges this program yet.", "Add criteria.", page.set_up_url("criteria"))


def _show_outlook(page: PageContext, phase: str | None, caveat: str = "", slip: str = "") -> None:
    assessment, production = page.assessment, page.program.production_phase.id
    sentence = "" if page.assessment.is_finished else forecast_sentence(page, phase) + caveat
    notes, look = [], program_look(page)
    if assessment.gate(production).state == "exited":
        notes, sentence = [sentence], f"In production: {forecast_words(assessment, production)}."
    elif phase != production and assessment.graph.open_tasks:
        notes.append(forecast_sentence(page, production))
    if settled := settled_phase(page):
        notes.append(forecast_sentence(page, settled))
    if look in ("at_risk", "off_track"):
        coming = page.next_gate.phase.id
        reasons = outlook_reasons(assessment, phase or assessment.evaluation.gates[-1].phase.id)
        why = [each for each in reasons if "misses the commitment" not in each]
        if len(why) > _MAX_REASONS:
            why[_MAX_REASONS:] = ["More is listed under each gate."]
        if because := f"{slip} {' '.join(why)}".strip() or reason_words(assessment, coming):
            notes.append(f"Why: {because}")
    unlimited = page.snapshot.assessment
    if goal(unlimited, phase) != (levelled := goal(assessment, phase)) and not levelled.unfit_reasons:
        notes.append(
            page.cached(("supply", phase), lambda: supply_sentence(unlimited, phase), depends_on="schedule")
        )
    banner(look, sentence, filter(None, notes))


def _commitment_odds(page: PageContext, phase: str | None) -> GoalOdds | None:
    """None while the stored odds are those of an earlier commitment."""
    reading, risk = current_fever(page), risk_of(page, phase).value
    if not (reading and risk and risk.odds and reading.goal.phase == phase):
        return None
    committed = date_of(page.program.local(reading.baseline.terms.commitment))
    return risk.odds if risk.odds.due == committed else None


def _show_tiles(page: PageContext, phase: str | None) -> None:
    assessment, reading = page.assessment, current_fever(page)
    if page.assessment.is_finished:
        finished = Figure("Finished", format_date(assessment.schedule.finish), "All work is done")
        figures(finished, ttp_figure(assessment), buffer_figure(reading))
        return
    target, risk = goal(assessment, phase), risk_of(page, phase)
    odds, age = risk.value and risk.value.odds, page.age_note(risk)
    commitment = Figure("Commitment", "None yet", "A TPM sets it under Forecast")
    if reading:
        committed = reading.baseline.terms.commitment
        chance = (of_meeting := _commitment_odds(page, phase)) and of_meeting.chance_words
        note = " · ".join(filter(None, (f"Chance of meeting it: {chance}", age))) if chance else ""
        commitment = Figure(f"{reading.goal.title} commitment", format_date(committed), note)
    basis = "Some work has no estimate" if target.unestimated_reasons else "If nothing more slips"
    p80 = Figure(f"{target.title} P80", "…", age)
    if odds:
        open_ended = target if target.unestimated_reasons else odds.goal
        p80 = date_figure(p80.label, open_ended, odds.p80, age or "Met in 80% of simulated runs")
    figures(
        date_figure(f"{target.title} forecast", target, target.date, basis),
        commitment,
        p80,
        ttp_figure(assessment),
        buffer_figure(reading),
    )


def _show_gates(page: PageContext) -> None:
    assessment, baseline = page.assessment, baseline_of(page)
    st.subheader("Gates against the baseline" if baseline else "Gates", anchor=False)
    stored = page.figure(BASELINE_DATES).value if baseline else None
    finishes = stored.finishes if stored and baseline and stored.entry == baseline.entry.hash else {}
    bars, rows = list(phase_bars(page)), []
    last_exited = max((n for n, (each, _) in enumerate(bars) if each.state == "exited"), default=0)
    for each, bar in bars[last_exited if assessment.evaluation.next_gate else 0 :]:
        phase, marks, moved = each.phase, [bar, bar._replace(shape="gate", since=None)], ""
        if not each.declared and (was := finishes.get(gate_node(phase.id))):
            marks.append(Mark("baseline", date_of(was), "Baseline"))
            moved = _move_words(page, phase.id, was)
        for title, due in (("Commitment", commitment_to(page, phase.id)), ("Deadline", phase.deadline)):
            marks += [Mark("commitment", date_of(due), title)] if due else []
        label = Markup("{} {}").format(chip(bar.look), link(phase.name, page.url("overview", gate=phase.id)))
        rows.append(Row(label, marks, noted(forecast_words(assessment, phase.id), moved)))
    if rows:
        timeline(rows, page.today, _LEGEND, named_bars=False)
    else:
        st.caption("No gate has a date.")


def _move_words(page: PageContext, phase_id: str, baseline: datetime) -> str:
    forecast = page.assessment.forecast(phase_id)
    days = half_days(page.assessment.schedule.days_between(baseline, forecast.date))
    if forecast.unestimated_reasons:
        return f"at {'least' if days > 0 else 'most'} {move_words(days)}" if days else ""
    return move_words(days)


def _show_drivers(page: PageContext, phase: str | None) -> None:
    if page.assessment.is_finished:
        return
    st.subheader("What drives the date", anchor=False)
    reading = poles_of(page, phase)
    if reading.value:
        items = [_driver(page, each) for each in reading.value.drivers]
        options = link("See the options.", page.url("options"))
        more = Markup("Shorter work here brings the date in. {}").format(options)
        template = Markup('<div class="npi-drivers">{}</div><div class="npi-note">{}</div>')
        st.html(template.format(Markup().join(items), more if items else "No work is left before it."))
    updating_note(page.age_note(reading))


def _driver(page: PageContext, pole: Drag) -> Markup:
    schedule, days = page.assessment.schedule, half_days(pole.days)
    facts = [pole.owner, f"up to {format_days(days, 'working')} to gain" if days else "on the critical path"]
    if pole.id in schedule.network.index:
        start, end = schedule.start_of(pole.id), schedule.finish_of(pole.id)
        verb, day = ("starts", start) if page.today < start.date() < end.date() else ("due", end)
        facts.insert(1, "overdue" if schedule.is_overdue(pole.id) else f"{verb} {format_date(day)}")
    return Markup("<div>{}</div>").format(noted(work_link(page, pole), " · ".join(filter(None, facts))))
