"""Requests that wait for a second person, and who that may be."""

from collections.abc import Sequence
from dataclasses import dataclass

from npi.model.base import name_key
from npi.model.ledger.changes import Guard
from npi.model.ledger.events import (
    Attested,
    CarriedForward,
    Confirmed,
    Delegated,
    Entry,
    Lifted,
    LiftRequested,
    Rejected,
    RemovalRequested,
    RevisionProposed,
    Vetoed,
    WaiverRequested,
    WithdrawalRequested,
    answers,
    events_of,
)
from npi.model.program.criteria import Criterion
from npi.model.program.program import Program

Asked = WaiverRequested | WithdrawalRequested | RemovalRequested | LiftRequested | RevisionProposed


@dataclass(frozen=True)
class Request:
    entry: Entry
    event: Asked
    confirmations: tuple[tuple[Entry, Confirmed], ...] = ()
    """Those it has so far: a proposed revision may need several."""

    @property
    def number(self) -> int:
        return self.entry.number

    @property
    def requester(self) -> str:
        return self.entry.actor.name

    @property
    def guards(self) -> tuple[Guard, ...]:
        return self.event.guards if isinstance(self.event, RevisionProposed) else ()

    @property
    def open_guards(self) -> dict[int, Guard]:
        confirmed = {position for _, event in self.confirmations for position in event.guards}
        return {position: guard for position, guard in enumerate(self.guards) if position not in confirmed}


def granted(entries: Sequence[Entry]) -> dict[int, Entry]:
    """The last confirmation of each request that has all it needs, by the request's number."""
    return {event.entry: entry for entry, event in events_of(entries, Confirmed) if event.final}


def undecided_requests(entries: Sequence[Entry]) -> list[Request]:
    decided = {*granted(entries), *answers(entries, Rejected)}
    confirmations = list(events_of(entries, Confirmed))
    asked: list[tuple[Entry, Asked]] = [
        *events_of(entries, WaiverRequested),
        *events_of(entries, WithdrawalRequested),
        *events_of(entries, RemovalRequested),
        *events_of(entries, RevisionProposed),
        *(pair for pair in events_of(entries, LiftRequested) if not _overtaken(*pair, entries)),
    ]
    return [
        Request(entry, event, tuple(pair for pair in confirmations if pair[1].entry == entry.number))
        for entry, event in sorted(asked, key=lambda pair: pair[0].number)
        if entry.number not in decided
    ]


def _overtaken(asked: Entry, lift: LiftRequested, entries: Sequence[Entry]) -> bool:
    """The group's vetoes are no longer the ones that it asked to lift."""
    return any(
        isinstance(entry.event, Vetoed | Lifted)
        and (entry.event.phase, entry.event.group) == (lift.phase, lift.group)
        for entry in entries[asked.number :]
    )


def withdrawn_batches(entries: Sequence[Entry]) -> frozenset[int]:
    confirmed = granted(entries)
    return frozenset(
        event.batch for entry, event in events_of(entries, WithdrawalRequested) if entry.number in confirmed
    )


def confirmers(program: Program, request: Request) -> tuple[str, ...]:
    """Who may confirm it, or a part of it. An administrator may also confirm any guard of a group."""
    if isinstance(request.event, RevisionProposed):
        guards = request.open_guards.values()
        names = (name for guard in guards for name in guard_confirmers(program, guard, request.requester))
        return tuple(dict.fromkeys(names))
    return second_people(program, request.event, request.requester)


def second_people(
    program: Program,
    event: WaiverRequested | WithdrawalRequested | RemovalRequested | LiftRequested,
    requester: str,
) -> tuple[str, ...]:
    if isinstance(event, WithdrawalRequested | RemovalRequested):
        people = responsible_people(program)
    elif isinstance(event, LiftRequested) or event.group:
        people = signers_of(program, event.group)
    else:
        people = responsible_people(
            program, {each.axis for each in program.criteria if each.id == event.criterion}
        )
    return _others(people, requester)


def guard_confirmers(program: Program, guard: Guard, requester: str) -> tuple[str, ...]:
    if guard.group:
        return signers_of(program, guard.group)
    return _others(responsible_people(program), requester)


def _others(people: Sequence[str], requester: str) -> tuple[str, ...]:
    """Another spelling of one's own name is no second person."""
    return tuple(name for name in people if name_key(name) != name_key(requester))


def confirmable_guards(
    program: Program, request: Request, person: str, administrator: bool
) -> tuple[int, ...]:
    """The positions of the open guards that this person may confirm. Never for a group that they join."""
    appointing = {guard.group for guard in request.guards if person in guard.appoints}
    return tuple(
        position
        for position, guard in request.open_guards.items()
        if person in guard_confirmers(program, guard, request.requester) or (administrator and guard.group)
        if guard.group not in appointing
    )


def responsible_people(program: Program, axes: set[str | None] | None = None) -> tuple[str, ...]:
    """Those who answer for shared criteria: the TPMs, the owners of the axes, and every group's signers."""
    owners = (name for axis in program.axes if axes is None or axis.id in axes for name in axis.owners)
    signers = (name for group in program.product_groups for name in group.signers)
    return tuple(dict.fromkeys((*program.tpms, *owners, *signers)))


def criterion_owners(program: Program, criterion: Criterion) -> tuple[str, ...]:
    """Who may ask for a waiver of it."""
    return tuple(
        dict.fromkeys(filter(None, (*responsible_people(program, {criterion.axis}), criterion.owner)))
    )


def revokers(program: Program, entry: Entry) -> tuple[str, ...]:
    """Nobody, if it is not a kind of entry that can be revoked."""
    event, author = entry.event, entry.actor.name
    match event:
        case WaiverRequested():
            return (author, *program.tpms, *second_people(program, event, author))
        case Delegated():
            return (author, event.delegate, *signers_of(program, event.group))
        case CarriedForward():
            return (author, *(signers_of(program, event.group) if event.group else program.tpms))
        case Attested():
            return (author,)
    return ()


def signers_of(program: Program, group_id: str | None) -> tuple[str, ...]:
    return next((group.signers for group in program.product_groups if group.id == group_id), ())
