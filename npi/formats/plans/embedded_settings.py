"""What npi's own exports carry beside their tasks, as JSON, so that they import back whole."""

import json
import re
from collections.abc import Iterable
from datetime import date
from typing import Any

from pydantic import TypeAdapter

from npi.formats.plan_export import Export
from npi.formats.plans.builder import PlanBuilder
from npi.model.dates import parse_moment
from npi.model.plan.duration import Length
from npi.model.plan.tasks import Plan

_CELL_CHARACTERS = 30_000  # Excel holds 32,767 in a cell
_REVISION = "revision"
_STATUS_DATE = "status_date"
_COUNTED_DOWN = "counted_down"


def settings_text(export: Export, keys: Iterable[str], status_date: date | None = None) -> str:
    stated = export.program.model_dump(mode="json", by_alias=True, include=set(keys), exclude_defaults=True)
    extras = {
        _REVISION: export.revision,
        _STATUS_DATE: status_date and status_date.isoformat(),
        _COUNTED_DOWN: {name: str(left) for name, left in export.counted_down.items()},
    }
    return json.dumps(stated | {key: value for key, value in extras.items() if value}, separators=(",", ":"))


def as_cells(text: str) -> list[str]:
    """Numbered, since rows may be sorted."""
    starts = range(0, len(text), _CELL_CHARACTERS)
    return [f"{n}|{text[start : start + _CELL_CHARACTERS]}|" for n, start in enumerate(starts, start=1)]


def joined_cells(cells: Iterable[str]) -> str:
    parts = (re.fullmatch(r"([0-9]{1,6})\|(.*)\|", cell, re.DOTALL) for cell in set(cells))
    return "".join(text for _, text in sorted((int(part[1]), part[2]) for part in parts if part))


def read_settings(builder: PlanBuilder, text: str, line: int) -> None:
    try:
        stated: dict[str, Any] = dict(json.loads(text))
        revision, status_date = stated.pop(_REVISION, None), stated.pop(_STATUS_DATE, None)
        counted_down = TypeAdapter(dict[str, Length]).validate_python(stated.pop(_COUNTED_DOWN, {}))
        plan = Plan.model_validate({"start": builder.options.today} | stated)
        builder.status_date = parse_moment(str(status_date)) if status_date else builder.status_date
    except (ValueError, TypeError, RecursionError):
        message = "The npi settings are not as npi wrote them, so their start and calendars are left out"
        builder.warn(line, "bad-settings", message, "Export the plan again.")
        return
    builder.settings |= {key: getattr(plan, key) for key in stated if key != "tasks"}
    builder.counted_down = counted_down
    builder.exported_from = str(revision) if revision else None
