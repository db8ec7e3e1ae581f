"""Searching one Jira project: by page token in Cloud (REST v3), and by offset in Data Center (REST v2)."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from npi.connectors.pull import failure
from npi.connectors.trackers.client import UNCHANGED, Query, TrackerClient, open_tracker
from npi.connectors.trackers.issues import distinct
from npi.model.base import name_key
from npi.model.diagnostics import suggest
from npi.model.program.sources import JiraSource

_PAGE_SIZE = 100
_JQL_PART = re.compile(r"""(?is)"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\\.|\border\s+by\b|[()"']""")
_Shape = TypeVar("_Shape")


class Named(BaseModel):
    id: str
    name: str


class _Category(BaseModel):
    key: str


class Status(Named):
    category: _Category = Field(alias="statusCategory")


class User(BaseModel):
    account: str | None = Field(None, alias="accountId")
    name: str | None = None
    email: str | None = Field(None, alias="emailAddress")
    display_name: str | None = Field(None, alias="displayName")


class Version(BaseModel):
    name: str
    released: bool = False
    day: date | None = Field(None, alias="releaseDate")


class Fields(BaseModel):
    """The severity's field is among the extra ones."""

    model_config = ConfigDict(extra="allow")

    status: Status
    summary: str = ""
    labels: list[str] | None = None
    assignee: User | None = None
    duedate: date | None = None
    versions: list[Version] | None = Field(None, alias="fixVersions")
    created: AwareDatetime | None = None
    resolutiondate: AwareDatetime | None = None
    timeestimate: int | None = None
    timeoriginalestimate: int | None = None


class _Change(BaseModel):
    field: str
    old: str | None = Field(None, alias="from")
    to: str | None = None


class _History(BaseModel):
    created: AwareDatetime
    items: list[_Change]


class Changelog(BaseModel):
    histories: list[_History] = []
    total: int = 0


class Issue(BaseModel):
    id: str = Field(pattern=r"^[0-9]{1,20}$")
    key: str
    fields: Fields
    changelog: Changelog = Changelog()


class _Project(Named):
    issue_types: list[Named] = Field([], alias="issueTypes")


class _Warning(BaseModel):
    message: str = ""


class _CloudPage(BaseModel):
    issues: list[Issue]
    token: str | None = Field(None, alias="nextPageToken")
    is_last: bool | None = Field(None, alias="isLast")
    warnings: list[_Warning] | None = None


class _DataCenterPage(BaseModel):
    issues: list[Issue]
    start: int = Field(alias="startAt")
    total: int
    warnings: list[str] | None = Field(None, alias="warningMessages")


