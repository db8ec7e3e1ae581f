"""Every verdict and gate of a program at one moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from npi.gating.gates.flags import NO_HISTORY, GateHistory
from npi.gating.gates.gates import Gate, judge_gates
from npi.gating.gates.time_left import StatedDays, ledger_time_left
from npi.gating.signoff.conditions import Condition, conditions_of
from npi.gating.signoff.delegations import Delegation, delegations_of
from npi.gating.signoff.replay import Lapse
from npi.gating.signoff.requests import Request, undecided_requests
from npi.gating.verdicts.evaluator import Evaluator
from npi.gating.verdicts.waivers import Waiver
from npi.model.ledger.events import Entry
from npi.model.nodes.node import TimeLeft
from npi.model.program.builds import BuildHistory
from npi.model.program.criteria import Verdict
from npi.model.program.program import Program


@dataclass(frozen=True)
class ProgramEvaluation:
    """All that follows from a program's evidence and ledger. It has no forecast dates."""

    verdicts: Mapping[str, Verdict]
    gates: tuple[Gate, ...]
    builds: BuildHistory
    waivers: tuple[Waiver, ...] = ()
    requests: tuple[Request, ...] = ()
    """Those that still wait for someone."""
    conditions: tuple[Condition, ...] = ()
    delegations: tuple[Delegation, ...] = ()
    time_left: Mapping[str, tuple[TimeLeft, ...]] = field(default_factory=dict)
    stated: StatedDays = field(default_factory=StatedDays)
    committed_phase: str | None = None
    """That of the newest baseline. Work that leads to its gate has first call on the servers."""
    history: GateHistory = NO_HISTORY
    baselines: tuple[Entry, ...] = ()

    def gate(self, phase_id: str) -> Gate:
        return next(gate for gate in self.gates if gate.phase.id == phase_id)

    @property
    def next_gate(self) -> Gate | None:
        return next((gate for gate in self.gates if gate.state != "exited"), None)

    @property
    def next_or_last_gate(self) -> Gate:
        """The gate that a report is about, unless another is asked for."""
        return self.next_gate or self.gates[-1]


def evaluate_program(
    evaluator: Evaluator,
    unrecorded: Sequence[Lapse],
    stated: StatedDays,
    verdicts: Mapping[str, Verdict],
    history: GateHistory,
) -> ProgramEvaluation:
    """`unrecorded` are the approvals that have gone stale, which the ledger does not say yet."""
    program, entries = evaluator.program, evaluator.entries
    gates = judge_gates(program, verdicts, entries, [lapse.event for lapse in unrecorded], history)
    lapsed = (entries[-1].model_copy(update={"event": each.event, "time": each.time}) for each in unrecorded)
    return ProgramEvaluation(
        verdicts,
        gates,
        evaluator.builds,
        evaluator.waivers,
        open_requests(evaluator),
        conditions_of(program, entries),
        delegations_of(program, entries, evaluator.moment.astimezone(program.zone).date()),
        ledger_time_left(program, [*entries, *lapsed], gates),
        stated,
        committed_phase=_committed_phase(entries),
        baselines=tuple(entry for entry in entries if entry.event.kind == "baselined"),
        history=history,
    )


def _committed_phase(entries: Sequence[Entry]) -> str | None:
    return next((each.event.phase for each in reversed(entries) if each.event.kind == "baselined"), None)


def open_requests(evaluator: Evaluator) -> tuple[Request, ...]:
    """A waiver that expired or was outdated while it waited is no longer asked for."""
    over = {waiver.number for waiver in evaluator.waivers if waiver.state != "requested"}
    return tuple(request for request in undecided_requests(evaluator.entries) if request.number not in over)


def without_evidence(program: Program, entries: Sequence[Entry] = ()) -> ProgramEvaluation:
    """A program with no evidence: as its file alone shows it, or with these decisions."""
    verdicts = {
        each.id: Verdict(state="missing", summary="No evidence was read", restated=True)
        for each in program.criteria
    }
    gates, builds = judge_gates(program, verdicts, entries), BuildHistory.of(program)
    time_left = ledger_time_left(program, entries, gates)
    return ProgramEvaluation(
        verdicts, gates, builds, time_left=time_left, committed_phase=_committed_phase(entries)
    )
