"""Page rendering, CSRF protection and the session cookie."""

import re
import secrets
from typing import Annotated

from fastapi import Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader

from npi.api.errors import answer_to
from npi.config import Settings
from npi.model.diagnostics import NpiError
from npi.services.auth.passwords import MIN_PASSWORD_LENGTH
from npi.services.auth.permissions import Forbidden
from npi.services.state.site import SESSION_COOKIE

MAX_PATH_LENGTH = 2000

Field = Annotated[str, Form()]

_CSRF_COOKIE = "npi_csrf"
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; base-uri 'none'"
_templates = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True)


def page(request: Request, template: str, status: int = 200, **values: object) -> Response:
    csrf = request.cookies.get(_CSRF_COOKIE, "")
    csrf = csrf if re.fullmatch(r"[0-9a-f]{64}", csrf) else secrets.token_hex()
    html = _templates.get_template(f"{template}.html").render(
        csrf=csrf,
        single_sign_on=Settings().single_sign_on is not None,
        shortest=MIN_PASSWORD_LENGTH,
        **values,
    )
    response = HTMLResponse(html, status, {"Content-Security-Policy": _POLICY})
    response.set_cookie(_CSRF_COOKIE, csrf, path="/account", httponly=True, secure=_over_https(request))
    return response


def page_with_error(request: Request, template: str, error: NpiError, **values: object) -> Response:
    status, text, headers = answer_to(error)
    response = page(request, template, status, error=text, **values)
    response.headers.update(headers)
    return response


def require_own_form(request: Request, csrf: Field = "") -> None:
    """The CSRF check. Another site can make a browser post here, but cannot read the cookie."""
    if not (csrf and secrets.compare_digest(csrf.encode(), request.cookies.get(_CSRF_COOKIE, "").encode())):
        raise Forbidden("That form has expired, or cookies are blocked. Open the page again.")


def local_path(wanted: str) -> str:
    """Browsers read `//host` and `/\\host` as another site, and drop tabs and line breaks first."""
    local = re.fullmatch(r"/(?!/)[^\\\x00-\x1f\x7f]*", wanted) and len(wanted) <= MAX_PATH_LENGTH
    return wanted if local else "/"


def signed_in(request: Request, secret: str, wanted: str = "/") -> Response:
    response = RedirectResponse(local_path(wanted), 303)
    seconds = Settings().session_hours * 3600
    response.set_cookie(SESSION_COOKIE, secret, seconds, httponly=True, secure=_over_https(request))
    return response


def _over_https(request: Request) -> bool:
    return request.scope["scheme"] == "https" or Settings().behind_https
