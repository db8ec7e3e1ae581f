"""Previewing and applying an import. Evidence and decisions are never touched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from npi.formats.merge.moves import follow_summaries
from npi.formats.merge.outcome import Choices, Outcome
from npi.formats.merge.three_way import merge, next_base
from npi.formats.merge.trees import program_of, tree_of
from npi.formats.parsed_plan import OutsideLink, ParsedPlan
from npi.formats.plans.joining import ImportOptions
from npi.formats.plans.table.questions import condensed
from npi.gating.gates.evaluation import without_evidence
from npi.model.diagnostics import Diagnostic, InputError, Refused, raise_errors
from npi.model.plan.tasks import with_inherited_placement
from npi.model.program.program import Program
from npi.model.program.references import Fault, reference_faults
from npi.readiness.assessment import assess
from npi.schedule.network.ordering import CycleError
from npi.services.imports.bases import Bases
from npi.services.imports.files import placed_cycles
from npi.services.imports.lists import ListImport, ListOutcome
from npi.services.imports.plan_sides import plan_sides
from npi.services.imports.report import NO_PLAN, ImportReport, import_report
from npi.services.imports.row_ids import RowIds
from npi.services.imports.sides import Sides, program_file_sides
from npi.services.imports.uploads import Upload, read_upload, require_importer
from npi.services.plans.revisions import Revision, revise, try_revision
from npi.services.state.context import Context
from npi.services.state.transaction import ProgramTransaction, read_program, write_program

NO_CHOICES = Choices()


@dataclass(frozen=True)
class Preview:
    program_id: str
    revision: int
    """The one that it was merged with; 0 for a new program."""
    report: ImportReport
    outcome: Outcome
    finish: tuple[datetime, datetime] | None = None
    """Of all work as of today, before and after."""
    task_ids: Mapping[str, str] = field(default_factory=dict)
    """The program's id for each id in the file."""
    lists: tuple[ListOutcome, ...] = ()
    """A workbook's other sheets. They are not read while a conflict is unsettled."""
    waiting: tuple[str, ...] = ()
    """If it would only be proposed: who must confirm it, and why."""


@dataclass(frozen=True)
class Imported:
    preview: Preview
    revision: Revision | None
    """None if nothing was stored: it was only a preview, or conflicts are unsettled."""


class PreviewEnded(Exception):
    """Rolls back the transaction in which a workbook's sheets were tried."""

    def __init__(self, imported: Imported) -> None:
        waiting = imported.revision.waiting if imported.revision else ()
        self.imported = Imported(replace(imported.preview, waiting=waiting), None)


def preview_import(
    context: Context, program_id: str, upload: Upload, choices: Choices = NO_CHOICES
) -> Preview:
    read = read_upload(context, program_id, plan) if (plan := upload.plan) else None
    if read and not upload.workbook.lists:
        with read_program(context, program_id) as tx:
            return with_sheet_notes(preview_parsed(tx, read[0], upload.name, read[1], choices), upload)
    try:
        with write_program(context, program_id) as tx:
            raise PreviewEnded(
                _store_upload(tx, upload, read, choices, "Preview")
            )  # some changes need a reason
    except PreviewEnded as ended:
        return ended.imported.preview


def apply_import(
    context: Context,
    program_id: str,
    upload: Upload,
    choices: Choices = NO_CHOICES,
    previewed: int | None = None,
    reason: str = "",
) -> Imported:
    """With `previewed`, it is refused if the program has moved on from that revision."""
    read = read_upload(context, program_id, plan) if (plan := upload.plan) else None
    with write_program(context, program_id) as tx:
        if previewed not in (None, tx.revised.revision):
            now = tx.revised.revision
            raise Refused(
                f"The program has moved from revision {previewed} to {now}. Preview the import again."
            )
        return _store_upload(tx, upload, read, choices, reason)


def _store_upload(
    tx: ProgramTransaction,
    upload: Upload,
    read: tuple[ParsedPlan, ImportOptions] | None,
    choices: Choices,
    reason: str,
) -> Imported:
    if read is None:
        require_importer(tx)
        finish, number = _finish(tx, tx.program), tx.revised.revision
        preview = Preview(tx.program_id, number, NO_PLAN, Outcome(), (finish, finish))
        return with_lists(tx, upload, Imported(preview, Revision(number, changed=False)), reason)
    parsed, how = read
    awaited = upload.plan.options.elsewhere if upload.plan else frozenset()
    unknown = awaited and awaited - {task.id for task in tx.program.tasks}
    later = tuple(each for each in parsed.outside_links if each.link.predecessor in unknown)
    parsed = replace(parsed, outside_links=tuple(each for each in parsed.outside_links if each not in later))
    return with_lists(tx, upload, store_parsed(tx, parsed, upload.name, how, choices, reason), reason, later)


