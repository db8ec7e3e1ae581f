"""`dcgmi diag -j`, from DCGM 3 and 4."""

import re
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from npi.formats.evidence.feed import Feed, Format, NotCounted
from npi.formats.evidence.json_text import ToolRecord, as_list, as_object
from npi.formats.evidence.printed import read_reports
from npi.formats.evidence.values import overall
from npi.model.evidence.results import Result, Status
from npi.model.formatting import truncated_list

_CHECK = "dcgm diag"
_ROOTS = ("DCGM GPU Diagnostic", "DCGM Diagnostic")
_SOFTWARE_CHECK = re.compile(
    "dcgm (software|(deny|black)list|nvml|cuda (main|runtime|toolkit)|permissions|persistence|environment"
    "|page retirement|graphics|inforom|fabric manager)"
)
_STATUS: dict[str, Status] = {
    "pass": "pass",
    "fail": "fail",
    "warn": "warn",
    "skip": "skipped",
    "skipped": "skipped",
    "not run": "skipped",
}


class _Warning(ToolRecord):
    text: str = Field(default="", validation_alias=AliasChoices("warning", "warnings"))
    error_id: str | None = None
    error_severity: str | None = None


def _as_warnings(written: Any) -> Any:
    """Up to DCGM 3.2 they are plain text."""
    return [{"warning": item} if isinstance(item, str) else item for item in as_list(written)]


class _Outcome(ToolRecord):
    status: str
    entity_group: str = "GPU"
    ids: str = Field(default="", validation_alias=AliasChoices("entity_id", "gpu_id", "gpu_ids"))
    warnings: Annotated[list[_Warning], BeforeValidator(_as_warnings)] = Field(default=[])


class _Test(ToolRecord):
    name: str
    results: list[_Outcome] | None = None
    test_summary: _Outcome | None = None


class _Category(ToolRecord):
    tests: list[_Test | None] | None = None


class _Report(ToolRecord):
    test_categories: list[_Category | None] | None = None
    runtime_error: str | None = None


def report_results(feed: Feed, document: Any, shared: Result) -> Iterator[Result]:
    written = as_object(document)
    reports = [_Report.model_validate(report) for report in _reports(written)]
    if not reports and "Overall Result" not in written:
        raise NotCounted("JSON documents of other kinds")
    categories = (each for report in reports for each in report.test_categories or () if each)
    ran = (test for category in categories for test in category.tests or () if test)
    tests = [result for test in ran for result in _test(test, shared)]
    errors = [
        each.runtime_error for each in (*reports, _Report.model_validate(written)) if each.runtime_error
    ]
    statuses = [result.status for result in tests]
    if errors or not tests:
        statuses.append("error")
    if "Overall Result" in written and written["Overall Result"] != "Pass":
        statuses.append("fail")
    status = overall(statuses)
    yield shared._replace(
        check=_CHECK,
        status="skipped" if status == "pass" and _left_a_gpu_untested(tests) else status,
        message=errors[0] if errors else _summary(tests),
    )
    yield from tests


def _left_a_gpu_untested(tests: list[Result]) -> bool:
    """Every test of its hardware was skipped. The checks of the software pass without using it."""
    hardware = [each for each in tests if not _SOFTWARE_CHECK.match(each.check or "")]
    ran = {each.device for each in hardware if each.status != "skipped"}
    gpus = {each.device for each in hardware if each.device and each.device.isdigit()}
    return bool(hardware) and (not ran or (None not in ran and bool(gpus - ran)))


def _reports(written: dict[str, Any]) -> list[Any]:
    runs = [written, *map(as_object, written.get("iterations") or ())]
    return [run[root] for run in runs for root in _ROOTS if root in run]


def _test(test: _Test, shared: Result) -> Iterator[Result]:
    # DCGM 3 says "GPU Memory" and "Targeted Power" where 4 says "memory" and "targeted_power".
    named = shared._replace(check=f"dcgm {test.name.lower().replace('_', ' ').removeprefix('gpu ')}")
    results = [result for outcome in test.results or () for result in _outcomes(outcome, named)]
    yield from results
    parts, devices = [each.status for each in results], dict.fromkeys(each.device for each in results)
    for summary in _outcomes(test.test_summary, named) if test.test_summary else ():
        if not parts:
            yield summary
        elif summary.status != "pass" and overall([*parts, summary.status]) != overall(parts):
            # Given to each device that was tested, so that it applies until each has passed again.
            yield from (summary._replace(device=device) for device in devices)


def _outcomes(outcome: _Outcome, named: Result) -> Iterator[Result]:
    labels = {
        name: ",".join(sorted(values))
        for name in ("error_id", "error_severity")
        if (values := {value for warning in outcome.warnings if (value := getattr(warning, name))})
    }
    status = _STATUS.get(outcome.status.lower(), "error")
    result = named._replace(
        status="warn" if status == "pass" and outcome.warnings else status,
        message=" ".join(warning.text for warning in outcome.warnings) or None,
        labels=labels,
    )
    kind = "" if outcome.entity_group == "GPU" else f"{outcome.entity_group} "
    for entity in outcome.ids.split(","):
        yield result._replace(device=kind + entity.strip() if entity.strip() else None)


def _summary(tests: list[Result]) -> str | None:
    others = sorted({f"{result.check} ({result.status})" for result in tests if result.status != "pass"})
    return truncated_list(others) or (None if tests else "No test ran")


FORMAT = Format(
    "dcgmi diag",
    lambda source: any(f'"{root}"' in source.head for root in _ROOTS),
    lambda feed: read_reports(feed, _CHECK, report_results),
    of_reports=True,
    printed="dcgm",
)
