"""A library criterion as JSON."""

from collections.abc import Mapping
from typing import Any

from npi.model.program.criteria import Criterion

_SHOWN = {"id", "name", "axis", "phase", "rework", "rerun", "rule", "rationale", "source"}


def library_criterion_json(criterion: Criterion, parameters: Mapping[str, Any]) -> dict[str, Any]:
    return criterion.model_dump(mode="json", include=_SHOWN) | {"parameters": dict(parameters)}
