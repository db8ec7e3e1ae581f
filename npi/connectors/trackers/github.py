"""The issues of one GitHub repository, open and closed."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, Literal
from urllib.parse import quote

from pydantic import BaseModel

from npi.connectors.pull import failure
from npi.connectors.trackers.client import UNCHANGED, TrackerClient, open_tracker
from npi.connectors.trackers.issues import TrackerList, described, distinct, with_closed
from npi.model.base import name_key
from npi.model.bugs.bug import Bug
from npi.model.program.program import Program
from npi.model.program.sources import GitHubSource

_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_PAGE_SIZE = 100


class _Named(BaseModel):
    name: str = ""


class _User(BaseModel):
    login: str


class _Milestone(BaseModel):
    due_on: datetime | None


class _FieldValue(BaseModel):
    issue_field_name: str = ""
    value: str | int | float | None
    single_select_option: _Named | None = None


class _Issue(BaseModel):
    number: int
    repository_url: str
    title: str
    state: Literal["open", "closed"]
    labels: list[_Named | str]
    assignee: _User | None = None
    milestone: _Milestone | None = None
    pull_request: Any = None
    issue_field_values: list[_FieldValue] | None = None


def fetch_github_bugs(source: GitHubSource, program: Program, known: Sequence[Bug]) -> TrackerList:
    with open_tracker("github", source.url, _HEADERS) as client:

        def look_up(tracker_id: str) -> Bug | None:
            reply = client.get(f"repos/{quote(tracker_id.replace('#', '/issues/'))}")
            return None if reply.is_gone else _bug(source, program, client.read(_Issue, reply))

        issues = (each for each in _issues(client, source) if each.pull_request is None)
        if not (
            found := [_bug(source, program, each) for each in distinct(issues, lambda each: each.number)]
        ):
            # A mistyped or renamed label looks the same, and must not read as no open bugs.
            message = f"No issue of {source.repository} matches, open or closed"
            raise failure("no-issues", message, "Check the source's labels and issue_type.")
        return with_closed(found, known, program, look_up)


def _issues(client: TrackerClient, source: GitHubSource) -> Iterator[_Issue]:
    # Oldest first, so that a new issue shifts no page.
    query = {"state": "all", "sort": "created", "direction": "asc", "per_page": str(_PAGE_SIZE)}
    filters = {"labels": ",".join(source.labels), "type": source.issue_type}
    query |= {name: value for name, value in filters.items() if value}
    reply, seen = client.get(f"repos/{source.repository}/issues", query), set()
    while True:
        yield from client.read(list[_Issue], reply)
        if "next" not in reply.response.links:
            return
        if (address := client.linked(reply, reply.response.links["next"]["url"])) in seen:
            raise failure("paging", "The tracker gave the same page twice", UNCHANGED)
        seen.add(address)
        reply = client.get(address)


def _bug(source: GitHubSource, program: Program, issue: _Issue) -> Bug:
    """A transferred issue is in another repository than the source's."""
    repository = "/".join(issue.repository_url.split("/")[-2:])
    due = issue.milestone.due_on if issue.milestone else None
    bug = Bug(
        id=f"{repository.rpartition('/')[2]}#{issue.number}",
        title=issue.title,
        status=issue.state,
        owner=issue.assignee.login if issue.assignee else "",
        fix_by=due.date() if due else None,
        url=f"{source.site}/{quote(repository)}/issues/{issue.number}",
        tracker_id=f"{repository}#{issue.number}",
        done=issue.state == "closed",
    )
    labels = [each if isinstance(each, str) else each.name for each in issue.labels]
    by_labels = source.severity.lower() == "labels"
    return described(bug, program, labels, None if by_labels else _field_values(issue, source.severity))


def _field_values(issue: _Issue, name: str) -> tuple[str, ...]:
    return tuple(
        each.single_select_option.name if each.single_select_option else str(each.value)
        for each in issue.issue_field_values or ()
        if name_key(each.issue_field_name) == name_key(name) and each.value is not None
    )