def with_lists(
    tx: ProgramTransaction, upload: Upload, imported: Imported, reason: str, links: Sequence[OutsideLink] = ()
) -> Imported:
    """Stores a workbook's lists, if its plan was stored. `links` lead from the plan to new deliveries."""
    preview, revision = with_sheet_notes(imported.preview, upload), imported.revision
    if revision is None or not upload.workbook.lists:
        return Imported(preview, revision)
    entries = len(tx.entries)
    lists = ListImport(tx, upload, reason, preview.task_ids, links).store(upload.workbook.lists)
    finish = preview.finish and (preview.finish[0], _finish(tx, tx.program))
    changed = revision.changed or len(tx.entries) > entries
    return Imported(
        replace(preview, lists=lists, finish=finish),
        replace(revision, number=tx.revised.revision, changed=changed),
    )


def with_sheet_notes(preview: Preview, upload: Upload) -> Preview:
    if upload.options.strict:
        raise_errors(replace(each, severity="error") for each in upload.workbook.diagnostics)
    diagnostics = (*preview.report.diagnostics, *upload.workbook.diagnostics)
    return replace(preview, report=replace(preview.report, diagnostics=diagnostics))


def _finish(tx: ProgramTransaction, program: Program) -> datetime:
    return assess(program, without_evidence(program), tx.today).schedule.finish


def preview_parsed(
    tx: ProgramTransaction, parsed: ParsedPlan, file: str, how: ImportOptions, choices: Choices
) -> Preview:
    require_importer(tx)
    merged = _Merge(tx, parsed, file, how, choices)
    preview = merged.preview()
    return preview if merged.outcome.unsettled else replace(preview, waiting=try_revision(tx, merged.program))


def store_parsed(
    tx: ProgramTransaction, parsed: ParsedPlan, file: str, how: ImportOptions, choices: Choices, reason: str
) -> Imported:
    """Inside `write_program`."""
    require_importer(tx)
    merged = _Merge(tx, parsed, file, how, choices)
    preview, sides = merged.preview(), merged.sides
    if merged.outcome.unsettled:
        return Imported(preview, None)
    revision = revise(tx, merged.program, reason)
    base = next_base(sides.base, sides.file, merged.outcome)
    if revision.request:
        merged.bases.propose(sides.origin, base, revision.request)
    else:
        merged.bases.put(sides.origin, base, sides.replaces, revision.number if revision.changed else None)
    return Imported(preview, revision)


class _Merge:
    def __init__(
        self, tx: ProgramTransaction, parsed: ParsedPlan, file: str, how: ImportOptions, choices: Choices
    ) -> None:
        self.tx, self.parsed, self.bases = tx, parsed, Bases(tx)
        tool = tree_of(tx.program)
        row_ids = RowIds(tool, tx.entries, choices)
        self.sides = sides = self._sides(row_ids, file, how)
        tree, self.outcome = merge(sides.base, tool, sides.file, choices, row_ids.questions)
        # An export writes out in each row what it only takes from its summary.
        stated = {} if sides.origin.exported_from else sides.file["tasks"]
        follow_summaries(tree.get("tasks", {}), tool["tasks"], stated, self.outcome)
        merged = program_of(tree)
        self.program = merged.model_copy(update={"tasks": with_inherited_placement(merged.tasks)})

    def _sides(self, row_ids: RowIds, file: str, how: ImportOptions) -> Sides:
        parsed, program = self.parsed, self.tx.program
        if parsed.stated is not None:
            return plan_sides(self.bases, program, row_ids, parsed, file, how)
        if parsed.program.id != program.id:
            message = f'It is the program "{parsed.program.id}", not "{program.id}"'
            raise InputError(
                Diagnostic("other-program", message, "Load it on its own, or change its id.", file)
            )
        return program_file_sides(self.bases, row_ids, parsed, file)

    def preview(self) -> Preview:
        diagnostics = (*self.parsed.diagnostics, *self.sides.diagnostics)
        report = replace(import_report(self.parsed), diagnostics=diagnostics)
        # Until its conflicts are settled, the merged program need not hold together.
        finish = None if self.outcome.unsettled else self._checked_finishes()
        return Preview(
            self.tx.program_id, self.tx.revised.revision, report, self.outcome, finish, self.sides.task_ids
        )

    def _checked_finishes(self) -> tuple[datetime, datetime]:
        raise_errors(condensed(map(self._placed, reference_faults(self.program))))
        try:
            return _finish(self.tx, self.tx.program), _finish(self.tx, self.program)
        except CycleError as error:
            raise placed_cycles(self.sides.place_of, error) from None

    def _placed(self, fault: Fault) -> Diagnostic:
        if fault.path[0] != "tasks":
            return fault.diagnostic
        task_id = self.program.tasks[int(fault.path[1])].id
        if any(task.id == task_id for task in self.outcome.missing):
            return replace(fault.diagnostic, remedy=f"It is missing from the file: use --retire {task_id}.")
        if task_id not in self.sides.file["tasks"]:
            return replace(fault.diagnostic, remedy="It is not from this file: change it first.")
        return fault.diagnostic.at(*self.sides.place_of(task_id))
