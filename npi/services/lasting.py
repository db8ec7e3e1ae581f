"""The verdicts that time alone does not change, which therefore need no judging each minute."""

from dataclasses import dataclass
from datetime import datetime

from npi.gating.counting.scope import reach
from npi.gating.judge import Judge
from npi.model.criteria import Criterion, Verdict
from npi.model.rules import Attested
from npi.services.records import Records
from npi.store.heads import any_result_after


@dataclass(frozen=True)
class Lasting:
    moment: datetime
    grounds: object
    verdicts: dict[str, Verdict]
    """Before waivers."""

    @classmethod
    def of(cls, records: Records) -> "Lasting":
        """Once the records have been judged."""
        judge, moment = records.judge(), records.moment
        coming = any_result_after(records.session, records.program_id, moment)
        criteria = () if coming else filter(_ageless, judge.program.criteria)
        return cls(moment, _grounds(records, judge), {c.id: judge.rulings[c.id, moment] for c in criteria})

    def spare(self, records: Records) -> None:
        """Hands them to later records, if those would come to the same."""
        judge, moment = records.judge(), records.moment
        if moment >= self.moment and _grounds(records, judge) == self.grounds:
            judge.rulings.update(((name, moment), verdict) for name, verdict in self.verdicts.items())


def _ageless(criterion: Criterion) -> bool:
    return not isinstance(criterion.rule, Attested) and reach(criterion.rule) is None


def _grounds(records: Records, judge: Judge) -> object:
    """All that an ageless verdict rests on. The tasks are no part of it."""
    evidence, program = records.evidence, judge.program
    return (
        program.model_copy(update={"tasks": ()}),
        (evidence.mark, evidence.withdrawn),
        [judge.case(criterion).builds for criterion in filter(_ageless, program.criteria)],
        [since <= judge.moment for since, _ in judge.builds.changes],
    )
