"""Turns many messages about a typed table into one question, since they mostly have one cause."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from npi.formats.plans.table.row_names import as_ranges
from npi.model.diagnostics import Diagnostic
from npi.model.formatting import truncated_list

_MAX_APART = 3
_MAX_RANGES = 20
_UNREADABLE = ("bad-value", "bad-estimate", "missing-estimate", "missing-id", "extra-cells")
_QUESTIONS = {
    "unreadable": "Are they tasks? If so, correct them, or name the right column with "
    '--column "FIELD=HEADER". If not, leave them out with --skip-rows {rows}.',
    "unknown-link": 'Which column do the links name? Give --column "id=HEADER", or leave the links unread '
    "with --column predecessors=.",
    "duplicate-id": 'Which column tells the rows apart? Give --column "id=HEADER", or go by row numbers with '
    "--column id=.",
}
_QUESTIONS |= {
    f"unknown-{field}": f"Should the program have it? If so, add it first. If not: --column {field}=."
    for field in ("group", "axis", "phase")
}
_QUESTIONS["ambiguous-name"] = _QUESTIONS["unknown-link"]


def condensed(diagnostics: Iterable[Diagnostic], doubt_few: bool = False) -> tuple[Diagnostic, ...]:
    """The first of each kind stays, and names the other rows.

    `doubt_few` is for a sheet with titles and legends, where even one unreadable row may be no task.
    """
    every = list(diagnostics)
    kinds: dict[tuple[str, str], list[Diagnostic]] = defaultdict(list)
    for found in every:
        kind = "unreadable" if found.code in _UNREADABLE else found.code
        if found.line and (kind in _QUESTIONS or kind in ("undated", "dates-apart")):
            kinds[kind, found.severity].append(found)
    replaced: dict[Diagnostic, Diagnostic | None] = {}
    for (kind, severity), alike in kinds.items():
        if len(lines := {found.line or 0 for found in alike}) > _MAX_APART:
            replaced |= dict.fromkeys(alike) | {alike[0]: _question(kind, alike[0], lines)}
        elif doubt_few and (kind, severity) == ("unreadable", "error") and "?" not in alike[0].remedy:
            replaced |= dict.fromkeys(alike) | {alike[0]: _question_of_few(alike, lines)}
    return tuple(filter(None, (replaced.get(found, found) for found in every)))


def with_one_missing_estimate(diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """For a tool's export, in which most rows may have none. Those that fare alike share a message."""
    every = list(diagnostics)
    alike = [found for found in every if found.code == "missing-estimate" and "no time" in found.remedy]
    if len(lines := {found.line or 0 for found in alike}) <= _MAX_APART:
        return tuple(every)
    gone, listed = set(alike[1:]), truncated_list(as_ranges(lines), _MAX_RANGES)
    message = f"{alike[0].message}. In all, {len(lines):,} rows have none: {listed}"
    one = replace(alike[0], message=message, remedy="Each takes no time until it has one.")
    return tuple(one if found is alike[0] else found for found in every if found not in gone)


def _question_of_few(alike: list[Diagnostic], lines: set[int]) -> Diagnostic:
    """It keeps the cause of each fault."""
    first, rows = alike[0], ",".join(as_ranges(lines))
    causes = [first.message, *(f"Row {found.line}: {found.message}" for found in alike[1:])]
    remedies = " ".join(dict.fromkeys(found.remedy for found in alike))
    asked, them = ("Is it a task?", "it") if len(lines) == 1 else ("Are they tasks?", "them")
    remedy = f"{asked} If not, leave {them} out with --skip-rows {rows}. Otherwise: {remedies}"
    return replace(first, message=". ".join(cause.rstrip(".") for cause in causes), remedy=remedy)


def _question(kind: str, first: Diagnostic, lines: set[int]) -> Diagnostic:
    ranges = as_ranges(lines)
    fault = "cannot be read whole" if kind == "unreadable" else "are like that"
    listed = truncated_list(ranges, _MAX_RANGES)
    message = f"{first.message.rstrip('.')}. In all, {len(lines):,} rows {fault}: {listed}"
    if first.severity != "error":
        return replace(
            first,
            message=message,
            remedy="Those cells are not used." if kind == "unreadable" else first.remedy,
        )
    rows = ",".join(ranges) if len(ranges) <= _MAX_RANGES else "ROWS"
    return replace(first, message=message, remedy=_QUESTIONS[kind].format(rows=rows))
