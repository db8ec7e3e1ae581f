"""How many bugs of some severities may be open."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from npi.gating.bugs.scope import BugScope, as_blocking, next_phase
from npi.model.bugs.bug import BlockingBug
from npi.model.bugs.history import BugChange, BugHistory, BugList
from npi.model.bugs.words import WrittenSeverities
from npi.model.formatting import format_date, pluralize, truncated_list
from npi.model.plan.duration import as_timedelta
from npi.model.program.criteria import Criterion, Verdict, too_many
from npi.model.program.faults import Fault
from npi.model.program.inputs import EvaluationInput
from npi.model.program.program import Program
from npi.model.program.quantities import Span
from npi.model.program.rules import Rule
from npi.model.program.sources import bug_sources

_MAX_NAMED = 10
_NO_LIST = {"unexplained": True, "lapses": None, "faults": (Fault(test="the list of bugs", how="silent"),)}


class OpenBugs(Rule):
    """At most so many bugs of these severities are open, of those that are due by the criterion's gate."""

    kind: Literal["open_bugs"]
    severity: Annotated[WrittenSeverities, Field(min_length=1)] = ("P0", "P1")
    at_most: NonNegativeInt = 0
    max_age: Span | None = None
    """Of the last import or sync, and of each tracker's."""

    def scope(self, program: Program, criterion: Criterion, bugs: BugHistory, moment: datetime) -> BugScope:
        return BugScope(program, criterion, self.severity, next_phase(program, bugs, moment))

    def harmful_results(
        self, inputs: EvaluationInput, criterion: Criterion, since: datetime
    ) -> set[tuple[datetime, int]]:
        scope = self.scope(inputs.program, criterion, inputs.bugs, inputs.moment)
        changes = inputs.bugs.changes(inputs.moment, since)
        return {(each.time, 0) for each in changes if any(map(scope.counts, each.bugs))}

    def verdict(self, inputs: EvaluationInput, criterion: Criterion) -> Verdict:
        program, listed = inputs.program, inputs.bugs.at(inputs.moment)
        if not listed.origins:
            return Verdict(state="missing", summary="No list of bugs has been imported", unexplained=True)
        bugs, summary = self._found(inputs, criterion, listed)
        summary += "" if listed.bugs else "; the list is empty"
        fails, deciding = too_many(bugs, self.at_most), _oldest_deciding(inputs, listed)
        checked = inputs.bugs.checked(deciding)
        lapses = checked + as_timedelta(self.max_age) if self.max_age else None
        verdict = Verdict(
            state="failed" if fails else "met",
            summary="; ".join([summary, *self._old_files(inputs, listed, deciding)]),
            unexplained=fails,
            bugs_allowed=self.at_most,
            value=len(bugs),
            newest=deciding.time,
            lapses=None if fails else lapses,
        ).model_copy(update={"bugs": bugs})
        if unread := [each.id for each in bug_sources(program.sources) if each.id not in listed.origins]:
            state, summary = (
                "failed" if fails else "missing",
                f"Never synced ({truncated_list(unread)}): {summary}",
            )
            return verdict.model_copy(update={"state": state, "summary": summary, **_NO_LIST})
        if lapses is None or lapses >= inputs.moment:
            return verdict
        day = format_date(checked.astimezone(program.zone))
        changes = {
            "summary": f"Too old ({deciding.origin}, {day}): {summary}",
            "unresolved_failure": fails,
        }
        return verdict.model_copy(update={"state": "stale", **changes, **_NO_LIST})

    def _found(
        self, inputs: EvaluationInput, criterion: Criterion, listed: BugList
    ) -> tuple[tuple[BlockingBug, ...], str]:
        """Kept with the list, so that an edit of the plan does not read every bug again."""
        program = inputs.program
        scope = self.scope(program, criterion, inputs.bugs, inputs.moment)
        today = inputs.moment.astimezone(program.zone).date()
        version, key = (scope.key, self, today, program.axes), ("counted", criterion.id, self.severity)
        if (kept := listed.cache.get(key)) is None or kept[0] != version:
            counted = list(filter(scope.holds, listed.open(scope.placing)))
            bugs = tuple(sorted(as_blocking(program, counted, today), key=lambda bug: bug.severity))
            vanished = [bug.id for bug in counted if bug.vanished]
            kept = listed.cache[key] = version, bugs, "; ".join(self._clauses(bugs, vanished))
        return kept[1], kept[2]

    def _clauses(self, bugs: Sequence[BlockingBug], vanished: Sequence[str]) -> Iterator[str]:
        kind, placed = " or ".join(sorted(set(self.severity))), [bug.id for bug in bugs if not bug.unplaced]
        allowed = f", and {self.at_most:,} may be" if self.at_most else ""
        if placed:
            count = pluralize(len(placed), f"{kind} bug is", f"{kind} bugs are")
            yield f"{count} open{allowed} ({truncated_list(placed, _MAX_NAMED)})"
        elif not bugs:
            yield f"No {kind} bug is open"
        unplaced = defaultdict(list)
        for bug in (each for each in bugs if each.unplaced):
            unplaced[bug.unplaced].append(bug.id)
        if unplaced:
            named = [f"{truncated_list(ids, 3)} with {what}" for what, ids in unplaced.items()]
            yield f"{pluralize(len(bugs) - len(placed), 'bug')} cannot be placed ({truncated_list(named)})"
        if vanished:
            yield f"vanished from the list, and not closed: {truncated_list(vanished)}"

    def _old_files(self, inputs: EvaluationInput, listed: BugList, deciding: BugChange) -> Iterator[str]:
        if self.max_age and len(listed.origins) > 1:
            if (in_use := listed.cache.get("origins in use")) is None:
                in_use = listed.cache["origins in use"] = {bug.origin for bug in listed.bugs.values()}
            limit = inputs.moment - as_timedelta(self.max_age)
            others = (
                each for each in listed.origins.values() if each.origin in in_use and each is not deciding
            )
            if old := [each.origin for each in others if inputs.bugs.checked(each) < limit]:
                yield f"not imported lately: {truncated_list(old, 3)}"


def live_trackers(program: Program, listed: BugList) -> dict[str, BugChange]:
    """The origins that are still sources of the program."""
    sources = {source.id for source in program.sources}
    return {name: each for name, each in listed.origins.items() if each.tracker and name in sources}


def _oldest_deciding(inputs: EvaluationInput, listed: BugList) -> BugChange:
    """A fresh file must not hide a tracker that has stopped answering."""
    if trackers := live_trackers(inputs.program, listed):
        return min(trackers.values(), key=inputs.bugs.checked)
    return max(listed.origins.values(), key=inputs.bugs.checked)
