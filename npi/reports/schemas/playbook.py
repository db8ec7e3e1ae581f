"""The playbook's audits, and how soon each build ran a workload."""

from datetime import datetime

from npi.readiness.playbook.findings import Audit
from npi.reports.schemas.base import Number, Schema, at


class ArrivalJson(Schema):
    build: dict[str, str]
    arrived: datetime
    first_workload_result: datetime | None = at("first.time", None)
    hours: Number | None


class PlaybookJson(Schema):
    audits: list[Audit]
    builds: list[ArrivalJson] = at("arrivals")
