"""Setting a program up in the tool: everything in it but its tasks."""

from collections.abc import Mapping
from typing import Any

import orjson

from npi.formats.program_file.reader import read_program_file
from npi.formats.source import Source
from npi.model.diagnostics import Refused, raise_errors
from npi.model.program import Program
from npi.services.access import require_tpm
from npi.services.context import Context
from npi.services.files import options_for
from npi.services.records import changing, viewing
from npi.services.revisions import Revision, create_program, revise
from npi.services.versions import program_at

_PROGRESS = ("actual_start", "actual_finish", "remaining", "percent_complete", "baseline_finish")
_DATED = ("constraint", "deadline", "manual")
_NOT_COPIED = ("exited", "builds", "servers", "supplier_ga", "sources", "sample", "buffer")


def settings_of(program: Program) -> dict[str, Any]:
    """As in the program file."""
    return program.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude={"tasks"})


def edit_program(
    context: Context, program_id: str, base_revision: int, changes: Mapping[str, Any], reason: str = ""
) -> Revision:
    """`changes` replaces top-level keys, written as in the program file. None clears one."""
    with changing(context, program_id) as records:
        current = records.program
        require_tpm(context.caller, current, "set it up")
        seen, now = settings_of(program_at(records, base_revision)), settings_of(current)
        if clashes := [key for key in changes if now.get(key) != seen.get(key)]:
            raise Refused(
                f"Nothing was saved: someone changed {', '.join(clashes)} meanwhile. Reload the page."
            )
        settings = _read(now | dict(changes) | {"id": current.id}, links_known=False)
        program = settings.model_copy(update={"tasks": current.tasks})
        return revise(records, program, reason or f"Changed {', '.join(changes).replace('_', ' ')}")


def start_program(context: Context, settings: Mapping[str, Any]) -> Revision:
    """From the keys of a program file."""
    return create_program(context, _read(settings, links_known=True), "Created")


def copy_program(context: Context, original_id: str, settings: Mapping[str, Any]) -> Revision:
    """Another program's structure and estimates, without its dates, progress, evidence or decisions."""
    with viewing(context, original_id) as records:
        original = records.program
    kept = {key: value for key, value in settings_of(original).items() if key not in _NOT_COPIED}
    kept["phases"] = [phase.model_dump(mode="json", exclude={"deadline"}) for phase in original.phases]
    # Criteria may depend on a component that only the dated builds name.
    dated = {name: version for build in original.builds for name, version in build.components.items()}
    kept["build"] = dated | original.build
    tasks = tuple(task.model_copy(update=dict.fromkeys((*_PROGRESS, *_DATED))) for task in original.tasks)
    program = _read(kept | dict(settings), links_known=False).model_copy(update={"tasks": tasks})
    return create_program(context, program, f"Copied from {original.title}")


def _read(settings: Mapping[str, Any], links_known: bool) -> Program:
    source = Source.of_bytes("settings", orjson.dumps(settings, default=str))
    reading = read_program_file(source, options_for(None))
    # The tasks are not here, so links to them are checked when the revision is stored.
    faults = [found for found in reading.diagnostics if links_known or found.code != "unknown-link"]
    raise_errors(found.at(None) for found in faults)
    return reading.program
