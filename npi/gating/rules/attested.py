"""A named person's statement, with a link to the proof."""

from datetime import datetime
from typing import Literal

from npi.model.base import Ids
from npi.model.formatting import format_date, truncated_list
from npi.model.plan.duration import as_timedelta
from npi.model.program.criteria import Criterion, Verdict
from npi.model.program.inputs import EvaluationInput
from npi.model.program.program import Program
from npi.model.program.quantities import Span
from npi.model.program.rules import Rule


class Attested(Rule):
    """A named person says that it holds, and links to the proof."""

    kind: Literal["attested"]
    by: Ids = ()
    """Who may attest. By default its group's signers, or else its owner, its axis's owners and the TPMs."""
    statement: str = ""
    max_age: Span | None = None

    @property
    def people(self) -> tuple[str, ...]:
        return self.by

    def has_evidence(self, inputs: EvaluationInput) -> bool:
        return any(each.time <= inputs.moment for each in inputs.attestations)

    def harmful_results(
        self, inputs: EvaluationInput, criterion: Criterion, since: datetime
    ) -> set[tuple[datetime, int]]:
        denials = (each for each in inputs.attestations if each.criterion == criterion.id and not each.holds)
        return {(each.time, 0) for each in denials if since < each.time <= inputs.moment}

    def attesters(self, program: Program, criterion: Criterion) -> tuple[str, ...]:
        """Who may attest it."""
        if self.by:
            return self.by
        if criterion.group:
            return program.group(criterion.group).signers
        owners = program.axis(criterion.axis).owners if criterion.axis else ()
        return tuple(dict.fromkeys(filter(None, (criterion.owner, *owners, *program.tpms))))

    def verdict(self, inputs: EvaluationInput, criterion: Criterion) -> Verdict:
        """Roles are checked when an attestation is recorded, so only `by` is checked here."""
        given = [
            each
            for each in inputs.attestations
            if each.criterion == criterion.id
            and each.time <= inputs.moment
            and (not self.by or each.by in self.by)
        ]
        if not given:
            people = self.attesters(inputs.program, criterion)
            summary = f"Not yet attested by {truncated_list(people)}" if people else "Not yet attested"
            return Verdict(state="missing", summary=summary, unexplained=True)
        newest = max(reversed(given), key=lambda each: each.time)
        said = f"{newest.by} attested on {format_date(newest.time.astimezone(inputs.program.zone))}"
        summary = f"{said}{'' if newest.holds else ' that it does not hold'} ({newest.link})"
        same_build = inputs.builds.belongs(
            None, newest.time, inputs.builds.at(inputs.moment, criterion.depends_on)
        )
        lapses = newest.time + as_timedelta(self.max_age) if self.max_age else None
        if not same_build or (lapses and lapses < inputs.moment):
            return Verdict(
                state="stale",
                summary=f"{'Too old' if same_build else 'From another build'}: {summary}",
                unexplained=True,
                newest=newest.time,
                unresolved_failure=same_build and not newest.holds,
            )
        if not newest.holds:
            return Verdict(state="failed", summary=summary, unexplained=True, newest=newest.time)
        return Verdict(state="met", summary=summary, newest=newest.time, lapses=lapses)
