"""The progress of a Jira project's issues, as a task's fields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from npi.connectors.trackers.jira import Issue, Status, open_jira
from npi.model.plan.duration import Duration
from npi.model.program.program import Program
from npi.model.program.sources import JiraSource

_FIELDS = ("status", "created", "resolutiondate", "timeestimate", "timeoriginalestimate")


@dataclass(frozen=True)
class Progress:
    id: str
    key: str
    done: bool
    start: date | None = None
    finish: date | None = None
    remaining: Duration | None = None
    whole_history: bool = True
    """A search gives only part of a long history, and then the start may have been earlier."""


def fetch_progress(source: JiraSource, program: Program) -> list[Progress]:
    with open_jira(source) as jira:
        jira.project_ids()
        categories = {each.id: each.category.key for each in jira.get(list[Status], "status")}
        issues = jira.search(_FIELDS, changelog=True)
    return [_progress(issue, categories, program) for issue in issues]


def _progress(issue: Issue, categories: Mapping[str, str], program: Program) -> Progress:
    fields, category = issue.fields, issue.fields.status.category.key
    if category not in ("indeterminate", "done"):
        return Progress(issue.id, issue.key, done=False)
    histories = issue.changelog.histories
    moves = sorted(
        (history.created, categories.get(change.old or "", ""), categories.get(change.to or "", ""))
        for history in histories
        for change in history.items
        if change.field == "status"
    )
    whole, starts = issue.changelog.total <= len(histories), [when for when, _, to in moves if to != "new"]
    created_started = whole and (not starts or moves[0][1] == "indeterminate")
    start = _day([fields.created] if created_started else starts, program)
    if category == "done":
        # The resolution's date comes second, since a workflow need not set it, or clear it on reopening.
        finishes = [when for when, old, to in reversed(moves) if to == "done" != old]
        finish = _day([*finishes, fields.resolutiondate, fields.created], program)
        start = start and finish and min(start, finish)
        return Progress(issue.id, issue.key, True, start, finish, None, whole)
    # Jira repeats the estimate here until work is logged, and gives 0 once more is logged than that.
    seconds = 0 if fields.timeestimate == fields.timeoriginalestimate else fields.timeestimate or 0
    left = Duration.of_minutes(seconds // 60, program.minutes_per_day) if seconds >= 60 else None
    return Progress(issue.id, issue.key, False, start, None, left, whole)


def _day(moments: Sequence[datetime | None], program: Program) -> date | None:
    """Of the first that is known."""
    return next((each.astimezone(program.zone).date() for each in moments if each), None)
