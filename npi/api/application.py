"""The two FastAPI applications: the API, mounted at /api, and the account pages, at /account."""

import importlib
import pkgutil
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from npi.api import routes
from npi.api.account import passwords, single_sign_on
from npi.api.account.pages import page, page_with_error
from npi.api.errors import ERROR_RESPONSES, add_error_handlers
from npi.api.limits import BodyLimit, DeliveryQueue, RateLimit
from npi.config import Settings
from npi.model.diagnostics import NpiError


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


def account_application() -> FastAPI:
    pages = FastAPI(openapi_url=None)
    pages.include_router(passwords.router)
    if provider := Settings().single_sign_on:
        single_sign_on.add_to(pages, provider)
    pages.exception_handler(NpiError)(_refusal)
    pages.exception_handler(HTTPException)(_http_failure)
    pages.exception_handler(RequestValidationError)(_malformed)
    pages.add_middleware(BodyLimit)
    pages.add_middleware(RateLimit, per_minute=Settings().requests_per_minute)
    return pages


def _refusal(request: Request, error: NpiError) -> Response:
    return page_with_error(request, "refusal", error)


def _http_failure(request: Request, error: HTTPException) -> Response:
    return page(request, "refusal", error.status_code, error=error.detail)


def _malformed(request: Request, _: RequestValidationError) -> Response:
    return page(request, "refusal", 400, error="That is not what the form sends. Open the page again.")
