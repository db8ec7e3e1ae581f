"""Checks each request's origin and session. Plain ASGI, so that it covers the dashboard's WebSocket too."""

import re
from ipaddress import ip_address
from urllib.parse import quote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from npi.api.downloads import DOWNLOADS, was_offered
from npi.api.errors import RETRY_AFTER
from npi.api.limits import address_of
from npi.config import Settings
from npi.services.state.site import LOGIN_URL, SESSION_COOKIE, current_site
from npi.store.database import StoreUnavailable

_SELF_AUTHENTICATING_PATHS = ("/api/", "/account/")
_STREAMLIT_ASSET = re.compile(r"/static/(js|css|media)/[\w-][\w.-]*", re.ASCII)
_HEADERS = {
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "strict-origin",
}


class SessionMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        refusal = await _refusal(HTTPConnection(scope))
        if refusal and scope["type"] == "websocket":
            return await send({"type": "websocket.close", "code": 1008})
        return await (refusal or self.app)(scope, receive, _with_headers(send, scope["path"]))


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


async def _refusal(connection: HTTPConnection) -> Response | None:
    if not _same_origin(connection):
        text = "This request came from another site. Behind a proxy, set NPI_PUBLIC_URL."
        return PlainTextResponse(text, 403)
    if current_site().demo:
        return None if _local(connection) else PlainTextResponse("The demo answers only on loopback.", 403)
    if connection.scope["path"].startswith(_SELF_AUTHENTICATING_PATHS) or _is_public_asset(connection.scope):
        return None
    try:
        return await run_in_threadpool(_dashboard_refusal, connection)
    except StoreUnavailable as error:
        return PlainTextResponse(error.public_text(), 503, RETRY_AFTER)


def _is_public_asset(scope: Scope) -> bool:
    """Streamlit's own scripts, styles and fonts, which hold none of the site's data.

    An open tab loads them on demand, and needs them even to say that its session has ended.
    """
    return scope.get("method") in ("GET", "HEAD") and bool(_STREAMLIT_ASSET.fullmatch(scope["path"]))


def _dashboard_refusal(connection: HTTPConnection) -> Response | None:
    cookie, path = connection.cookies.get(SESSION_COOKIE), connection.scope["path"]
    if current_site().session_context(cookie):
        if path.startswith(DOWNLOADS) and not was_offered(path, cookie):
            return PlainTextResponse("There is no such download. Get it again from the dashboard.", 404)
        return None
    if path.startswith(DOWNLOADS):  # a browser would save the sign-in page as the file
        return PlainTextResponse("You are signed out. Sign in, and get the download again.", 403)
    if connection.scope.get("method", "GET") not in ("GET", "HEAD"):
        # A client that followed a redirect would take the sign-in page's 200 as success.
        return PlainTextResponse("Sign in first. The API is under /api, and OTLP under /api/otlp.", 403)
    query = connection.scope["query_string"].decode("latin-1")
    wanted = quote(path) + (f"?{query}" if query else "")
    return RedirectResponse(f"{LOGIN_URL}?{urlencode({'next': wanted})}", 303)


def _same_origin(connection: HTTPConnection) -> bool:
    """Streamlit's own check ignores the port, and cookies do too."""
    origin = connection.headers.get("origin", "").lower()
    if not origin or origin.partition("://")[2] == connection.headers.get("host", "").lower() != "":
        return True
    return origin == Settings().public_url


def _local(connection: HTTPConnection) -> bool:
    """The Host header stops a hostile page that has pointed its own name at 127.0.0.1."""
    host = connection.headers.get("host", "")
    name, _, port = host.rpartition(":")
    return is_loopback(address_of(connection.scope)) and is_loopback(name if port.isdigit() else host)


def _with_headers(send: Send, path: str) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.update(_HEADERS)
            if not path.startswith("/static/"):
                headers["Cache-Control"] = "no-store"
        await send(message)

    return sending
