"""What-if changes, and named scenarios side by side."""

from collections.abc import Mapping

import streamlit as st
from markupsafe import Markup

from npi.dashboard import query_params
from npi.dashboard.actions import action_button, saved, submit, widget_key
from npi.dashboard.components.grids import node_url
from npi.dashboard.components.headline import baseline_of, committed_phase
from npi.dashboard.components.inputs import target
from npi.dashboard.components.layout import link, next_step, noted, progress_bar, table
from npi.dashboard.components.task_lists import choose_task, title_of
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.formats.validation import validated
from npi.model.formatting import truncated_items
from npi.model.plan.graph_ids import criterion_node
from npi.model.plan.scenarios import Named, Scenario
from npi.model.plan.tasks import DEFAULT_POOL, ServerSupply
from npi.readiness.poles import DEFAULT_STEPS, CuttingPlan, cutting_plan
from npi.readiness.what_if.apply import open_vetoes
from npi.readiness.what_if.edits import ScenarioError, keeping_deliveries
from npi.readiness.what_if.impact import Impact, impact
from npi.reports.text.goals import (
    critical_work_sentence,
    date_words,
    delay_sentence,
    impact_move_words,
    impact_sentence,
    lost_deliveries_sentence,
    named_node,
    supply_words,
    used_words,
)
from npi.reports.text.status import ttp_days_words
from npi.services.plans.scenarios import (
    adopt_scenario,
    compare_scenarios,
    list_scenarios,
    remove_scenario,
    save_scenario,
)

_MAX_CHANGES = 10
_KINDS = {
    "late": "A task is late",
    "estimates": "An estimate changes",
    "remaining": "The time left changes",
    "link": "A task waits for another",
    "unlink": "A link is removed",
    "drop": "A task is dropped",
    "fail": "A criterion fails",
    "waive": "A criterion is waived",
    "rework": "A rework is shorter",
    "lift": "A veto is lifted",
    "servers": "The servers change",
    "cuts": "The poles are cut",
}
_TYPED = {
    "late": ("By", "by", "4d"),
    "estimates": ("Takes", "takes", "10d"),
    "remaining": ("Time left", "left", "5d"),
    "link": ("Waits for", "after", "id SS+2d"),
}
"""The label, the parameter in the address and an example."""


def show(page: PageContext) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kind = query_params.select("Suppose", "suppose", _KINDS)
        scenario = _SUPPOSED.get(kind, _of_a_task)(page, kind)
    if not scenario:
        st.caption("Choose what to suppose. Nothing here alters the plan.")
        return
    try:
        outcome = page.cached(
            ("impact", repr(scenario)),
            lambda: impact(page.snapshot.assessment, scenario, baseline_of(page)),
            depends_on=("schedule", "decisions"),
        )
    except ScenarioError as error:
        st.error(md(str(error)))
        _link_to(page, error.node)
        return
    st.html(Markup("If {}:").format(_changes(page, scenario)))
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


def address_of(scenario: Scenario) -> dict[str, str]:
    """The choices on this view that suppose a ranked option's one change."""
    for task, left in scenario.remaining.items():
        return {"suppose": "remaining", "task": task, "left": str(left)}
    for task, (predecessor,) in scenario.unlink.items():
        return {"suppose": "unlink", "task": task, "unlink": predecessor}
    for criterion in scenario.waive:
        return {"suppose": "waive", "criterion": criterion}
    for veto in scenario.lift:
        return {"suppose": "lift", "veto": veto}
    supply = scenario.servers[0]
    return {"suppose": "servers", "pool": supply.pool, "count": str(supply.count), "from": str(supply.since)}


def _of_a_criterion(page: PageContext, kind: str) -> Scenario | None:
    evaluation = page.assessment.evaluation
    criteria = [each for each in page.program.criteria if evaluation.gate(each.phase).state != "exited"]
    if kind == "waive":
        criteria = [each for each in criteria if not evaluation.verdicts[each.id].satisfied]
    if kind == "rework":
        criteria = [each for each in criteria if evaluation.verdicts[each.id].needs_rework]
    chosen = _choose("Criterion", {each.id: each.title for each in criteria})
    if chosen and kind == "rework":
        left = query_params.text("Time left", "left", "2d")
        return validated(Scenario, {"remaining": {criterion_node(chosen): left}}) if left else None
    return validated(Scenario, {kind: [chosen]}) if chosen else None


def _of_a_veto(page: PageContext, _: str) -> Scenario | None:
    program = page.program
    vetoes = {
        f"{group}:{phase}": f"{program.group(group).title}, at {program.phase(phase).name}"
        for group, phase in open_vetoes(page.assessment.evaluation)
    }
    return Scenario(lift=(chosen,)) if (chosen := _choose("Veto", vetoes)) else None


def _choose(label: str, options: dict[str, str]) -> str:
    first = {"": "Choose one" if options else "There is none"}
    return query_params.select(label, label.lower(), first | options, width=420)


def _of_the_servers(page: PageContext, _: str) -> Scenario | None:
    pools = {each.pool: each.pool for each in page.program.servers}
    pools |= {pool: pool for pool in page.assessment.schedule.network.server_needs}
    supply = {
        "pool": query_params.select("Pool", "pool", pools or {DEFAULT_POOL: DEFAULT_POOL}),
        "count": query_params.text("Total", "count", "96"),
        "from": query_params.text("From", "from", str(page.today)) or str(page.today),
    }
    if not supply["count"]:
        return None
    return Scenario(servers=keeping_deliveries(page.program, validated(ServerSupply, supply)))


