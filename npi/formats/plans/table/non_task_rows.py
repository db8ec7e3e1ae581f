"""Rows that are not tasks: headings, totals, remarks and a project's own summary."""

import re

from npi.formats.plans.table.dialects import MS_PROJECT, OWN, Dialect
from npi.formats.plans.table.sheet import Sheet

_TOTAL = re.compile(r"(grand |sub-?)?totals?:?|sum:?", re.IGNORECASE)
_RULE = re.compile(r":?-{3,}:?")
"""The line under a Markdown table's header."""


def leave_out_stray_rows(sheet: Sheet, dialect: Dialect) -> None:
    key = "id" if "id" in sheet else "name"
    ids, durations, title = sheet[key], sheet["duration"], sheet.title(key)
    # To look at every row would slow a large plan.
    doubtful = {0, len(ids) - 1} if ids else set()
    if "" in ids or "" in durations or title in ids:
        doubtful |= {n for n, name in enumerate(ids) if not name or not durations[n] or name == title}
    stray = {n for n in sorted(doubtful) if (dialect is not OWN or not ids[n]) and _is_stray(sheet, n)}
    if dialect is MS_PROJECT:
        stray |= {n for n, name in enumerate(ids) if name == "0"}
    if stray:
        sheet.leave_out(stray)


def _is_stray(sheet: Sheet, row: int) -> bool:
    builder, line, cells = sheet.builder, sheet.lines[row], sheet.cells_of(row)
    filled = [cell for cell in cells if cell]
    task_id, name, links = sheet["id"][row], sheet["name"][row], sheet["predecessors"][row]
    if cells == sheet.header or filled == [sheet["settings"][row]]:
        return True
    if all(map(_RULE.fullmatch, filled)):
        return True
    if filled == [task_id] and task_id.isdigit() and builder.exported:
        return True  # a blank row keeps its number
    # A total may add up the numbers under Predecessors too.
    like_a_task = (name or any(map(str.isalpha, links))) if task_id else links
    is_total = _TOTAL.fullmatch(task_id or filled[0]) and not like_a_task
    is_remark = len(filled) == 1 and re.match(r"#\s|```", filled[0])
    if is_total or is_remark:
        builder.note(line, "not-a-task", f'The row "{filled[0][:60]}" is not a task, and is left out')
        return True
    if "id" not in sheet or task_id:
        return False
    report = builder.fault if links or sheet["duration"][row] else builder.warn
    report(line, "missing-id", f'The row "{(name or filled[0])[:60]}" has no id', "Give it one to import it.")
    return True
