"""Creating a program in the tool, and editing everything in it but its tasks."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import orjson

from npi.formats.input_file import InputFile
from npi.formats.program_file.reader import read_program_file
from npi.model.diagnostics import Refused, raise_errors
from npi.model.program.program import DEFAULT_PHASES, Program
from npi.services.auth.permissions import require_tpm
from npi.services.imports.files import options_for
from npi.services.plans.revision_history import program_at
from npi.services.plans.revisions import Revision, create_program, revise
from npi.services.state.context import Context
from npi.services.state.transaction import read_program, write_program

_PROGRESS = ("actual_start", "actual_finish", "remaining", "resume", "percent_complete", "baseline_finish")
_DATED = ("constraint", "deadline", "manual", "promised")
_NEED_TASKS = ("unknown-link", "unknown-task")
_NOT_COPIED = ("exited", "builds", "servers", "supplier_ga", "sources", "sample", "buffer", "days_off")


def settings_of(program: Program) -> dict[str, Any]:
    """As in the program file."""
    return program.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude={"tasks", "risks"})


def edit_program(
    context: Context, program_id: str, base_revision: int, changes: Mapping[str, Any], reason: str = ""
) -> Revision:
    """`changes` replaces top-level keys, written as in the program file. None clears one."""
    with write_program(context, program_id) as tx:
        current = tx.program
        require_tpm(context.caller, current, "set it up")
        seen, now = settings_of(program_at(tx, base_revision)), settings_of(current)
        if clashes := [key for key in changes if now.get(key) != seen.get(key)]:
            raise Refused(
                f"Nothing was saved: someone changed {', '.join(clashes)} meanwhile. Reload the page."
            )
        settings = _read_with_units(now | dict(changes) | {"id": current.id}, tx.units.components)
        risks = settings.risks if "risks" in changes else current.risks
        program = settings.model_copy(update={"tasks": current.tasks, "risks": risks})
        return revise(tx, program, reason or f"Changed {', '.join(changes).replace('_', ' ')}")


def start_program(context: Context, settings: Mapping[str, Any]) -> Revision:
    """From the keys of a program file."""
    return create_program(context, _read(settings, links_known=True), "Created")


def copy_program(context: Context, original_id: str, settings: Mapping[str, Any]) -> Revision:
    """Another program's structure and estimates, without dates, progress, risks, evidence or decisions."""
    with read_program(context, original_id) as tx:
        original = tx.program
    kept = {key: value for key, value in settings_of(original).items() if key not in _NOT_COPIED}
    kept["phases"] = [phase.model_dump(mode="json", exclude={"deadline"}) for phase in original.phases]
    # Criteria may depend on a component that only the dated builds name.
    dated = {name: version for build in original.builds for name, version in build.components.items()}
    kept["build"] = dated | original.build
    cleared = {**dict.fromkeys((*_PROGRESS, *_DATED)), "received": 0}
    tasks = tuple(task.model_copy(update=cleared) for task in original.tasks)
    program = _read(kept | dict(settings), links_known=False).model_copy(update={"tasks": tasks})
    return create_program(context, program, f"Copied from {original.title}")


def _read_with_units(settings: Mapping[str, Any], of_units: set[str]) -> Program:
    """Lists the units' components that criteria need, so that the program's file holds together alone."""
    listed = tuple(settings.get("unit_components") or ())
    program = _read({**settings, "unit_components": [*listed, *sorted(of_units)]}, links_known=False)
    program = program.model_copy(update={"unit_components": listed})
    needed = {name for each in program.criteria for name in each.depends_on or ()} - program.components
    return program.model_copy(update={"unit_components": (*listed, *sorted(needed))})


def _read(settings: Mapping[str, Any], links_known: bool) -> Program:
    source = InputFile.of_bytes("settings", orjson.dumps(settings, default=str))
    parsed = read_program_file(source, options_for(None))
    # The tasks are not here, so links to them are checked when the revision is stored.
    faults = [found for found in parsed.diagnostics if links_known or found.code not in _NEED_TASKS]
    raise_errors(found.at(None) for found in faults)
    return parsed.program


class Template(NamedTuple):
    title: str
    axes: tuple[str, ...]


_PLATFORM_AXES = ("hardware", "system-software", "tooling", "fleet", "infrastructure", "workloads")

TEMPLATES = {
    "gpu": Template("GPU platform, six axes", _PLATFORM_AXES),
    "accelerator": Template("custom accelerator, eight axes", ("silicon", "firmware", *_PLATFORM_AXES)),
    "blank": Template("no axes yet", ()),
}


def template_settings(name: str, current_phase: str) -> dict[str, Any]:
    """Keys of a program file. The phases before the current one are declared as exited."""
    return {
        "axes": TEMPLATES[name].axes,
        "updates": "weekly",
        "exited": DEFAULT_PHASES[: DEFAULT_PHASES.index(current_phase)],
    }
