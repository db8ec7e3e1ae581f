"""The public Python functions. Each returns what its command prints with `--json`."""

import warnings
from collections.abc import Iterable
from contextlib import closing
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

import orjson

from npi.config import Settings
from npi.formats.evidence import Supplied
from npi.formats.input_file import InputFile
from npi.model.dates import parse_moment
from npi.model.diagnostics import Diagnostic, InputError, InputWarning
from npi.reports.schemas.base import to_json
from npi.reports.schemas.evidence import ResultJson
from npi.reports.schemas.schedule import schedule_json
from npi.reports.schemas.status import status_json
from npi.schedule.drag import drag_days
from npi.services.auth.accounts import operator_context
from npi.services.evidence import ingest
from npi.services.imports import file_schedules, files
from npi.services.state.snapshots import load_snapshot
from npi.store.database import Store


def schedule_file(
    path: str | PathLike[str],
    *,
    start: date | str | None = None,
    as_of: date | str | None = None,
    drag: bool = False,
    strict: bool = False,
) -> dict[str, Any]:
    """The dates, float and critical path of a plan or program file, as `npi schedule --json`."""
    file = Path(path)
    parsed = files.read_file(InputFile.of_path(file), files.options_for(file, _moment(start), strict))
    schedule = file_schedules.schedule_file(parsed, _moment(as_of))
    _warn([*parsed.diagnostics, *schedule.warnings])
    return dict(orjson.loads(to_json(schedule_json(schedule, drag=drag_days(schedule) if drag else None))))


def parse_evidence(path: str | PathLike[str], *, strict: bool = False) -> list[dict[str, Any]]:
    """The results in a file, as `npi evidence parse --json`."""
    parsed = ingest.parse_evidence(InputFile.of_path(Path(path)), Supplied(), strict=strict)
    _warn(parsed.diagnostics)
    return list(orjson.loads(to_json(ResultJson.each(parsed.results))))


def program_status(
    program: str, *, as_of: date | str | None = None, database_url: str | None = None
) -> dict[str, Any]:
    """A stored program's gates, forecasts and verdicts, as `npi status --json`."""
    with closing(Store(database_url or Settings().database_url)) as store:
        found = load_snapshot(operator_context(store, None), program, _moment(as_of))
    return dict(orjson.loads(to_json(status_json(found.assessment, found.entries))))


def _moment(given: date | str | None) -> date | None:
    """A `date` is read as text too, so that it meets the same limits."""
    try:
        return None if given is None else parse_moment(str(given))
    except ValueError as error:
        raise InputError(Diagnostic("bad-date", str(error))) from None


def _warn(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        warnings.warn(InputWarning(diagnostic), stacklevel=3)
