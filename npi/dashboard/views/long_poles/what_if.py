"""What-if changes, and named scenarios side by side."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.actions import saved, submit, widget_key
from npi.dashboard.components.headline import baseline_of
from npi.dashboard.components.inputs import target
from npi.dashboard.components.layout import next_step, noted, table
from npi.dashboard.components.task_lists import choose_task, title_of
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.formats.validation import validated
from npi.model.formatting import truncated_list
from npi.model.plan.scenarios import Scenario
from npi.readiness.what_if.impact import Impact, Move, impact
from npi.reports.text.goals import date_words, delay_sentence, impact_sentence, supply_words, used_words
from npi.reports.text.status import move_words, ttp_days_words
from npi.services.plans.scenarios import (
    adopt_scenario,
    compare_scenarios,
    list_scenarios,
    remove_scenario,
    save_scenario,
)

_KINDS = {
    "late": "A task is late",
    "estimates": "An estimate changes",
    "link": "A task waits for another",
    "unlink": "A link is removed",
    "drop": "A task is dropped",
    "fail": "A criterion fails",
    "servers": "The servers change",
}
_TYPED = {
    "late": ("By", "by", "4d"),
    "estimates": ("Takes", "takes", "10d"),
    "link": ("Waits for", "after", "id SS+2d"),
}
"""The label, the parameter in the address and an example."""


def show(page: PageContext) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        change = _supposed(page, query_params.select("Suppose", "suppose", _KINDS))
    if not change:
        st.caption("Choose what to suppose. Nothing here alters the plan.")
        return
    scenario = validated(Scenario, change)
    outcome = page.cached(
        ("impact", repr(change)),
        lambda: impact(
            page.snapshot.assessment, scenario, baseline_of(page), levelled=bool(scenario.servers)
        ),
        depends_on=("schedule", "decisions"),
    )
    _show_impact(outcome)
    known = {each.name: each.scenario for each in list_scenarios(page.context, page.program_id)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "Type a new name, or add to one"
        name = st.selectbox(
            "Scenario",
            known,
            None,
            placeholder=hint,
            accept_new_options=True,
            key=widget_key("name"),
            width=300,
        )
        pressed = st.button("Keep it in this scenario", key=widget_key("keep"), disabled=not name)
    if pressed and name:
        whole = known[name].with_changes(scenario) if name in known else scenario
        submit(lambda: save_scenario(page.context, page.program_id, name, whole), f"Kept in {name}.")


def _supposed(page: PageContext, kind: str) -> dict[str, Any] | None:
    if kind == "fail":
        criteria = {"": "Choose one"} | {each.id: each.title for each in page.program.criteria}
        chosen = query_params.select("Criterion", "criterion", criteria, width=420)
        return {kind: [chosen]} if chosen else None
    if kind == "servers":
        pools = {each.pool: each.pool for each in page.program.servers} or {"servers": "servers"}
        supply = {
            "pool": query_params.select("Pool", "pool", pools),
            "count": query_params.text("Total", "count", "96"),
        }
        supply["from"] = query_params.text("From", "from", str(page.today)) or str(page.today)
        return {kind: [supply]} if supply["count"] else None
    task = choose_task(page, "Choose one", unfinished=True)
    if task is None:
        return None
    if kind == "drop":
        return {kind: [task.id]}
    if kind == "unlink":
        links = {"": "Choose one"} | {
            link.predecessor: title_of(page, link.predecessor) for link in task.after
        }
        value = query_params.select("No longer waits for", "unlink", links, width=420)
    else:
        value = query_params.text(*_TYPED[kind])
    return {kind: {task.id: value}} if value else None


def _show_impact(outcome: Impact) -> None:
    st.subheader(md(impact_sentence(outcome)), anchor=False)
    for delay in outcome.delays:
        st.text(delay_sentence(delay, outcome.main.after))
    rows = [
        (move.after.title, date_words(move.before), date_words(move.after), _moved(outcome, move))
        for move in outcome.moves
    ]
    if outcome.buffer:
        before, after = outcome.buffer
        rows.append(("Buffer used", used_words(before), used_words(after), ""))
    table(("", "Now", "Then", "Move"), rows)
    st.caption(f"{supply_words(outcome.levelled)}.")


def show_scenarios(page: PageContext) -> None:
    arguments = (page.context, page.program_id)
    kept = list_scenarios(*arguments)
    if not kept:
        next_step(
            "There is no scenario yet.",
            "Suppose a change, and keep it.",
            page.url("long-poles", view="what-if"),
        )
        return
    compared = page.cached(
        ("scenarios", repr(kept)), lambda: compare_scenarios(*arguments), depends_on=("schedule", "decisions")
    )
    if outcomes := {each.saved.name: each.impact for each in compared if each.impact}:
        _show_side_by_side(page, outcomes)
    for each in compared:
        if each.fault:
            st.warning(md(f"{each.saved.name} no longer fits the plan: {each.fault}"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = target("Scenario", {each.name: each.name for each in kept}, widget_key("scenario"), width=300)
        adopted = st.button("Adopt it as a revision", key=widget_key("adopt"), disabled=not name)
        removed = st.button("Remove it", key=widget_key("remove-scenario"), disabled=not name)
    if adopted and name:
        submit(lambda: adopt_scenario(*arguments, name), saved)
    if removed and name:
        submit(lambda: remove_scenario(*arguments, name), f"Removed {name}.")


def _show_side_by_side(page: PageContext, outcomes: Mapping[str, Impact]) -> None:
    first = next(iter(outcomes.values()))
    titles = [*(move.before.title for move in first.moves), "Time to production", "Changes"]
    columns = [[*(date_words(move.before) for move in first.moves), _ttp(page, first)[0], ""]]
    for outcome in outcomes.values():
        dates = (noted(date_words(move.after), _moved(outcome, move)) for move in outcome.moves)
        columns.append([*dates, _ttp(page, outcome)[1], truncated_list(outcome.scenario.changes)])
    table(("", "The plan", *outcomes), zip(titles, *columns, strict=True))
    st.caption(f"{supply_words(first.levelled)}.")


def _moved(outcome: Impact, move: Move) -> str:
    """A plan that never fits its servers has no date to measure from."""
    return "" if outcome.unfit else move_words(move.days)


def _ttp(page: PageContext, outcome: Impact) -> tuple[str, str]:
    """Before and after. It is only a bound where the production gate's date is."""
    production = page.program.production_phase.id
    move = next((each for each in outcome.moves if each.before.phase == production), None)
    before, after = outcome.ttp_days
    return (
        ttp_days_words(before, bool(move and move.before.unestimated_reasons)),
        ttp_days_words(after, bool(move and move.after.unestimated_reasons)),
    )
