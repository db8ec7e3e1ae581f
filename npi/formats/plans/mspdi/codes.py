"""MSPDI's numbers and spellings, shared by its reader and its writer."""

from npi.model.plan.calendar import Weekday
from npi.model.plan.links import LinkType
from npi.model.plan.tasks import DELIVERY_FIELDS, ConstraintType

_MAX_PRIORITY = 1000

NAMESPACE = "http://schemas.microsoft.com/project"
LINK_TYPES: dict[int, LinkType] = {0: "FF", 1: "FS", 2: "SF", 3: "SS"}
CONSTRAINTS: dict[int, ConstraintType] = {
    1: "as_late_as_possible",
    2: "must_start_on",
    3: "must_finish_on",
    4: "start_no_earlier_than",
    5: "start_no_later_than",
    6: "finish_no_earlier_than",
    7: "finish_no_later_than",
}
DAY_TYPES: dict[int, Weekday] = {1: "sun", 2: "mon", 3: "tue", 4: "wed", 5: "thu", 6: "fri", 7: "sat"}
UNIT_FORMATS = {"m": 3, "h": 5, "d": 7, "w": 9, "mo": 11, "%": 19}
"""One more means elapsed time, and 32 more means estimated."""

OWN_FIELDS = {
    "id": "npi id",
    "axis": "Axis",
    "phase": "Phase",
    "group": "Product group",
    "owner": "Owner",
    "details": "npi details",
}
"""The custom text fields that carry what MS Project has no place for, by their aliases."""

DETAILS = (
    "kind",
    "range",
    "servers",
    "tags",
    "remaining",
    "priority",
    "percent_complete",
    "assignments",
    "splits",
    *DELIVERY_FIELDS,
)
"""The task fields that travel as JSON in the custom field for details."""

DAYS_OFF_NAME = "Days off in npi"
"""Names the calendar exceptions that only repeat the settings' `days_off`, for MS Project."""

SETTINGS_NOTE = "npi settings: "
"""Begins the note on the project's summary that carries the plan's own settings."""


def nearest_priority(priority: int) -> int:
    return min(max(priority, 0), _MAX_PRIORITY)


def is_elapsed(unit_format: int) -> bool:
    return unit_format % 32 - 1 in UNIT_FORMATS.values()


def is_percent(unit_format: int) -> bool:
    return unit_format % 32 in (UNIT_FORMATS["%"], UNIT_FORMATS["%"] + 1)
