"""Jira Cloud, Jira Data Center and GitHub on loopback. Each holds the same simple issues."""

import json
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlencode, urlsplit

TOKEN = "s3cret-t0ken"
STATUSES = {"To Do": "new", "Selected": "new", "In Progress": "indeterminate", "Shipped": "done"}
CREATED = "2027-02-20T09:00:00.000+0000"


@dataclass
class Issue:
    number: int
    severity: str | None = "P1"
    status: str = "To Do"
    title: str = "Link flaps"
    due: str | None = None
    labels: tuple = ()
    owner: str | None = None
    listed: bool = True
    """Whether the source's query finds it."""
    moved: bool = False
    moves: tuple = ()
    """Jira's history: the time and the new status."""
    more: dict = field(default_factory=dict)


class StandIn:
    page_size = 2
    authorization = f"Bearer {TOKEN}"
    secret = TOKEN

    def __init__(self, kind):
        self.kind, self.issues, self.url = kind, {}, ""
        self.requests, self.exchanges = [], []
        self.alive = True
        self.trouble = lambda path, query: None
        """May give another reply: status, headers and body."""
        self.alter = lambda body: body

    def add(self, *issues):
        self.issues |= {each.number: each for each in issues}

    def __call__(self, request):
        url = urlsplit(request.path)
        query = {name: ",".join(values) for name, values in parse_qs(url.query).items()}
        self.requests.append((url.path, query))
        if not (reply := self.trouble(url.path, query)):
            signed_in = self.alive and request.headers["Authorization"] == self.authorization
            reply = self.answer(url.path, query, signed_in)
            self.exchanges.append((request.path, reply[0], reply[2]))
        status, headers, body = reply
        return status, headers, body if isinstance(body, bytes) else json.dumps(body).encode()

    def page(self, start, most):
        """Shorter than was asked for, as real pages may be."""
        listed = [each for each in self.issues.values() if each.listed]
        return listed[start : start + min(most, self.page_size)], len(listed)

    def is_later_page(self, query):
        return bool({"nextPageToken", "page"} & query.keys()) or query.get("startAt", "0") != "0"


class Jira(StandIn):
    setting = "NPI_JIRA_URLS"

    def __init__(self, kind):
        super().__init__(kind)
        self.is_cloud = kind == "jira_cloud"
        self.fields = {"customfield_10040": "Severity", "priority": "Priority"}
        self.only_open = False
        """As if the source's jql left out what is done."""
        if self.is_cloud:
            self.secret = f"npi@example.com:{TOKEN}"
            self.authorization = f"Basic {b64encode(self.secret.encode()).decode()}"

    @property
    def source(self):
        return {"kind": self.kind, "url": self.url, "project": "PLAT"}

    def name(self, number):
        return f"PLAT-{number}"

    def answer(self, path, query, signed_in):
        path = path.removeprefix(f"/rest/api/{3 if self.is_cloud else 2}/")
        if path == ("search/jql" if self.is_cloud else "search"):
            return 200, {}, self.alter(self._search(query, signed_in))
        if path == "myself":
            return (200, {}, self._user("npi")) if signed_in else (401, {}, {})
        if path == "field":
            return 200, {}, [{"id": key, "name": name} for key, name in self.fields.items()]
        if path == "status":
            return 200, {}, [_status(name) for name in STATUSES]
        if path == "project/PLAT":
            types = [{"id": "10004", "name": "Bug"}, {"id": "10005", "name": 'Si "errata" \\'}]
            return 200, {}, {"id": "10200", "key": "PLAT", "name": "Platform", "issueTypes": types}
        if path.startswith("issue/") and signed_in and (issue := self.issues.get(int(path[6:]) - 9000)):
            return 200, {}, self._issue(issue, query)
        return 404, {}, {"errorMessages": ["It does not exist, or you may not see it."]}

    def _search(self, query, signed_in):
        """To a dead token it answers as to anyone: 200, and nothing."""
        start = int(query.get("startAt") or query.get("nextPageToken", "t0")[1:])
        found, total = self.page(start, int(query["maxResults"])) if signed_in else ([], 0)
        if "(" in query["jql"] and self.only_open:
            found = [each for each in found if each.status != "Shipped"]
            total = len(found)
        issues, end = [self._issue(each, query) for each in found], start + len(found)
        if not self.is_cloud:
            return {"issues": issues, "startAt": start, "maxResults": self.page_size, "total": total}
        return {"issues": issues, "isLast": end >= total} | (
            {"nextPageToken": f"t{end}"} if end < total else {}
        )

    def _issue(self, issue, query):
        fields = {
            "summary": issue.title,
            "status": _status(issue.status),
            "priority": issue.severity and {"id": "2", "name": issue.severity},
            "labels": list(issue.labels),
            "assignee": issue.owner and self._user(issue.owner),
            "duedate": issue.due,
            "fixVersions": [],
            "created": CREATED,
        } | issue.more
        key = f"FW-{issue.number + 70}" if issue.moved else self.name(issue.number)
        asked = {name: fields.get(name) for name in query["fields"].split(",")}
        found = {"id": str(9000 + issue.number), "key": key, "fields": asked}
        return found | ({"changelog": _changelog(issue.moves)} if query.get("expand") == "changelog" else {})

    def _user(self, name):
        own = {"accountId": "5b10a", "emailAddress": name} if self.is_cloud else {"name": name}
        return own | {"displayName": name.title()}


