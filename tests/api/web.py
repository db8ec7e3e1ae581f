"""The middleware, the account pages and the API in this process, before a stand-in for the dashboard."""

import re

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient

from npi.api.editor.application import editor_mount
from npi.api.hosting import mounts
from npi.api.middleware import SessionMiddleware
from npi.dashboard.views.plan.editor import STATIC

HOME = "http://127.0.0.1:8501"


async def _socket(socket):
    await socket.accept()
    await socket.send_text("dashboard")
    await socket.close()


def visitor(address="127.0.0.1", url=HOME):
    dashboard = [
        WebSocketRoute("/stream", _socket),
        Route("/{path:path}", lambda _: PlainTextResponse("dashboard")),
    ]
    app = Starlette(
        routes=[*mounts(), editor_mount(STATIC), *dashboard], middleware=[Middleware(SessionMiddleware)]
    )
    return TestClient(app, url, follow_redirects=False, client=(address, 50000))


def submit(client, path, **fields):
    """Opens the page, and posts its form as a browser would."""
    hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', client.get(path).text))
    return client.post(path, data=hidden | fields)
