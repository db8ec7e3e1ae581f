"""Signing in and out, joining by a link, and changing a password."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from npi.api.account.pages import Field, local_path, page, page_with_error, require_own_form, signed_in
from npi.api.limits import address_of
from npi.model.diagnostics import Diagnostic, InputError, NpiError
from npi.services.auth import invitations, sessions
from npi.services.state.context import Context
from npi.services.state.site import LOGIN_URL, SESSION_COOKIE, current_site

router = APIRouter()

_OWN_FORM = [Depends(require_own_form)]


def _visitor(request: Request) -> Context | None:
    return current_site().session_context(request.cookies.get(SESSION_COOKIE))


Visitor = Annotated[Context | None, Depends(_visitor)]


@router.get("/login")
def login_page(request: Request, visitor: Visitor, next: str = "/") -> Response:
    if visitor or current_site().demo:
        return RedirectResponse(local_path(next), 303)
    return page(request, "login", next=local_path(next))


@router.post("/login", dependencies=_OWN_FORM)
def login(request: Request, name: Field = "", password: Field = "", next: Field = "/") -> Response:
    try:
        secret = sessions.sign_in(
            current_site().anonymous_context(), name, password, address_of(request.scope)
        )
    except NpiError as error:
        return page_with_error(request, "login", error, name=name, next=local_path(next))
    return signed_in(request, secret, next)


@router.get("/logout")
def logout_page(request: Request, visitor: Visitor) -> Response:
    return page(request, "logout", name=visitor.caller.name) if visitor else RedirectResponse(LOGIN_URL, 303)


@router.post("/logout", dependencies=_OWN_FORM)
def logout(request: Request, everywhere: Field = "") -> Response:
    secret = request.cookies.get(SESSION_COOKIE, "")
    sessions.sign_out(current_site().anonymous_context(), secret, bool(everywhere))
    response = RedirectResponse(LOGIN_URL, 303)
    response.delete_cookie(SESSION_COOKIE)
    return response


@router.get("/password")
def password_page(request: Request, visitor: Visitor) -> Response:
    return page(request, "password", name=visitor.caller.name) if visitor else _sign_in_first(request)


@router.post("/password", dependencies=_OWN_FORM)
def change_password(
    request: Request, visitor: Visitor, current: Field = "", password: Field = "", again: Field = ""
) -> Response:
    if visitor is None:
        return _sign_in_first(request)
    try:
        secret = sessions.change_password(
            visitor, current, _twice(password, again), address_of(request.scope)
        )
    except NpiError as error:
        return page_with_error(request, "password", error, name=visitor.caller.name)
    return signed_in(request, secret)


@router.get("/invitation/{link}")
def invitation_page(request: Request, link: str) -> Response:
    """Changes nothing: chat and mail programs open links to preview them."""
    invited = invitations.invited_name(current_site().anonymous_context(), link)
    return page(request, "invitation", invited=invited, link=link)


@router.post("/invitation/{link}", dependencies=_OWN_FORM)
def accept(
    request: Request, link: str, name: Field = "", password: Field = "", again: Field = ""
) -> Response:
    context = current_site().anonymous_context()
    invited = invitations.invited_name(context, link)
    try:
        secret = invitations.accept_invitation(context, link, _twice(password, again), name)
    except InputError as error:
        return page_with_error(request, "invitation", error, invited=invited, link=link, name=name)
    return signed_in(request, secret)


def _twice(password: str, again: str) -> str:
    if password != again:
        raise InputError(Diagnostic("bad-password", "The two passwords differ", "Type them again."))
    return password


def _sign_in_first(request: Request) -> Response:
    return RedirectResponse(f"{LOGIN_URL}?{urlencode({'next': request.url.path})}", 303)
