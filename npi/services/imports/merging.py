"""Previewing and applying an import. Evidence and decisions are never touched."""

from dataclasses import dataclass, replace
from datetime import datetime

from npi.formats.merge.outcome import Choices, Outcome
from npi.formats.merge.three_way import merge, next_base
from npi.formats.merge.trees import Tree, program_of, tree_of
from npi.formats.plans.joining import Joining
from npi.formats.reading import Reading
from npi.gating.standing import unjudged
from npi.model.diagnostics import Diagnostic, InputError, Refused, raise_errors
from npi.model.placement import with_inherited_placement
from npi.model.program import Program
from npi.model.references import Fault, reference_faults
from npi.readiness.assessment import assess
from npi.schedule.ordering import CycleError
from npi.services.context import Context
from npi.services.files import placed_cycles
from npi.services.import_report import ImportReport, import_report
from npi.services.imports.bases import Bases
from npi.services.imports.plan_sides import plan_sides
from npi.services.imports.sides import Sides, program_file_sides
from npi.services.imports.uploads import Upload, read_upload, require_importer
from npi.services.records import Records, changing, viewing
from npi.services.revisions import Revision, revise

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


@dataclass(frozen=True)
class Imported:
    preview: Preview
    revision: Revision | None
    """None if nothing was stored: it was only a preview, or conflicts are unsettled."""


def preview_import(
    context: Context, program_id: str, upload: Upload, choices: Choices = NO_CHOICES
) -> Preview:
    reading, how = read_upload(context, program_id, upload)
    with viewing(context, program_id) as records:
        return preview_reading(records, reading, upload.name, how, choices)


def apply_import(
    context: Context,
    program_id: str,
    upload: Upload,
    choices: Choices = NO_CHOICES,
    previewed: int | None = None,
    reason: str = "",
) -> Imported:
    """With `previewed`, it is refused if the program has moved on from that revision."""
    reading, how = read_upload(context, program_id, upload)
    with changing(context, program_id) as records:
        if previewed not in (None, records.revised.revision):
            now = records.revised.revision
            raise Refused(
                f"The program has moved from revision {previewed} to {now}. Preview the import again."
            )
        return store_reading(records, reading, upload.name, how, choices, reason)


def preview_reading(records: Records, reading: Reading, file: str, how: Joining, choices: Choices) -> Preview:
    require_importer(records)
    return _Merge(records, reading, file, how, choices).preview()


def store_reading(
    records: Records, reading: Reading, file: str, how: Joining, choices: Choices, reason: str
) -> Imported:
    """Inside `changing`."""
    require_importer(records)
    merged = _Merge(records, reading, file, how, choices)
    preview, sides = merged.preview(), merged.sides
    if merged.outcome.unsettled:
        return Imported(preview, None)
    revision = revise(records, merged.program, reason)
    base = next_base(sides.base, sides.file, merged.outcome)
    if revision.request:
        merged.bases.propose(sides.origin, base, revision.request)
    else:
        merged.bases.put(sides.origin, base, sides.replaces)
    return Imported(preview, revision)


class _Merge:
    def __init__(self, records: Records, reading: Reading, file: str, how: Joining, choices: Choices) -> None:
        self.records, self.reading, self.bases = records, reading, Bases(records)
        tool = tree_of(records.program)
        self.sides = self._sides(tool, file, how)
        tree, self.outcome = merge(self.sides.base, tool, self.sides.file, choices)
        merged = program_of(tree)
        self.program = merged.model_copy(update={"tasks": with_inherited_placement(merged.tasks)})

    def _sides(self, tool: Tree, file: str, how: Joining) -> Sides:
        reading, program = self.reading, self.records.program
        if reading.stated is not None:
            return plan_sides(self.bases, program, tool, reading, file, how)
        if reading.program.id != program.id:
            message = f'It is the program "{reading.program.id}", not "{program.id}"'
            raise InputError(
                Diagnostic("other-program", message, "Load it on its own, or change its id.", file)
            )
        return program_file_sides(self.bases, tool, reading, file)

    def preview(self) -> Preview:
        diagnostics = (*self.reading.diagnostics, *self.sides.diagnostics)
        report = replace(import_report(self.reading), diagnostics=diagnostics)
        # Until its conflicts are settled, the merged program need not hold together.
        finish = None if self.outcome.unsettled else self._checked_finishes()
        return Preview(self.records.program_id, self.records.revised.revision, report, self.outcome, finish)

    def _checked_finishes(self) -> tuple[datetime, datetime]:
        raise_errors(map(self._placed, reference_faults(self.program)))
        try:
            return self._finish(self.records.program), self._finish(self.program)
        except CycleError as error:
            raise placed_cycles(self.sides.place_of, error) from None

    def _finish(self, program: Program) -> datetime:
        return assess(program, unjudged(program), self.records.today).schedule.finish

    def _placed(self, fault: Fault) -> Diagnostic:
        if fault.path[0] != "tasks":
            return fault.diagnostic
        task_id = self.program.tasks[int(fault.path[1])].id
        if any(task.id == task_id for task in self.outcome.missing):
            return replace(fault.diagnostic, remedy=f"It is missing from the file: use --retire {task_id}.")
        if task_id not in self.sides.file["tasks"]:
            return replace(fault.diagnostic, remedy="It is not from this file: change it first.")
        return fault.diagnostic.at(*self.sides.place_of(task_id))
