"""Ready or not, and why; when; and what has changed."""

from dataclasses import replace

import streamlit as st

from npi.dashboard import address, grids
from npi.dashboard.blocks import Figure, banner, figures, link, next_step, say_if_cut, table
from npi.dashboard.headline import (
    buffer_figure,
    committed_phase,
    current_fever,
    date_figure,
    risk_of,
    ttp_figure,
)
from npi.dashboard.slips import account_table, state_changes_table
from npi.dashboard.text import md
from npi.dashboard.visit import Visit
from npi.gating.gates import Gate
from npi.gating.sentences import describe
from npi.model.wording import day
from npi.readiness.flags import gate_flags
from npi.readiness.goals import goal
from npi.readiness.graph import bearing_on_dates
from npi.reports.diff_words import gate_move_words
from npi.reports.goal_words import chance_words
from npi.reports.words import gate_look, reason_words, verdict_sentence
from npi.schedule.levelling.demand import check_supply
from npi.services.diffs import past_week_of

_MOST_LISTED = 12


def show(visit: Visit) -> None:
    assessment, program = visit.assessment, visit.program
    gate = address.gate_buttons(visit)
    notes = [reason_words(assessment, gate.phase.id), *assessment.forecast(gate.phase.id).open_ends[:3]]
    banner(
        gate_look(visit.assessment, gate.phase.id),
        verdict_sentence(assessment, gate.phase.id),
        filter(None, notes),
    )
    if not program.tasks:
        next_step(
            "There is no plan yet, so the dates mean little.",
            "Import yours.",
            visit.url("set-up", view="import"),
        )
    elif not assessment.graph.open_tasks:
        sentence = "No task has a phase, so only those that a criterion follows move a gate."
        next_step(
            sentence, "Give a summary or a task its phase.", visit.url("update", view="add-or-edit-a-task")
        )
    if not program.criteria:
        next_step("Nothing judges this program yet.", "Add criteria.", visit.url("set-up", view="criteria"))
    dates = st.container()
    if gate.state != "exited":
        st.subheader(md(f"What stands in the way of {gate.phase.name}"), anchor=False)
        grids.blockers(visit, gate)
    if flags := gate_flags(assessment, gate.phase.id):
        table(
            ("Also watch",),
            [(link(flag.text, grids.node_url(visit, flag.node)),) for flag in flags[:_MOST_LISTED]],
        )
        say_if_cut(_MOST_LISTED, len(flags))
    roomy = sum(not each.declared for each in assessment.standing.gates) <= 3
    axes, groups = (
        st.container(key="grids").columns([2, 1], gap="large") if roomy else (st.container(), st.container())
    )
    with axes, st.container(key="axes"):
        st.subheader("Axes", anchor=False)
        grids.axes_by_phase(visit)
    with groups:
        st.subheader("Sign-off", anchor=False)
        grids.groups_by_gate(visit)
    _show_changes(visit, gate)
    if program.tasks:
        with dates:  # last, since the simulation is the slowest part
            _show_dates(visit)


def _show_dates(visit: Visit) -> None:
    assessment, phase, reading = visit.assessment, committed_phase(visit), current_fever(visit)
    if assessment.standing.next_gate is None and assessment.schedule.last_task is None:
        finished = Figure("Finished", day(assessment.schedule.finish), "All work is done")
        figures(finished, ttp_figure(assessment), buffer_figure(reading))
        return
    target, odds = goal(assessment, phase), risk_of(visit, phase).odds
    commitment = Figure("Commitment", "None yet", "Set one under Buffer and risk")
    if reading:
        chance = chance_words(odds).partition(" by ")[0] if reading.goal.phase == phase else ""
        commitment = Figure(
            f"{reading.goal.title} commitment",
            day(reading.baseline.terms.commitment),
            f"Chance: {chance}" if chance else "",
        )
    figures(
        date_figure(f"{target.title} forecast", target, target.date, "Unpadded"),
        commitment,
        date_figure(f"{target.title} P80", target, odds.spread.date(80), "Met in 80% of simulated runs"),
        ttp_figure(assessment),
        buffer_figure(reading),
    )
    st.caption(md(visit.per_plan("supply", lambda: check_supply(assessment.schedule)).sentence))


def _show_changes(visit: Visit, gate: Gate) -> None:
    week = visit.per_evidence("past week", lambda: past_week_of(visit.context, visit.status))
    diff = replace(week, phase=gate.phase)
    before = diff.before
    st.subheader(f"What changed since {day(before.moment)}", anchor=False)
    # The account is the slow part, and outlasts results that move no date.
    then = (before.entries[-1].hash, before.moment.date(), bearing_on_dates(before.assessment.standing))
    if moved := visit.per_plan(("moved", gate.phase.id, then), lambda: diff.account):
        st.markdown(md(f"{gate.phase.name} gate: {gate_move_words(moved)}."))
        if moved.shares:
            account_table(visit, moved, most=5)
    state_changes_table(visit, diff, _MOST_LISTED, "No gate, sign-off or criterion changed its state.")
    recent = visit.status.entries[len(before.entries) :][::-1]
    lines = [(visit.when(entry.time), describe(entry, visit.program)) for entry in recent[:_MOST_LISTED]]
    table(("When", "Ledger"), lines, "Nobody has recorded anything.")
    say_if_cut(_MOST_LISTED, len(recent), "The ledger, on the Review page, has them all.")