def _status(name):
    return {"id": str(list(STATUSES).index(name)), "name": name, "statusCategory": {"key": STATUSES[name]}}


def _changelog(moves):
    histories, old = [], "To Do"
    for time, new in moves:
        change = {"field": "status", "from": _status(old)["id"], "to": _status(new)["id"]}
        histories.insert(0, {"created": f"{time}:00.000+0000", "items": [{"field": "labels"}, change]})
        old = new
    return {"startAt": 0, "total": len(histories), "histories": histories}


class GitHub(StandIn):
    setting = "NPI_GITHUB_URLS"
    LIST = "/repos/example/firmware/issues"

    @property
    def source(self):
        return {"kind": "github", "url": self.url, "repository": "example/firmware", "labels": "bug"}

    def name(self, number):
        return f"firmware#{number}"

    def answer(self, path, query, signed_in):
        if not signed_in:
            return 404, {}, {"message": "Not Found"}
        if path == self.LIST:
            return self._list(query)
        repository, number = path.split("/")[3], int(path.rpartition("/")[2])
        issue = self.issues.get(number if repository == "firmware" else number - 70)
        if issue is None:
            return 410, {}, {"message": "This issue was deleted"}
        if issue.moved and repository == "firmware":
            address = f"{self.url}/repos/example/drivers/issues/{number + 70}"
            return 301, {"Location": address}, {"message": "Moved Permanently", "url": address}
        return 200, {}, self._issue(issue, repository, number)

    def _list(self, query):
        page = int(query.get("page", 1))
        found, total = self.page((page - 1) * self.page_size, int(query["per_page"]))
        wanted = [each for each in found if query.get("state") == "all" or each.status != "Shipped"]
        link = f'<{self.url}{self.LIST}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        headers = {"Link": link} if page * self.page_size < total else {}
        return 200, headers, self.alter([self._issue(each, "firmware", each.number) for each in wanted])

    def _issue(self, issue, repository, number):
        labels = ("bug", *([issue.severity] if issue.severity else []), *issue.labels)
        return {
            **self._common("labels", "comments", "events", "html"),
            "repository_url": f"{self.url}/repos/example/{repository}",
            **{"number": number, "title": issue.title, "locked": False, "comments": 0, "user": None},
            **dict.fromkeys(("created_at", "updated_at"), "2027-02-20T09:00:00Z"),
            "state": "closed" if issue.status == "Shipped" else "open",
            "closed_at": None,
            "labels": [{"name": each} for each in labels],
            "assignee": issue.owner and self._user(issue.owner),
            "milestone": issue.due and self._milestone(issue.due),
        } | issue.more

    def _common(self, *links):
        return {"id": 1, "node_id": "N", "url": self.url} | {f"{name}_url": self.url for name in links}

    def _user(self, login):
        links = "avatar events followers following gists html organizations received_events repos starred"
        own = {"login": login, "gravatar_id": "", "site_admin": False, "type": "User"}
        return self._common(*links.split(), "subscriptions") | own

    def _milestone(self, due):
        own = {"number": 1, "title": "DVT", "state": "open", "open_issues": 1, "closed_issues": 0}
        times = dict.fromkeys(("created_at", "updated_at", "due_on"), f"{due}T08:00:00Z")
        return (
            self._common("html", "labels")
            | own
            | times
            | dict.fromkeys(("creator", "description", "closed_at"))
        )
