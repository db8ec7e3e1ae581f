"""Turns exceptions into HTTP statuses and error bodies."""

from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from npi.api import otlp
from npi.api.bodies import json_response
from npi.model.diagnostics import Diagnostic, InputError, NotFound, NpiError
from npi.reports.schemas.base import Schema
from npi.services.auth.permissions import Forbidden
from npi.services.auth.sessions import Throttled
from npi.store.database import StoreUnavailable

RETRY_AFTER = {"Retry-After": "5"}

_STATUSES = ((NotFound, 404), (InputError, 400), (Forbidden, 403), (NpiError, 409))
_CAUSES = {"extra_forbidden": "There is no such key", "tuple_type": "Input should be a list"}
"""Replacements for the pydantic messages that use Python's terms."""


class Failure(Schema):
    error: str
    diagnostics: list[Diagnostic]


ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Failure, "description": "Bad input, or refused. Nothing was changed."},
    500: {"model": Failure, "description": "npi failed. The server's log says why."},
    503: {"model": Failure, "description": "The store is busy or out of reach. Retry after `Retry-After`."},
}


def add_error_handlers(api: FastAPI) -> None:
    api.exception_handler(NpiError)(_product_failure)
    api.exception_handler(RequestValidationError)(_invalid_request)
    api.exception_handler(HTTPException)(_http_failure)
    api.exception_handler(ClientDisconnect)(
        lambda request, _: failure(request, 400, "The request was cut short.")
    )
    api.exception_handler(Exception)(
        lambda request, _: failure(request, 500, "npi failed. The server's log says why.")
    )


def answer_to(error: NpiError) -> tuple[int, str, Mapping[str, str]]:
    """Its status, the text that anyone may be shown, and any headers."""
    if isinstance(error, StoreUnavailable):
        return 503, error.public_text(), RETRY_AFTER
    if isinstance(error, Throttled):
        return 429, str(error), {"Retry-After": str(error.seconds)}
    return next(status for kind, status in _STATUSES if isinstance(error, kind)), str(error), {}


def failure(
    request: Request,
    status: int,
    text: str,
    diagnostics: Sequence[Diagnostic] = (),
    headers: Mapping[str, str] | None = None,
) -> Response:
    if otlp.is_otlp(request):
        return otlp.refused(request, status, text, headers)
    return json_response(Failure.of(error=text, diagnostics=diagnostics), status, headers)


def _product_failure(request: Request, error: NpiError) -> Response:
    status, text, headers = answer_to(error)
    return failure(request, status, text, error.diagnostics if isinstance(error, InputError) else (), headers)


def _invalid_request(request: Request, error: RequestValidationError) -> Response:
    return _product_failure(request, InputError(*map(_diagnostic, error.errors())))


def _diagnostic(fault: Mapping[str, Any]) -> Diagnostic:
    if isinstance(fault.get("input"), bytes):
        return Diagnostic(
            "bad-request", "The body is not marked as JSON", "Send Content-Type: application/json."
        )
    if fault["type"] == "json_invalid":
        cause = f"{fault['ctx']['error']}, at character {fault['loc'][-1] + 1}"
        return Diagnostic("bad-request", f"The body is not JSON: {cause}")
    place = ".".join(map(str, fault["loc"])).encode(errors="replace").decode()
    cause = _CAUSES.get(fault["type"], fault["msg"].removeprefix("Value error, "))
    return Diagnostic("bad-request", f"{place}: {cause}")


def _http_failure(request: Request, error: HTTPException) -> Response:
    return failure(request, error.status_code, error.detail, headers=error.headers)
