"""The Overview page: readiness, blockers, forecast dates and recent changes."""

from dataclasses import replace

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
from npi.dashboard.components.layout import Figure, banner, figures, link, next_step, table, truncation_note
from npi.dashboard.components.slips import account_table, state_changes_table
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.gating.gates.gates import Gate
from npi.gating.ledger_text import describe
from npi.model.formatting import format_date
from npi.readiness.assessment import gate_flags
from npi.readiness.goals import goal
from npi.readiness.graph import schedule_inputs_key
from npi.reports.text.diffs import gate_move_words
from npi.reports.text.goals import chance_words
from npi.reports.text.status import gate_look, reason_words, verdict_sentence
from npi.schedule.levelling.demand import check_supply
from npi.services.reviews.diffs import past_week_of

_MAX_LISTED = 12


def show(page: PageContext) -> None:
    assessment, program = page.assessment, page.program
    gate = query_params.gate_buttons(page)
    notes = [
        reason_words(assessment, gate.phase.id),
        *assessment.forecast(gate.phase.id).unestimated_reasons[:3],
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
        next_step(
            sentence, "Give a summary or a task its phase.", page.url("update", view="add-or-edit-a-task")
        )
    if not program.criteria:
        next_step("Nothing judges this program yet.", "Add criteria.", page.url("set-up", view="criteria"))
    dates = st.container()
    if gate.state != "exited":
        st.subheader(md(f"What stands in the way of {gate.phase.name}"), anchor=False)
        grids.blockers(page, gate)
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


def _show_dates(page: PageContext) -> None:
    assessment, phase, reading = page.assessment, committed_phase(page), current_fever(page)
    if assessment.evaluation.next_gate is None and assessment.schedule.last_task is None:
        finished = Figure("Finished", format_date(assessment.schedule.finish), "All work is done")
        figures(finished, ttp_figure(assessment), buffer_figure(reading))
        return
    target, odds = goal(assessment, phase), risk_of(page, phase).odds
    commitment = Figure("Commitment", "None yet", "Set one under Buffer and risk")
    if reading:
        chance = chance_words(odds).partition(" by ")[0] if reading.goal.phase == phase else ""
        commitment = Figure(
            f"{reading.goal.title} commitment",
            format_date(reading.baseline.terms.commitment),
            f"Chance: {chance}" if chance else "",
        )
    figures(
        date_figure(f"{target.title} forecast", target, target.date, "Unpadded"),
        commitment,
        date_figure(f"{target.title} P80", target, odds.spread.date(80), "Met in 80% of simulated runs"),
        ttp_figure(assessment),
        buffer_figure(reading),
    )
    st.caption(
        md(page.cached("supply", lambda: check_supply(assessment.schedule), depends_on="schedule").sentence)
    )


def _show_changes(page: PageContext, gate: Gate) -> None:
    week = page.cached(
        "past week",
        lambda: past_week_of(page.context, page.snapshot),
        depends_on=("schedule", "evidence", "ledger"),
    )
    diff = replace(week, phase=gate.phase)
    before = diff.before
    st.subheader(f"What changed since {format_date(before.moment)}", anchor=False)
    # Finding the causes is slow, so they stay cached when new results move no date.
    then = (before.entries[-1].hash, before.moment.date(), schedule_inputs_key(before.assessment.evaluation))
    if moved := page.cached(("moved", gate.phase.id, then), lambda: diff.account, depends_on="schedule"):
        st.markdown(md(f"{gate.phase.name} gate: {gate_move_words(moved)}."))
        if moved.shares:
            account_table(page, moved, limit=5)
    state_changes_table(page, diff, _MAX_LISTED, "No gate, sign-off or criterion changed its state.")
    recent = page.snapshot.entries[len(before.entries) :][::-1]
    lines = [(page.when(entry.time), describe(entry, page.program)) for entry in recent[:_MAX_LISTED]]
    table(("When", "Ledger"), lines, "Nobody has recorded anything.")
    truncation_note(_MAX_LISTED, len(recent), "The ledger, on the Review page, has them all.")
