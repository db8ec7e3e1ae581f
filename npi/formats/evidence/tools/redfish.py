"""The entries of a Redfish log service, such as a BMC's SEL."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import AliasChoices, AliasPath, Field

from npi.formats.evidence.feed import Feed, Format
from npi.formats.evidence.json_text import ToolRecord
from npi.formats.evidence.printed import Signature, read_reports
from npi.formats.evidence.values import iso_time, overall, run_id
from npi.model.evidence.results import Result, Status
from npi.model.formatting import pluralize

_LOG, _EVENT = "redfish log", "redfish event"
_STATUS: dict[str, Status] = {"ok": "pass", "warning": "warn", "critical": "fail"}
_YEARS = range(2001, 2100)


class _Entry(ToolRecord):
    id: str = Field("", alias="Id")
    severity: str | None = Field(None, validation_alias=AliasChoices("Severity", "MessageSeverity"))
    created: str | None = Field(None, validation_alias=AliasChoices("Created", "EventTimestamp"))
    message: str | None = Field(None, alias="Message")
    code: Any = Field(None, alias="EntryCode")
    resolved: bool | None = Field(
        None, validation_alias=AliasChoices("Resolved", AliasPath("Oem", "Hpe", "Repaired"))
    )

    @property
    def status(self) -> Status:
        return _STATUS.get((self.severity or "").casefold(), "error")


class _Log(ToolRecord):
    address: str = Field("", alias="@odata.id")
    members: list[_Entry] = Field([], alias="Members")
    count: int | None = Field(None, alias="Members@odata.count")
    next_page: str | None = Field(None, alias="Members@odata.nextLink")
    error: str | None = Field(None, validation_alias=AliasPath("error", "message"))

    @property
    def is_one_page(self) -> bool:
        """Pages that were joined may keep the first one's link, to entries that they now hold."""
        skip = re.search(r"skip=(\d{1,9})\b", self.next_page or "")
        is_joined = skip and int(skip[1]) < len(self.members) == self.count
        return bool(self.next_page and not is_joined) or (self.count or 0) > len(self.members)


def _log(feed: Feed, document: Any, shared: Result) -> Iterator[Result]:
    is_one_entry = isinstance(document, dict) and "EntryType" in document
    if is_one_entry:
        document = {"@odata.id": document.get("@odata.id", ""), "Members": [document]}
    log = _Log.model_validate({"Members": document} if isinstance(document, list) else document)
    # A BMC has several logs, and a clean one says nothing of the others.
    service = re.search(r"([^/]{1,100})/LogServices/([^/]{1,100})", log.address[:1000])
    shared = shared._replace(device="/".join(service.groups()) if service else None)
    # A sensor that returns to normal logs the same severity again.
    events = [each for each in log.members if each.status != "pass" and each.code != "Deassert"]
    standing = [each for each in events if not each.resolved]
    status, message = overall(["pass", *(each.status for each in standing)]), None
    if worst := [each for each in standing if each.status == status]:
        kind = {"fail": "Critical", "warn": "Warning"}.get(status, "unrated")
        message = f"{pluralize(len(worst), f'{kind} event')}, such as: {worst[-1].message or worst[-1].id}"
    if status != "fail" and any(not (each.id or each.message) for each in log.members):
        status, message = "error", "It holds only links to its entries. Ask for it with ?$expand=."
    elif status != "fail" and is_one_entry:
        status, message = "error", "It is one entry. Collect the whole of Entries."
    elif status != "fail" and log.error is not None:
        status, message = "error", f"The BMC answered with an error: {log.error}"
    elif "members" not in log.model_fields_set and log.count != 0:  # some leave out an empty list
        status, message = "error", "It has no Members. Collect a log service's Entries."
    elif status != "fail" and log.is_one_page:
        status, message = (
            "error",
            f"It is one page of a longer log: {len(log.members)} of {log.count} entries",
        )
    yield shared._replace(check=_LOG, status=status, message=message)
    for each in events:
        if each.status != "error":
            job, time = run_id([each.id, each.created or ""]), _time(feed, each.created)
            yield shared._replace(time=time, check=_EVENT, status=each.status, job=job, message=each.message)


def _time(feed: Feed, created: str | None) -> datetime | None:
    """None if the BMC's clock was not set, which gives years such as 1970 and 9999."""
    with suppress(ValueError):
        time = iso_time(created or "", feed.zone)
        return time if time.year in _YEARS else None
    return None


FORMAT = Format(
    "Redfish event log",
    Signature(r'"@odata\.type"\s*:\s*"#?LogEntry|"@odata\.id"\s*:\s*"[^"]*/LogServices/[^"]*/Entries'),
    lambda feed: read_reports(feed, _LOG, _log),
    of_reports=True,
)
