"""Revisions that would bypass a veto or a sign-off. Each is refused, or waits for the right person."""

from collections.abc import Iterator, Sequence

from npi.gating.gates.actions import actions_of
from npi.gating.gates.evaluation import ProgramEvaluation
from npi.gating.gates.gates import Gate
from npi.gating.revisions.rosters import ReadRevision, nodes_left_out
from npi.gating.verdicts.evaluator import Evaluator
from npi.model.base import name_key
from npi.model.evidence.hostlist import fold_hosts
from npi.model.formatting import truncated_list
from npi.model.ledger.changes import Guard
from npi.model.ledger.events import Entry
from npi.model.program.program import PHASE_NAMES, Phase, ProductGroup, Program, standard_phase


def forbidden(old: Program, new: Program, evaluation: ProgramEvaluation) -> Iterator[str]:
    """What nobody may confirm."""
    yield from _rewritten_history(new, evaluation)
    yield from _late_declarations(old, new, evaluation)
    for gate in evaluation.gates:
        for signoff in gate.signoffs:
            if signoff.state == "vetoed" and (way := _bypass(old, new, gate.phase, signoff.group)):
                yield f"It {way}, while {signoff.group.title} has an open veto on {gate.phase.name}."


def guards(
    evaluator: Evaluator, new: Program, evaluation: ProgramEvaluation, read_revision: ReadRevision
) -> list[Guard]:
    """What someone must confirm."""
    found = [*_signoff_guards(evaluator.program, new, evaluation), *_signer_guards(evaluator.program, new)]
    if nodes := nodes_left_out(evaluator, evaluation, new, read_revision):
        text = f"takes failing or silent nodes off the roster: {fold_hosts(nodes)}"
        found.append(Guard(kind="roster", text=text))
    return found


def _rewritten_history(new: Program, evaluation: ProgramEvaluation) -> Iterator[str]:
    exited = [gate for gate in evaluation.gates if gate.state == "exited"]
    names = [gate.phase.id for gate in exited]
    if [phase.id for phase in new.phases[: len(names)]] != names:
        yield f"An exit is history: the phases must still begin with {', '.join(names)}."
    for gate in exited:
        if gate.declared and gate.phase.id not in new.exited:
            yield f"It takes {gate.phase.name} out of `exited`. To open a gate again, reopen it."


def _late_declarations(old: Program, new: Program, evaluation: ProgramEvaluation) -> Iterator[str]:
    closed = {*old.exited, *(gate.phase.id for gate in evaluation.gates if gate.state == "exited")}
    for name in (name for name in new.exited if name not in closed):
        yield f'It adds "{name}" to `exited`, which only a first load may. Record the exit once it is ready.'


def promoted_suppliers(old: Program, new: Program, entries: Sequence[Entry]) -> Iterator[str]:
    """Finds former suppliers who still own something, and so would gain sight of the whole program."""
    for name in (name for name in old.suppliers if not new.is_supplier(name) and name not in new.viewers):
        owners = (
            *((task.id, task.owner) for task in new.tasks),
            *((risk.id, risk.owner) for risk in new.risks),
            *((f"action {each.number}", each.terms.owner) for each in actions_of(entries)),
        )
        if owned := [what for what, owner in owners if owner and name_key(owner) == name_key(name)]:
            yield (
                f"It takes {name} off `suppliers`, who would then see everything as the owner of "
                f"{truncated_list(owned)}. Change the owner first, or list them under `viewers`."
            )


def _bypass(old: Program, new: Program, phase: Phase, group: ProductGroup) -> str | None:
    """How the revision would let the program get past that sign-off, if it would."""
    was, now = [each.id for each in old.phases], [each.id for each in new.phases]
    if all(each.id != group.id for each in new.product_groups):
        return f"drops or renames the group {group.title}"
    if phase.id not in now:
        return f"drops or renames the phase {phase.name}"
    if phase.signoff and not new.phase(phase.id).signoff:
        return f"drops the sign-off at {phase.name}"
    held_back, ahead = was[was.index(phase.id) :], now[: now.index(phase.id)]
    if overtaking := [name for name in held_back if name in ahead]:
        return f"moves {old.phase(overtaking[0]).name} ahead of {phase.name}"
    for other in (new.phase(name) for name in ahead):
        if _passes_for(other, phase) and not (other.id in was and _passes_for(old.phase(other.id), phase)):
            return f'puts the phase "{other.id}" ({other.name}) ahead of {phase.name}'
    if old.production_phase.id in held_back and new.production_phase.id in ahead:
        return f"moves the production gate to {new.production_phase.name}, ahead of {phase.name}"
    return None


def _passes_for(other: Phase, phase: Phase) -> bool:
    """Whether a reader would take the other's exit for this phase's own, or for a later phase's."""
    order = list(PHASE_NAMES)
    theirs, ours = standard_phase(other.id), standard_phase(phase.id)
    later = theirs is not None and ours is not None and order.index(theirs) > order.index(ours)
    names = {phase.id.casefold(), phase.name.casefold()}
    return later or not names.isdisjoint((other.id.casefold(), other.name.casefold()))


def _signoff_guards(old: Program, new: Program, evaluation: ProgramEvaluation) -> Iterator[Guard]:
    for group in old.product_groups:
        ways = (_bypass(old, new, gate.phase, group) for gate in evaluation.gates if _binds(gate, group))
        if found := dict.fromkeys(way for way in ways if way):
            yield Guard(kind="signoff", text=" and ".join(found), group=group.id)


def _binds(gate: Gate, group: ProductGroup) -> bool:
    """The group has a say at that gate, or would have if it were reopened."""
    return gate.phase.signoff or any(each.terms.group == group.id for each in gate.conditions)


def _signer_guards(old: Program, new: Program) -> Iterator[Guard]:
    after = {group.id: group.signers for group in new.product_groups}
    known = {group.id for group in old.product_groups}
    newcomers = [name for group in new.product_groups if group.id not in known for name in group.signers]
    for group in old.product_groups:
        if set(signers := after.get(group.id, ())) != set(group.signers):
            before, now = ", ".join(group.signers) or "nobody", ", ".join(signers) or "nobody"
            text = f"changes the signers of {group.title} from {before} to {now}"
            successors = after.get(group.id, newcomers)  # it may live on under another id
            appoints = tuple(name for name in successors if name not in group.signers)
            yield Guard(kind="signers", text=text, group=group.id, appoints=appoints)