class Jira:
    def __init__(self, client: TrackerClient, source: JiraSource) -> None:
        self._client, self._source = client, source
        self._is_cloud = source.kind == "jira_cloud"
        self._root = f"rest/api/{3 if self._is_cloud else 2}"

    def get(self, shape: type[_Shape], path: str, query: Query | None = None) -> _Shape:
        return self._client.read(shape, self._client.get(f"{self._root}/{path}", query))

    def check_token(self) -> None:
        """A search with a dead token can answer 200, with only what anyone may see."""
        remedy = "The operator gives a server its token in NPI_JIRA_URLS."
        if not self._client.has_token:
            raise failure("no-token", "Jira needs a token", remedy)
        user = self.get(User, "myself")
        if (user.account or user.name or "anonymous") in ("anonymous", "unknown"):
            raise failure("tracker-error", "Jira does not accept the token", remedy)

    def project_ids(self) -> tuple[str, str | None]:
        """Those of the project and of the source's issue type. It fails if the token cannot see them."""
        project, wanted = self.get(_Project, f"project/{self._source.project}"), self._source.wanted_type
        if wanted is None:
            return project.id, None
        return project.id, _id_of(wanted, project.issue_types, f"{self._source.project} has no issue type")

    def field_id(self, name: str) -> str:
        return _id_of(name, self.get(list[Named], "field"), "Jira has no field")

    def issue(self, issue_id: str, fields: Sequence[str]) -> Issue | None:
        reply = self._client.get(
            f"{self._root}/issue/{quote(issue_id, safe='')}", {"fields": ",".join(fields)}
        )
        return None if reply.is_gone else self._client.read(Issue, reply)

    def search(self, fields: Sequence[str], changelog: bool = False) -> list[Issue]:
        query: dict[str, Any] = {"fields": list(fields), "maxResults": _PAGE_SIZE}
        query |= {"jql": jql_of(self._source)} | ({"expand": "changelog"} if changelog else {})
        found = distinct(self._issues(query), lambda issue: issue.id)
        if not (found or self._has_any_issue()):
            # This is also how a token that has lost its rights looks.
            message = f"The token sees no {self._source.wanted_type or 'issue'} in {self._source.project}"
            raise failure("no-issues", message, "Check its rights, and the source's labels and issue_type.")
        return found

    def _has_any_issue(self) -> bool:
        """Without the source's own `jql`, which may rightly match nothing."""
        jql = jql_of(self._source.model_copy(update={"jql": None}))
        return any(self._issues({"jql": jql, "fields": ["status"], "maxResults": 1}))

    def _issues(self, query: Query) -> Iterator[Issue]:
        return self._by_token(query) if self._is_cloud else self._by_offset(query)

    def _by_token(self, query: Query) -> Iterator[Issue]:
        seen: set[str] = set()
        while True:
            page = self.get(_CloudPage, "search/jql", query)
            self._refuse_warnings([each.message for each in page.warnings or ()])
            yield from page.issues
            if not page.token and page.is_last is not False:
                return
            if not page.token or page.token in seen:
                raise failure("paging", "Jira gave no new token for its next page", UNCHANGED)
            seen.add(page.token)
            query = {**query, "nextPageToken": page.token}

    def _by_offset(self, query: Query) -> Iterator[Issue]:
        start = total = 0
        while True:
            page = self.get(_DataCenterPage, "search", {**query, "startAt": start})
            self._refuse_warnings(page.warnings or [])
            if page.start != start or (not page.issues and start < page.total):
                raise failure("paging", f"Jira did not give its issues from number {start + 1:,}", UNCHANGED)
            yield from page.issues
            # An issue that leaves the list moves the later ones back, onto pages that were already read.
            lost, total = total - page.total, page.total
            start = max(0, start - lost) if lost > 0 else start + len(page.issues)
            if lost <= 0 and start >= total:
                return

    def _refuse_warnings(self, warnings: Sequence[str]) -> None:
        if warnings:
            message = f"Jira warns that its answer may be incomplete: {' '.join(warnings)}"
            raise self._client.failure("tracker-error", message, "Mend the source's jql.")


@contextmanager
def open_jira(source: JiraSource) -> Iterator[Jira]:
    """The token is checked again at the end, since it may have expired half-way."""
    with open_tracker("jira", source.url, {"Accept": "application/json"}) as client:
        jira = Jira(client, source)
        jira.check_token()
        yield jira
        jira.check_token()


def jql_of(source: JiraSource) -> str:
    """Oldest first, so that a new issue shifts no page."""
    terms = [("project", source.project), ("issuetype", source.wanted_type)]
    terms += (("labels", label) for label in source.labels)
    clauses = [f"{field} = {_quoted(value)}" for field, value in terms if value]
    if condition := _condition(source.jql or ""):
        clauses.append(f"({condition})")
    return f"{' AND '.join(clauses)} ORDER BY created ASC, key ASC"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _condition(jql: str) -> str:
    """Without the ORDER BY that a pasted search ends in. It must not close the brackets put around it."""
    depth, end = 0, len(jql)
    for part in _JQL_PART.finditer(jql):
        if part[0][0] in "oO":
            end = part.start()
            break
        depth += {"(": 1, ")": -1}.get(part[0], 0)
        if depth < 0 or part[0] in ("'", '"'):
            depth = -1
            break
    if depth:
        raise failure("bad-jql", "The source's jql has a bracket or quote with no partner", "Mend it.")
    return jql[:end].strip()


def _id_of(wanted: str, known: Sequence[Named], lacking: str) -> str:
    ids = [each.id for each in known if each.id == wanted]
    ids = ids or [each.id for each in known if name_key(each.name) == name_key(wanted)]
    if not ids:
        raise failure("not-found", f'{lacking} "{wanted}"', suggest(wanted, [each.name for each in known]))
    if len(ids) > 1:
        raise failure("ambiguous", f'Jira has {len(ids)} named "{wanted}"', f"Write one of {', '.join(ids)}.")
    return ids[0]
