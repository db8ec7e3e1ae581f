"""The ways round a veto or a sign-off. Each is refused, or waits for the right person."""

from collections.abc import Iterator

from npi.gating.gates import Gate
from npi.gating.standing import Standing
from npi.model.changes import Guard
from npi.model.criteria import Criterion
from npi.model.hostlist import expand_hosts, fold_hosts
from npi.model.program import Phase, ProductGroup, Program


def forbidden(old: Program, new: Program, standing: Standing) -> Iterator[str]:
    """What nobody may confirm."""
    yield from _rewritten_history(new, standing)
    yield from _late_declarations(old, new, standing)
    for gate in standing.gates:
        for signoff in gate.signoffs:
            if signoff.state == "vetoed" and (way := _bypass(old, new, gate.phase, signoff.group)):
                yield f"It {way}, while {signoff.group.title} has an open veto on {gate.phase.name}."


def guards(old: Program, new: Program, standing: Standing) -> list[Guard]:
    return [
        *_signoff_guards(old, new, standing),
        *_signer_guards(old, new),
        *_roster_guards(old, new, standing),
    ]


def _rewritten_history(new: Program, standing: Standing) -> Iterator[str]:
    exited = [gate for gate in standing.gates if gate.state == "exited"]
    names = [gate.phase.id for gate in exited]
    if [phase.id for phase in new.phases[: len(names)]] != names:
        yield f"An exit is history: the phases must still begin with {', '.join(names)}."
    for gate in exited:
        if gate.declared and gate.phase.id not in new.exited:
            yield f"It takes {gate.phase.name} out of `exited`. To open a gate again, reopen it."


def _late_declarations(old: Program, new: Program, standing: Standing) -> Iterator[str]:
    closed = {*old.exited, *(gate.phase.id for gate in standing.gates if gate.state == "exited")}
    for name in (name for name in new.exited if name not in closed):
        yield f'It adds "{name}" to `exited`, which only a first load may. Record the exit once it is ready.'


def _bypass(old: Program, new: Program, phase: Phase, group: ProductGroup) -> str | None:
    """How the revision would let the program get past that sign-off, if it would."""
    was, now = [each.id for each in old.phases], [each.id for each in new.phases]
    if all(each.id != group.id for each in new.product_groups):
        return f"drops or renames the group {group.title}"
    if phase.id not in now:
        return f"drops or renames the phase {phase.name}"
    if phase.signoff and not new.phase(phase.id).signoff:
        return f"drops the sign-off at {phase.name}"
    behind, ahead = was[was.index(phase.id) :], now[: now.index(phase.id)]
    if overtaking := [name for name in behind if name in ahead]:
        return f"moves {old.phase(overtaking[0]).name} ahead of {phase.name}"
    if old.production_phase.id in behind and new.production_phase.id in ahead:
        return f"moves the production gate to {new.production_phase.name}, ahead of {phase.name}"
    return None


def _signoff_guards(old: Program, new: Program, standing: Standing) -> Iterator[Guard]:
    for group in old.product_groups:
        ways = (_bypass(old, new, gate.phase, group) for gate in standing.gates if _binds(gate, group))
        if found := dict.fromkeys(way for way in ways if way):
            yield Guard(kind="signoff", text=" and ".join(found), group=group.id)


def _binds(gate: Gate, group: ProductGroup) -> bool:
    """The group still has a say at that gate."""
    asked = gate.state != "exited" and gate.phase.signoff
    return asked or any(each.terms.group == group.id for each in gate.conditions)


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


def _roster_guards(old: Program, new: Program, standing: Standing) -> Iterator[Guard]:
    dropped: set[str] = set()
    successors = {criterion.id: criterion for criterion in new.criteria}
    for criterion in old.criteria:
        successor = successors.get(criterion.id)
        before, after = criterion.nodes or old.nodes, (successor and successor.nodes) or new.nodes
        if before != after and (successor or not criterion.nodes):
            # With no roster, a node counts whenever it reports, so only the silent ones drop out.
            kept = expand_hosts(after) if after else standing.verdicts[criterion.id].failing
            dropped |= _troubled(old, criterion, standing).difference(kept)
    if dropped:
        yield Guard(
            kind="roster", text=f"takes failing or silent nodes off the roster: {fold_hosts(dropped)}"
        )


def _troubled(program: Program, criterion: Criterion, standing: Standing) -> set[str]:
    """Silence says nothing about a node while a later phase's test has run nowhere."""
    verdict, gate = standing.verdicts[criterion.id], standing.gate(criterion.phase)
    untried = verdict.state == "missing" and len(verdict.silent) == len(program.roster(criterion))
    if gate.state == "exited" or (untried and gate is not standing.next_gate):
        return set()
    return {*verdict.failing, *verdict.silent}
