"""Finding the approvals that no longer stand.

A failure counts even if a later pass hides it, so a criterion is judged again at each moment at which it
could have turned failed. The ledger is complete up to a horizon, and only the time since is searched.
"""

import math
from collections.abc import Container, Iterator, Sequence
from datetime import datetime, timedelta
from typing import TypeVar

from npi.gating.signoff.approvals import (
    build_changed,
    changed_terms,
    criteria_before,
    distinct_clauses,
    present_terms,
)
from npi.gating.verdicts.evaluator import Evaluator
from npi.model.formatting import format_date
from npi.model.ledger.events import Approved, Entry, Reopened, WentStale, events_of
from npi.model.ledger.watermark import INSTANT
from npi.model.plan.duration import as_timedelta
from npi.model.program.criteria import Criterion

REPLAY_BUDGET = 200_000
"""Divided by a criterion's number of nodes: at how many moments one search judges it."""
MIN_REPLAYS = 100
_MIN_NODES = 100
"""Judging fewer nodes than this is no quicker."""

LiveApproval = tuple[Entry, Approved]
_Item = TypeVar("_Item")


def live_approvals(entries: Sequence[Entry]) -> list[LiveApproval]:
    """Those that the ledger still holds good, at gates that have not exited."""
    live: dict[tuple[str, str], LiveApproval] = {}
    exited: set[str] = set()
    for entry in entries:
        event = entry.event
        if event.kind == "approved":
            live[event.phase, event.group] = entry, event
        elif event.kind == "went_stale" or event.kind == "vetoed":
            live.pop((event.phase, event.group), None)
        elif event.kind == "exited":
            exited.add(event.phase)
        elif event.kind == "reopened":
            exited.discard(event.phase)
    return [pair for (phase, _), pair in live.items() if phase not in exited]


def newly_stale(
    evaluator: Evaluator,
    horizon: datetime | None,
    approvals: Sequence[LiveApproval],
    judged: Container[str] | None = None,
) -> Iterator[WentStale]:
    """`horizon` is the moment up to which all that went stale is known.

    With `judged`, only those criteria can have failed since.
    """
    failures = _Failures(evaluator, horizon, judged)
    for entry, approval in approvals:
        if reasons := list(_reasons(evaluator, failures, entry, approval)):
            yield WentStale(phase=approval.phase, group=approval.group, reason="; ".join(reasons))


def _reasons(evaluator: Evaluator, failures: "_Failures", entry: Entry, approval: Approved) -> Iterator[str]:
    program = evaluator.program
    asked = (
        group.id
        for phase in program.phases
        if phase.id == approval.phase
        for group in program.groups_asked(phase)
    )
    if approval.group not in asked:
        yield "its sign-off was no longer asked for"
        return
    if any(
        event.phase == approval.phase for _, event in events_of(evaluator.entries[entry.number :], Reopened)
    ):
        yield "the gate was reopened"
        return
    criteria = criteria_before(program, approval.phase, approval.group)
    changed = changed_terms(approval.seen, {each.id: present_terms(evaluator, each) for each in criteria})
    for criterion in (each for each in criteria if each.id not in changed):
        if interim_build := _interim_build(evaluator, criterion, entry.time, approval):
            changed[criterion.id] = interim_build
    yield from distinct_clauses(changed.values())
    yield from filter(None, (failures.since(entry.time, each) for each in criteria if each.id not in changed))


def _interim_build(
    evaluator: Evaluator, criterion: Criterion, approved: datetime, approval: Approved
) -> str | None:
    """A build that came and went, even one that a revision has dated back to before the approval."""
    moments = (
        approved,
        *(since for since, _ in evaluator.builds.changes if approved < since <= evaluator.moment),
    )
    builds = (evaluator.builds.at(since, criterion.depends_on) for since in moments)
    other = next((build for build in builds if build != approval.seen[criterion.id].build), None)
    return None if other is None else build_changed(approval.seen[criterion.id].build, other)


class _Failures:
    """One search of the time since the horizon, shared by all approvals."""

    def __init__(self, evaluator: Evaluator, horizon: datetime | None, judged: Container[str] | None) -> None:
        self.evaluator, self.horizon, self.judged = evaluator, horizon, judged
        self._turns: dict[tuple[str, datetime], list[datetime]] = {}

    def since(self, approved: datetime, criterion: Criterion) -> str | None:
        """The first failure after that moment which outlasted the criterion's grace."""
        if self.judged is not None and criterion.id not in self.judged:
            return None
        grace = grace_of(criterion)
        unsearched = self.horizon - grace if self.horizon else approved - INSTANT
        earliest, latest = max(approved, unsearched), self.evaluator.moment - grace
        turns = self._turning_points(criterion, earliest)
        starts = {*turns, *([approved] if unsearched < approved else [])}
        # A failure may be older than the search, or come with time alone.
        starts |= {earliest, latest} if grace else {latest}
        for start in sorted(start for start in starts if earliest <= start <= latest):
            if summary := self._lasting_failure(criterion, start, start + grace, turns):
                local = start.astimezone(self.evaluator.program.zone)
                lasted = " beyond its grace period" if grace else ""
                when = f"{format_date(local)} {local:%H:%M}"
                return f'the criterion "{criterion.id}" failed{lasted} ({when}: {summary})'
        return None

    def _expiries(self, criterion: Criterion) -> list[datetime]:
        return [each.terms.expires for each in self.evaluator.waivers if each.terms.criterion == criterion.id]

    def _turning_points(self, criterion: Criterion, since: datetime) -> list[datetime]:
        """The moments after `since` at which the verdict may have got worse."""
        if (criterion.id, since) not in self._turns:
            evaluator = self.evaluator
            results = criterion.rule.harmful_results(evaluator.inputs(criterion), criterion, since)
            moments = (*self._expiries(criterion), *(ran for ran, _ in results))
            turns = sorted({each for each in moments if since < each <= evaluator.moment})
            self._turns[criterion.id, since] = thinned(turns, replay_budget(evaluator, criterion))
        return self._turns[criterion.id, since]

    def _lasting_failure(
        self, criterion: Criterion, start: datetime, end: datetime, turns: list[datetime]
    ) -> str | None:
        """Its summary, if it had failed at `start` and did not clear by `end`."""
        if not self.evaluator.fails(criterion, start):
            return None
        # Once cleared, it stays so until the next turning point. So look just before each of them.
        moments = (end, *(turn - INSTANT for turn in turns if start < turn <= end))
        cleared = any(self.evaluator.verdict(criterion, moment).satisfied for moment in moments)
        return None if cleared else self.evaluator.verdict(criterion, start).summary


def grace_of(criterion: Criterion) -> timedelta:
    return as_timedelta(criterion.grace) if criterion.grace else timedelta()


def replay_budget(evaluator: Evaluator, criterion: Criterion) -> int:
    return max(MIN_REPLAYS, REPLAY_BUDGET // max(len(evaluator.roster(criterion)), _MIN_NODES))


def thinned(items: list[_Item], most: int) -> list[_Item]:
    """Evenly, so that a huge backfill cannot make one search take minutes."""
    return items[:: max(1, math.ceil(len(items) / most))]
