"""Repairs the ids, names and unfilled cells of a table that someone laid out by hand."""

import re
from collections import Counter
from itertools import compress, pairwise

from npi.formats.plans.names import slug
from npi.formats.plans.table.header_hints import hints
from npi.formats.plans.table.header_rows import leave_out_headers
from npi.formats.plans.table.sheet import Sheet
from npi.formats.plans.table.stray_rows import INSTRUCTION, TOTAL, leave_out_leftovers

_OWN_SIGNS = ("finish", "due", "kind", "milestone")
_WORDS = re.compile(r" |^[^\W\d]{4,}$")
_NINTH = re.compile(r"(\d+)\.(\d?9)")


def tidy_typed_rows(sheet: Sheet) -> None:
    key = "id" if "id" in sheet else "name"
    _restore_tenths(sheet)
    if not sheet.mostly_dated and "" not in sheet[key] and "" not in sheet["duration"]:
        return
    _clear_failed_formulas(sheet)
    if "name" in sheet and "-" in sheet["name"]:
        sheet.rewrite("name", ["" if name == "-" else name for name in sheet["name"]])
    leave_out_headers(sheet)
    _borrow_names(sheet)
    leave_out_leftovers(sheet)
    if sheet.mostly_dated:
        _join_names_to_dates(sheet)
        _complete_ids(sheet)


def _restore_tenths(sheet: Sheet) -> None:
    """A spreadsheet takes the 2.10 after 2.9 for the number 2.1."""
    ids = list(sheet["id"])
    if "id" in sheet and len(set(ids)) < len(ids):
        for n, (before, text) in enumerate(pairwise(sheet["id"]), start=1):
            if (found := _NINTH.fullmatch(before)) and f"{text}0" == f"{found[1]}.{int(found[2]) + 1}":
                ids[n] += "0"
        sheet.rewrite("id", ids)


def _join_names_to_dates(sheet: Sheet) -> None:
    """A name may have a row to itself, above the one row that has its owner and its dates."""
    names, timed = list(sheet["name"]), sheet.timed()
    if "name" not in sheet or "" not in names or any(sheet["id"]):
        return
    rows = zip(range(len(names) - 1), names, names[1:], [*names[2:], "end"], strict=False)
    if alone := {
        n for n, name, below, then in rows if name and then and not below and timed[n + 1] > timed[n]
    }:
        sheet.rewrite("name", [names[n - 1] if n - 1 in alone else name for n, name in enumerate(names)])
        sheet.leave_out(alone)


def _clear_failed_formulas(sheet: Sheet) -> None:
    """A template works out each duration from the dates, and shows #VALUE! until it has them."""
    if sheet.is_dated and "#" in "".join(sheet["duration"]):
        rows = zip(sheet["duration"], sheet["start"], strict=True)
        sheet.rewrite("duration", ["" if text[:1] == "#" and not start else text for text, start in rows])


def clear_unfilled_cells(sheet: Sheet) -> None:
    """In a row that awaits its dates, a template shows 0 for the duration, and for the first period."""
    starts, lengths = sheet["start"], sheet["duration"]
    if "0" not in lengths or any(any(sheet[field]) for field in ("predecessors", "successors")):
        return
    nothing = {"", "0"} if sheet.timeline and sheet.timeline.labels[0] == "1" else {""}
    begun = [start not in nothing or length != "0" for start, length in zip(starts, lengths, strict=True)]
    filled = [start for start, length in zip(starts, lengths, strict=True) if length not in ("", "0")]
    if (sheet.is_dated or sheet.timeline) and filled and 4 * filled.count("") < len(filled):
        kept = [any(each) for each in zip(begun, *(sheet[field] for field in _OWN_SIGNS), strict=True)]
        for field in ("start", "duration"):
            sheet.rewrite(
                field, [text if keep else "" for text, keep in zip(sheet[field], kept, strict=True)]
            )


def _borrow_names(sheet: Sheet) -> None:
    """A heading may stand in a column to the left of the names, and a subtask to their right."""
    if "name" not in sheet or "" not in sheet["name"]:
        return
    place, names, timed = sheet.name_place, list(sheet["name"]), sheet.timed()
    free = {*sheet.unread(), *sheet.places.get("phase", ()), *sheet.places.get("id", ())}
    left = [n for n in range(place - 1, max(-1, place - 4), -1) if n in free]
    right = [
        n
        for n in (place + 1, place + 2)
        if n in free and (not any(sheet.header[place + 1 : n + 1]) or hints(sheet.header[n], "name"))
    ]
    for other in (*left, *right):
        column = sheet.column(other)
        # Templates keep their instructions for screen readers in the first column.
        if (
            other < place
            and not any(0 < len(title) < 50 for title in sheet.header[: other + 1])
            and max(map(len, column)) > 100
        ):
            continue
        # What most named rows have too, such as an owner, names no task.
        beside_names = list(compress(column, sheet["name"]))
        is_usual = 2 * sum(any(map(str.isalpha, text)) for text in beside_names) > len(beside_names)
        for n, text in enumerate(column):
            fits = not is_usual or hints(sheet.header[other], "name") if timed[n] else other < place
            fits = fits or (bool(text) and not names[n] and sheet.covers_names(sheet.lines[n], other))
            is_name = fits and any(map(str.isalpha, text)) and text.lower() != "overall"
            is_heading = not timed[n] and (_WORDS.search(text) if text == sheet["id"][n] else not is_usual)
            is_free = (is_heading or not sheet["id"][n]) and not INSTRUCTION.fullmatch(text)
            if is_name and not names[n] and is_free:
                names[n], sheet.name_offsets[sheet.lines[n]] = text, other - place
    sheet.rewrite("name", names)


def _complete_ids(sheet: Sheet) -> None:
    """A Gantt chart seldom numbers its headings, and may begin its numbers again under each."""
    if "id" not in sheet:
        return
    ids = list(sheet["id"])
    used = Counter(filter(None, ids))
    is_linked = any(sheet["predecessors"]) or any(sheet["successors"]) or any(sheet["parent"])
    if (
        len(used) < used.total()
        and "name" in sheet
        and not is_linked
        and (
            "id" not in sheet.title("id").lower() or len(used) + (1 if used[ids[0]] > 1 else 3) < used.total()
        )
    ):
        message = f'The numbers under "{sheet.title("id")}" repeat, so its tasks go by their rows'
        sheet.builder.note(sheet.table.header_line, "repeated-numbers", message)
        sheet.forget("id")
    elif "" in ids:
        for n, name in enumerate(sheet["name"]):
            if name and not ids[n] and not TOTAL.fullmatch(name):
                used[stem := slug(name)] += 1
                ids[n] = stem if used[stem] == 1 else f"{stem}~{used[stem]}"
        sheet.rewrite("id", ids)
