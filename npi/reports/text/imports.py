"""An import's report and preview, in words."""

import json
from collections.abc import Iterator
from datetime import date, datetime
from typing import Any

from npi.formats.merge.outcome import Change, Conflict, MissingTask
from npi.formats.parsed_plan import Place
from npi.model.diagnostics import Diagnostic
from npi.model.formatting import format_date, pluralize
from npi.readiness.imported_dates import DateComparison, Difference

_MAX_VALUE_LENGTH = 100
_ROW_ANSWERS = {"file": "It is.", "tool": "It is not.", None: "If so, take it. If not, keep the task apart."}
_FATES = {"proposed": ("?", "proposed for retirement"), "retired": ("-", "retired"), "kept": ("=", "kept")}


def read_sentence(file_format: str, tasks: int, summaries: int, links: int) -> str:
    among = f" ({pluralize(summaries, 'summary', 'summaries')})" if summaries else ""
    return f"Read {pluralize(tasks, 'task')}{among} and {pluralize(links, 'link')} ({file_format})."


def agreement_sentence(agreement: DateComparison) -> str:
    compared = pluralize(agreement.compared, "task")
    moved = f" {pluralize(agreement.moved, 'task')} moved off a day that is not worked." * bool(
        agreement.moved
    )
    return f"The dates of {agreement.agreeing:,} of {compared} agree with the file's own.{moved}"


def difference_note(difference: Difference, place: Place) -> Diagnostic:
    task, theirs = difference.task, difference.theirs
    timed = isinstance(theirs.start or theirs.finish, datetime)
    name = f" ({' '.join(task.name.split())[:60]})" if task.name else ""
    ours, stored = (
        _span(difference.start, difference.finish, timed),
        _span(theirs.start, theirs.finish, timed),
    )
    message = f'Task "{task.id}"{name} runs {ours} here, and {stored} in the file. {difference.cause}'
    return Diagnostic("dates-differ", message, "", *place, severity="note")


def _span(start: date | None, finish: date | None, timed: bool) -> str:
    ends = (("from", start), ("to", finish))
    return " ".join(
        f"{word} {format_date(end)}" + (f" {end:%H:%M}" if timed else "") for word, end in ends if end
    )


def change_line(change: Change) -> str:
    if change.action == "reorder":
        return f"~ {change.key}: in the file's order"
    if change.action == "change":
        return f"~ {change.key}: {value_words(change.before)} -> {value_words(change.after)}"
    sign, value = ("+", change.after) if change.action == "add" else ("-", change.before)
    return f"{sign} {change.key}: {value_words(value)}"


def row_question(conflict: Conflict) -> str:
    task = f'the task "{conflict.path[1]}" ({value_words(conflict.tool or conflict.base)})'
    return f"Is the row {value_words(conflict.file)} {task}?"


def conflict_line(conflict: Conflict) -> str:
    if conflict.asks_for_row:
        return f"! {conflict.key}: {row_question(conflict)} {_ROW_ANSWERS[conflict.winner]}"
    base, tool, file = map(value_words, (conflict.base, conflict.tool, conflict.file))
    settled = f" (the {conflict.winner}'s stands)" if conflict.winner else ""
    return f"! {conflict.key}: was {base}; now {tool} in the tool, and {file} in the file{settled}"


def missing_line(task: MissingTask) -> str:
    sign, fate = _FATES[task.state]
    name = f" ({value_words(task.name)})" if task.name else ""
    edited = ", and was edited in the tool" if task.edited else ""
    return f'{sign} Task "{task.id}"{name} is no longer in the file{edited}: {fate}'


def value_words(value: Any) -> str:
    text = "nothing" if value is None else " ".join(", ".join(_parts(value)).split())
    return text if len(text) <= _MAX_VALUE_LENGTH else text[: _MAX_VALUE_LENGTH - 3] + "..."


def _parts(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield f"{key} {' & '.join(_parts(list(each.values()) if key == 'after' else each))}"
    elif isinstance(value, list):
        yield from (part for each in value for part in _parts(each))
    else:
        yield value if isinstance(value, str) else json.dumps(value)
