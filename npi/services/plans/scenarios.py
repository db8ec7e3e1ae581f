"""Saving, comparing and adopting what-if scenarios."""

from collections.abc import Sequence

from npi.formats.validation import validated
from npi.model.diagnostics import Diagnostic, InputError, NotFound, Refused
from npi.model.nodes.kinds import names_node
from npi.model.plan.scenarios import SavedScenario, Scenario
from npi.readiness.buffer.fever import current_baseline
from npi.readiness.what_if.apply import apply_scenario, as_saved, require_unchanged
from npi.readiness.what_if.edits import ScenarioError, edited_program, lost_deliveries
from npi.readiness.what_if.impact import Compared, impact
from npi.reports.text.goals import lost_deliveries_sentence
from npi.schedule.progress import Progress
from npi.services.auth.permissions import require_tpm
from npi.services.plans.revisions import Revision, revise
from npi.services.state.context import Context
from npi.services.state.snapshots import snapshot_of
from npi.services.state.transaction import ProgramTransaction, read_program, write_program
from npi.store.documents import delete_scenario, read_scenarios, write_scenario

MAX_SCENARIOS = 200


def list_scenarios(context: Context, program_id: str) -> list[SavedScenario]:
    with read_program(context, program_id) as tx:
        return list(read_scenarios(tx.session, program_id).values())


def save_scenario(context: Context, program_id: str, name: str, scenario: Scenario) -> SavedScenario:
    """Anyone who sees the program may save one. Only its author or a TPM may replace it."""
    if not scenario.changes:
        raise InputError(Diagnostic("scenario", "The scenario changes nothing", "Name at least one change."))
    with write_program(context, program_id) as tx:
        assessment = snapshot_of(tx).assessment
        fields = {
            "name": name,
            "author": context.caller.actor.name,
            "time": tx.moment,
            "scenario": as_saved(assessment, scenario),
        }
        saved, others = validated(SavedScenario, fields), read_scenarios(tx.session, program_id)
        if saved.name in others:
            _require_author(tx, others[saved.name], "replace")
        elif len(others) >= MAX_SCENARIOS:
            raise Refused(f"{tx.program.title} already has {MAX_SCENARIOS} scenarios. Remove one first.")
        apply_scenario(assessment, scenario)
        write_scenario(tx.session, program_id, saved)
        return saved


def remove_scenario(context: Context, program_id: str, name: str) -> None:
    with write_program(context, program_id) as tx:
        _require_author(tx, _named(tx, [name])[0], "remove")
        delete_scenario(tx.session, program_id, name)


def compare_scenarios(
    context: Context,
    program_id: str,
    names: Sequence[str] = (),
    *,
    levelled: bool = False,
    progress: Progress | None = None,
) -> list[Compared]:
    """By default all of them, against the plan as it is now."""
    with read_program(context, program_id) as tx:
        chosen, status = _named(tx, names), snapshot_of(tx)
    baseline = current_baseline(status.assessment, status.entries)
    compared = []
    for saved in chosen:
        try:
            compared.append(
                Compared(saved, impact(status.assessment, saved.scenario, baseline, levelled=levelled))
            )
        except InputError as error:
            node = error.node if isinstance(error, ScenarioError) else None
            compared.append(Compared(saved, None, str(error), node))
        if progress:
            progress(len(compared), len(chosen))
    return compared


def adopt_scenario(context: Context, program_id: str, name: str, reason: str = "") -> Revision:
    """It becomes the next revision, and is then removed: a delay must not be counted twice."""
    with write_program(context, program_id) as tx:
        require_tpm(context.caller, tx.program, "adopt a scenario")
        scenario = _named(tx, [name])[0].scenario
        assessment = snapshot_of(tx).assessment
        nodes = (each for each in (*scenario.late, *scenario.remaining) if names_node(tx.program, each))
        known = assessment.schedule.network.index
        supposed = [assessment.schedule.task(node).title if node in known else node for node in nodes]
        supposed += (tx.program.criterion(each).title for each in (*scenario.fail, *scenario.waive))
        supposed += (
            f"the veto by {tx.program.group(each.partition(':')[0]).title}" for each in scenario.lift
        )
        if supposed:
            raise Refused(
                f'"{name}" supposes something of {", ".join(supposed)}, which evidence and signers decide, '
                "not the plan. Save it again without that."
            )
        require_unchanged(assessment, scenario)
        program = edited_program(tx.program, assessment.schedule, scenario)
        why = f'Adopted the scenario "{name}": {reason or "; ".join(scenario.changes)}'
        if lost := lost_deliveries_sentence(lost_deliveries(tx.program, scenario)):
            why += f". {lost}"
        revision = revise(tx, program, why)
        if not revision.waiting:
            delete_scenario(tx.session, program_id, name)
        return revision


def _named(tx: ProgramTransaction, names: Sequence[str]) -> list[SavedScenario]:
    saved = read_scenarios(tx.session, tx.program_id)
    if unknown := [name for name in names if name not in saved]:
        raise NotFound("scenario", unknown[0], saved)
    return [saved[name] for name in dict.fromkeys(names or saved)]


def _require_author(tx: ProgramTransaction, saved: SavedScenario, verb: str) -> None:
    if tx.context.caller.actor.name != saved.author:
        require_tpm(tx.context.caller, tx.program, f"{verb} a scenario that {saved.author} saved")
