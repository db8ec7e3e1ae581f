"""Waivers, and what they do to a verdict. Judge first, waive second."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from npi.gating.signoff.requests import granted
from npi.model.bugs.bug import BlockingBug, WaivedBug
from npi.model.formatting import format_date, truncated_list
from npi.model.ledger.events import Entry, Rejected, Revoked, WaiverRequested, answers, events_of
from npi.model.ledger.watermark import INSTANT
from npi.model.program.builds import BuildHistory
from npi.model.program.criteria import Verdict, too_many
from npi.model.program.faults import Fault, faults_text
from npi.model.program.program import Program

WaiverState = Literal["requested", "live", "expired", "revoked", "rejected", "outdated"]
"""`outdated`: the build or the criterion is no longer the one that it was given for."""


@dataclass(frozen=True)
class Waiver:
    number: int
    terms: WaiverRequested
    requester: str
    state: WaiverState
    approver: str | None
    faults: tuple[Fault, ...]
    """What it covers, on the nodes as they are named now."""

    @property
    def covers(self) -> str:
        if self.terms.faults is None and not self.faults:
            return self.terms.nodes or "the whole criterion"
        return covers_text(self.faults, self.terms.limit, self.terms.bugs)


def waivers_at(
    program: Program,
    definitions: Mapping[str, str],
    builds: BuildHistory,
    entries: Sequence[Entry],
    moment: datetime,
) -> tuple[Waiver, ...]:
    known = [entry for entry in entries if entry.time <= moment]
    approvals, rejected, revoked = granted(known), answers(known, Rejected), answers(known, Revoked)

    def state(number: int, terms: WaiverRequested) -> WaiverState:
        if number in rejected or number in revoked:
            return "rejected" if number in rejected else "revoked"
        if moment >= terms.expires:
            return "expired"
        if definitions.get(terms.criterion) != terms.definition:
            return "outdated"
        if builds.at(moment, program.criterion(terms.criterion).depends_on) != terms.build:
            return "outdated"
        return "live" if number in approvals else "requested"

    approvers = {number: entry.actor.name for number, entry in approvals.items()}
    return tuple(
        Waiver(
            entry.number,
            terms,
            entry.actor.name,
            state(entry.number, terms),
            approvers.get(entry.number),
            terms.faults or (),
        )
        for entry, terms in events_of(known, WaiverRequested)
    )


def live_waivers(waivers: Sequence[Waiver], criterion_id: str) -> list[Waiver]:
    return [each for each in waivers if each.state == "live" and each.terms.criterion == criterion_id]


def waive(program: Program, verdict: Verdict, live: Sequence[Waiver]) -> Verdict:
    """The verdict keeps its numbers and nodes, so that what is wrong stays in sight."""
    if verdict.satisfied or not live:
        return verdict
    left, bugs = uncovered(verdict.faults, live), unwaived(verdict.bugs, live)
    if (fails := too_many(bugs, verdict.bugs_allowed)) or blocks(left, verdict.tolerated):
        numbers = truncated_list([str(each.number) for each in live])
        what = "; ".join(filter(None, (truncated_list([bug.id for bug in bugs]), faults_text(left, 3))))
        summary = f"{verdict.summary}; not covered by waiver {numbers} ({what})"
        failing = {"bugs": bugs, "unresolved_failure": fails and verdict.state == "stale"}
        return verdict.model_copy(update={"summary": summary, **(failing if verdict.bugs else {})})
    which = ", ".join(f"waiver {each.number} until {last_day(program, each.terms)}" for each in live)
    summary = f"{verdict.summary} ({verdict.state}; {which})"
    return verdict.model_copy(update={"state": "waived", "summary": summary, "unresolved_failure": False})


def unwaived(bugs: Sequence[BlockingBug], waivers: Iterable[Waiver]) -> tuple[BlockingBug, ...]:
    named = defaultdict(list)
    for waived in (bug for waiver in waivers for bug in waiver.terms.bugs):
        named[waived.key].append(waived)
    return tuple(bug for bug in bugs if not any(each.covers(bug) for each in named.get(bug.key, ())))


def blocks(faults: Sequence[Fault], tolerated: int) -> bool:
    nodes = {node for fault in faults for node in fault.nodes}
    return len(nodes) > tolerated or not all(fault.nodes for fault in faults)


def uncovered(faults: Iterable[Fault], waivers: Iterable[Waiver]) -> list[Fault]:
    """The faults that none of the waivers covers, each with just the nodes on which none does."""
    seen = defaultdict(list)
    for waiver in waivers:
        for fault in waiver.faults:
            for node in fault.nodes or (None,):
                seen[node].append((fault, waiver.terms.limit))
    # Room for a rate is room for failures anywhere.
    has_room = any(limit is not None and fault.value is not None for fault, limit in seen[None])
    left = []
    for fault in (each for each in faults if not (has_room and each.how == "cause")):
        nodes = [
            node for node in fault.nodes or (None,) if not any(_covers(*each, fault) for each in seen[node])
        ]
        if nodes:
            left.append(fault.model_copy(update={"nodes": tuple(filter(None, nodes))}))
    return left


def _covers(seen: Fault, limit: float | None, now: Fault) -> bool:
    if now.how == "silent":  # with no result at all, each of a node's tests was silent
        return (seen.test == now.test and seen.how != "cause") or (seen.how == "silent" and not seen.test)
    if seen.test != now.test or (seen.how != now.how and (seen.how, now.how) != ("failed", "warned")):
        return False
    if seen.value is None:
        return now.value is None
    return seen.unit == now.unit and (
        now.is_within(seen.value) or (limit is not None and now.is_within(limit))
    )


def faults_in_scope(verdict: Verdict, nodes: Collection[str], whole: bool) -> tuple[Fault, ...]:
    """Those on the nodes and, with `whole`, those that no node explains. A sound node may only go silent."""
    wanted, kept = set(nodes), []
    for fault in verdict.faults:
        if fault.how == "cause" or not fault.nodes:
            kept += [fault] if whole else []
        elif own := tuple(filter(wanted.__contains__, fault.nodes)):
            kept.append(fault.model_copy(update={"nodes": own}))
    if sound := wanted.difference(*(fault.nodes for fault in kept if fault.how != "cause")):
        kept.append(Fault(nodes=tuple(sorted(sound)), how="silent"))
    return tuple(kept)


def covers_text(faults: Sequence[Fault], limit: float | None, bugs: Sequence[WaivedBug] = ()) -> str:
    if bugs:
        names = truncated_list([bug.id for bug in bugs], 20)
        return "; ".join(filter(None, (f"the bug{'s' if bugs[1:] else ''} {names}", faults_text(faults))))
    valued = next((each for each in faults if each.value is not None), None)
    if valued is None:
        return faults_text(faults) or "nothing"
    if limit is None:
        return f"{faults_text(faults)}, and no worse"
    direction = "down" if valued.how == "below" else "up"
    return f"{faults_text(faults)}, and {direction} to {valued.amount(limit)}"


def last_day(program: Program, terms: WaiverRequested) -> str:
    return format_date((terms.expires - INSTANT).astimezone(program.zone))
