"""The account pages, as an application to mount at /account."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from npi.api.account import passwords, single_sign_on
from npi.api.account.pages import page, page_with_error
from npi.api.limits import BodyLimit, RateLimit
from npi.config import Settings
from npi.model.diagnostics import NpiError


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
