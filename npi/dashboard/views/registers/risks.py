"""The Risks tab: the register, ranked by what retiring each risk would gain, and its forms."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.actions import action_button, as_first_shown, saved, submit, widget_key
from npi.dashboard.components.headline import committed_phase
from npi.dashboard.components.inputs import filled_in, id_from, one_of, target
from npi.dashboard.components.layout import chip, link, noted, owners, table, updating_note
from npi.dashboard.components.list_imports import show_sheet_import
from npi.dashboard.components.task_lists import MAX_OFFERED
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.model.base import unused_id
from npi.model.registers.risks import Risk, percent_text
from npi.readiness.goals import goal
from npi.readiness.risk_register import Gains, ListedRisk, listed_risks
from npi.reports.text.registers import risk_status_words
from npi.services.figures.catalog import RISK_RANKING, ranking_figure
from npi.services.registers.risks import RiskEdit, edit_risks, list_risks
from npi.services.registers.sheets import import_risks

_RISKS_A_PAGE = 25
_STATES = {"open": "Open", "retired": "Retired", "occurred": "Occurred"}
_OCCURRED = "It is no longer drawn. Add its delay to the task's time left, under Update."


def show(page: PageContext) -> None:
    with st.container(horizontal=True):
        phase = query_params.goal_phase(page, committed_phase(page))
        day = query_params.day("As of", "day", page.today)
    if day != page.today:
        _show_table(page, list_risks(page.context, page.program_id, day).risks)
        st.caption("Only today's risks are ranked, or can be changed.")
        return
    listed = listed_risks(page.snapshot.assessment, _gains(page, phase))
    _show_table(page, listed)
    if listed:
        title = goal(page.assessment, phase).title
        gains = f"Gains are working days off the {title}, if that risk alone is retired. They do not add up."
        st.caption(md(f"{gains} Risks move P80, and never the unpadded forecast."))
    _show_edit(page, [each.risk for each in listed if page.is_tpm or each.risk.owner == page.user])
    if page.is_tpm:
        with st.expander("Add a risk", expanded=not listed):
            _show_form(page, None)
        show_sheet_import(page, "risks", "id or name, probability, impact and task", import_risks)


def _gains(page: PageContext, phase_id: str | None) -> Gains:
    """The worker ranks them only for the committed date."""
    doing = "Ranking the risks…"
    if phase_id != committed_phase(page) or not page.program.risks:
        with st.spinner(doing):
            gains, note = ranking_figure(page.snapshot, phase_id).gains, ""
    else:
        reading = page.figure(RISK_RANKING, doing)
        same_goal = reading.value and reading.value.phase == phase_id
        gains, note = reading.value.gains if reading.value and same_goal else {}, page.age_note(reading)
    updating_note(note and f"The ranking: {note[0].lower()}{note[1:]}")
    return gains


def _show_table(page: PageContext, listed: list[ListedRisk]) -> None:
    rows = [
        (
            noted(each.risk.title, each.risk.mitigation),
            link(each.task_title, page.url("plan", task=each.risk.task)) if each.task else each.task_title,
            f"{percent_text(each.risk.probability)} of {each.risk.impact}",
            *(None if days is None else round(days, 1) for days in (each.p80_gain_days, each.mean_gain_days)),
            owners(each.risk.owner),
            noted(chip("at_risk", "Overdue"), risk_status_words(each))
            if each.overdue
            else risk_status_words(each),
        )
        for each in listed[query_params.window(len(listed), _RISKS_A_PAGE)]
    ]
    headers = ("Risk", "Task", "Odds", "P80 gain", "Mean gain", "Owner", "State")
    table(
        headers, rows, "No risks are listed. An open risk is drawn in each simulated run, and so moves P80."
    )


def _show_edit(page: PageContext, editable: list[Risk]) -> None:
    by_id = {risk.id: risk for risk in editable}
    titles = {risk.id: risk.title for risk in editable}
    if titles and (chosen := target("Change a risk", titles, widget_key("risk"), width=420)):
        _show_form(page, by_id[chosen])


def _show_form(page: PageContext, risk: Risk | None) -> None:
    key = widget_key(f"risk-form-{risk.id}" if risk else "new-risk")
    revision, risk = as_first_shown(
        key, (page.snapshot.revision, risk), f"{key}-name" not in st.session_state
    )
    was = risk.written() if risk else {}
    with st.form(key, border=risk is not None, enter_to_submit=False):
        fields = _inputs(page, key, was)
        reason = st.text_input("Why, for the ledger", key=f"{key}-why") if risk else ""
        with st.container(horizontal=True):
            pressed = action_button("Save the risk" if risk else "Add it", type="primary")
            removed = risk and page.is_tpm and action_button("Remove it")
    required = {"Task": fields["task"], "Probability": fields["probability"], "Impact": fields["impact"]}
    if risk and removed:
        edit = RiskEdit(id=risk.id, action="remove")
    elif risk and pressed and filled_in(required):
        edit = RiskEdit(id=risk.id, fields={k: v for k, v in fields.items() if v != was.get(k)})
    elif not risk and pressed and filled_in({"Name": fields["name"]} | required):
        edit = RiskEdit(id=_new_id(page, fields["name"]), action="add", fields=fields)
    else:
        return
    warning = _OCCURRED if edit.fields.get("state") == "occurred" else ""
    submit(
        lambda: edit_risks(page.context, page.program_id, revision, [edit], reason), saved, lambda: warning
    )


def _inputs(page: PageContext, key: str, was: Mapping[str, Any]) -> dict[str, Any]:
    """As in the program file. None is the default."""

    def text(field: str, words: str, **look: Any) -> str:
        return str(st.text_input(words, was.get(field, ""), key=f"{key}-{field}", **look)).strip()

    unfinished = islice(
        (task for task in page.program.tasks if task.active and not task.finished), MAX_OFFERED
    )
    tasks = ({was["task"]: was["task"]} if was else {}) | {task.id: task.title for task in unfinished}
    fields: dict[str, str | None] = {"name": text("name", "Name")}
    with st.container(horizontal=True):
        fields["task"] = st.selectbox(
            "Task",
            list(tasks),
            0 if was else None,
            lambda each: tasks.get(each, each),
            key=f"{key}-task",
            placeholder="Choose it, or type its id",
            accept_new_options=True,
        )
        fields["probability"] = text("probability", "Probability", placeholder="40%", width=130)
        fields["impact"] = text("impact", "Impact", placeholder="15d", width=130)
    with st.container(horizontal=True):
        fields["owner"] = text("owner", "Owner", disabled=not page.is_tpm)
        day = st.date_input("Retire by", was.get("retire_by"), key=f"{key}-retire-by", width=180)
        state = one_of("State", _STATES, f"{key}-state", was.get("state"), width=180) if was else "open"
    fields["mitigation"] = st.text_area("Mitigation", was.get("mitigation", ""), 68, key=f"{key}-mitigation")
    dated = {"retire_by": day and day.isoformat(), "state": None if state == "open" else state}
    return {field: value or None for field, value in (fields | dated).items()}


def _new_id(page: PageContext, name: str) -> str:
    return unused_id(id_from(name) or "risk", {risk.id for risk in page.program.risks})
