"""Issues as JSON, from GitHub, Jira, Azure DevOps or Bugzilla, turned into a table."""

import re
from typing import Any

from npi.formats.evidence.json_text import parse_json
from npi.formats.input_file import InputFile
from npi.formats.tabular.grid import ListedRows
from npi.formats.tabular.table import Table, is_workbook

_LISTS = ("issues", "bugs", "value", "items", "nodes")
_NAMES = ("login", "name", "uniqueName", "displayName", "title", "value")
_GITHUB_URL = re.compile(r"https?://[^/]+/([^/]+/[^/]+)/issues/(\d+)")
_MAX_KEYS = 500


def json_table(source: InputFile) -> Table | None:
    """None unless the file is JSON. A line is an issue's position in the list."""
    if is_workbook(source) or not re.match(r'\s*(\[\s*[{\]]|\{\s*")', source.head):
        return None
    issues = [_flattened(each) for each in _issues(source) if "pull_request" not in each]
    header = list(dict.fromkeys(key for each in issues for key in each))[:_MAX_KEYS]
    cells = [[each.get(key, "") for key in header] for each in issues]
    return Table(
        ListedRows(list(enumerate(cells, start=1))), header or ["id", "severity", "status"], 0, 1, ()
    )


def _issues(source: InputFile) -> list[dict[str, Any]]:
    try:
        document = parse_json(source.text())
    except ValueError as error:
        raise source.error("unreadable", str(error), "Export it again, as one JSON list.") from None
    if isinstance(document, dict):
        listed = next((document[key] for key in _LISTS if key in document), None)
        total = document.get("total")
        more = isinstance(total, int) and isinstance(listed, list) and total > len(listed)
        if more or document.get("nextPageToken"):
            raise source.error("partial", "It is only one page of a search", "Export the whole list.")
        document = listed
    if not (isinstance(document, list) and all(isinstance(each, dict) for each in document)):
        raise source.error("no-bugs", "It is not a list of issues", "Export the bugs again.")
    return document


def _flattened(issue: dict[str, Any]) -> dict[str, str]:
    """Azure DevOps writes `System.State`. Beside a key or a number, `id` is the tracker's own."""
    nested = issue["fields"] if isinstance(issue.get("fields"), dict) else {}
    given = {key.rpartition(".")[2]: value for key, value in nested.items() if key != "System.Id"} | issue
    given.pop("fields", None)
    if name := next((key for key in ("key", "number", "identifier") if key in given), None):
        given |= {"issue key": given.pop(name), "tracker id": given.pop("id", "")}
    if "html_url" in given or nested:
        given["url"] = given.pop("html_url", "")  # `url` is then the API's
    if name == "number":  # as a GitHub source knows it
        place = _GITHUB_URL.fullmatch(str(given.get("url")))
        given["tracker id"] = f"{place[1]}#{place[2]}" if place else ""
    if isinstance(status := given.get("status"), dict) and isinstance(status.get("statusCategory"), dict):
        given["status category"] = status["statusCategory"].get("key")
    if isinstance(milestone := given.get("milestone"), dict):
        given["due on"] = milestone.get("dueOn") or milestone.get("due_on")
    if isinstance(assignees := given.get("assignees"), list):
        given["assignees"] = assignees[:1]
    return {key: _text(value) for key, value in given.items()}


def _text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(_text(each) for each in value if not isinstance(each, list))
    if isinstance(value, dict):
        return next((str(value[key]) for key in _NAMES if value.get(key)), "")
    return "" if value is None else str(value)
