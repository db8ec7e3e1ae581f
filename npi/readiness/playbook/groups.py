"""Every product group runs a workload in DVT, and has time to review."""

from npi.model.formatting import pluralize
from npi.readiness.playbook.findings import Audit, Finding, Practice, Work

_WORKLOADS = Practice(
    "dvt-workloads",
    "Every product group has a DVT workload",
    "Add a DVT criterion or task with that `group`.",
)
_REVIEW = Practice(
    "review-time",
    "Every product group has time to review",
    "State the group's `review`, such as 5d: until then the forecast takes its sign-off as instant.",
)
_NO_GROUPS = "The program names no product group."


def dvt_workloads(work: Work) -> Audit:
    program = work.assessment.program
    if not program.product_groups:
        return _WORKLOADS.not_checked(_NO_GROUPS)
    if not work.phases("dvt"):
        return _WORKLOADS.not_checked("The program has no DVT phase.")
    served = {task.group for task in work.tasks if work.is_in("dvt", task)}
    served |= {criterion.group for criterion in program.criteria if work.is_in("dvt", criterion)}
    lacking = [group for group in program.product_groups if group.id not in served]
    return _WORKLOADS.judged(
        (Finding(group.id, f"{group.title} has no workload in DVT") for group in lacking),
        f"DVT has no workload of {pluralize(len(lacking), 'group')}.",
        "Every group has a workload in DVT.",
    )


def review_time(work: Work) -> Audit:
    groups = work.assessment.program.product_groups
    if not groups:
        return _REVIEW.not_checked(_NO_GROUPS)
    if not any(gate.phase.signoff and gate.state != "exited" for gate in work.gates):
        return _REVIEW.not_checked("No open phase asks for sign-off.")
    lacking = [group for group in groups if not (group.review and group.review.amount)]
    return _REVIEW.judged(
        (Finding(group.id, f"{group.title} has no review time") for group in lacking),
        f"The plan gives {pluralize(len(lacking), 'group')} no time to review.",
        "Every group has time to review.",
    )
