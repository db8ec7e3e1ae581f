"""What one person is being waited for."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal

from npi.gating.gates.evaluation import ProgramEvaluation
from npi.gating.gates.gates import Gate, unfinished_through
from npi.gating.ledger_text import describe
from npi.gating.signoff.approvals import criteria_before
from npi.gating.signoff.delegations import groups_decided_by
from npi.gating.signoff.requests import Request, confirmable_guards, confirmers
from npi.gating.signoff.signoffs import SignOff
from npi.model.formatting import format_date, pluralize
from npi.model.program.program import Phase, Program


@dataclass(frozen=True)
class Todo:
    kind: Literal["sign_off", "veto", "request", "condition", "exit", "overdue"]
    text: str
    phase: str | None = None
    group: str | None = None
    number: int | None = None
    """The ledger entry to confirm, reject or close."""
    node: str | None = None
    """The task or node that is overdue."""


@dataclass(frozen=True)
class Inbox:
    """The decisions that a program is waiting for from one person."""

    program: Program
    evaluation: ProgramEvaluation
    today: date
    person: str
    administrator: bool = False

    def todos(self) -> Iterator[Todo]:
        planned = self.program.tasks or self.program.criteria
        for gate in (each for each in self.evaluation.gates if each.state != "exited"):
            mine = self.groups(gate.phase.id)
            for signoff in (each for each in gate.signoffs if each.group.id in mine):
                yield from self._decision(gate, signoff)
            if gate.state == "ready" and planned and self.person in self.program.tpms:
                yield self._exit(gate.phase)
        for request in filter(self._may_confirm, self.evaluation.requests):
            group = getattr(request.event, "group", None)
            yield Todo("request", describe(request.entry, self.program), None, group, request.number)
        yield from self._conditions()

    def _exit(self, phase: Phase) -> Todo:
        """A gate with no criteria is ready before its work has begun."""
        text = f"{phase.name} is ready: record its exit."
        if left := len(unfinished_through(self.program, phase)):
            text += f" That would carry over {pluralize(left, 'unfinished task')}."
        return Todo("exit", text, phase.id)

    def _decision(self, gate: Gate, signoff: SignOff) -> Iterator[Todo]:
        phase, group = gate.phase, signoff.group
        verdicts = [
            self.evaluation.verdicts[each.id] for each in criteria_before(self.program, phase.id, group.id)
        ]
        # With no criteria of its own to go by, a group is asked only once nothing else blocks the gate.
        judged = bool(verdicts) or gate.state == "awaiting_signoff"
        if signoff.state == "vetoed":
            text = f"{group.title} has an open veto on {phase.name}: {signoff.reason}"
            yield Todo("veto", text, phase.id, group.id)
        elif signoff.state != "approved" and judged and all(verdict.satisfied for verdict in verdicts):
            again = f" again, since {signoff.reason}" if signoff.state == "stale" else ""
            text = f"{phase.name} awaits sign-off by {group.title}{again}."
            yield Todo("sign_off", text, phase.id, group.id)

    def _may_confirm(self, request: Request) -> bool:
        guards = confirmable_guards(self.program, request, self.person, self.administrator)
        return bool(guards) or self.person in confirmers(self.program, request)

    def _conditions(self) -> Iterator[Todo]:
        for condition in (each for each in self.evaluation.conditions if not each.closed):
            terms = condition.terms
            if self.person == terms.owner or terms.group in self.groups(terms.phase):
                late = "overdue since" if terms.due < self.today else "due"
                text = f"A condition is open: {terms.text} ({terms.owner}, {late} {format_date(terms.due)})."
                yield Todo("condition", text, terms.phase, terms.group, condition.number)

    def groups(self, phase_id: str) -> list[str]:
        return groups_decided_by(self.program, self.evaluation.delegations, self.person, phase_id, self.today)
