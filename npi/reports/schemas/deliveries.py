"""Deliveries and builds."""

from datetime import date, datetime

from npi.readiness.deliveries import DeliveryState
from npi.reports.schemas.base import Number, Schema, TextOrNull


class PromiseJson(Schema):
    promised: date
    by: TextOrNull
    time: datetime
    sentence: str


class ArrivalJson(Schema):
    """`received` is the total in hand from that day on."""

    day: date
    received: int
    complete: bool
    by: TextOrNull
    sentence: str


class DeliveryJson(Schema):
    """A supplier gets no `owner`, `need_by`, `margin_days` or `needed_by`, and nobody else's words."""

    id: str
    name: str
    supplier: str | None
    owner: str | None
    quantity: int | None
    received: int
    promised: date | None
    arrived: date | None
    state: DeliveryState
    need_by: date | None
    margin_days: Number | None
    needed_by: list[str]
    promises: list[PromiseJson]
    arrivals: list[ArrivalJson]


class BuildJson(Schema):
    id: str
    name: str
    start: date
    all_in_hand: bool
    parts: list[str]
    missing: list[str]


class PartsJson(Schema):
    deliveries: list[DeliveryJson]
    builds: list[BuildJson]


class DeliveryUpdatedJson(Schema):
    summary: str
