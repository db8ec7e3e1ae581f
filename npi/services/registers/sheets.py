"""Importing a sheet of risks or of actions. Only what has changed since its last import applies."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from npi.formats.input_file import InputFile
from npi.formats.plans.names import folded
from npi.formats.registers import actions as action_tables
from npi.formats.registers import risks as risk_tables
from npi.formats.registers.rows import ListTable
from npi.formats.tabular.table import Score, Table, find_table
from npi.gating.gates.actions import Action, actions_of
from npi.model.dates import DateOrder
from npi.model.diagnostics import Diagnostic, InputError, raise_errors
from npi.model.formatting import truncated_list
from npi.model.registers.actions import ActionChanged, ActionRaised, ActionRow, ActionTerms
from npi.model.registers.risks import Risk
from npi.services.auth.permissions import require_tpm
from npi.services.imports.bases import Bases, Origin
from npi.services.registers.actions import next_number
from npi.services.registers.risks import edited_risk, store_risks
from npi.services.state.context import Context
from npi.services.state.transaction import ProgramTransaction, write_program
from npi.services.text_validation import optional_text

_RISK_SHEET = Origin(file="", register_name="risks")
_COLUMNS = {"open": "state"}
_MIN_LIKENESS, _MAX_COMPARED = 0.7, 500
"""Of an action's text before and after it was reworded, by the first so many characters."""


@dataclass(frozen=True)
class SheetOutcome:
    added: int
    changed: int
    unchanged: int
    diagnostics: tuple[Diagnostic, ...]

    @property
    def counts(self) -> str:
        return f"{self.added:,} added, {self.changed:,} changed and {self.unchanged:,} unchanged."

    def sentence(self, what: str) -> str:
        return f"{what}: {self.counts}"


def import_risks(
    context: Context,
    program_id: str,
    source: InputFile,
    reason: str = "",
    date_order: DateOrder | None = None,
) -> SheetOutcome:
    table = _table(source, risk_tables.header_score, "risks", risk_tables.HEADER)
    with write_program(context, program_id) as tx:
        return apply_risks(tx, source, table, reason, date_order)


def import_actions(
    context: Context,
    program_id: str,
    source: InputFile,
    reason: str = "",
    date_order: DateOrder | None = None,
) -> SheetOutcome:
    table = _table(source, action_tables.header_score, "actions", action_tables.HEADER)
    with write_program(context, program_id) as tx:
        return apply_actions(tx, source, table, reason, date_order)


def _table(source: InputFile, score: Score, what: str, header: Sequence[str]) -> Table:
    table = find_table(source, score)
    if table is None or not table.score:
        raise source.error(
            "no-table", f"It holds no table of {what}", f"Head its columns: {', '.join(header)}."
        )
    return table


def apply_risks(
    tx: ProgramTransaction,
    source: InputFile,
    table: Table,
    reason: str = "",
    date_order: DateOrder | None = None,
    whole: bool = True,
    task_ids: Mapping[str, str] | None = None,
) -> SheetOutcome:
    """Inside `write_program`. Unless it is `whole`, the table holds just the rows edited in an export.

    `task_ids` gives the program's id for each that the sheet's own workbook uses.
    """
    require_tpm(tx.context.caller, tx.program, "import risks")
    rows, sheet = risk_tables.read_risks(source, table, tx.program, date_order, task_ids)
    bases, before = Bases(tx), {risk.id: risk for risk in tx.program.risks}
    last = bases.last(_RISK_SHEET)
    said, risks = bases.tree(last)["risks"] if last else {}, dict(before)
    if not whole:
        said = {name: {"state": "open"} | risk.written() for name, risk in before.items()}
    for row in rows:
        try:
            if risk := _merged_risk(sheet, row, said.get(row.id), before.get(row.id)):
                risks[row.id] = risk
                said[row.id] = said.get(row.id, {}) | row.fields
        except InputError as error:
            for found in error.diagnostics:
                sheet.report(row.line, found.message.replace("the key ", ""), found.remedy)
    raise_errors(sheet.diagnostics)
    listed = {row.id for row in rows}
    if absent := [
        f'"{each.id}"' for each in before.values() if whole and each.state == "open" and each.id not in listed
    ]:
        message = f"Open risks that are not in the sheet stay open: {truncated_list(absent)}"
        sheet.report(None, message, "Retire those that no longer apply.", "warning")
    store_risks(tx, risks, reason or f"Imported {source.name}")
    if whole:  # an export holds the edits made in npi, which the team's own sheet would then seem to undo
        bases.put(_RISK_SHEET, {"tasks": {}, "risks": said}, last)
    added, changed = len(risks) - len(before), sum(risks[name] != risk for name, risk in before.items())
    return SheetOutcome(added, changed, len(listed & before.keys()) - changed, tuple(sheet.diagnostics))


def _merged_risk(
    sheet: ListTable, row: risk_tables.RiskRow, said: Mapping[str, Any] | None, held: Risk | None
) -> Risk | None:
    """`said` is its row at the last import. None if the row is left out."""
    if held:
        now = {"state": "open"} | held.written()
        return edited_risk(row.id, held, dict(_sheet_changes(sheet, row.line, row.fields, said or {}, now)))
    if said is not None and row.fields.items() <= said.items():
        message = f'The risk "{row.id}" was removed in npi, and stays removed until its row changes'
    elif row.fields.get("state") in ("retired", "occurred") and not all(
        row.fields[key] for key in ("probability", "impact", "task")
    ):
        message = f'The closed risk "{row.id}" is left out, as it lacks a probability, an impact or a task'
    else:
        return edited_risk(row.id, None, row.fields)
    sheet.report(row.line, message, severity="warning")
    return None


