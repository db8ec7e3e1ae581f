"""Reads and validates a plan or program file, with no store. Slow imports wait until they are needed."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

from npi.formats.input_file import InputFile
from npi.formats.library import Library
from npi.formats.parsed_plan import ParsedPlan, Place, PlanOptions
from npi.formats.plans import read_plan
from npi.formats.program_file.recognition import exported_revision, is_program_file
from npi.model.diagnostics import Diagnostic, InputError, raise_errors
from npi.model.nodes.kinds import is_node_id
from npi.model.program.program import Program
from npi.model.program.references import link_targets
from npi.schedule.network.ordering import CycleError


class _LibraryFolders:
    """NPI_LIBRARY, read on first use: the settings are slow to import, and most plans need no library."""

    def __iter__(self) -> Iterator[Path]:
        from npi.config import Settings

        return iter(Settings().library)


def library() -> Library:
    """The bundled axes and criteria, with the operator's own."""
    return Library(_LibraryFolders())


def options_for(
    path: Path | None, start: date | None = None, strict: bool = False, encoding: str | None = None
) -> PlanOptions:
    """With a path, a program file may name the files beside it."""
    beside = (lambda name: InputFile.of_path(path.parent / name, encoding)) if path else None
    return PlanOptions(date.today(), start, strict, library=library(), beside=beside)


def read_file(source: InputFile, options: PlanOptions) -> ParsedPlan:
    """Raises every error in the file. A cycle that is its only fault shows once it is scheduled."""
    if is_program_file(source):
        from npi.formats.program_file.reader import read_program_file

        parsed = read_program_file(source, options)
        diagnostics = (*parsed.diagnostics, *source.encoding_notes())
        parsed = replace(parsed, diagnostics=diagnostics, exported_from=exported_revision(source))
    else:
        parsed = read_plan(source, options)
    if any(found.severity == "error" for found in parsed.diagnostics):
        raise_errors([*parsed.diagnostics, *_cycles(parsed)])
    return parsed


def write_file(path: Path, data: bytes) -> None:
    """Whole or not at all, so that a full disk cannot cost an earlier version."""
    partial = path.parent / f".{path.name[:100]}.part"
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        remedy = "Check its folder, and close it in any program that has it open."
        raise InputError(
            Diagnostic("unwritable", f"It cannot be written: {error.strerror}", remedy, str(path))
        ) from None


def placed_cycles(place_of: Callable[[str], Place], error: CycleError) -> InputError:
    """Each cycle, at the line of its first task."""
    firsts = (next((node for node in ring if not is_node_id(node)), ring[0]) for ring in error.members)
    return InputError(*(found.at(*place_of(n)) for n, found in zip(firsts, error.diagnostics, strict=True)))


def _cycles(parsed: ParsedPlan) -> tuple[Diagnostic, ...]:
    from npi.gating.gates.evaluation import without_evidence
    from npi.readiness.assessment import assess

    program = _without_unknown_links(parsed.program)
    try:
        assess(program, without_evidence(program), None)
    except CycleError as error:
        return placed_cycles(parsed.place_of, error).diagnostics
    except InputError:
        pass  # follows from a fault that is already reported
    return ()


def _without_unknown_links(program: Program) -> Program:
    known = link_targets(program)
    linked = {
        key: tuple(
            item.model_copy(update={"after": tuple(link for link in item.after if link.predecessor in known)})
            for item in getattr(program, key)
        )
        for key in ("tasks", "criteria")
    }
    return program.model_copy(update=linked)
