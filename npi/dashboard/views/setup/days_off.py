"""The days off of owners and sites, and which tasks are done at a site."""

from collections import Counter
from itertools import chain

import streamlit as st

from npi.dashboard.actions import saved, submit, widget_key
from npi.dashboard.components.inputs import filled_in, several_of
from npi.dashboard.components.layout import table
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.dashboard.views.setup.lists import Column, edit_list, settings
from npi.formats.plans.outline import with_descendants
from npi.model.base import name_key
from npi.model.formatting import format_date, pluralize, truncated_list
from npi.model.plan.edits import TaskEdit
from npi.model.program.program import Program
from npi.readiness.what_if.impact import moves_between
from npi.services.plans.program_edits import edit_program
from npi.services.plans.revisions import Revision
from npi.services.plans.task_edits import edit_tasks
from npi.services.state.snapshots import current_snapshot

_MAX_OFFERED_TASKS = 2000


def show(page: PageContext) -> None:
    names = page.cached("owners and sites", lambda: _names(page.program), depends_on=("schedule",))
    with st.form(widget_key("days-off"), enter_to_submit=False):
        with st.container(horizontal=True):
            who = st.selectbox("Owner or site", names, None, key=widget_key("who"), placeholder="Choose")
            first = st.date_input("First day off", None, key=widget_key("first"))
            last = st.date_input("Last day off", None, key=widget_key("last"), help="Empty for one day")
            name = st.text_input("Occasion", key=widget_key("occasion"), placeholder="Lunar New Year")
        pressed = st.form_submit_button("Add the days off", type="primary", disabled=not page.is_tpm)
    if pressed and filled_in({"Owner or site": who, "First day off": first}):
        _add(page, {"who": who, "from": str(first), "to": last and str(last), "name": name.strip()})
    if page.program.days_off:
        known = set(map(name_key, names))
        if unknown := [each.who for each in page.program.days_off if name_key(each.who) not in known]:
            st.warning(md(f"No task has this owner or site, so nothing moves: {truncated_list(unknown)}."))
        columns = (
            Column("who", "Owner or site"),
            Column("from", "First day off", "date"),
            Column("to", "Last day off", "date"),
            Column("name", "Occasion"),
        )
        edit_list(page, "days_off", columns)
    _show_sites(page)


def _names(program: Program) -> list[str]:
    people = set(chain.from_iterable(task.people for task in program.tasks))
    return sorted(people | program.calendars.keys(), key=name_key)


def _add(page: PageContext, entry: dict[str, object]) -> None:
    before = page.snapshot.assessment.with_servers
    changes = {"days_off": [*settings(page).get("days_off", []), entry]}

    def outcome(revision: Revision) -> str:
        after = current_snapshot(page.context, page.program_id).assessment.with_servers
        moves = ((each.before, each.after) for each in moves_between(before, after) if each.days)
        moved = [
            f"{new.title} moves from {format_date(old.date)} to {format_date(new.date)}."
            for old, new in moves
        ]
        return " ".join([saved(revision), *(moved or ["No gate moves, nor the finish."])])

    submit(lambda: edit_program(page.context, page.program_id, page.snapshot.revision, changes), outcome)


def _show_sites(page: PageContext) -> None:
    program = page.program
    st.subheader("Sites", anchor=False)
    st.caption("A site is a calendar that some tasks run on, such as a factory's.")
    if program.calendars:
        counts = page.cached(
            "tasks by site",
            lambda: Counter(task.calendar for task in program.tasks),
            depends_on=("schedule",),
        )
        rows = [
            (name, each.country or "", pluralize(counts[name], "task"))
            for name, each in program.calendars.items()
        ]
        table(("Site", "Public holidays of", "Work"), rows)
    if not page.is_tpm:
        return
    site = st.selectbox(
        "Site",
        program.calendars,
        None,
        key=widget_key("site"),
        placeholder="Choose, or type a new name",
        accept_new_options=True,
        width=320,
    )
    if site := (site or "").strip():
        _edit_site(page, site)


def _edit_site(page: PageContext, site: str) -> None:
    program, now = page.program, settings(page)
    there = {task.id for task in program.tasks if task.calendar == site}
    topmost = [task.id for task in program.tasks if task.id in there and task.parent not in there]
    listed = {task.parent for task in program.tasks} | set(topmost)
    few = len(program.tasks) <= _MAX_OFFERED_TASKS
    offered = {task.id: task.title for task in program.tasks if few or task.id in listed}
    week = {key: value for key, value in now.get("calendar", {}).items() if key == "week"}
    calendar = now.get("calendars", {}).get(site, week)
    with st.form(widget_key(f"site-{site}"), enter_to_submit=False):
        country = st.text_input(
            "Public holidays of", calendar.get("country", ""), placeholder="US, TW or DE-BY", width=320
        )
        hint = "A summary stands for all the tasks below it"
        chosen = several_of("Tasks done there", offered, widget_key(f"site-tasks-{site}"), topmost, help=hint)
        pressed = st.form_submit_button("Save the site")
    if not pressed:
        return

    def save() -> Revision:
        calendars = now.get("calendars", {}) | {site: calendar | {"country": country.strip() or None}}
        revision = edit_program(
            page.context, page.program_id, page.snapshot.revision, {"calendars": calendars}
        )
        edits = _moves(
            program, site, there, added=set(chosen) - set(topmost), removed=set(topmost) - set(chosen)
        )
        return edit_tasks(page.context, page.program_id, revision.number, edits) if edits else revision

    submit(save, saved)


def _moves(
    program: Program, site: str, there: set[str], added: set[str], removed: set[str]
) -> list[TaskEdit]:
    parents = [(task.id, task.parent) for task in program.tasks]
    wanted = (there - with_descendants(removed, parents)) | with_descendants(added, parents)
    return [
        TaskEdit(id=name, fields={"calendar": site if name in wanted else None})
        for name in sorted(wanted ^ there)
    ]
