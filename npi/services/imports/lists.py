"""The lists that a workbook holds beside its plan: storing them, and the rows that export them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from npi.formats.parsed_plan import OutsideLink
from npi.formats.plan_export import Cell
from npi.formats.registers.actions import action_rows
from npi.formats.registers.bugs import bug_rows, read_bugs
from npi.formats.registers.deliveries import delivery_rows
from npi.formats.registers.exported import Edits, Rows, Stamp, edits_in, stamp_of
from npi.formats.registers.risks import risk_rows
from npi.formats.registers.workbook import Kind, ListSheet, has_rows
from npi.formats.tabular.table import Table
from npi.formats.units import read_units, unit_rows
from npi.gating.gates.actions import actions_of
from npi.gating.rules.open_bugs import OpenBugs
from npi.model.diagnostics import Diagnostic, InputError, raise_errors
from npi.model.formatting import truncated_list
from npi.model.ledger.watermark import Watermark
from npi.services.auth.permissions import Forbidden, require_tpm
from npi.services.bugs.lists import take_file_bugs
from npi.services.deliveries.imports import apply_deliveries
from npi.services.imports.uploads import Upload
from npi.services.registers.sheets import SheetOutcome, apply_actions, apply_risks
from npi.services.state.transaction import ProgramTransaction
from npi.services.text_validation import optional_text
from npi.services.units.changes import END_OF_TIME, apply_units, components_of


@dataclass(frozen=True)
class ListOutcome:
    sheet: str
    kind: Kind
    summary: str
    diagnostics: tuple[Diagnostic, ...]


@dataclass(frozen=True)
class ListImport:
    """What the sheets of one workbook share. Use it inside `write_program`, after the tasks."""

    tx: ProgramTransaction
    upload: Upload
    reason: str
    task_ids: Mapping[str, str]
    """The program's id for each id in the workbook's plan."""
    links: Sequence[OutsideLink]
    """From its tasks to deliveries that are not stored yet."""

    def store(self, sheets: Sequence[ListSheet]) -> tuple[ListOutcome, ...]:
        """Raises the errors of all the sheets at once."""
        outcomes, errors = [], list[Diagnostic]()
        for sheet in sheets:
            place = self.upload.source.sheet_place(sheet.name)
            try:
                summary, notes = self._stored(sheet)
            except InputError as error:
                errors += (each.at(place, each.line) for each in error.diagnostics)
                continue
            placed = tuple(each.at(place, each.line) for each in notes)
            outcomes.append(ListOutcome(sheet.name, sheet.kind, summary, placed))
        if errors:
            remedy = "Mend it, or leave a sheet out with --skip-sheet NAME."
            raise_errors(
                [*errors, Diagnostic("workbook", "No sheet was imported", remedy, self.upload.source.name)]
            )
        return tuple(outcomes)

    def _stored(self, sheet: ListSheet) -> tuple[str, Sequence[Diagnostic]]:
        tx, kind = self.tx, _KINDS[sheet.kind]
        try:
            require_tpm(tx.context.caller, tx.program, f"import {sheet.kind}")
        except Forbidden as refusal:  # a plan alone can be loaded with no TPM
            return "Left out.", [_warning(f"It is left out: {refusal}", "Name a TPM with --as.")]
        if (edits := self._edits(sheet)) is None:
            if not has_rows(sheet.table):
                return "Left out.", [_warning("It is left out: it has no rows", "")]
            return kind.store(self, sheet.table, True)
        notes = [
            _warning(
                f'"{column}" has since been changed in npi too, and the sheet\'s value replaces it', "", line
            )
            for line, column in edits.overwritten
        ]
        if edits.deleted:
            message = f"Rows that were deleted from the export are kept: {truncated_list(edits.deleted)}"
            notes.append(_warning(message, "Give each its new state in place of deleting it."))
        if not edits.changed:
            return "No row has changed since the export.", notes
        summary, more = kind.store(self, edits.table, False)
        return summary, [*notes, *more]

    def _edits(self, sheet: ListSheet) -> Edits | None:
        """None unless the sheet was exported from this program."""
        tx, stamp, rows = self.tx, stamp_of(sheet.table), _KINDS[sheet.kind].rows
        if not (stamp and 0 < stamp.entry <= len(tx.ledger.entries)):
            return None
        entry = tx.entries[stamp.entry - 1]
        if not entry.hash.startswith(stamp.hash):
            return None
        return edits_in(sheet.table, rows(tx.at(Watermark(entry.time, entry.number, 0))), rows(tx))

    def deliveries(self, table: Table, whole: bool) -> tuple[str, Sequence[Diagnostic]]:
        source, order = self.upload.source, self.upload.how.date_order
        return _said(
            apply_deliveries(self.tx, source, table, self.reason, order, whole, self.task_ids, self.links)
        )

    def risks(self, table: Table, whole: bool) -> tuple[str, Sequence[Diagnostic]]:
        source, order = self.upload.source, self.upload.how.date_order
        return _said(apply_risks(self.tx, source, table, self.reason, order, whole, self.task_ids))

    def actions(self, table: Table, _: bool) -> tuple[str, Sequence[Diagnostic]]:
        return _said(
            apply_actions(self.tx, self.upload.source, table, self.reason, self.upload.how.date_order)
        )

    def units(self, table: Table, _: bool) -> tuple[str, Sequence[Diagnostic]]:
        tx, source = self.tx, self.upload.source
        table = replace(table, other_sheets=())
        rows, notes = read_units(
            source, tx.program.zone, components_of(tx), self.upload.how.date_order, table
        )
        outcome = apply_units(tx, source, rows, self.reason)
        return outcome.sentence(tx.program_id), (*notes, *outcome.diagnostics)

    def bugs(self, table: Table, whole: bool) -> tuple[str, Sequence[Diagnostic]]:
        tx, upload = self.tx, self.upload
        bugs, sheet = read_bugs(upload.source, table, tx.program.bugs.placing, upload.how.date_order)
        origin = f"{upload.name[:100]} ({table.grid.sheet})"
        outcome = take_file_bugs(tx, origin, bugs, optional_text(self.reason), complete=whole)
        notes = [*sheet.diagnostics, *outcome.diagnostics]
        if not any(isinstance(each.rule, OpenBugs) for each in tx.program.criteria):
            remedy = "Add one from the library, such as dvt-bugs-closed."
            notes.append(_warning("No criterion counts bugs yet, so they block no gate", remedy))
        return replace(outcome, origin="").sentence, notes


def _said(outcome: SheetOutcome) -> tuple[str, Sequence[Diagnostic]]:
    return outcome.counts, outcome.diagnostics


def _warning(message: str, remedy: str, line: int | None = None) -> Diagnostic:
    return Diagnostic("sheet", message, remedy, line=line, severity="warning")


class _List(NamedTuple):
    store: Callable[[ListImport, Table, bool], tuple[str, Sequence[Diagnostic]]]
    """The flag is false if the table holds only the rows that were edited in an export."""
    rows: Callable[[ProgramTransaction], Rows]


_KINDS: dict[Kind, _List] = {
    "units": _List(
        ListImport.units, lambda tx: unit_rows(tx.units.at(END_OF_TIME).units.values(), tx.program.zone)
    ),
    "bugs": _List(ListImport.bugs, lambda tx: bug_rows(tx.bugs.at(tx.moment).bugs.values())),
    "risks": _List(ListImport.risks, lambda tx: risk_rows(tx.program.risks)),
    "deliveries": _List(ListImport.deliveries, lambda tx: delivery_rows(tx.program.tasks)),
    "actions": _List(
        ListImport.actions,
        lambda tx: action_rows((each.number, each.terms) for each in actions_of(tx.entries)),
    ),
}


def exported_lists(tx: ProgramTransaction) -> Iterator[tuple[str, list[Sequence[Cell]]]]:
    """The name and rows of a sheet for each list that is not empty, as of the ledger's last entry."""
    last = tx.entries[-1]
    then = tx.at(Watermark(last.time, last.number, 0))
    for kind, each in _KINDS.items():
        header, *rows = each.rows(then)
        if rows:
            yield kind.capitalize(), [(*header, str(Stamp(last.number, last.hash))), *rows]
