"""The numbers that rules state, as people type them."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from npi.model.diagnostics import suggest
from npi.model.plan.duration import Age, Duration, as_timedelta

_STATISTICS = ("latest", "min", "max", "mean", "median", "sum", "p5", "p95", "p99")


def _as_share(value: object) -> float:
    text = str(value).strip()
    try:
        share = round(float(text[:-1]) / 100, 12) if text.endswith("%") else float(text)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise ValueError(f'"{value}" is not a share. Write it like 95% or 0.95.')
    return share


def _known_statistic(name: str) -> str:
    if name not in _STATISTICS and not re.fullmatch(r"p[0-9]{1,2}(\.[0-9]+)?", name):
        raise ValueError(f'"{name}" is not a statistic. {suggest(name, _STATISTICS)}')
    return name


def _some_time(span: Duration) -> Duration:
    if not as_timedelta(span):
        raise ValueError(f'"{span}" is no time at all. Use a minute or more, such as 7d.')
    return span


Share = Annotated[float, BeforeValidator(_as_share, json_schema_input_type=float | str)]
"""From 0 to 1. It may be written as a percentage."""

Confidence = Annotated[Share, Field(ge=0.5, lt=1)]
Count = Annotated[int, Field(ge=1, le=1_000_000_000)]
Span = Annotated[Age, AfterValidator(_some_time)]
Statistic = Annotated[str, AfterValidator(_known_statistic)]
