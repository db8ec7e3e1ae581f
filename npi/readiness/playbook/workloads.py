"""Every product group runs a workload in DVT and has time to review, and each build soon runs one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from npi.model.evidence.results import Result
from npi.model.formatting import format_age, pluralize
from npi.model.program.builds import BEGINNING, Build, BuildHistory, build_text
from npi.readiness.playbook.findings import Audit, Finding, Practice, Work

_WORKLOADS = Practice(
    "dvt-workloads",
    "Every product group has a DVT workload",
    "Give that group a criterion or a task in DVT.",
)
_REVIEW = Practice(
    "review-time",
    "Every product group has time to review",
    "State the group's review time, such as 5d: until then the forecast takes its sign-off as instant.",
)
_NO_GROUPS = "The program names no product group."

PROMPT = timedelta(hours=24)
_MAX_SKIPPED = 200
"""How many results of other builds are skipped while searching for a new build's first."""

_PRACTICE = Practice(
    "first-workload",
    "Each build runs a workload within a day",
    "Have a workload ready to run before the build arrives.",
)

FirstResult = Callable[[datetime], Result | None]
"""The first workload result at or after a moment."""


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
        f"{pluralize(len(lacking), 'group has', 'groups have')} no workload in DVT.",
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


@dataclass(frozen=True)
class Arrival:
    build: Build
    """The components that changed."""
    arrived: datetime
    first: Result | None
    waited: timedelta
    """Until `first`; with none, until the build was replaced or until now."""
    replaced: bool

    @property
    def hours(self) -> float | None:
        return self.waited / timedelta(hours=1) if self.first else None


def build_arrivals(builds: BuildHistory, now: datetime, first_result: FirstResult) -> tuple[Arrival, ...]:
    """Oldest first. The build that a program begins with has no known arrival."""
    changes = list({since: build for since, build in builds.changes if since <= now}.items())
    arrivals = []
    for step, ((_, before), (since, whole)) in enumerate(pairwise(changes)):
        new = {name: version for name, version in whole.items() if before.get(name) != version}
        if new and since > BEGINNING:
            afterwards = changes[step + 2 :]
            replaced = next((when for when, later in afterwards if not new.items() <= later.items()), None)
            first = _first_of(builds, new, since, replaced or now, first_result)
            until = first.time if first and first.time else replaced or now
            arrivals.append(Arrival(new, since, first, until - since, replaced is not None))
    return tuple(arrivals)


def _first_of(
    builds: BuildHistory, build: Build, since: datetime, until: datetime, first_result: FirstResult
) -> Result | None:
    for _ in range(_MAX_SKIPPED):
        result = first_result(since)
        if result is None or result.time is None or result.time > until:
            break
        if builds.belongs(result.build, result.time, build):
            return result
        since = result.time + timedelta.resolution
    return None


def first_workloads(arrivals: Sequence[Arrival] | None) -> Audit:
    if arrivals is None:
        return _PRACTICE.not_checked("No evidence was read.", "Load the program, and audit it by its id.")
    if not arrivals:
        return _PRACTICE.not_checked(
            "No dated build has arrived.", "State the day on which each build arrives."
        )
    slow = [each for each in arrivals if each.waited > PROMPT]
    ran = [each.waited for each in arrivals if each.first]
    if not slow and not ran:
        return _PRACTICE.not_checked("No build has been here for a day, and none has a workload result yet.")
    return _PRACTICE.judged(
        map(_finding, slow),
        f"{len(slow):,} of {pluralize(len(arrivals), 'build')} went over a day without a workload result.",
        f"The longest wait for a first workload result was {format_age(max(ran, default=PROMPT))}.",
    )


def _finding(arrival: Arrival) -> Finding:
    name, waited = build_text(arrival.build), format_age(arrival.waited)
    if arrival.first:
        return Finding(name, f"{name} had its first workload result after {waited}")
    if arrival.replaced:
        return Finding(name, f"{name} was replaced after {waited} with no workload result")
    return Finding(name, f"{name} has no workload result after {waited}")
