"""Saving, comparing and adopting what-if scenarios."""

from collections.abc import Sequence

from npi.formats.validation import validated
from npi.model.diagnostics import Diagnostic, InputError, NotFound, Refused
from npi.model.nodes import node_kind
from npi.model.scenarios import SavedScenario, Scenario
from npi.readiness.buffer.fever import current_baseline
from npi.readiness.what_if.edits import edited_program
from npi.readiness.what_if.impact import Compared, impact
from npi.readiness.what_if.supposing import supposing
from npi.schedule.progress import Progress
from npi.services.access import require_tpm
from npi.services.context import Context
from npi.services.records import Records, changing, viewing
from npi.services.revisions import Revision, revise
from npi.services.status import status_of
from npi.store.scenarios import delete_scenario, read_scenarios, write_scenario

MOST_SCENARIOS = 200


def list_scenarios(context: Context, program_id: str) -> list[SavedScenario]:
    with viewing(context, program_id) as records:
        return list(read_scenarios(records.session, program_id).values())


def save_scenario(context: Context, program_id: str, name: str, scenario: Scenario) -> SavedScenario:
    """Anyone who sees the program may save one. Only its author or a TPM may replace it."""
    if not scenario.changes:
        raise InputError(Diagnostic("scenario", "The scenario changes nothing", "Name at least one change."))
    with changing(context, program_id) as records:
        fields = {
            "name": name,
            "author": context.caller.actor.name,
            "time": records.moment,
            "scenario": scenario,
        }
        saved, others = validated(SavedScenario, fields), read_scenarios(records.session, program_id)
        if saved.name in others:
            _require_author(records, others[saved.name], "replace")
        elif len(others) >= MOST_SCENARIOS:
            raise Refused(
                f"{records.program.title} already has {MOST_SCENARIOS} scenarios. Remove one first."
            )
        supposing(status_of(records).assessment, scenario)
        write_scenario(records.session, program_id, saved)
        return saved


def remove_scenario(context: Context, program_id: str, name: str) -> None:
    with changing(context, program_id) as records:
        _require_author(records, _named(records, [name])[0], "remove")
        delete_scenario(records.session, program_id, name)


def compare_scenarios(
    context: Context,
    program_id: str,
    names: Sequence[str] = (),
    *,
    levelled: bool = False,
    progress: Progress | None = None,
) -> list[Compared]:
    """By default all of them, against the plan as it is now. If one changes the servers, all are levelled."""
    with viewing(context, program_id) as records:
        chosen, status = _named(records, names), status_of(records)
    baseline = current_baseline(status.assessment, status.entries)
    levelled = levelled or any(saved.scenario.servers for saved in chosen)
    compared = []
    for saved in chosen:
        try:
            compared.append(
                Compared(saved, impact(status.assessment, saved.scenario, baseline, levelled=levelled))
            )
        except InputError as error:
            compared.append(Compared(saved, None, str(error)))
        if progress:
            progress(len(compared), len(chosen))
    return compared


def adopt_scenario(context: Context, program_id: str, name: str, reason: str = "") -> Revision:
    """It becomes the next revision, and is then removed: a delay must not be counted twice."""
    with changing(context, program_id) as records:
        require_tpm(context.caller, records.program, "adopt a scenario")
        scenario = _named(records, [name])[0].scenario
        if supposed := [*scenario.fail, *(node for node in scenario.late if node_kind(node) != "task")]:
            raise Refused(
                f'"{name}" supposes something of {", ".join(supposed)}, which evidence and signers decide, '
                "not the plan. Save it again without that."
            )
        program = edited_program(records.program, status_of(records).assessment.schedule, scenario)
        why = f'Adopted the scenario "{name}": {reason or "; ".join(scenario.changes)}'
        revision = revise(records, program, why)
        if not revision.waiting:
            delete_scenario(records.session, program_id, name)
        return revision


def _named(records: Records, names: Sequence[str]) -> list[SavedScenario]:
    saved = read_scenarios(records.session, records.program_id)
    if unknown := [name for name in names if name not in saved]:
        raise NotFound("scenario", unknown[0], saved)
    return [saved[name] for name in dict.fromkeys(names or saved)]


def _require_author(records: Records, saved: SavedScenario, verb: str) -> None:
    if records.context.caller.actor.name != saved.author:
        require_tpm(records.context.caller, records.program, f"{verb} a scenario that {saved.author} saved")
