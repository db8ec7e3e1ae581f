"""Listing and editing a program's risks. They are part of its revisions."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, Literal, NamedTuple

from pydantic import Field

from npi.formats.validation import validated
from npi.model.base import Frozen, Id
from npi.model.diagnostics import Diagnostic, InputError, NotFound, Refused, raise_errors
from npi.model.program.limits import overlong_lists
from npi.model.program.program import Program
from npi.model.registers.risks import Risk
from npi.readiness.buffer.fever import current_baseline, phase_in_question
from npi.readiness.goals import Goal, goal
from npi.readiness.risk_register import ListedRisk, listed_risks
from npi.services.auth.permissions import require_tpm, require_tpm_or
from npi.services.figures.catalog import ranking_figure
from npi.services.plans.revision_history import program_at
from npi.services.plans.revisions import Revision, revise
from npi.services.state.context import Caller, Context
from npi.services.state.snapshots import current_snapshot, load_snapshot
from npi.services.state.transaction import ProgramTransaction, write_program
from npi.services.text_validation import optional_text


class RiskEdit(Frozen):
    id: Id
    action: Literal["update", "add", "remove"] = "update"
    fields: dict[str, Any] = Field(default_factory=dict)
    """Keys and values as in the program file. None clears one."""


class RiskList(NamedTuple):
    revision: int
    goal: Goal
    """The date whose P80 the gains are of."""
    risks: list[ListedRisk]


def list_risks(
    context: Context, program_id: str, as_of: date | None = None, to: str | None = None, rank: bool = False
) -> RiskList:
    """With `rank`, each risk that is drawn has its gains. That is slow until it is cached."""
    now = load_snapshot(context, program_id, as_of) if as_of else current_snapshot(context, program_id)
    phase = phase_in_question(now.assessment, current_baseline(now.assessment, now.entries), to)
    gains = ranking_figure(now, phase).gains if rank else None
    return RiskList(
        now.revision, goal(now.assessment.with_servers, phase), listed_risks(now.assessment, gains)
    )


def edit_risks(
    context: Context, program_id: str, base_revision: int, edits: Sequence[RiskEdit], reason: str = ""
) -> Revision:
    """`base_revision` is the one that the editor saw. Others' later edits stay, unless they clash."""
    with write_program(context, program_id, verify=False) as tx:
        program = tx.program
        seen, risks = ({each.id: each for each in p.risks} for p in (program_at(tx, base_revision), program))
        if len({edit.id for edit in edits}) < len(edits):
            raise InputError(Diagnostic("bad-edit", "A risk is edited twice", "Give each risk one edit."))
        for edit in edits:
            _require_editor(context.caller, program, risks.get(edit.id), edit)
            _refuse_clash(edit, seen, risks)
            if edit.action == "remove":
                del risks[edit.id]
            else:
                risks[edit.id] = edited_risk(edit.id, risks.get(edit.id), edit.fields)
        return store_risks(tx, risks, reason)


def edited_risk(risk_id: str, old: Risk | None, fields: Mapping[str, Any]) -> Risk:
    if fields.get("id", risk_id) != risk_id:
        remedy = "Add a risk with the new id, and remove this one."
        raise InputError(Diagnostic("bad-edit", f'The id of "{risk_id}" cannot be changed', remedy))
    risk = validated(Risk, {**(old.written() if old else {}), **fields, "id": risk_id}, within=("risks", 0))
    optional_text(risk.name, "name")
    optional_text(risk.mitigation, "mitigation")
    return risk


def store_risks(tx: ProgramTransaction, risks: Mapping[str, Risk], reason: str) -> Revision:
    raise_errors(diagnostic for _, diagnostic in overlong_lists({"risks": risks}))
    return revise(tx, tx.program.model_copy(update={"risks": tuple(risks.values())}), reason)


def _require_editor(caller: Caller, program: Program, risk: Risk | None, edit: RiskEdit) -> None:
    if edit.action != "update":
        require_tpm(caller, program, f"{edit.action} a risk")
    elif risk and edit.fields.get("owner", risk.owner) != risk.owner:  # an owner may see the program
        require_tpm(caller, program, "give a risk another owner")
    elif risk:
        require_tpm_or(caller, program, risk.owner, f'change the risk "{risk.id}"')


def _refuse_clash(edit: RiskEdit, seen: Mapping[str, Risk], now: Mapping[str, Risk]) -> None:
    if edit.action == "add":
        if edit.id in now:
            raise Refused(f'There is already a risk "{edit.id}". Choose another id.')
        return
    if edit.id not in now:
        raise NotFound("risk", edit.id, now)
    then, current = seen[edit.id].written() if edit.id in seen else {}, now[edit.id].written()
    keys = edit.fields if edit.action == "update" else then | current
    if clashes := [key for key in keys if current.get(key) not in (then.get(key), edit.fields.get(key, ...))]:
        changed = f'someone changed {", ".join(clashes)} of the risk "{edit.id}" meanwhile'
        raise Refused(f"Nothing was saved: {changed}. Look at it again.")
