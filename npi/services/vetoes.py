"""Raising and lifting a veto."""

from collections.abc import Sequence

from npi.gating.requests import second_people
from npi.gating.signoffs import SignOff, needs_second_signer
from npi.model.acts import Entry, Lifted, LiftRequested, Vetoed, acts_of
from npi.model.diagnostics import Refused, suggest
from npi.model.duration import Duration
from npi.model.nodes import veto_node
from npi.schedule.ordering import CycleError
from npi.services.access import Forbidden
from npi.services.context import Context
from npi.services.deciders import open_signoff
from npi.services.records import Records, changing
from npi.services.repeats import record_once
from npi.services.revisions import check_schedulable
from npi.services.statements import optional, stated


def veto(
    context: Context,
    program_id: str,
    phase_id: str,
    group_id: str,
    reason: str,
    estimate: Duration | None = None,
    *,
    lifts_when: str = "",
    tasks: Sequence[str] = (),
) -> Entry:
    """A task that it cannot wait for is left out and named in the entry. The veto stands regardless."""
    with changing(context, program_id) as records:
        gate, signoff, signer = open_signoff(records, phase_id, group_id, "veto")
        raised = Vetoed(
            phase=gate.phase.id,
            group=signoff.group.id,
            acting_for=signer,
            reason=stated(reason),
            lifts_when=optional(lifts_when, "way to lift it"),
            estimate=estimate,
            tasks=tuple(dict.fromkeys(optional(name, "task") for name in tasks)),
        )
        raised = _without_cycles(records, _without_unknown_tasks(records, raised))
        return record_once(records, raised, _unchallenged(records, signoff, raised.phase))


def _unchallenged(records: Records, signoff: SignOff, phase_id: str) -> list[Entry]:
    """The open vetoes since the last request to lift. Repeating an older one is a new act, not a retry."""
    asked = (
        entry.number
        for entry, act in acts_of(records.entries, LiftRequested)
        if (act.phase, act.group) == (phase_id, signoff.group.id)
    )
    last = max(asked, default=0)
    return [entry for entry in signoff.veto_entries if entry.number > last]


def _without_unknown_tasks(records: Records, raised: Vetoed) -> Vetoed:
    known = dict.fromkeys(task.id for task in records.program.tasks)
    for name in (name for name in raised.tasks if name not in known):
        raised = _unlinked(raised, name, f"It is not in the plan. {suggest(name, known)}".strip())
    return raised


def _without_cycles(records: Records, raised: Vetoed) -> Vetoed:
    """Schedules the program with the veto in it, and drops one task for each cycle that is found."""
    while raised.tasks:
        trial = records.entries[-1].model_copy(update={"act": raised})
        try:
            check_schedulable(records.program, [*records.entries, trial])
            break
        except CycleError as error:
            cycle = error.members[0]
            task = cycle[cycle.index(veto_node(raised.group, raised.phase)) - 1]
            raised = _unlinked(raised, task, "It follows this sign-off, so the link would close a circle.")
    return raised


def _unlinked(raised: Vetoed, task: str, why: str) -> Vetoed:
    tasks = tuple(name for name in raised.tasks if name != task)
    return raised.model_copy(update={"tasks": tasks, "unlinked": (*raised.unlinked, (task, why))})


def lift(context: Context, program_id: str, phase_id: str, group_id: str, reason: str) -> Entry:
    """Returns a request where a second signer is needed."""
    with changing(context, program_id) as records:
        gate, signoff, signer = open_signoff(records, phase_id, group_id, "lift its veto")
        if signoff.state != "vetoed":
            raise Refused(f"{signoff.group.title} has no open veto on {gate.phase.name}.")
        phase, group, reason = gate.phase.id, signoff.group.id, stated(reason)
        name = context.caller.actor.name
        if not signer and needs_second_signer(signoff, name, records.entries):
            asked = LiftRequested(phase=phase, group=group, reason=reason)
            if not _seconds_another(records, asked, name):
                return records.record(asked)
        vetoes = _own_vetoes(signoff, name) if signer else signoff.veto_entries
        numbers = tuple(each.number for each in vetoes)
        return records.record(
            Lifted(phase=phase, group=group, acting_for=signer, vetoes=numbers, reason=reason)
        )


def _own_vetoes(signoff: SignOff, delegate: str) -> Sequence[Entry]:
    if own := [each for each in signoff.veto_entries if each.actor.name == delegate]:
        return own
    raise Forbidden(f"A delegate may lift only their own veto. This one is by {signoff.by}.")


def _seconds_another(records: Records, asked: LiftRequested, signer: str) -> bool:
    """Whether another signer has already asked for this, which makes this one the second."""
    for request in records.standing().requests:
        act = request.act
        if isinstance(act, LiftRequested) and (act.phase, act.group) == (asked.phase, asked.group):
            if signer not in second_people(records.program, act, request.requester):
                raise Refused(f"You asked for that in entry {request.number}. It waits for a second signer.")
            return True
    return False
