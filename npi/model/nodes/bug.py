"""A blocking bug as a node. It ends on its `fix_by`, and its criterion waits for it."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import ClassVar, NamedTuple

from pydantic import Field

from npi.model.bugs.bug import MAX_BUG_NODES, BlockingBug
from npi.model.dates import date_of
from npi.model.formatting import format_date, truncated_list
from npi.model.nodes.node import Node, Page, PhaseGraph, links_from
from npi.model.plan.calendar import Calendar
from npi.model.plan.duration import ZERO, Duration
from npi.model.plan.graph_ids import bug_node
from npi.model.plan.links import Link
from npi.model.plan.worktime import WorkTime, wall_minutes, wall_time
from npi.model.program.criteria import Verdict


class BugNode(Node):
    """`CriterionNode` adds these, since only a criterion waits for a bug."""

    id_prefix = "bug:"
    reserves_prefix = False
    label_prefix = "Bug: "
    slip_words: ClassVar = {"bug": ("bug opened or its fix slipped", "bug closed or its fix came in")}

    bug_id: str = Field(exclude=True)
    fix_by: date | None = Field(None, exclude=True)

    @property
    def page(self) -> Page:
        return Page("bugs-and-risks", {"bug": self.bug_id})

    @property
    def overdue_text(self) -> str:
        return f"The fix of {self.bug_id} is overdue"

    @property
    def overdue_remedy(self) -> str:
        return "close it in the tracker, or give it a new date"

    @property
    def slip_cause(self) -> str:
        return "bug"

    @property
    def causes_waiting(self) -> bool:
        return True


class AwaitedBugs(NamedTuple):
    """The nodes of the bugs that one criterion waits for."""

    nodes: Sequence[BugNode] = ()
    links: tuple[Link, ...] = ()
    counts_from: Sequence[tuple[str, date]] = ()
    unestimated: Sequence[tuple[str, str]] = ()

    @property
    def dated(self) -> bool:
        return bool(self.counts_from)


def add_bugs(verdict: Verdict, graph: PhaseGraph) -> AwaitedBugs:
    """A bug that several criteria wait for has one node, in the first of their phases."""
    if graph.state.exited or not verdict.needs_rework or not (bugs := verdict.bugs or verdict.fixes):
        return AwaitedBugs()
    program, taken = graph.state.program, frozenset(graph.tasks.bug_ids)
    plan = program.calendar.model_dump_json(), date_of(program.start), program.minutes_per_day
    awaited = _awaited(bugs, verdict.bugs_allowed, bool(verdict.fixes), graph.state.phase.id, taken, *plan)
    new = [node for node in awaited.nodes if node.id not in graph.open]
    graph.nodes += new
    graph.open.update(node.id for node in new)
    graph.counts_from.update(awaited.counts_from)
    graph.unestimated.update(awaited.unestimated)
    return awaited


def dating_bugs(verdict: Verdict) -> list[BlockingBug]:
    """The bugs whose fix dates take the place of its rework, restated or not."""
    awaited = verdict.fixes or _needed(verdict.bugs, verdict.bugs_allowed)
    return [bug for bug in awaited if bug.fix_by]


@lru_cache(maxsize=64)  # the same objects let an edit of the plan patch the last schedule
def _awaited(
    bugs: tuple[BlockingBug, ...],
    allowed: int,
    as_fixes: bool,
    phase_id: str,
    taken: frozenset[str],
    calendar_json: str,
    start: date,
    minutes_per_day: int,
) -> AwaitedBugs:
    worktime = WorkTime(Calendar.model_validate_json(calendar_json), start)

    @cache
    def length(since: date, fix_by: date) -> Duration:
        """A fix that is due on a day off ends with the next working day."""
        last = wall_time(worktime.after_work(wall_minutes(fix_by), 1)).date()
        minutes = worktime.work_between(wall_minutes(since), wall_minutes(last + timedelta(days=1)))
        return Duration.of_minutes(max(0, int(minutes)), minutes_per_day)

    needed = [bug for bug in bugs if bug.fix_by] if as_fixes else _needed(bugs, allowed)
    nodes, counts_from, open_ended = [], [], []
    for bug in sorted(needed, key=_lateness)[-MAX_BUG_NODES:]:
        name, estimate = bug_node(bug.id), ZERO
        while name in taken:  # plans from before there were bugs may have a task of that id
            name += " (bug)"
        if bug.fix_by:
            counts_from.append((name, since := max(start, min(bug.dated, bug.fix_by))))
            estimate = length(since, max(since, bug.fix_by))
        if bug.passed or not bug.fix_by:
            open_ended.append((name, bug))
        title = f"{bug.id} {bug.title}".strip()
        fields = {
            "phase": phase_id,
            "axis": bug.axis or None,
            "owner": bug.owner or None,
            "bug_id": bug.id,
            "fix_by": bug.fix_by,
        }
        nodes.append(BugNode.unchecked(id=name, name=title, estimate=estimate, **fields))
    reasons = {passed: _reason([b for _, b in open_ended if b.passed == passed]) for passed in (True, False)}
    why = "it fixes the failure" if as_fixes else "the criterion counts this bug"
    links = links_from((node.id for node in nodes), why)
    return AwaitedBugs(nodes, links, counts_from, [(name, reasons[bug.passed]) for name, bug in open_ended])


def _needed(bugs: Sequence[BlockingBug], allowed: int) -> list[BlockingBug]:
    """Where some may stay open, it does not wait for those that end last."""
    placed = sorted((bug for bug in bugs if not bug.unplaced), key=_lateness)
    return [*(bug for bug in bugs if bug.unplaced), *placed[: max(0, len(placed) - allowed)]]


def _lateness(bug: BlockingBug) -> tuple[bool, date]:
    return bug.passed or not bug.fix_by, bug.fix_by or date.max


def _reason(bugs: Sequence[BlockingBug]) -> str:
    """One sentence for all that have no date, or all whose date has passed."""
    names, passed = truncated_list([bug.id for bug in bugs]), bugs and bugs[0].fix_by
    if len(bugs) > 1:
        return f"The bugs {names} {'are past their fix dates' if passed else 'have no fix date'}"
    return f"The bug {names} {f'was due on {format_date(passed)}' if passed else 'has no fix date'}"
