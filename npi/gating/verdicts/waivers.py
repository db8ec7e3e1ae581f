"""Waivers, and what they do to a verdict. Judge first, waive second."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from npi.gating.signoff.requests import granted
from npi.model.evidence.hostlist import expand_hosts
from npi.model.formatting import format_date
from npi.model.ledger.events import Entry, Rejected, Revoked, WaiverRequested, answers, events_of
from npi.model.ledger.watermark import INSTANT
from npi.model.program.builds import BuildHistory
from npi.model.program.criteria import Verdict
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
        Waiver(entry.number, terms, entry.actor.name, state(entry.number, terms), approvers.get(entry.number))
        for entry, terms in events_of(known, WaiverRequested)
    )


def live_waivers(waivers: Sequence[Waiver], criterion_id: str) -> list[Waiver]:
    return [each for each in waivers if each.state == "live" and each.terms.criterion == criterion_id]


def waive(program: Program, verdict: Verdict, live: Sequence[Waiver]) -> Verdict:
    """The verdict keeps its numbers and nodes, so that what is wrong stays in sight."""
    if verdict.satisfied or not live or not _covered(verdict, live):
        return verdict
    which = ", ".join(f"waiver {each.number} until {last_day(program, each.terms)}" for each in live)
    summary = f"{verdict.summary} ({verdict.state}; {which})"
    return verdict.model_copy(update={"state": "waived", "summary": summary, "unresolved_failure": False})


def _covered(verdict: Verdict, live: Sequence[Waiver]) -> bool:
    troubled = {*verdict.failing, *verdict.silent}
    if (verdict.unexplained or not troubled) and not any(each.terms.unexplained for each in live):
        return False
    excused = {node for each in live for node in expand_hosts(each.terms.nodes)}
    return len(troubled - excused) <= verdict.tolerated


def last_day(program: Program, terms: WaiverRequested) -> str:
    return format_date((terms.expires - INSTANT).astimezone(program.zone))
