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


def condensed(diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """The first of each kind stays, and names the other rows."""
    every = list(diagnostics)
    kinds: dict[tuple[str, str], list[Diagnostic]] = defaultdict(list)
    for found in every:
        kind = "unreadable" if found.code in _UNREADABLE else found.code
        if found.line and (kind in _QUESTIONS or kind in ("undated", "dates-apart")):
            kinds[kind, found.severity].append(found)
    replaced: dict[Diagnostic, Diagnostic | None] = {}
    for (kind, _), alike in kinds.items():
        if len(lines := {found.line or 0 for found in alike}) > _MAX_APART:
            replaced |= dict.fromkeys(alike) | {alike[0]: _question(kind, alike[0], lines)}
    return tuple(filter(None, (replaced.get(found, found) for found in every)))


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
