"""A program's playbook audits."""

from dataclasses import dataclass
from datetime import date

from npi.formats.parsed_plan import ParsedPlan
from npi.model.ledger.watermark import Watermark
from npi.model.program.program import Program
from npi.readiness.playbook.audits import audit_playbook
from npi.readiness.playbook.findings import Audit
from npi.readiness.playbook.workloads import Arrival, build_arrivals
from npi.services.evidence.overview import first_workload_result
from npi.services.imports.file_schedules import assess_file
from npi.services.state.context import Context
from npi.services.state.snapshots import ProgramSnapshot, load_snapshot
from npi.services.state.transaction import read_program


@dataclass(frozen=True)
class Playbook:
    program: Program
    audits: tuple[Audit, ...]
    arrivals: tuple[Arrival, ...] = ()


def playbook(context: Context, program_id: str, as_of: date | Watermark | None = None) -> Playbook:
    return playbook_of(context, load_snapshot(context, program_id, as_of))


def playbook_of(context: Context, known: ProgramSnapshot) -> Playbook:
    assessment = known.assessment
    with read_program(context, assessment.program.id, known.watermark) as tx:
        arrivals = build_arrivals(
            assessment.evaluation.builds, tx.moment, lambda since: first_workload_result(tx, since)
        )
    return Playbook(assessment.program, audit_playbook(assessment, arrivals), arrivals)


def file_playbook(parsed: ParsedPlan, as_of: date | None = None) -> Playbook:
    return Playbook(parsed.program, audit_playbook(assess_file(parsed, as_of)))