def _sheet_changes(
    sheet: ListTable, line: int, row: Mapping[str, Any], said: Mapping[str, Any], held: Mapping[str, Any]
) -> Iterator[tuple[str, Any]]:
    """The cells that differ from the last import. Where npi's value has changed too, it warns."""
    for key, value in row.items():
        if value not in (said.get(key), held.get(key)):
            if said.get(key) is not None and held.get(key) != said[key]:
                was, now = (str(each)[:80] if each is not None else "none" for each in (held.get(key), value))
                message = f'Both npi and the sheet changed {key}: the sheet\'s "{now}" replaces "{was}"'
                sheet.report(line, message, severity="warning")
            yield key, value


def apply_actions(
    tx: ProgramTransaction,
    source: InputFile,
    table: Table,
    reason: str = "",
    date_order: DateOrder | None = None,
) -> SheetOutcome:
    """Inside `write_program`."""
    require_tpm(tx.context.caller, tx.program, "import actions")
    rows, sheet = action_tables.read_actions(source, table, date_order)
    rows, reason, known = _distinct(sheet, rows), optional_text(reason), actions_of(tx.entries)
    matched, added, changed = _matched(rows, known), 0, 0
    for line, row in rows.items():
        if (action := matched.get(line)) is None:
            number, added = next_number(len(known) + added), added + 1
            tx.record(ActionRaised(action=number, terms=row.terms, reason=reason, row=row))
            continue
        said = vars(action.row.terms) if action.row else {}
        given = {
            key: value for key, value in vars(row.terms).items() if _COLUMNS.get(key, key) in sheet.columns
        }
        changes = dict(_sheet_changes(sheet, line, given, said, vars(action.terms)))
        if changes.get("open") and not action.row:  # the sheet is from before it was closed
            sheet.report(
                line, f"Action {action.number} was closed in npi, and stays closed", severity="warning"
            )
            del changes["open"]
        if changes:
            terms, changed = action.terms.model_copy(update=changes), changed + 1
            tx.record(
                ActionChanged(action=action.number, was=action.terms, terms=terms, reason=reason, row=row)
            )
    unowned = (
        line for line, row in rows.items() if row.terms.open and not (row.terms.owner and row.terms.due)
    )
    if lines := list(map(str, unowned)):
        sheet.report(
            None, f"Open actions lack an owner or a due date: row {truncated_list(lines)}", "", "warning"
        )
    return SheetOutcome(added, changed, len(rows) - added - changed, tuple(sheet.diagnostics))


def _distinct(sheet: ListTable, rows: Mapping[int, ActionRow]) -> dict[int, ActionRow]:
    first: dict[ActionTerms, int] = {}
    for line, row in rows.items():
        if first.setdefault(row.terms, line) != line:
            sheet.report(
                line, f"This row repeats row {first[row.terms]}, and is left out", severity="warning"
            )
    return {line: rows[line] for line in first.values()}


def _matched(rows: Mapping[int, ActionRow], known: Sequence[Action]) -> dict[int, Action]:
    """The action that each line is. A sheet's own ids settle little, since each meeting's start from 1."""
    by_number = {str(action.number): action for action in known}
    own_ids = ((line, action_tables.OWN_ID.fullmatch(row.id)) for line, row in rows.items())
    lines = {by_number[found[1]].number: line for line, found in own_ids if found and found[1] in by_number}
    matched = {line: by_number[str(number)] for number, line in lines.items()}
    for key, accepts in _MATCHES:
        waiting = defaultdict(list)
        for action in known:
            for each in filter(None, (action.row, ActionRow(terms=action.terms))):
                waiting[key(each)].append(action)
        for line, row in rows.items():
            alike = (each for each in waiting.get(key(row), ()) if each.number not in lines)
            if line not in matched and (found := next((each for each in alike if accepts(row, each)), None)):
                matched[line], lines[found.number] = found, line
    return matched


def _text(row: ActionRow) -> str:
    return folded(row.terms.text) or row.terms.text


def _same_review(row: ActionRow, action: Action) -> bool:
    return not (row.terms.review and action.terms.review) or folded(row.terms.review) == folded(
        action.terms.review
    )


def _reworded(row: ActionRow, action: Action) -> bool:
    if not (row.id and action.row and action.terms.open):
        return False
    new, old = (_text(each)[:_MAX_COMPARED] for each in (row, action.row))
    return SequenceMatcher(None, new, old).ratio() >= _MIN_LIKENESS


_MATCHES: tuple[tuple[Callable[[ActionRow], object], Callable[[ActionRow, Action], bool]], ...] = (
    (lambda row: (_text(row), row.terms.owner, row.terms.due), _same_review),
    (lambda row: (_text(row), row.terms.owner), _same_review),
    (lambda row: (_text(row), row.id, row.terms.due, row.terms.review), lambda _, action: action.terms.open),
    (lambda row: (row.id, row.terms.owner, row.terms.due, row.terms.review), _reworded),
)
"""From the surest: the same; with a new date; with a new owner; with new words."""
