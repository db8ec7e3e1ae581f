"""The lower part of Overview: the chosen gate, what blocks it, and what has changed."""

from datetime import timedelta
from functools import partial

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.components import grids
from npi.dashboard.components.headline import baseline_of
from npi.dashboard.components.layout import banner, link, table, truncation_note, updating_note
from npi.dashboard.components.slips import account_table, owners_of, state_changes_table
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.gating.gates.gates import Gate
from npi.gating.gates.reviews import reviews_of
from npi.gating.ledger_text import describe, is_bookkeeping
from npi.model.formatting import format_date
from npi.model.ledger.reviews import ReviewOrDate
from npi.readiness.assessment import gate_flags
from npi.readiness.diffs import states_of
from npi.reports.text.status import gate_look, outlook_reasons, reason_words, verdict_sentence
from npi.services.figures.catalog import PAST_WEEK, week_figure
from npi.services.figures.stored import Reading

_MAX_LISTED = 12


def show(page: PageContext) -> None:
    assessment = page.assessment
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Gate", anchor=False, width="content")
        gate = query_params.gate_buttons(page)
    notes = [
        reason_words(assessment, gate.phase.id),
        *(reasons := outlook_reasons(assessment, gate.phase.id)),
        *(
            f"{why}."
            for why in assessment.forecast(gate.phase.id).unestimated_reasons[:3]
            if f"{why}." not in reasons
        ),
        page.verdicts_note if gate.state == "ready" else "",
    ]
    look = gate_look(page.assessment, gate.phase.id)
    banner(look, verdict_sentence(assessment, gate.phase.id), filter(None, notes))
    if gate.blockers:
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
    if page.program.tasks or page.program.criteria:
        _show_grids(page)
    _show_changes(page, gate)


def _show_grids(page: PageContext) -> None:
    roomy = sum(not each.declared for each in page.assessment.evaluation.gates) <= 3
    axes, groups = (
        st.container(key="grids").columns([2, 1], gap="large") if roomy else (st.container(), st.container())
    )
    with axes, st.container(key="axes"):
        st.subheader("Axes", anchor=False)
        grids.axes_by_phase(page)
    with groups:
        st.subheader("Sign-off", anchor=False)
        grids.groups_by_gate(page)


def _show_open_work(page: PageContext, gate: Gate) -> None:
    """Tasks do not block a gate, so one can be ready while its work goes on."""
    schedule, index = page.assessment.schedule, page.assessment.graph.index
    cells = (names for (phase, _), names in index.work.items() if phase == gate.phase.id)
    if left := [name for names in cells for name in names if name in index.open_details]:
        rows = [
            (
                link(task.title, grids.node_url(page, task)),
                owners_of(page, task.id),
                schedule.finish_of(task.id),
            )
            for task in map(schedule.task, left[:_MAX_LISTED])
        ]
        table(("Still open", "Owner", "Finish"), rows)
        truncation_note(_MAX_LISTED, len(left))


def _periods(page: PageContext, gate: Gate) -> dict[str, tuple[str, ReviewOrDate | None]]:
    entries = page.snapshot.entries
    periods: dict[str, tuple[str, ReviewOrDate | None]] = {
        "week": ("The past week", None),
        "month": ("The past four weeks", page.today - timedelta(weeks=4)),
    }
    if reviews := [each.terms for each in reviews_of(entries) if each.terms.phase == gate.phase.id]:
        periods["review"] = f"Since the last {gate.phase.name} review", reviews[-1].number
    if baseline := baseline_of(page):
        periods["baseline"] = "Since the baseline", baseline.entry.time
    return periods | {"start": ("Since the start", entries[0].time)}


def _show_changes(page: PageContext, gate: Gate) -> None:
    phase, periods, title = gate.phase, _periods(page, gate), st.container()
    chosen = query_params.select("Period", "since", {key: words for key, (words, _) in periods.items()})
    since = periods[chosen][1]
    if phase == page.next_gate.phase and since is None:
        reading = page.figure(PAST_WEEK)
    else:  # the worker explains only the next gate's past week
        compute = partial(week_figure, page.context, page.snapshot, phase.id, since)
        reading = Reading(page.cached(("past", phase.id, since), compute, depends_on=PAST_WEEK.depends_on))
    past = reading.value
    title.subheader(f"What changed since {format_date(past.since) if past else 'last week'}", anchor=False)
    updating_note(page.age_note(reading))
    if past is None:
        return
    if past.move and past.phase == phase.id:
        st.markdown(md(f"{phase.name} gate: {past.move.words}."))
        if past.move.slips:
            account_table(page, past.move, limit=8)
    state_changes_table(page, past.states, states_of(page.assessment), phase.id, _MAX_LISTED)
    recent = [entry for entry in page.snapshot.entries[past.entries :][::-1] if not is_bookkeeping(entry)]
    lines = [
        (page.local(entry.time), describe(entry, page.program, plain=True)) for entry in recent[:_MAX_LISTED]
    ]
    table(("When", "Recorded"), lines, "No decision was recorded.")
    truncation_note(_MAX_LISTED, len(recent), "The ledger, on the Review page, has them all.")
