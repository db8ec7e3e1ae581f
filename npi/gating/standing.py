"""Every verdict and gate of a program at one moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from npi.gating.conditions import Condition, conditions_of
from npi.gating.delegations import Delegation, delegations_of
from npi.gating.gates import Gate, judge_gates
from npi.gating.judge import Judge
from npi.gating.requests import Request, undecided_requests
from npi.gating.staleness import newly_stale
from npi.gating.waivers import Waiver
from npi.model.acts import Entry
from npi.model.builds import BuildHistory
from npi.model.criteria import Verdict
from npi.model.program import Program


@dataclass(frozen=True)
class Standing:
    verdicts: Mapping[str, Verdict]
    gates: tuple[Gate, ...]
    builds: BuildHistory
    waivers: tuple[Waiver, ...] = ()
    requests: tuple[Request, ...] = ()
    """Those that still wait for someone."""
    conditions: tuple[Condition, ...] = ()
    delegations: tuple[Delegation, ...] = ()

    def gate(self, phase_id: str) -> Gate:
        return next(gate for gate in self.gates if gate.phase.id == phase_id)

    @property
    def next_gate(self) -> Gate | None:
        return next((gate for gate in self.gates if gate.state != "exited"), None)


def judge_program(judge: Judge, horizon: datetime | None = None) -> Standing:
    """`horizon` is the moment up to which the ledger already holds all that went stale."""
    program, entries = judge.program, judge.entries
    verdicts = {criterion.id: judge.verdict(criterion) for criterion in program.criteria}
    return Standing(
        verdicts,
        judge_gates(program, verdicts, entries, list(newly_stale(judge, horizon))),
        judge.builds,
        judge.waivers,
        open_requests(judge),
        conditions_of(program, entries),
        delegations_of(program, entries, judge.moment.astimezone(program.zone).date()),
    )


def open_requests(judge: Judge) -> tuple[Request, ...]:
    """A waiver that expired or was outdated while it waited is no longer asked for."""
    over = {waiver.number for waiver in judge.waivers if waiver.state != "requested"}
    return tuple(request for request in undecided_requests(judge.entries) if request.number not in over)


def unjudged(program: Program, entries: Sequence[Entry] = ()) -> Standing:
    """A program with no evidence: as its file alone shows it, or with these decisions."""
    verdicts = {
        each.id: Verdict(state="missing", summary="No evidence was read") for each in program.criteria
    }
    return Standing(verdicts, judge_gates(program, verdicts, entries), BuildHistory.of(program))
