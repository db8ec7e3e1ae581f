"""Ready or not, and why; when; and what has changed."""

from datetime import timedelta

import streamlit as st

from npi.dashboard import address, grids
from npi.dashboard.blocks import Figure, banner, figures, link, next_step, table
from npi.dashboard.headline import buffer_figure, committed_phase, current_fever, date_figure, risk_of
from npi.dashboard.slips import account_table
from npi.dashboard.text import md
from npi.dashboard.visit import Visit
from npi.gating.gates import Gate
from npi.gating.sentences import describe
from npi.model.wording import count, day
from npi.readiness.flags import gate_flags
from npi.readiness.goals import goal
from npi.readiness.slips.account import account
from npi.reports.goal_words import chance_words
from npi.reports.words import STATE_WORDS, gate_look, move_words, reason_words, verdict_sentence
from npi.schedule.levelling.demand import check_supply
from npi.services.status import status

_WEEK = timedelta(days=7)
_MOST_CHANGES = 12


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
            [(link(flag.text, grids.node_url(visit, flag.node)),) for flag in flags[:_MOST_CHANGES]],
        )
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
    target, odds, supplier_ga = goal(assessment, phase), risk_of(visit, phase).odds, visit.program.supplier_ga
    ttp = Figure("Time to production", "Not known", "Supplier GA is not set")
    if assessment.ttp_days is not None and supplier_ga:
        prefix = "at least" if assessment.internal_ga.open_ends else ""
        ttp = Figure(
            ttp.label, count(assessment.ttp_days, "day"), f"From supplier GA, {day(supplier_ga)}", prefix
        )
    commitment = Figure("Commitment", "None yet", "Set one under Buffer and risk")
    if reading:
        chance = chance_words(odds).partition(" by ")[0]
        commitment = Figure(
            "Commitment", day(reading.baseline.terms.commitment), f"Chance: {chance}" * bool(chance)
        )
    figures(
        date_figure(f"{target.title} forecast", target, target.date, "Unpadded"),
        commitment,
        date_figure("P80", target, odds.spread.date(80), "Met in 80% of simulated runs"),
        ttp,
        buffer_figure(reading),
    )
    st.caption(md(visit.per_plan("supply", lambda: check_supply(assessment.schedule)).sentence))


def _show_changes(visit: Visit, gate: Gate) -> None:
    now, since = visit.assessment, visit.today - _WEEK
    st.subheader(f"What changed since {day(since)}", anchor=False)
    earlier = visit.per_evidence(("status on", since), lambda: status(visit.context, visit.program_id, since))
    then = earlier.assessment
    if (
        gate.phase.id in (phase.id for phase in then.program.phases)
        and earlier.entries[0].time <= earlier.marks.moment
    ):
        moved = visit.per_plan(
            ("moved", earlier.dates_key, gate.phase.id), lambda: account(then, now, gate.phase.id)
        )
        st.markdown(md(f"{gate.phase.name} gate: {move_words(moved.days)}."))
        if moved.shares:
            account_table(visit, moved, most=5)
    before, after = then.standing.verdicts, now.standing.verdicts
    rows = [
        (
            link(each.title, visit.url("criteria", criterion=each.id)),
            STATE_WORDS[before[each.id].state],
            STATE_WORDS[after[each.id].state],
        )
        for each in now.program.criteria
        if each.id in before and before[each.id].state != after[each.id].state
    ]
    if rows:
        table(("Criterion", "Was", "Is"), rows[:_MOST_CHANGES])
    recent = [entry for entry in visit.status.entries if entry.time > earlier.marks.moment][-_MOST_CHANGES:]
    lines = [(visit.when(entry.time), describe(entry, now.program)) for entry in reversed(recent)]
    table(("When", "Ledger"), lines, "Nobody has recorded anything.")
