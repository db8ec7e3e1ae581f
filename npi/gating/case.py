"""All that verdicts depend on."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from npi.model.builds import BuildHistory
from npi.model.criteria import Attestation
from npi.model.evidence import Evidence
from npi.model.program import Program


@dataclass(frozen=True)
class Case:
    program: Program
    evidence: Evidence
    builds: BuildHistory
    moment: datetime
    """Results, attestations and builds after this are not seen."""
    attestations: Sequence[Attestation] = ()