def _of_the_cutting_plan(page: PageContext, _: str) -> Scenario | None:
    plan = chosen_cutting_plan(page)
    steps = {str(n): "Step 1" if n == 1 else f"Steps 1 to {n}" for n in range(1, len(plan.steps) + 1)}
    return plan.scenario(int(query_params.select("Take", "steps", steps))) if steps else None


def chosen_cutting_plan(page: PageContext) -> CuttingPlan:
    """Shows the controls that choose it."""
    phase = query_params.goal_phase(page, committed_phase(page))
    shares = {str(n): f"{n}%" for n in (10, 25, 50, 100)}
    cut = int(query_params.select("Cut each pole by", "cut", shares, "25"))
    with progress_bar("Cutting the longest pole, again and again…") as progress:
        return page.cached(
            ("cuts", phase, cut),
            lambda: cutting_plan(
                page.assessment.with_server_links, phase, cut, DEFAULT_STEPS, progress, rounded=True
            ),
            depends_on="schedule",
        )


def _of_a_task(page: PageContext, kind: str) -> Scenario | None:
    task = choose_task(page, "Choose one", unfinished=True)
    if task is None:
        return None
    if kind == "drop":
        return Scenario(drop=(task.id,))
    if kind == "unlink":
        links = {"": "Choose one"} | {
            each.predecessor: title_of(page, each.predecessor) for each in task.after
        }
        value = query_params.select("No longer waits for", "unlink", links, width=420)
    else:
        value = query_params.text(*_TYPED[kind])
    return validated(Scenario, {kind: {task.id: value}}) if value else None


_SUPPOSED = {
    **dict.fromkeys(("fail", "waive", "rework"), _of_a_criterion),
    "lift": _of_a_veto,
    "servers": _of_the_servers,
    "cuts": _of_the_cutting_plan,
}


def _changes(page: PageContext, scenario: Scenario) -> Markup:
    schedule = page.assessment.schedule

    def shown(part: str | Named) -> str:
        if isinstance(part, str):
            return part
        return link(task.title, node_url(page, task)) if (task := named_node(part, schedule)) else part.typed

    lines = [Markup().join(map(shown, phrase)) for phrase in scenario.phrases]
    return Markup("; ").join(truncated_items(lines, _MAX_CHANGES))


def _link_to(page: PageContext, node: str | None) -> None:
    schedule = page.assessment.schedule
    if node and node in schedule.network.index:
        st.html(link(f"Open {schedule.task(node).title}", node_url(page, schedule.task(node))))


def _show_impact(outcome: Impact) -> None:
    st.subheader(md(impact_sentence(outcome)), anchor=False)
    if outcome.lost_deliveries:
        st.warning(md(lost_deliveries_sentence(outcome.lost_deliveries)))
    for delay in outcome.delays:
        st.text(delay_sentence(delay, outcome.main.after))
    if path := critical_work_sentence(outcome):
        st.text(path)
    for why in outcome.main.after.unestimated_reasons[:_MAX_CHANGES]:
        st.text(f"{why}.")
    rows = [
        (move.after.title, date_words(move.before), date_words(move.after), impact_move_words(move))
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
            page.url("options", view="what-if"),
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
            _link_to(page, each.node)
    if not (own := {each.name: each.name for each in kept if page.is_tpm or each.author == page.user}):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = target("Scenario", own, widget_key("scenario"), width=300)
        adopted = page.is_tpm and action_button(
            "Adopt it as a revision", widget_key("adopt"), disabled=not name
        )
        removed = action_button("Remove it", widget_key("remove-scenario"), disabled=not name)
    if adopted and name:
        submit(lambda: adopt_scenario(*arguments, name), saved)
    if removed and name:
        submit(lambda: remove_scenario(*arguments, name), f"Removed {name}.")


def _show_side_by_side(page: PageContext, outcomes: Mapping[str, Impact]) -> None:
    first = next(iter(outcomes.values()))
    titles = [*(move.before.title for move in first.moves), "Time to production", "Changes"]
    columns = [[*(date_words(move.before) for move in first.moves), _ttp(page, first)[0], ""]]
    for outcome in outcomes.values():
        lost = lost_deliveries_sentence(outcome.lost_deliveries)
        dates = (noted(date_words(move.after), impact_move_words(move)) for move in outcome.moves)
        columns.append([*dates, _ttp(page, outcome)[1], noted(_changes(page, outcome.scenario), lost)])
    table(("", "The plan", *outcomes), zip(titles, *columns, strict=True))
    st.caption(f"{supply_words(any(each.levelled for each in outcomes.values()))}.")


def _ttp(page: PageContext, outcome: Impact) -> tuple[str, str]:
    """Before and after. It is only a bound where the production gate's date is."""
    production = page.program.production_phase.id
    move = next((each for each in outcome.moves if each.before.phase == production), None)
    before, after = outcome.ttp_days
    return (
        ttp_days_words(before, bool(move and move.before.unestimated_reasons)),
        ttp_days_words(after, bool(move and move.after.unestimated_reasons)),
    )
