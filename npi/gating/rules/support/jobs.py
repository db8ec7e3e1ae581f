"""The attempts of jobs, for the rules that judge them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from npi.gating.rules.base import WindowRule
from npi.gating.rules.support.findings import Finding, Outcome, Rating, on_hosts
from npi.gating.rules.support.grades import outcome_of
from npi.gating.rules.support.observed_time import Interval, interval_of, seconds_of
from npi.gating.selection.scope import EvidenceScope
from npi.model.base import Id
from npi.model.evidence.results import Record, Series, Subject
from npi.model.program.criteria import Criterion

_WORST_FIRST = ("fail", "warn", "error", None, "skipped", "pass")


class JobRule(WindowRule):
    """Judges job records: results whose `value` is how long they ran, and whose `time` is their end."""

    check: Id = "slurm job"

    roster_only = True

    @property
    def subjects(self) -> tuple[Subject, ...]:
        return (Subject("check", self.check),)

    def counts_roster(self, criterion: Criterion) -> bool:
        return False


class Job(NamedTuple):
    record: Record
    id: str | None
    state: str
    outcome: Outcome
    seconds: float
    nodes: int
    interval: Interval
    """The part of its run that is within the window, and on the present build."""

    @property
    def series(self) -> Series:
        return self.record.series

    @property
    def skipped(self) -> bool:
        return self.record.status == "skipped"


def jobs_of(rule: JobRule, scope: EvidenceScope) -> list[Job]:
    """Oldest first. An attempt that two tools reported counts once, at its worse outcome."""
    attempts: dict[object, Job] = {}
    for record, since in sorted(scope.check(rule.check).bounded(), key=lambda pair: _order(pair[0])):
        series, job, hosts = record.series, record.job, scope.roster.hosts(record.series.node)
        attempts.setdefault(
            (job, record.time, hosts) if job else len(attempts),
            Job(
                record,
                job,
                series.labels.get("state", "").upper(),
                outcome_of(record.status, series),
                seconds_of(record),
                len(hosts) or 1,
                interval_of(record, since),
            ),
        )
    return list(attempts.values())


def nothing_finished(jobs: Sequence[Job]) -> Finding | None:
    """Errors and cancellations alone show nothing, however long they ran."""
    if any(job.seconds and job.outcome != "unknown" for job in jobs):
        return None
    return Finding(
        whole=Rating("unknown", jobs[-1].record.time, "No job that passed or failed says how long it ran")
    )


def took_part(jobs: Iterable[Job], scope: EvidenceScope) -> dict[str, Rating]:
    last = {job.series.node: job.record.time for job in jobs}
    return on_hosts(((node, Rating("pass", time)) for node, time in last.items()), scope.roster)


def _order(record: Record) -> tuple[object, ...]:
    return record.time, _WORST_FIRST.index(record.status), record.series.id, record.value or 0, record.details
