"""An OpenHTF test record, as its `OutputToJSON` writes it."""

from collections.abc import Iterator
from typing import Any

from pydantic import AliasPath, Field

from npi.formats.evidence.feed import Feed, Format
from npi.formats.evidence.json_text import ToolRecord
from npi.formats.evidence.printed import Signature, read_reports, spoiled
from npi.formats.evidence.values import finite, overall, unix_time
from npi.model.evidence.results import Result, Status
from npi.model.evidence.vocabulary import SERIAL
from npi.model.formatting import truncated_list

_CHECK = "openhtf"
_STATUS: dict[str | None, Status] = {"PASS": "pass", "FAIL": "fail", "SKIP": "skipped", "SKIPPED": "skipped"}
_NO_SERIAL = (None, "", "UNKNOWN_DUT")
_SIGNATURES = Signature(r'"dut_id"\s*:'), Signature(r'"(start|end)_time_millis"\s*:')


class _Measurement(ToolRecord):
    outcome: str
    measured_value: Any = None
    unit: str | None = Field(None, validation_alias=AliasPath("units", "suffix"))


class _Phase(ToolRecord):
    name: str = Field(min_length=1)
    outcome: str | None = None
    measurements: dict[str, _Measurement] | None = None


class _Detail(ToolRecord):
    code: str | None = None
    description: str | None = None


class _Record(ToolRecord):
    dut_id: str | None
    outcome: str | None
    end_time_millis: float | None = None
    start_time_millis: float
    name: str | None = Field(None, validation_alias=AliasPath("metadata", "test_name"))
    outcome_details: list[_Detail] | None = None
    phases: list[_Phase]


def _record(feed: Feed, document: Any, shared: Result) -> Iterator[Result]:
    for each in document if isinstance(document, list) else [document]:
        yield from _test(_Record.model_validate(each), shared)


def _test(record: _Record, shared: Result) -> Iterator[Result]:
    shared = shared._replace(
        time=unix_time((record.end_time_millis or record.start_time_millis) / 1000),
        labels={} if record.dut_id in _NO_SERIAL else {SERIAL: record.dut_id or ""},
    )
    name = f"{_CHECK} {record.name or 'openhtf_test'}"
    parts = [result for phase in record.phases for result in _phase(phase, name, shared)]
    checks = [each for each in parts if each.check]
    stated = _STATUS.get(record.outcome, "error") if record.end_time_millis else "error"
    status = overall([stated, *(each.status for each in checks)]) if checks else overall([stated, "error"])
    if status == "pass" and all(each.status == "skipped" for each in checks):
        status = "skipped"
    said = [f"{each.code}: {each.description}" for each in record.outcome_details or ()]
    said += [f"{each.check} ({each.status})" for each in checks if each.status in ("fail", "error")]
    message = None if status == "pass" else truncated_list(said) or f"Its outcome is {record.outcome}"
    yield shared._replace(check=name, status=status, message=message)
    yield from checks
    metrics = [each for each in parts if each.metric]
    yield from spoiled(metrics, status, message) if status in ("fail", "error") else metrics


def _phase(phase: _Phase, test: str, shared: Result) -> Iterator[Result]:
    measurements = phase.measurements or {}
    outcomes = {name: _STATUS.get(each.outcome, "error") for name, each in measurements.items()}
    # Older records give a phase no outcome of its own.
    stated = _STATUS.get(phase.outcome or "PASS", "error")
    status = stated if stated == "skipped" else overall([stated, *outcomes.values()])
    wrong = [
        f"{name} is {str(each.measured_value)[:40]} ({each.outcome})"
        for name, each in measurements.items()
        if outcomes[name] in ("fail", "error")
    ]
    yield shared._replace(check=f"{test}/{phase.name}", status=status, message=truncated_list(wrong) or None)
    for name, each in measurements.items() if status != "skipped" else ():
        if type(each.measured_value) in (int, float):
            value = finite(each.measured_value)
            yield shared._replace(
                metric=name, value=value, unit=each.unit, status="error" if value is None else None
            )


FORMAT = Format(
    "OpenHTF",
    lambda source: all(each(source) for each in _SIGNATURES),
    lambda feed: read_reports(feed, _CHECK, _record),
    of_reports=True,
)
