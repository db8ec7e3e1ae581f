"""A Jira project's bugs."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote, urlencode

from npi.connectors.pull import key_of
from npi.connectors.trackers.issues import TrackerList, described, with_closed
from npi.connectors.trackers.jira import Issue, open_jira
from npi.model.bugs.bug import Bug
from npi.model.diagnostics import Diagnostic
from npi.model.program.program import Program
from npi.model.program.sources import JiraSource

_FIELDS = ("summary", "status", "labels", "assignee", "duedate", "fixVersions")
_DONE = {"new": False, "indeterminate": False, "done": True}


def fetch_jira_bugs(source: JiraSource, program: Program, known: Sequence[Bug]) -> TrackerList:
    with open_jira(source) as jira:
        project, issue_type = jira.project_ids()
        severity = source.severity.lower()
        if severity not in ("priority", "labels"):
            severity = jira.field_id(source.severity)
        fields = list(dict.fromkeys((*_FIELDS, severity)))

        def look_up(issue_id: str) -> Bug | None:
            issue = jira.issue(issue_id, fields)
            return _bug(source, program, issue, severity) if issue else None

        found = [_bug(source, program, issue, severity) for issue in jira.search(fields)]
        listed = with_closed(found, known, program, look_up)
    nothing = [] if found else [Diagnostic("no-results", "The jql matches nothing", severity="warning")]
    form = {form_key(source): urlencode({"pid": project, "issuetype": issue_type})}
    return TrackerList(listed.bugs, [*listed.notes, *nothing], form)


def form_key(source: JiraSource) -> str:
    """Of the cursor that holds the ids which Jira's form for a new issue needs."""
    return key_of("form", source.url, source.project, source.wanted_type)


def _bug(source: JiraSource, program: Program, issue: Issue, severity: str) -> Bug:
    fields, person, versions = issue.fields, issue.fields.assignee, issue.fields.versions or ()
    releases = [each.day for each in versions if each.day and not each.released]
    bug = Bug(
        id=issue.key,
        title=fields.summary,
        status=fields.status.name,
        owner=(person.name or person.email or person.display_name or "") if person else "",
        fix_by=fields.duedate or min(releases, default=None),
        fixed_in=", ".join(each.name for each in versions),
        url=f"{source.site or source.url}/browse/{quote(issue.key, safe='')}",
        tracker_id=issue.id,
        done=_DONE.get(fields.status.category.key),
    )
    severities = None if severity == "labels" else _texts((fields.model_extra or {}).get(severity))
    return described(bug, program, fields.labels or (), severities)


def _texts(value: Any) -> list[str]:
    """A priority has a `name`, and an option of a list a `value`."""
    if isinstance(value, list):
        return [text for each in value for text in _texts(each)]
    if isinstance(value, dict):
        return _texts(value.get("name") or value.get("value"))
    return [] if value is None else [f"{value:g}" if isinstance(value, float) else str(value)]
