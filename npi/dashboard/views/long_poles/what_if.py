"""Does it matter? Supposed changes, and named scenarios side by side."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from npi.dashboard import address
from npi.dashboard.actions import attempt, fresh, saved
from npi.dashboard.blocks import next_step, noted, table
from npi.dashboard.choices import target
from npi.dashboard.headline import baseline_of
from npi.dashboard.task_lists import choose_task, title_of
from npi.dashboard.text import md
from npi.dashboard.visit import Visit
from npi.formats.validation import validated
from npi.model.scenarios import Scenario
from npi.model.wording import some
from npi.readiness.what_if.impact import Impact, Move, impact
from npi.reports.goal_words import date_words, delay_sentence, impact_sentence, supply_words, used_words
from npi.reports.words import move_words, ttp_days_words
from npi.services.scenarios import (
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


def show(visit: Visit) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        change = _supposed(visit, address.select("Suppose", "suppose", _KINDS))
    if not change:
        st.caption("Choose what to suppose. Nothing here alters the plan.")
        return
    scenario = validated(Scenario, change)
    outcome = visit.per_ledger(
        ("impact", repr(change)),
        lambda: impact(visit.assessment, scenario, baseline_of(visit), levelled=bool(scenario.servers)),
    )
    _show_impact(outcome)
    known = {each.name: each.scenario for each in list_scenarios(visit.context, visit.program_id)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "Type a new name, or add to one"
        name = st.selectbox(
            "Scenario", known, None, placeholder=hint, accept_new_options=True, key=fresh("name"), width=300
        )
        pressed = st.button("Keep it in this scenario", key=fresh("keep"), disabled=not name)
    if pressed and name:
        whole = known[name].with_changes(scenario) if name in known else scenario
        attempt(lambda: save_scenario(visit.context, visit.program_id, name, whole), f"Kept in {name}.")


def _supposed(visit: Visit, kind: str) -> dict[str, Any] | None:
    if kind == "fail":
        criteria = {"": "Choose one"} | {each.id: each.title for each in visit.program.criteria}
        chosen = address.select("Criterion", "criterion", criteria, width=420)
        return {kind: [chosen]} if chosen else None
    if kind == "servers":
        pools = {each.pool: each.pool for each in visit.program.servers} or {"servers": "servers"}
        supply = {
            "pool": address.select("Pool", "pool", pools),
            "count": address.text("Total", "count", "96"),
        }
        supply["from"] = address.text("From", "from", str(visit.today)) or str(visit.today)
        return {kind: [supply]} if supply["count"] else None
    task = choose_task(visit, "Choose one", unfinished=True)
    if task is None:
        return None
    if kind == "drop":
        return {kind: [task.id]}
    if kind == "unlink":
        links = {"": "Choose one"} | {
            link.predecessor: title_of(visit, link.predecessor) for link in task.after
        }
        value = address.select("No longer waits for", "unlink", links, width=420)
    else:
        value = address.text(*_TYPED[kind])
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


def show_scenarios(visit: Visit) -> None:
    arguments = (visit.context, visit.program_id)
    kept = list_scenarios(*arguments)
    if not kept:
        next_step(
            "There is no scenario yet.",
            "Suppose a change, and keep it.",
            visit.url("long-poles", view="what-if"),
        )
        return
    compared = visit.per_ledger(("scenarios", repr(kept)), lambda: compare_scenarios(*arguments))
    if outcomes := {each.saved.name: each.impact for each in compared if each.impact}:
        _show_side_by_side(visit, outcomes)
    for each in compared:
        if each.fault:
            st.warning(md(f"{each.saved.name} no longer fits the plan: {each.fault}"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = target("Scenario", {each.name: each.name for each in kept}, fresh("scenario"), width=300)
        adopted = st.button("Adopt it as a revision", key=fresh("adopt"), disabled=not name)
        removed = st.button("Remove it", key=fresh("remove-scenario"), disabled=not name)
    if adopted and name:
        attempt(lambda: adopt_scenario(*arguments, name), saved)
    if removed and name:
        attempt(lambda: remove_scenario(*arguments, name), f"Removed {name}.")


def _show_side_by_side(visit: Visit, outcomes: Mapping[str, Impact]) -> None:
    first = next(iter(outcomes.values()))
    titles = [*(move.before.title for move in first.moves), "Time to production", "Changes"]
    columns = [[*(date_words(move.before) for move in first.moves), _ttp(visit, first)[0], ""]]
    for outcome in outcomes.values():
        dates = (noted(date_words(move.after), _moved(outcome, move)) for move in outcome.moves)
        columns.append([*dates, _ttp(visit, outcome)[1], some(outcome.scenario.changes)])
    table(("", "The plan", *outcomes), zip(titles, *columns, strict=True))
    st.caption(f"{supply_words(first.levelled)}.")


def _moved(outcome: Impact, move: Move) -> str:
    """A plan that never fits its servers has no date to measure from."""
    return "" if outcome.unfit else move_words(move.days)


def _ttp(visit: Visit, outcome: Impact) -> tuple[str, str]:
    """Before and after. It is only a bound where the production gate's date is."""
    production = visit.program.production_phase.id
    move = next((each for each in outcome.moves if each.before.phase == production), None)
    before, after = outcome.ttp_days
    return (
        ttp_days_words(before, bool(move and move.before.open_ends)),
        ttp_days_words(after, bool(move and move.after.open_ends)),
    )
