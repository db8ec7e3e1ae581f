"""Finds the column that names a typed table's tasks."""

import re
from itertools import compress

from npi.formats.plans.table import fields
from npi.formats.plans.table.columns import (
    SAMPLE_ROWS,
    has_timing,
    headed_as,
    is_given,
    is_number,
    is_text,
    share_of,
    take,
    undecided,
)
from npi.formats.plans.table.header_hints import OTHER_SENSES, hints
from npi.formats.plans.table.sheet import Sheet

_TASK = re.compile(r"(tasks?|activit(y|ies))( (for|to) .*)?")
_TEST_OR_PART = re.compile(r"(tests?|parts?)( name| case)?")
_WORD = re.compile(r"[^\W\d]{4}")
_CODE = re.compile(r"(?i)((phase|task|step|stage) )?[\d.]+[a-z]?")
_MILESTONE_CODE = re.compile(r"M\d\d?")
_TASKS = re.compile(r"(?i)task|activit|milestone|deliverable|name|item|title|summary")
_MIN_NAME_LENGTH = 4
"""Shorter ids, such as A and B1, do not serve as names."""


def guess_name(sheet: Sheet) -> None:
    if is_given(sheet, "name") or not (has_timing(sheet) or sheet.timeline):
        return
    if "name" in sheet:
        _check_usual_name(sheet)
        return
    is_drawn = sheet.is_dated or sheet.timeline
    if "id" in sheet and share_of(sheet, sheet.places["id"][0], is_number) < 0.5 and not is_drawn:
        hinted = [n for n in headed_as(sheet, "name") if not fields.usual_field(sheet.header[n])]
        if all(len(text) < _MIN_NAME_LENGTH for text in sheet["id"]):
            take(sheet, "name", hinted)
        return
    if sheet.timeline and not sheet.timeline.columns.start:
        return  # no column lies before the bars
    spare = [n for field in ("notes", "phase") for n in sheet.places.get(field, ())]
    variety = {n: _variety(sheet, n) for n in sorted({*sheet.unread(), *spare})}
    texts = [n for n, count in variety.items() if count]
    plain = [n for n in texts if not OTHER_SENSES.search(fields.header_words(sheet.header[n]))]
    titled = [n for n in variety if hints(sheet.header[n], "name")]
    headed = [n for n in titled if n in texts and not hints(sheet.header[n], "duration")]
    # One header may span the tasks' numbers and their names.
    headed += [
        n + 1
        for n in titled
        if n + 1 in texts and not sheet.header[n + 1] and share_of(sheet, n, is_number) > 0.5
    ]
    likely = headed or (plain or texts)[:3]
    most = max((variety[n] for n in likely), default=0)
    found = [n for n in likely if variety[n] >= 0.7 * most]
    tested = [n for n in found if variety[n] == most and _names_tests_or_parts(sheet, n)]
    found = tested or found
    take(sheet, "name", (found and _names_beside_labels(sheet, found[0])) or found)
    if "name" not in sheet and "id" not in sheet and sheet.timeline and 0 in sheet.unread():
        take(sheet, "name", [0] if share_of(sheet, 0, str.isalpha) > 0.8 else [])  # A, B, C
    if sheet.places.get("notes") == sheet.places.get("name"):
        sheet.forget("notes")


def _names_tests_or_parts(sheet: Sheet, place: int) -> bool:
    """Such a header may also stand above codes, or above Yes and No."""
    is_headed = _TEST_OR_PART.fullmatch(fields.header_words(sheet.header[place]))
    return bool(is_headed) and share_of(sheet, place, _WORD.search) > 0.8


def take_milestone_codes(sheet: Sheet) -> None:
    """Under "Milestone", M1 and M2 are no months. They name the rows, unless another column can."""
    titled = [n for n in sheet.unread() if fields.header_key(sheet.header[n]) == "milestone"]
    if coded := [n for n in titled if share_of(sheet, n, _MILESTONE_CODE.fullmatch) > 0.8]:
        others = (*undecided(sheet), *sheet.places.get("notes", ()))
        is_named = "name" in sheet or any(hints(sheet.header[n], "name") for n in others if n not in coded)
        take(sheet, "tags" if is_named else "name", coded)


