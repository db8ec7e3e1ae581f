"""Every audit of the playbook, on one assessment."""

from collections.abc import Sequence

from npi.readiness.assessment import Assessment
from npi.readiness.playbook.clean_pvt import clean_pvt
from npi.readiness.playbook.findings import Audit, Work
from npi.readiness.playbook.left_shift import left_shift
from npi.readiness.playbook.tapeouts import decoupled_tapeouts, early_performance
from npi.readiness.playbook.workloads import Arrival, dvt_workloads, first_workloads, review_time

_OF_THE_PLAN = (clean_pvt, left_shift, decoupled_tapeouts, early_performance, dvt_workloads, review_time)


def audit_playbook(assessment: Assessment, arrivals: Sequence[Arrival] | None = None) -> tuple[Audit, ...]:
    """`arrivals` is None where there is no evidence to read."""
    work = Work(assessment)
    return (*(audit(work) for audit in _OF_THE_PLAN), first_workloads(arrivals))
