"""Tells which sheets of a workbook hold units, bugs, risks, deliveries or actions."""

import io
import re
import zipfile
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

from npi.formats import units
from npi.formats.input_file import InputFile
from npi.formats.plans.names import folded
from npi.formats.plans.table.fields import header_score, header_words, usual_field
from npi.formats.registers import actions, bugs, deliveries, risks
from npi.formats.registers.exported import stamp_of
from npi.formats.tabular.table import Score, Table, find_tables, is_called, is_workbook
from npi.model.diagnostics import Diagnostic, InputError, suggest
from npi.model.formatting import truncated_list

Kind = Literal["deliveries", "risks", "units", "bugs", "actions"]


class _Signs(NamedTuple):
    score: Score
    title: str
    """A word of the sheet's name."""
    column: str
    """A header that no plan has. It is needed if the sheet's name says nothing."""
    lacking: Callable[[Sequence[str]], str] = lambda _: ""


# In the order of import: a risk may name a delivery, and a bug a unit.
_SIGNS: dict[Kind, _Signs] = {
    "deliveries": _Signs(
        deliveries.header_score,
        "deliver(y|ies)|parts?|materials?|procurement|supply|suppliers?|shipments?|orders?|long lead",
        "(supplier|vendor)( name)?|promised?( date)?|dock date|commit date",
        deliveries.lacking,
    ),
    "risks": _Signs(risks.header_score, "risks?", "(probability|prob|likelihood).*", risks.lacking),
    "units": _Signs(
        units.header_score,
        "units?|fleet|serials?|inventory|trays?|servers?|systems?|nodes?|build matrix|duts?",
        ".*(serial|sn|s n|service tag).*",
    ),
    "bugs": _Signs(
        bugs.header_score, "bugs?|defects?|issues?", "(bug |custom field )?sev(erity)?|(bug|defect) .*"
    ),
    "actions": _Signs(actions.header_score, "actions?|ais?|ars?|follow ups?", "actions?( .*)?"),
}
KINDS = tuple(_SIGNS)
_PLAN_TITLE = re.compile(r"\b(plan|schedule|tasks?|gantt|timeline|wbs)\b")


class ListSheet(NamedTuple):
    kind: Kind
    table: Table

    @property
    def name(self) -> str:
        return self.table.grid.sheet


@dataclass(frozen=True)
class Workbook:
    plan: InputFile | None
    """The sheets among which the plan is sought. None if it has only lists."""
    lists: tuple[ListSheet, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()


def sheet_names(source: InputFile) -> list[str]:
    """Empty unless it is a workbook of several."""
    return list(find_tables(source, ())) if is_workbook(source) and _has_several_sheets(source) else []


def split_workbook(
    source: InputFile, skipped: Collection[str] = (), plan_sheet: str | None = None
) -> Workbook:
    """Any other file, and a workbook of one sheet, is only a plan. So is `plan_sheet`, whatever it holds."""
    if not (is_workbook(source) and (skipped or _has_several_sheets(source))):
        _check_names(source, skipped, ())
        return Workbook(source)
    plan_score = partial(header_score, mapping={})
    found = find_tables(source, [plan_score, *(signs.score for signs in _SIGNS.values())])
    _check_names(source, skipped, found)
    rest, lists, notes = [], list[ListSheet](), []
    for name in (name for name in found if name not in skipped):
        tables = {kind: table for kind, table in zip(KINDS, found[name][1:], strict=True) if table}
        if (kind := _kind(name, tables)) is None or is_called(name, plan_sheet):
            rest.append(name)
        elif why := _why_not(kind, tables[kind]):
            message = f"It looks like a list of {kind}, but is left out: {why}"
            notes.append(
                Diagnostic("sheet-left-out", message, "", source.sheet_place(name), severity="warning")
            )
        else:
            lists.append(ListSheet(kind, tables[kind]))
    lists.sort(key=lambda each: KINDS.index(each.kind))
    if not lists or plan_sheet or any(_could_be_a_plan(name, found[name][0]) for name in rest):
        if not rest:
            raise InputError(*notes, *source.error("no-tasks", "No sheet is left to read").diagnostics)
        return Workbook(replace(source, sheets=tuple(rest)), tuple(lists), tuple(notes))
    if rest:
        message = (
            f"These sheets hold no plan or list that npi knows, and are not read: {truncated_list(rest)}"
        )
        remedy = 'Call the sheet of tasks "Plan".'
        notes.append(Diagnostic("sheet-left-out", message, remedy, source.name, severity="warning"))
    return Workbook(None, tuple(lists), tuple(notes))


def _could_be_a_plan(name: str, table: Table | None) -> bool:
    return bool(
        _PLAN_TITLE.search(header_words(name)) or (table and (table.score > 2 or _schedules(table.header)))
    )


def _has_several_sheets(source: InputFile) -> bool:
    """Spares a large plan from being opened twice."""
    try:
        names = zipfile.ZipFile(io.BytesIO(source.bytes())).namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False  # the reader of plans says so
    return sum(bool(re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)) for name in names) > 1


def _check_names(source: InputFile, skipped: Collection[str], names: Collection[str]) -> None:
    for name in skipped:
        if name not in names:
            raise source.error("no-sheet", f'It has no sheet "{name[:80]}"', suggest(name, names))


def _kind(name: str, tables: dict[Kind, Table]) -> Kind | None:
    title = header_words(name)
    named = [kind for kind in tables if re.search(rf"\b({_SIGNS[kind].title})\b", title)]
    marked = [
        kind
        for kind, table in tables.items()
        if any(re.fullmatch(_SIGNS[kind].column, header_words(cell)) for cell in table.header)
    ]
    kinds = [kind for kind in named if kind in marked or not _schedules(tables[kind].header)]
    if not (named or _PLAN_TITLE.search(title)):
        kinds = marked
    kinds = [
        kind for kind in kinds if (kind == "bugs" and kind in named) or not _schedules(tables[kind].header)
    ]
    return max(kinds, key=lambda kind: tables[kind].score, default=None)


def _schedules(header: Sequence[str]) -> bool:
    """Whether it has a plan's own columns. A risk's impact may be headed "Days"."""
    cells = (cell for cell in header if len(cell) < 100 and folded(cell) != "days")
    fields = {found.field for cell in cells if (found := usual_field(cell))}
    return bool(fields & {"duration", "predecessors"}) or fields >= {"start", "finish"}


def _why_not(kind: Kind, table: Table) -> str:
    if table.grid.hidden:
        return "the sheet is hidden"
    if lacking := _SIGNS[kind].lacking(table.header):
        return f"it has no column {lacking}"
    # A template's empty sheet must not pass for a list with no bugs.
    return "" if stamp_of(table) or has_rows(table) else "it has no rows"


def has_rows(table: Table) -> bool:
    return any(
        sum(bool(cell.strip()) for cell in cells) > (len(table.header) > 1) for _, cells in table.rows()
    )