def has_numbers_for_names(sheet: Sheet) -> bool:
    """As under "Item", where only the headings have words."""
    if "name" not in sheet or "predecessors" in sheet:
        return False
    names = list(filter(None, compress(sheet["name"][:SAMPLE_ROWS], sheet.timed())))
    return (
        5 * sum(map(is_number, names)) > 4 * len(names) or share_of(sheet, sheet.name_place, is_number) > 0.8
    )


def _check_usual_name(sheet: Sheet) -> None:
    """A usual header may stand above numbers, people or groups."""
    place = sheet.name_place
    twins = [n for n in sheet.unread() if sheet.header[n] == sheet.header[place]]
    if twins or has_numbers_for_names(sheet):
        others = twins or [*sheet.places.get("notes", ()), *headed_as(sheet, "name")]
        sheet.assign("name", [max([place, *others], key=lambda n: _variety(sheet, n))])
        if sheet.places.get("notes") == sheet.places["name"]:
            sheet.forget("notes")
    elif tasks := _tasks_beside_people(sheet, place):
        sheet.forget("name")
        take(sheet, "name", tasks)
        take(sheet, "owner", [place])
    elif sheet.is_dated and (fuller := _fuller_names(sheet, place)):
        sheet.forget("name")
        take(sheet, "name", fuller)
    elif ("start" in sheet or sheet.timeline) and (words := _names_beside_labels(sheet, place)):
        sheet.forget("name")
        take(sheet, "name", words)
        if sheet.places.get("notes") == words:
            sheet.forget("notes")


def _tasks_beside_people(sheet: Sheet, place: int) -> list[int]:
    """Beside a wordier "Task", a bare "Name" is that of whoever does it."""

    def words(n: int) -> int:
        return len(" ".join(set(sheet.column(n, SAMPLE_ROWS))).split())

    if fields.header_key(sheet.header[place]) != "name" or "predecessors" in sheet:
        return []
    tasks = (n for n in sheet.unread() if _TASK.fullmatch(fields.header_words(sheet.header[n])))
    return [n for n in tasks if words(n) > words(place)]


def _fuller_names(sheet: Sheet, place: int) -> list[int]:
    """Beside "Activity" and "Task", the rows that have dates may go by "Subtask"."""
    timed = sheet.timed()[:SAMPLE_ROWS]

    def share(n: int) -> float:
        return sum(map(bool, compress(sheet.column(n, SAMPLE_ROWS), timed))) / max(1, sum(timed))

    return [
        n for n in headed_as(sheet, "name") if share(place) < 0.5 and share(n) > 0.8 and _variety(sheet, n)
    ]


def _names_beside_labels(sheet: Sheet, place: int) -> list[int]:
    """The next column, if this one has only codes such as 1A, or names only the groups of its rows."""
    beside = place + 1
    if beside not in (*undecided(sheet), *sheet.places.get("notes", ())) or any(sheet["predecessors"]):
        return []
    rows = list(zip(sheet.column(place, SAMPLE_ROWS), sheet.column(beside, SAMPLE_ROWS), strict=True))
    own, others = _variety(sheet, place), _variety(sheet, beside)
    if share_of(sheet, place, _CODE.fullmatch) > 0.8:
        fits = hints(sheet.header[beside], "name") and others > 0.8 * len(set(rows))
    else:
        groups = {label for label, text in rows if label and text}
        is_fuller = 0 < 2 * len(groups) <= others > max(own, 0.6 * sum(map(any, rows)))
        is_named = bool(
            sheet.header[beside] and _TASKS.search(sheet.header[place])
        )  # one header may span both
        fits = is_fuller and beside in sheet.unread() and not is_named
    return [beside] if fits and others > 3 else []


def _variety(sheet: Sheet, place: int) -> int:
    return sum(map(is_text, set(sheet.column(place, SAMPLE_ROWS))))
