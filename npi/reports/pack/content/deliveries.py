"""The pack's section on parts: each build's readiness, and each delivery against its need-by date."""

from collections import Counter

from npi.model.formatting import format_days, half_days, pluralize
from npi.readiness.deliveries import Parts, parts_of
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, Topic, brief, clauses, columns, numbers, state_cell
from npi.reports.text.deliveries import (
    DELIVERY_LOOKS,
    DELIVERY_WORDS,
    build_words,
    day_words,
    earlier_words,
    quantity_words,
)

_MAX_DELIVERIES, _MAX_BUILDS = 6, 3
_TROUBLES = {"overdue": "overdue", "no_promise": "with no promise", "late": "later than needed"}


def parts(facts: Facts) -> Topic | None:
    found = parts_of(facts.now.assessment, facts.now.entries)
    if not found.deliveries:
        return None
    builds = sorted(found.builds, key=lambda build: build.all_in_hand)
    lacking = FullList(
        "Work that needs parts",
        columns(("Work", 3), ("Starts", 1.3), ("Parts", 5)),
        [
            (each.name, each.start, words)
            for each, words in zip(builds, build_words(found, builds), strict=True)
        ],
    )
    deliveries = FullList(
        "Deliveries",
        [
            *columns(("Part", 2.6), ("Supplier", 1.4), ("State", 1.3), ("In hand", 1.1)),
            *columns(("Promised", 1.3), ("Promised before, and why it moved", 3.4), ("Need by", 1.3)),
            *numbers("Margin"),
        ],
        [
            (
                *(row.name, row.supplier),
                state_cell(DELIVERY_LOOKS[row.state], day_words(row.arrived), DELIVERY_WORDS[row.state]),
                *(quantity_words(row), row.promised),
                ": ".join(filter(None, (earlier_words(row), row.sentence))) if row.promises[1:] else "",
                *(row.need_by, row.margin_days),
            )
            for row in found.deliveries
        ],
        note="The margin is the working days from the promise to the need-by date.",
    )
    return Topic(_finding(found), [brief(deliveries, _MAX_DELIVERIES), brief(lacking, _MAX_BUILDS)])


def _finding(found: Parts) -> str:
    awaited = [each for each in found.deliveries if each.state != "arrived"]
    if not awaited:
        return "All parts are in hand"
    count = pluralize(len(awaited), "delivery is awaited", "deliveries are awaited")
    states = Counter[str](each.state for each in awaited)
    if troubles := ", ".join(
        f"{states[state]:,} {words}" for state, words in _TROUBLES.items() if states[state]
    ):
        return f"{count}: {troubles}"
    margins = [half_days(each.margin_days) for each in awaited if each.margin_days is not None]
    if not margins or min(margins) > 0:
        return clauses(
            count, f"the least margin is {format_days(min(margins), 'working')}" if margins else ""
        )
    return clauses(count, pluralize(sum(days <= 0 for days in margins), "has no margin", "have no margin"))
