"""Raising and lifting a veto."""

from collections.abc import Sequence

from npi.gating.signoff.requests import second_people, undecided_requests
from npi.gating.signoff.signoffs import SignOff, needs_second_signer
from npi.model.diagnostics import Refused, suggest
from npi.model.ledger.events import Entry, Lifted, LiftRequested, Vetoed, events_of
from npi.model.ledger.watermark import Watermark, not_a_token
from npi.model.plan.duration import Duration
from npi.model.plan.graph_ids import veto_node
from npi.schedule.network.ordering import CycleError
from npi.services.auth.permissions import Forbidden
from npi.services.decisions.permissions import open_signoff
from npi.services.plans.revisions import check_schedulable
from npi.services.state.context import Context
from npi.services.state.idempotency import record_once
from npi.services.state.transaction import ProgramTransaction, write_program
from npi.services.text_validation import optional_text, required_text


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
    with write_program(context, program_id) as tx:
        gate, signoff, signer = open_signoff(tx, phase_id, group_id, "veto")
        raised = Vetoed(
            phase=gate.phase.id,
            group=signoff.group.id,
            acting_for=signer,
            reason=required_text(reason),
            lifts_when=optional_text(lifts_when, "way to lift it"),
            estimate=estimate,
            tasks=tuple(dict.fromkeys(optional_text(name, "task") for name in tasks)),
        )
        raised = _without_cycles(tx, _without_unknown_tasks(tx, raised))
        return record_once(tx, raised, _unchallenged(tx, signoff, raised.phase))


def _unchallenged(tx: ProgramTransaction, signoff: SignOff, phase_id: str) -> list[Entry]:
    """The open vetoes since the last request to lift. Repeating an older one is a new act, not a retry."""
    asked = (
        entry.number
        for entry, event in events_of(tx.entries, LiftRequested)
        if (event.phase, event.group) == (phase_id, signoff.group.id)
    )
    last = max(asked, default=0)
    return [entry for entry in signoff.veto_entries if entry.number > last]


def _without_unknown_tasks(tx: ProgramTransaction, raised: Vetoed) -> Vetoed:
    known = dict.fromkeys(task.id for task in tx.program.tasks)
    for name in (name for name in raised.tasks if name not in known):
        raised = _unlinked(raised, name, f"It is not in the plan. {suggest(name, known)}".strip())
    return raised


def _without_cycles(tx: ProgramTransaction, raised: Vetoed) -> Vetoed:
    """Schedules the program with the veto in it, and drops one task for each cycle that is found."""
    while raised.tasks:
        trial = tx.entries[-1].model_copy(update={"event": raised})
        try:
            check_schedulable(tx.program, [*tx.entries, trial])
            break
        except CycleError as error:
            cycle = error.members[0]
            task = cycle[cycle.index(veto_node(raised.group, raised.phase)) - 1]
            raised = _unlinked(raised, task, "It follows this sign-off, so the link would close a circle.")
    return raised


def _unlinked(raised: Vetoed, task: str, why: str) -> Vetoed:
    tasks = tuple(name for name in raised.tasks if name != task)
    return raised.model_copy(update={"tasks": tasks, "unlinked": (*raised.unlinked, (task, why))})


def lift(
    context: Context, program_id: str, phase_id: str, group_id: str, reason: str, *, seen: str | None = None
) -> Entry:
    """Returns a request where a second signer is needed. `seen` is the token of the status that was shown."""
    with write_program(context, program_id) as tx:
        gate, signoff, signer = open_signoff(tx, phase_id, group_id, "lift its veto")
        if signoff.state != "vetoed":
            raise Refused(f"{signoff.group.title} has no open veto on {gate.phase.name}.")
        phase, group, reason = gate.phase.id, signoff.group.id, required_text(reason)
        name = context.caller.actor.name
        if seen is not None:
            _require_seen(
                tx, _own_vetoes(signoff, name) if signer else signoff.veto_entries, Watermark.of_token(seen)
            )
        if not signer and needs_second_signer(signoff, name, tx.entries):
            asked = LiftRequested(phase=phase, group=group, reason=reason)
            if not _seconds_another(tx, asked, name):
                return tx.record(asked)
        vetoes = _own_vetoes(signoff, name) if signer else signoff.veto_entries
        numbers = tuple(each.number for each in vetoes)
        return tx.record(Lifted(phase=phase, group=group, acting_for=signer, vetoes=numbers, reason=reason))


def _require_seen(tx: ProgramTransaction, vetoes: Sequence[Entry], shown: Watermark) -> None:
    if shown.entries > len(tx.entries):
        raise not_a_token()
    later = events_of((each for each in vetoes if each.number > shown.entries), Vetoed)
    if unseen := [f"{entry.by} added a veto ({raised.reason})" for entry, raised in later]:
        raise Refused(f"Nothing was lifted. Since you saw it, {'; '.join(unseen)}. Look again first.")


def _own_vetoes(signoff: SignOff, delegate: str) -> Sequence[Entry]:
    if own := [each for each in signoff.veto_entries if each.actor.name == delegate]:
        return own
    raise Forbidden(f"A delegate may lift only their own veto. This one is by {signoff.by}.")


def _seconds_another(tx: ProgramTransaction, asked: LiftRequested, signer: str) -> bool:
    """Whether another signer has already asked for this, which makes this one the second."""
    for request in undecided_requests(tx.entries):
        event = request.event
        if isinstance(event, LiftRequested) and (event.phase, event.group) == (asked.phase, asked.group):
            if signer not in second_people(tx.program, event, request.requester):
                raise Refused(f"You asked for that in entry {request.number}. It waits for a second signer.")
            return True
    return False
