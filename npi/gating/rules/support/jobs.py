"""Job records: results whose `value` is how long they ran, and whose `time` is their end."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from math import fsum

import numpy as np
from propcache.api import cached_property

from npi.gating.rules.base import WindowRule
from npi.gating.rules.support.findings import Finding, Rating
from npi.gating.rules.support.observed_time import covered
from npi.gating.selection.scope import EvidenceScope
from npi.model.base import Id
from npi.model.evidence.columns import Columns, time_of
from npi.model.evidence.results import Subject
from npi.model.evidence.series_index import Array, SeriesKeys
from npi.model.program.criteria import Criterion


class JobRule(WindowRule):
    """Judges job records: results whose `value` is how long they ran, and whose `time` is their end."""

    check: Id = "slurm job"

    roster_only = True

    @property
    def subjects(self) -> tuple[Subject, ...]:
        return (Subject("check", self.check),)

    def counts_roster(self, criterion: Criterion) -> bool:
        return False


@dataclass(frozen=True)
class Jobs:
    """Attempts, oldest first. Each array has one item for each, and `jobs[mask]` keeps some."""

    scope: EvidenceScope
    runs: Columns
    start: Array
    """Of the part of its run that is within the window, and on the present build."""

    @classmethod
    def of(cls, rule: JobRule, scope: EvidenceScope) -> "Jobs":
        """An attempt that two tools reported counts once, at its worse outcome."""
        jobs = cls(scope, *scope.check(rule.check).runs())
        # An older npi stored these, which are no attempts.
        never_ran = jobs.in_state(["DEADLINE"]) & (jobs.seconds == 0)
        if (left_out := jobs.in_state(["RESIZING", "REVOKED"]) | never_ran).any():
            jobs = jobs[~left_out]
        rows, job, time = jobs.repeated(), jobs.runs.job, jobs.runs.time
        if not ((np.diff(job[rows]) == 0) & (np.diff(time[rows]) == 0)).any():
            return jobs
        columns = job[rows], time[rows], scope.host_lists(jobs.runs).first(jobs.runs.series[rows])
        order = np.lexsort(columns)
        same = np.all([np.diff(each[order]) == 0 for each in columns], axis=0)
        kept = np.ones(len(jobs), bool)
        kept[rows[order][1:][same]] = False
        return jobs[kept]

    def __len__(self) -> int:
        return len(self.runs)

    def __getitem__(self, mask: Array) -> "Jobs":
        return replace(self, runs=self.runs[mask], start=self.start[mask])

    @property
    def newest(self) -> datetime:
        return time_of(self.runs.time[-1])

    @cached_property
    def passed(self) -> Array:
        return self.runs.has(["pass"])

    @cached_property
    def failed(self) -> Array:
        return self.runs.has(["warn", "fail"])

    @cached_property
    def skipped(self) -> Array:
        return self.runs.has(["skipped"])

    @cached_property
    def seconds(self) -> Array:
        return self.runs.seconds()

    @cached_property
    def nodes(self) -> Array:
        return self.scope.hosts(self.runs).counts(self.runs.series)

    def in_state(self, states: Iterable[str]) -> Array:
        """The empty state stands for the jobs that have none."""
        wanted = {state.upper() for state in states}
        return np.array([name in wanted for name in self._states.names], bool)[self._state_codes]

    def state_counts(self) -> dict[str, int]:
        counts = zip(self._states.names, np.bincount(self._state_codes).tolist(), strict=False)
        return {state: number for state, number in counts if state and number}

    def repeated(self) -> Array:
        """The rows whose job has several, by job and then by time."""
        job = self.runs.job
        ids = np.sort(job[job != 0])
        rows = np.flatnonzero(np.isin(job, ids[1:][np.diff(ids) == 0]))
        return rows[job[rows].argsort(kind="stable")]

    def busy_seconds(self) -> float:
        """Summed over the nodes. Jobs that share a node count once for the time that they overlap."""
        start, end = self.runs.starts(), self.runs.time
        return fsum(
            covered(start[rows], end[rows]) if node else fsum(self.seconds[rows].tolist())
            for node, rows in self.scope.rows_by_node(self.runs).items()
        )

    def causes(self, mask: Array) -> list[tuple[str, str]]:
        """The nodes of those jobs, as `Finding.causes`."""
        return [(node, "") for node in self.scope.rows_by_node(self.runs[mask])] if mask.any() else []

    def nothing_finished(self) -> Finding | None:
        """Errors and cancellations alone show nothing, however long they ran."""
        if self.seconds[self.passed | self.failed].any():
            return None
        return Finding(
            whole=Rating("unknown", self.newest, "No job that passed or failed says how long it ran")
        )

    def took_part(self) -> dict[str, Rating]:
        """A pass for each node. Of the last jobs on each host list that names it, the oldest dates it."""
        runs, hosts, limits = self.runs, self.scope.hosts(self.runs), np.iinfo(np.int64)
        lists = runs.index.keys("node", lambda series: [series.node]).first(runs.series)
        last, times = np.full(len(runs.index), limits.min), np.full(len(hosts.names), limits.max)
        np.maximum.at(last, lists, runs.time)
        runs = runs[runs.time == last[lists]]
        rows, codes = hosts.pairs(runs.series)
        np.minimum.at(times, codes, runs.time.take(rows))
        found = zip(hosts.names, times.tolist(), strict=True)
        return {host: Rating("pass", time_of(time)) for host, time in found if time != limits.max}

    @cached_property
    def _states(self) -> SeriesKeys[str]:
        return self.runs.index.keys("state", lambda series: [series.labels.get("state", "").upper()])

    @cached_property
    def _state_codes(self) -> Array:
        return self._states.first(self.runs.series)
