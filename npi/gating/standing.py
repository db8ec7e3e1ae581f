"""Every verdict and gate of a program at one moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from npi.gating.gates import Gate, judge_gates
from npi.gating.verdicts import Case, judge_criterion
from npi.model.acts import Entry, Revised
from npi.model.builds import BuildHistory
from npi.model.criteria import Verdict
from npi.model.evidence import Evidence
from npi.model.program import Program


@dataclass(frozen=True)
class Standing:
    verdicts: Mapping[str, Verdict]
    gates: tuple[Gate, ...]
    builds: BuildHistory

    def gate(self, phase_id: str) -> Gate:
        return next(gate for gate in self.gates if gate.phase.id == phase_id)

    @property
    def next_gate(self) -> Gate | None:
        return next((gate for gate in self.gates if gate.state != "exited"), None)


def judge_program(
    program: Program, entries: Sequence[Entry], evidence: Evidence, moment: datetime
) -> Standing:
    loaded = [(entry.time, entry.act.build) for entry in entries if isinstance(entry.act, Revised)]
    case = Case(program, evidence, BuildHistory.of(program, loaded), moment)
    verdicts = {criterion.id: judge_criterion(case, criterion) for criterion in program.criteria}
    return Standing(verdicts, judge_gates(program, verdicts, entries), case.builds)


def unjudged(program: Program) -> Standing:
    """A program as its file alone shows it: no evidence and no decisions."""
    verdicts = {
        each.id: Verdict(state="missing", summary="No evidence was read") for each in program.criteria
    }
    return Standing(verdicts, judge_gates(program, verdicts, ()), BuildHistory.of(program))
