"""For a load balancer."""

from fastapi import APIRouter

from npi.services.state.site import current_site

router = APIRouter(tags=["Site"])


@router.get("/health")
def health() -> dict[str, str]:
    """200 while the store answers, else 503. Needs no token."""
    current_site().store.check()
    return {"status": "ok"}
