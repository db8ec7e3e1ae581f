"""Rates one result: by its status, or by its value against a bar."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from npi.gating.rules.support.findings import Outcome, Rating, amount
from npi.gating.selection.identities import device_name
from npi.gating.selection.view import ResultView
from npi.model.evidence.results import Record, Series, Status
from npi.model.evidence.unit_conversion import factor
from npi.model.evidence.vocabulary import INCONCLUSIVE
from npi.model.program.faults import How

_MAX_QUOTE_LENGTH = 80
_WORDS = {None: "no status", "warn": "warning", "fail": "failed", "error": "error", "skipped": "skipped"}
SOUND: tuple[Status | None, ...] = (None, "pass")
"""The statuses of a measurement whose run went well."""
FAILED: tuple[Status, ...] = ("warn", "fail")


def outcome_of(status: Status | None, series: Series, accept_warn: bool = False) -> Outcome:
    if status == "warn":
        return "pass" if accept_warn and INCONCLUSIVE not in series.labels else "fail"
    return status if status in ("pass", "fail") else "unknown"


def by_status(record: Record, accept_warn: bool = False) -> Rating:
    outcome = outcome_of(record.status, record.series, accept_warn)
    if outcome == "pass":
        return Rating(outcome, record.time)
    note, failed = _WORDS[record.status], record.status == "fail"
    if quote := _quote(record.message or ""):
        note = quote if failed else f"{note}: {quote}"
    how: How = "failed" if failed else "warned"
    return Rating(outcome, record.time, on_device(record.series, note), badness=1 if failed else 0, how=how)


def _quote(message: str) -> str:
    text = " ".join(message[: 4 * _MAX_QUOTE_LENGTH].split()).rstrip(".")
    return text if len(text) <= _MAX_QUOTE_LENGTH else text[:_MAX_QUOTE_LENGTH] + "…"


def on_device(series: Series, note: str) -> str:
    return f"{device_name(series.device)}, {note}" if series.device else note


def common_unit(stated: str | None, series: Iterable[Series]) -> tuple[str | None, str]:
    """The unit in which a rule's numbers are meant; and, if that cannot be told, why."""
    units = [stated] if stated else sorted({each.unit for each in series if each.unit})
    if any(factor(unit, units[0]) != 1 for unit in units):
        return None, f"The results are in {' and '.join(units[:5])}: state the rule's unit"
    return units[0] if units else None, ""


def chart_unit(stated: str | None, series: Collection[Series]) -> str:
    """The common unit, or else the first by name. It is empty for plain numbers."""
    return common_unit(stated, series)[0] or min((each.unit for each in series if each.unit), default="")


@dataclass(frozen=True)
class Bar:
    unit: str | None
    at_least: float | None = None
    at_most: float | None = None

    def failures(self, records: Iterable[Record]) -> list[Record]:
        return [record for record in records if self.grade(record).outcome == "fail"]

    def failing_views(self, view: ResultView) -> Iterator[ResultView]:
        yield view.having(FAILED)
        for unit in {series.unit for series in view.series.values()}:
            if scale := factor(unit, self.unit):
                low, high = (None if end is None else end / scale for end in (self.at_least, self.at_most))
                alike = view.only(series for series in view.series.values() if series.unit == unit)
                yield alike.having(SOUND).outside(low, high)

    def grade(self, record: Record) -> Rating:
        """The values of a run that failed or broke off mean nothing, however good they look."""
        if record.status not in SOUND:
            rating = by_status(record)
            return rating._replace(badness=math.inf) if rating.outcome == "fail" else rating
        scale = factor(record.series.unit, self.unit)
        if scale is None:
            return Rating("unknown", record.time, f"in {record.series.unit}, not {self.unit}")
        if record.value is None:
            return Rating("unknown", record.time, "no value")
        return self.rating(record.value * scale, record.time, record.series)

    def rating(self, value: float, time: datetime, series: Series | None = None) -> Rating:
        if any(
            end is not None and math.isclose(value, end, rel_tol=1e-12)
            for end in (self.at_least, self.at_most)
        ):
            return Rating("pass", time, "", value)  # converting or averaging must not push it over
        short = self.at_least - value if self.at_least is not None else -math.inf
        excess = max(short, value - self.at_most) if self.at_most is not None else short
        if excess <= 0:
            return Rating("pass", time, "", value, excess)
        note = amount(value, self.unit)
        how: How = "below" if short > 0 else "above"
        return Rating("fail", time, on_device(series, note) if series else note, value, excess, how=how)

    @property
    def passing(self) -> str:
        return self._wording(both="between {low} and {high}", low="at least {low}", high="at most {high}")

    @property
    def failing(self) -> str:
        return self._wording(both="outside {low} to {high}", low="below {low}", high="above {high}")

    @property
    def worst(self) -> str:
        return self._wording(both="worst", low="lowest", high="highest")

    def _wording(self, both: str, low: str, high: str) -> str:
        """The words for the ends that it has."""
        ends = {"low": amount(self.at_least or 0, self.unit), "high": amount(self.at_most or 0, self.unit)}
        if self.at_most is None:
            return low.format(**ends)
        return (high if self.at_least is None else both).format(**ends)
