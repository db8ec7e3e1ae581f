"""Cards that fit a phone, on which an owner answers for an item of work or gives an axis its colour."""

from collections.abc import Sequence
from datetime import date, timedelta

import streamlit as st
from markupsafe import Markup

from npi.dashboard import query_params
from npi.dashboard.actions import action_button, record, submit, widget_key
from npi.dashboard.components.inputs import filled_in
from npi.dashboard.components.layout import chip, link, noted
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.model.formatting import format_date
from npi.model.ledger.week import Colour, WorkAnswer
from npi.readiness.work import WorkItem
from npi.reports.text.work import due_words, report_words, update_words
from npi.services.week.answers import MAX_AXIS_CHARACTERS, Answer, answer_work, report_axis
from npi.services.week.work import OwnAxis, WorkList

_CARDS_ON_A_PAGE = 15
_NEAR_DAYS, _FAR_WEEKS = 10, (3, 4)
_COLOURS: tuple[Colour, ...] = ("green", "amber", "red")
_PAGES = {
    "task": ("plan", "task", {}),
    "delivery": ("bugs-and-risks", "delivery", {"view": "deliveries"}),
    "bug": ("bugs-and-risks", "bug", {}),
}
"""By kind of work: its page, the parameter that names it, and the rest of the address."""


def work_cards(page: PageContext, lists: Sequence[WorkList]) -> None:
    """What has been answered today goes last, so the next item to answer is always at the top."""
    rows = sorted(
        ((own, item) for own in lists for item in own.items),
        key=lambda row: (row[0].day_of(row[1].update) == row[0].today, row[1].order),
    )
    for own in (each for each in lists if each.awaits_update):
        st.info(md(f"Your update on {own.title} was asked for on {format_date(own.asked or own.today)}."))
    cards = st.container()
    for own, item in rows[query_params.window(len(rows), _CARDS_ON_A_PAGE)]:
        with cards.container(border=True, gap="small"):
            _show_item(page, own, item)
            _show_answers(page, own, item)


def _show_item(page: PageContext, own: WorkList, item: WorkItem) -> None:
    title: object = item.title
    if own.access == "program" and item.kind in _PAGES:
        path, parameter, rest = _PAGES[item.kind]
        title = link(title, page.url(path, program=own.program_id, **rest, **{parameter: item.id}))
    look = "off_track" if item.overdue else "at_risk" if item.urgent else "pending"
    heading = Markup("<strong>{}</strong> {}").format(title, chip(look, due_words(item)))
    facts = " · ".join(filter(None, (own.title, item.kind.capitalize(), item.note)))
    st.html(noted(noted(heading, facts), item.update and update_words(own.zone, item.update)))


def _show_answers(page: PageContext, own: WorkList, item: WorkItem) -> None:
    key = widget_key(f"work-{own.program_id}/{item.kind}/{item.id}")

    def answer(word: WorkAnswer, day: date | None) -> None:
        given = Answer(item.kind, item.id, word, day, sentence)
        submit(lambda: answer_work(page.context, own.program_id, given), str)

    with st.container(horizontal=True, vertical_alignment="center"):
        sentence = st.text_input(
            "Why, in a sentence",
            key=f"{key}-sentence",
            placeholder="Why, in a sentence",
            label_visibility="collapsed",
            width=420,
        )
        with st.container(horizontal=True, width="content"):
            on_plan = "on_plan" in item.answers and action_button("On plan", f"{key}-on-plan")
            done = "done" in item.answers and action_button("Done", f"{key}-done")
            with st.popover("Will finish on", key=f"{key}-days"):
                if chosen := _chosen_day(key, item, own.today):
                    answer("done" if chosen < own.today and "done" in item.answers else "finish_on", chosen)
    if on_plan or done:
        answer(*(("on_plan", item.due) if on_plan else ("done", None)))


def _chosen_day(key: str, item: WorkItem, today: date) -> date | None:
    """A tap on a day answers. They are the weekdays after its date, and then a few weeks more."""
    last = max(item.due or date.min, today - timedelta(days=1))
    following = (last + timedelta(days=n) for n in range(1, 15))
    days = [day for day in following if day.weekday() < 5][:_NEAR_DAYS]
    days += (last + timedelta(weeks=weeks) for weeks in _FAR_WEEKS)
    with st.container(horizontal=True, gap="xsmall", width=300):
        tapped = [
            day for day in days if action_button(f"{day:%a} {day.day} {day:%b}", f"{key}-{day}", width=94)
        ]
    with st.container(horizontal=True, vertical_alignment="bottom", width=300):
        hint = "A past day says that it was done then." if "done" in item.answers else None
        other = st.date_input(
            "Another day", None, key=f"{key}-other", format="YYYY-MM-DD", help=hint, width=160
        )
        saved = action_button("Save", f"{key}-save", type="primary")
    return other if saved and filled_in({"Another day": other}) else next(iter(tapped), None)


def axis_card(page: PageContext, own: OwnAxis) -> None:
    key = widget_key(f"colour-{page.program_id}/{own.axis.id}")
    with st.form(key):
        heading = Markup("<strong>{}</strong> {}").format(own.axis.title, chip(own.state))
        facts = f"{page.program.title} · Axis · Computed: {own.computed}"
        st.html(noted(noted(heading, facts), own.report and report_words(page.program.zone, own.report)))
        colour = st.radio("Your colour", _COLOURS, None, str.capitalize, f"{key}-colour", horizontal=True)
        text = st.text_area("Two sentences for the weekly mail", max_chars=MAX_AXIS_CHARACTERS, height=70)
        if action_button("Save the colour") and filled_in({"Your colour": colour}) and colour:
            record(page, lambda: report_axis(page.context, page.program_id, own.axis.id, colour, text))
