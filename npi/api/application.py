"""The HTTP API, as an application to mount at /api."""

import importlib
import pkgutil
from importlib.metadata import version

from fastapi import FastAPI

from npi.api import routes
from npi.api.errors import ERROR_RESPONSES, add_error_handlers
from npi.api.limits import BodyLimit, DeliveryQueue, RateLimit
from npi.config import Settings


def api_application() -> FastAPI:
    api = FastAPI(
        title="npi",
        version=version("npi"),
        summary="Programs, schedules, evidence and gate decisions.",
        docs_url=None,  # both of FastAPI's pages load scripts from other sites
        redoc_url=None,
        responses=ERROR_RESPONSES,
        generate_unique_id_function=lambda route: route.name,
    )
    for module in pkgutil.iter_modules(routes.__path__):
        api.include_router(importlib.import_module(f"{routes.__name__}.{module.name}").router)
    add_error_handlers(api)
    api.add_middleware(BodyLimit)
    api.add_middleware(DeliveryQueue)
    api.add_middleware(RateLimit, per_minute=Settings().requests_per_minute)
    return api
