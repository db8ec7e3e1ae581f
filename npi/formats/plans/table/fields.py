"""The fields that a table can give a task, and the headers that each usually has."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from npi.formats.plans.names import folded
from npi.formats.plans.table import translations

_USUAL_HEADERS = {
    "id": "issue key, id, task id, activity id, uid, key, task no, task number, no, s no, sr no",
    "name": "task name, name, summary, task, title, activity name, activity, primary column, primary, item,"
    " task description, deliverable",
    "duration": "duration, estimate, original estimate, estimated duration, most likely, days, working days,"
    " hours, weeks, dur",
    "predecessors": "predecessors, predecessor, predecessor ids, preds, pred, after, depends on,"
    " dependencies, dependency, deps, inward issue link (blocks), blocked by",
    "successors": "outward issue link (blocks), successors, successor, blocking, blocks",
    "start": "start date, start, begin date, begin, planned start, target start, manual start,"
    " timeline start",
    "finish": "end date, finish date, finish, end, planned finish, planned end, target end, manual finish,"
    " timeline end",
    "due": "due date, due",
    "deadline": "deadline",
    "parent": "parent, parent id, parent task, parent key, epic link",
    "outline_level": "outline level, indent level",
    "outline_number": "outline number, wbs",
    "axis": "axis",
    "phase": "phase",
    "group": "product group",
    "owner": "owner, assignee, assigned to, responsible, dri, coordinator, resource names, task owner",
    "percent_complete": "% complete, completion, progress, % done, completion %, % completed,"
    " pct of task complete",
    "status": "status category, status",
    "actual_start": "actual start, actual start date",
    "actual_finish": "actual finish, actual finish date, actual end, actual end date, completed at, resolved",
    "remaining": "remaining, remaining duration, remaining estimate",
    "baseline_finish": "baseline finish",
    "constraint": "constraint type, constraint",
    "constraint_date": "constraint date",
    "mode": "task mode",
    "kind": "kind",
    "milestone": "milestone, is milestone",
    "active": "active",
    "calendar": "calendar, task calendar",
    "levelling_delay": "levelling delay, leveling delay",
    "resume": "resume date",
    "assignments": "npi assignments",
    "splits": "npi splits",
    "best": "best case, best, optimistic",
    "worst": "worst case, worst, pessimistic",
    "servers": "servers",
    "priority": "levelling priority",
    "tags": "tags, labels",
    "notes": "notes, description, comments",
    "promised": "promised",
    "supplier": "supplier",
    "quantity": "quantity",
    "received": "received",
    "forecast_start": "forecast start",
    "forecast_finish": "forecast finish",
    "settings": "npi settings",
    "issue_id": "issue id",
}
FIELDS = tuple(_USUAL_HEADERS)

_TASK_KEYS = {
    "duration": ("estimate",),
    "predecessors": ("after",),
    "successors": ("after",),
    "start": ("constraint",),
    "finish": ("estimate", "constraint"),
    "due": ("estimate", "deadline"),
    "outline_level": ("parent",),
    "outline_number": ("parent",),
    "status": ("percent_complete", "active"),
    "mode": ("manual",),
    "milestone": ("kind",),
    "best": ("range",),
    "worst": ("range",),
}
_UNIT = re.compile(r"\(.*\)|\[.*\]|(?<=[a-z])[ _]+(?:in )?(?:working )?(?:days|hours|weeks)$")
_CUSTOM_FIELD = re.compile(r"custom field \((.*)\)")


class Usual(NamedTuple):
    """What a header usually names."""

    field: str
    rank: int
    """Among that field's headers. Where a table has several, the lowest wins."""


def header_key(header: str) -> str:
    plain = unicodedata.normalize("NFKC", header).casefold().strip()
    return folded(plain.replace("%", "percent").replace("#", "no")) or plain


_KNOWN = {
    header_key(header): Usual(field, rank)
    for field, headers in _USUAL_HEADERS.items()
    for rank, header in enumerate(f"{headers},{translations.HEADERS.get(field, '')}".split(","))
    if header
}


def usual_field(header: str) -> Usual | None:
    plain = unicodedata.normalize("NFKC", header).casefold().strip()
    if custom := _CUSTOM_FIELD.fullmatch(plain):
        plain = custom[1]
    return _KNOWN.get(header_key(plain)) or _KNOWN.get(header_key(_UNIT.sub("", plain[:200])))


def header_words(header: str) -> str:
    """`durationDays` and `Duration_(days)` are both `duration days`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header[:200]).lower()))


def field_named(name: str) -> str | None:
    """A mapping may call a field by any of its usual headers, such as `estimate` for `duration`."""
    if name in FIELDS:
        return name
    return usual.field if (usual := usual_field(name)) else None


def header_score(header: Sequence[str], mapping: Mapping[str, str]) -> int:
    mapped = {header_key(name) for name in mapping.values()} - {""}
    known = {found.field for cell in header if len(cell) < 100 and (found := usual_field(cell))}
    # GanttProject translates every header but the first.
    translated = 3 if len(header) >= 10 and header[0] == "ID" else 0
    return max(translated, len(known) + len(mapped.intersection(map(header_key, header))))


def could_head_a_plan(header: Sequence[str]) -> bool:
    """One known header is not enough: a log's bare `#` counts as that of the ids."""
    known = {found.field for found in map(usual_field, header) if found}
    return len(known) > 1 and not known.isdisjoint(("id", "name", "outline_number", "duration"))


def task_keys(fields: Iterable[str]) -> set[str]:
    """The keys of a task that these fields can set."""
    return {key for field in fields for key in _TASK_KEYS.get(field, (field,))}
