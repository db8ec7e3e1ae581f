"""A program's playbook audits."""

from dataclasses import dataclass
from datetime import date

from npi.formats.reading import Reading
from npi.model.program import Program
from npi.readiness.playbook.arrivals import Arrival, build_arrivals
from npi.readiness.playbook.audits import audit_playbook
from npi.readiness.playbook.findings import Audit
from npi.services.context import Context
from npi.services.evidence.overview import first_workload_result
from npi.services.file_assessments import assess_file
from npi.services.records import Marks, viewing
from npi.services.status import Status, status


@dataclass(frozen=True)
class Playbook:
    program: Program
    audits: tuple[Audit, ...]
    arrivals: tuple[Arrival, ...] = ()


def playbook(context: Context, program_id: str, as_of: date | Marks | None = None) -> Playbook:
    return playbook_of(context, status(context, program_id, as_of))


def playbook_of(context: Context, known: Status) -> Playbook:
    assessment = known.assessment
    with viewing(context, assessment.program.id, known.marks) as records:
        arrivals = build_arrivals(
            assessment.standing.builds, records.moment, lambda since: first_workload_result(records, since)
        )
    return Playbook(assessment.program, audit_playbook(assessment, arrivals), arrivals)


def file_playbook(reading: Reading, as_of: date | None = None) -> Playbook:
    return Playbook(reading.program, audit_playbook(assess_file(reading, as_of)))
