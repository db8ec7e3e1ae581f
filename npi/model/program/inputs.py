"""All that verdicts depend on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from npi.model.bugs.history import NO_BUGS, BugHistory
from npi.model.evidence.queries import Evidence
from npi.model.fleet import NO_UNITS, Fleet, UnitsTable
from npi.model.program.builds import BuildHistory
from npi.model.program.criteria import Attestation
from npi.model.program.program import Program


@dataclass(frozen=True)
class EvaluationInput:
    program: Program
    evidence: Evidence
    builds: BuildHistory
    moment: datetime
    """Results, attestations and builds after this are not seen."""
    attestations: Sequence[Attestation] = ()
    brief: bool = False
    """A met verdict need not count the failures before it, which takes reading its whole history."""
    excluded_series: frozenset[int] = field(default=frozenset(), kw_only=True)
    """To see what the verdict would be without them."""
    units: UnitsTable = NO_UNITS
    bugs: BugHistory = NO_BUGS

    @property
    def fleet(self) -> Fleet:
        return self.units.at(self.moment)

    def __post_init__(self) -> None:
        # Ages are elapsed time, and arithmetic in a zone with summer time is not.
        object.__setattr__(self, "moment", self.moment.astimezone(UTC))
