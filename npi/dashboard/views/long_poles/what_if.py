"""Does it matter? Supposed changes, and named scenarios side by side."""

from typing import Any

import streamlit as st

from npi.dashboard import address
from npi.dashboard.actions import attempt, fresh, saved
from npi.dashboard.blocks import next_step, noted, table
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
    if task is None or kind == "drop":
        return {kind: [task.id]} if task else None
    if kind == "unlink":
        links = {"": "Choose one"} | {
            link.predecessor: title_of(visit, link.predecessor) for link in task.after
        }
        value = address.select("No longer waits for", "from", links, width=420)
    else:
        label, example = {
            "late": ("By", "4d"),
            "estimates": ("Takes", "10d"),
            "link": ("Waits for", "id SS+2d"),
        }[kind]
        value = address.text(label, "by", example)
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
        rows.append(("Buffer used", used_words(outcome.buffer[0]), used_words(outcome.buffer[1]), ""))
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
    outcomes = [each.impact for each in compared if each.impact]
    if outcomes:
        rows: list[list[str]] = [[m.before.title, date_words(m.before)] for m in outcomes[0].moves] + [
            ["Time to production", _ttp(outcomes[0], 0)]
        ]
        for outcome in outcomes:
            cells = [
                *(noted(date_words(move.after), _moved(outcome, move)) for move in outcome.moves),
                _ttp(outcome, 1),
            ]
            for row, cell in zip(rows, cells, strict=True):
                row.append(cell)
        rows.append(["Changes", "", *(some(outcome.scenario.changes) for outcome in outcomes)])
        table(("", "The plan", *(each.saved.name for each in compared if each.impact)), rows)
        st.caption(f"{supply_words(outcomes[0].levelled)}.")
    for each in compared:
        if each.fault:
            st.warning(md(f"{each.saved.name} no longer fits the plan: {each.fault}"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Scenario", [each.name for each in kept], width=300)
        adopted = st.button("Adopt it as a revision", key=fresh("adopt"))
        removed = st.button("Remove it", key=fresh("remove-scenario"))
    if adopted:
        attempt(lambda: adopt_scenario(*arguments, name), saved)
    if removed:
        attempt(lambda: remove_scenario(*arguments, name), f"Removed {name}.")


def _moved(outcome: Impact, move: Move) -> str:
    """A plan that never fits its servers has no date to measure from."""
    return "" if outcome.unfit else move_words(move.days)


def _ttp(outcome: Impact, side: int) -> str:
    days, goal = outcome.ttp_days[side], (outcome.main.before, outcome.main.after)[side]
    return ttp_days_words(days, bool(goal.open_ends))
