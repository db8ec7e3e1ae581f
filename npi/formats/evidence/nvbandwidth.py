"""`nvbandwidth -j`."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.json_text import ToolRecord, as_object, damaged_report, read_documents
from npi.formats.evidence.values import finite, overall, run_id
from npi.model.evidence.hostlist import fold_hosts
from npi.model.evidence.results import Result, Status

_CHECK = "nvbandwidth"
_STATUS: dict[str, Status] = {"Passed": "pass", "Waived": "skipped"}
_ROOT = re.compile(r'"nvbandwidth"\s*:\s*\{')


class _Case(ToolRecord):
    name: str = Field(min_length=1)
    status: str
    error: str | None = None
    waiver_reason: str | None = None
    bandwidth_description: str = ""
    bandwidth_matrix: list[list[str]] | None = None


class _Report(ToolRecord):
    hostname: str | None = Field(default=None, alias="Hostname")
    devices: list[str] | None = Field(default=None, alias="GPU Device list")
    error: str | None = None
    testcases: list[_Case] | None = None


def _run(feed: Feed, document: Any, line: int) -> Iterator[Result]:
    shared = Result(None, job=run_id([repr(document)]), origin=feed.origin(line))
    return report_results(feed, as_object(document)["nvbandwidth"], shared)


def report_results(feed: Feed, written: Any, shared: Result) -> Iterator[Result]:
    report = _Report.model_validate(written)
    hosts = {
        host[1] for device in report.devices or () if (host := re.search(r": \(([\w.-]{1,255})\)$", device))
    }
    shared = shared._replace(node=feed.host(report.hostname or fold_hosts(hosts)) or shared.node)
    results = [result for case in report.testcases or () for result in _case(case, shared)]
    statuses = [result.status for result in results]
    status = overall([*statuses, "error"] if report.error or not results else statuses)
    yield shared._replace(check=_CHECK, status=status, message=report.error)
    yield from results


def _case(case: _Case, shared: Result) -> Iterator[Result]:
    status = "error" if case.error else _STATUS.get(case.status, "error")
    unit = re.search(r"\(([^()]+)\)\s*$", case.bandwidth_description)
    measured = shared._replace(metric=case.name, unit=unit[1] if unit else None)
    cells = list(_cells(case, measured))
    if status == "pass" and not cells:
        status = "error"
    message = case.error or case.waiver_reason
    if status == "error" and not message:
        message = f"{case.status}, with no sound figures"
    yield shared._replace(check=f"{_CHECK} {case.name}", status=status, message=message)
    if status == "pass":
        yield from cells
    else:  # also if waived: that is how GPUs look that can no longer reach each other
        yield from (cell._replace(status=status, message=message) for cell in cells or [measured])


def _cells(case: _Case, measured: Result) -> Iterator[Result]:
    matrix = _last_matrix(case.bandwidth_matrix or [])
    for row, cells in enumerate(matrix):
        labels = {"peer": str(row)} if len(matrix) > 1 else {}
        for column, cell in enumerate(cells):
            if cell != "N/A":
                value = finite(cell)
                status: Status | None = "error" if value is None else None
                yield measured._replace(value=value, status=status, device=str(column), labels=labels)


def _last_matrix(rows: list[list[str]]) -> list[list[str]]:
    """A case that goes both ways between GPUs lists three squares as one: each way, and then their total."""
    width = len(rows[0]) if rows else 0
    return rows[-width:] if len(rows) == 3 * width else rows


def _read(feed: Feed) -> Items:
    return read_documents(feed, _run, [damaged_report(feed, _CHECK)])


FORMAT = Format(
    "nvbandwidth",
    lambda source: bool(_ROOT.search(source.head)),
    _read,
    of_reports=True,
    printed="nvbandwidth",
)
