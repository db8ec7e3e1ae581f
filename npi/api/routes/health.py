"""The health check, for a load balancer."""

from typing import Literal

from fastapi import APIRouter

from npi.reports.schemas.base import Schema
from npi.services.state.site import current_site

router = APIRouter(tags=["Site"])


class HealthJson(Schema):
    status: Literal["ok"] = "ok"


@router.get("/health")
def health() -> HealthJson:
    """200 while the store answers, else 503. Needs no token."""
    current_site().store.check()
    return HealthJson()
