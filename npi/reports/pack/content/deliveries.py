"""The pack's section on parts: each build's readiness, and each delivery against its need-by date."""

from collections.abc import Iterator

from npi.readiness.deliveries import parts_of
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, Part, columns, numbers, state_cell
from npi.reports.text.deliveries import (
    DELIVERY_LOOKS,
    DELIVERY_WORDS,
    build_words,
    day_words,
    earlier_words,
    quantity_words,
)


def parts(facts: Facts) -> Iterator[Part]:
    found = parts_of(facts.now.assessment, facts.now.entries)
    if not found.deliveries:
        return
    builds = sorted(found.builds, key=lambda build: build.all_in_hand)
    yield FullList(
        "Builds",
        columns(("Build", 3), ("Starts", 1.3), ("Parts", 5)),
        [
            (each.name, each.start, words)
            for each, words in zip(builds, build_words(found, builds), strict=True)
        ],
    )
    yield FullList(
        "Deliveries",
        [
            *columns(("Part", 2.2), ("Supplier", 1.4), ("State", 1.5), ("In hand", 1.1)),
            *columns(("Promised", 1.4), ("Need by", 1.4)),
            *numbers("Margin"),
            *columns(("Promised before", 1.5), ("Why", 2.4)),
        ],
        [
            (
                *(row.name, row.supplier),
                state_cell(DELIVERY_LOOKS[row.state], day_words(row.arrived), DELIVERY_WORDS[row.state]),
                *(quantity_words(row), row.promised, row.need_by, row.margin_days),
                *(earlier_words(row), row.sentence),
            )
            for row in found.deliveries
        ],
        note="The margin is the working days from the promise to the need-by date.",
    )
