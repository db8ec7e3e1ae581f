"""The words for deliveries and builds, which commands, pages and packs share."""

from collections.abc import Sequence
from datetime import date

from npi.model.formatting import format_date, pluralize, truncated_list
from npi.readiness.deliveries import Build, Delivery, DeliveryState, Parts

DELIVERY_WORDS: dict[DeliveryState, str] = {
    "overdue": "Overdue",
    "no_promise": "No promise",
    "late": "Later than needed",
    "expected": "Expected",
    "arrived": "Arrived",
}
DELIVERY_LOOKS: dict[DeliveryState, str] = {
    "overdue": "failed",
    "no_promise": "at_risk",
    "late": "at_risk",
    "expected": "on_track",
    "arrived": "met",
}
"""The state whose colour each takes."""


def day_words(day: date | None) -> str:
    return format_date(day) if day else ""


def quantity_words(row: Delivery) -> str:
    if row.quantity:
        return f"{row.received:,} of {row.quantity:,}"
    return f"{row.received:,}" if row.received else ""


def earlier_words(row: Delivery) -> str:
    return ", ".join(map(format_date, row.earlier_promises))


def build_words(parts: Parts, builds: Sequence[Build]) -> list[str]:
    """For each build: that it has all its parts, or which it lacks."""
    names = {row.id: row.name for row in parts.deliveries}
    return [
        f"{len(build.missing):,} of {pluralize(len(build.parts), 'part')} missing: "
        + truncated_list([names[name] for name in build.missing])
        if build.missing
        else "All parts in hand"
        for build in builds
    ]
