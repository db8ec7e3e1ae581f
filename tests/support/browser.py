"""Real Chromium."""

import shutil
from urllib.parse import urlsplit

import pytest

from npi.services.state.site import SESSION_COOKIE
from tests.support.api import session_for

WAIT_MS = 60_000
_FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
)


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright runs, no other test can start an event loop."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=WAIT_MS)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=_FLAGS)
        yield launched
        launched.close()


@pytest.fixture
def new_page(browser):
    """Each page has cookies of its own. A request for anything beyond loopback fails the test."""
    contexts, requested = [], []

    def new_page():
        context = browser.new_context(viewport={"width": 1440, "height": 1000})
        context.set_default_timeout(WAIT_MS)
        context.on("request", lambda request: requested.append(request.url))
        contexts.append(context)
        return context.new_page()

    yield new_page
    for context in contexts:
        context.close()
    assert [url for url in requested if urlsplit(url).hostname not in (None, "127.0.0.1", "localhost")] == []


@pytest.fixture
def page(new_page):
    return new_page()


def sign_in(page, server, store, name):
    """Gives the page a session, without the forms."""
    page.context.add_cookies([{"name": SESSION_COOKIE, "value": session_for(store, name), "url": server.url}])
