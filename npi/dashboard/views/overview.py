"""The Overview page: readiness, blockers, forecast dates and recent changes."""

from functools import partial

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.components import grids
from npi.dashboard.components.headline import (
    buffer_figure,
    committed_phase,
    current_fever,
    date_figure,
    risk_of,
    ttp_figure,
)
from npi.dashboard.components.layout import (
    Figure,
    banner,
    figures,
    link,
    next_step,
    table,
    truncation_note,
    updating_note,
)
from npi.dashboard.components.slips import account_table, state_changes_table
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.gating.gates.gates import Gate
from npi.gating.ledger_text import describe
from npi.model.dates import date_of
from npi.model.formatting import format_date
from npi.readiness.assessment import gate_flags
from npi.readiness.diffs import states_of
from npi.readiness.goals import goal
from npi.reports.text.servers import supply_sentence
from npi.reports.text.status import gate_look, outlook_reasons, reason_words, verdict_sentence
from npi.services.figures.catalog import PAST_WEEK, week_figure
from npi.services.figures.stored import Reading

_MAX_LISTED = 12


def show(page: PageContext) -> None:
    assessment, program = page.assessment, page.program
    gate = query_params.gate_buttons(page)
    notes = [
        reason_words(assessment, gate.phase.id),
        *(reasons := outlook_reasons(assessment, gate.phase.id)),
        *(
            why
            for why in assessment.forecast(gate.phase.id).unestimated_reasons[:3]
            if f"{why}." not in reasons
        ),
        page.verdicts_note if gate.state == "ready" else "",
    ]
    look = gate_look(page.assessment, gate.phase.id)
    banner(look, verdict_sentence(assessment, gate.phase.id), filter(None, notes))
    if not program.tasks:
        next_step(
            "There is no plan yet, so the dates mean little.",
            "Import yours.",
            page.url("set-up", view="import"),
        )
    elif not assessment.graph.open_tasks:
        sentence = "No task has a phase, so only those that a criterion follows move a gate."
        next_step(sentence, "Give a summary or a task its phase.", page.url("plan", columns="placement"))
    if not program.criteria:
        next_step("Nothing judges this program yet.", "Add criteria.", page.url("set-up", view="criteria"))
    dates = st.container()
    if gate.state != "exited":
        st.subheader(md(f"What stands in the way of {gate.phase.name}"), anchor=False)
        grids.blockers(page, gate)
    if gate.state == "ready":
        _show_open_work(page, gate)
    if flags := gate_flags(assessment, gate.phase.id):
        flag_rows = [
            (link(flag.text, grids.node_url(page, page.assessment.schedule.task(flag.node))),)
            for flag in flags[:_MAX_LISTED]
        ]
        table(("Also watch",), flag_rows)
        truncation_note(_MAX_LISTED, len(flags))
    roomy = sum(not each.declared for each in assessment.evaluation.gates) <= 3
    axes, groups = (
        st.container(key="grids").columns([2, 1], gap="large") if roomy else (st.container(), st.container())
    )
    with axes, st.container(key="axes"):
        st.subheader("Axes", anchor=False)
        grids.axes_by_phase(page)
    with groups:
        st.subheader("Sign-off", anchor=False)
        grids.groups_by_gate(page)
    _show_changes(page, gate)
    if program.tasks:
        with dates:  # last, since the simulation is the slowest part
            _show_dates(page)


def _show_open_work(page: PageContext, gate: Gate) -> None:
    """Tasks do not block a gate, so one can be ready while its work goes on."""
    schedule, index = page.assessment.schedule, page.assessment.graph.index
    cells = (names for (phase, _), names in index.work.items() if phase == gate.phase.id)
    if left := [name for names in cells for name in names if name in index.open_details]:
        rows = [
            (link(task.title, grids.node_url(page, task)), task.owner, schedule.finish_of(task.id))
            for task in map(schedule.task, left[:_MAX_LISTED])
        ]
        table(("Still open", "Owner", "Finish"), rows)
        truncation_note(_MAX_LISTED, len(left))


def _show_dates(page: PageContext) -> None:
    assessment, phase, reading = page.assessment, committed_phase(page), current_fever(page)
    if assessment.evaluation.next_gate is None and assessment.schedule.last_task is None:
        finished = Figure("Finished", format_date(assessment.schedule.finish), "All work is done")
        figures(finished, ttp_figure(assessment), buffer_figure(reading))
        return
    target, risk = goal(assessment, phase), risk_of(page, phase)
    odds, age = risk.value and risk.value.odds, page.age_note(risk)
    commitment = Figure("Commitment", "None yet", "Set one under Forecast")
    if reading:
        committed = reading.baseline.terms.commitment
        # An outdated chance may be that of meeting an earlier commitment.
        fits = odds and reading.goal.phase == phase and odds.due == date_of(page.program.local(committed))
        chance = odds.chance.partition(" by ")[0] if odds and fits else ""
        note = " · ".join(filter(None, (f"Chance: {chance}", age))) if chance else ""
        commitment = Figure(f"{reading.goal.title} commitment", format_date(committed), note)
    p80 = Figure(f"{target.title} P80", "…", age)
    if odds:
        open_ended = target if target.unestimated_reasons else odds.goal
        p80 = date_figure(p80.label, open_ended, odds.p80, age or "Met in 80% of simulated runs")
    figures(
        date_figure(f"{target.title} forecast", target, target.date, "Unpadded"),
        commitment,
        p80,
        ttp_figure(assessment),
        buffer_figure(reading),
    )
    unlimited = page.snapshot.assessment
    sentence = page.cached(
        ("supply", phase), lambda: supply_sentence(unlimited, phase), depends_on="schedule"
    )
    if assessment is unlimited:
        st.caption(md(sentence))
    else:
        next_step(sentence, "See what waits.", page.url("forecast", view="servers"))


def _show_changes(page: PageContext, gate: Gate) -> None:
    phase = gate.phase
    if phase == page.next_gate.phase:
        reading = page.figure(PAST_WEEK)
    else:  # the worker explains only the next gate's move
        compute = partial(week_figure, page.context, page.snapshot, phase.id)
        reading = Reading(page.cached(("past week", phase.id), compute, depends_on=PAST_WEEK.depends_on))
    week = reading.value
    st.subheader(f"What changed since {format_date(week.since) if week else 'last week'}", anchor=False)
    updating_note(page.age_note(reading))
    if week is None:
        return
    if week.move and week.phase == phase.id:
        st.markdown(md(f"{phase.name} gate: {week.move.words}."))
        if week.move.slips:
            account_table(page, week.move, limit=5)
    state_changes_table(page, week.states, states_of(page.assessment), phase.id, _MAX_LISTED)
    recent = page.snapshot.entries[week.entries :][::-1]
    lines = [(page.when(entry.time), describe(entry, page.program)) for entry in recent[:_MAX_LISTED]]
    table(("When", "Ledger"), lines, "Nobody has recorded anything.")
    truncation_note(_MAX_LISTED, len(recent), "The ledger, on the Review page, has them all.")
