from dataclasses import replace

import pytest
from starlette.websockets import WebSocketDisconnect

from npi.services.auth.accounts import operator_context, set_disabled
from npi.services.state import site as site_module
from npi.services.state.site import SESSION_COOKIE
from tests.api.web import HOME, visitor
from tests.support.api import session_for


def socket_opens(client, **headers):
    try:
        with client.websocket_connect("ws://127.0.0.1:8501/stream", headers=headers) as socket:
            return socket.receive_text() == "dashboard"
    except WebSocketDisconnect:
        return False


@pytest.fixture
def signed_in(site, store):
    client = visitor()
    client.cookies.set(SESSION_COOKIE, session_for(store, "tpm"))
    return client


@pytest.fixture
def demo(site, monkeypatch):
    monkeypatch.setattr(site_module, "_site", replace(site, demo=True))


@pytest.mark.parametrize("path", ["/", "/_stcore/metrics", "/api", "/accounts", "/static/a.js"])
def test_nothing_of_the_dashboard_answers_a_stranger(site, path):
    response = visitor().get(path, headers={"Cookie": f"{SESSION_COOKIE}=a-guess"})
    assert (response.status_code, response.headers["location"].partition("?")[0]) == (303, "/account/login")


def test_a_disabled_persons_download_is_refused_in_words_and_not_redirected(signed_in, store):
    set_disabled(operator_context(store, None), "tpm", True)
    response = signed_in.get("/media/a.pdf")
    assert (response.status_code, "signed out" in response.text) == (403, True)


@pytest.mark.parametrize("path", ["js/index.a-B_1.js", "css/index.a1.css", "media/Sans.a1.woff2"])
def test_streamlits_own_files_can_be_read_without_a_session(site, path):
    assert visitor().get(f"/static/{path}").status_code == 200
    assert visitor().post(f"/static/{path}").status_code == 403


@pytest.mark.parametrize(
    "path", ["/static/js/%2e%2e", "/static/js/..%2f..%2fmedia/a.pdf", "/static/js/", "/app/static/js/a.js"]
)
def test_a_path_that_only_resembles_one_of_streamlits_files_needs_a_session(site, path):
    assert visitor().get(path).status_code == 303


def test_the_socket_opens_only_with_a_session(signed_in):
    assert socket_opens(signed_in, origin=HOME)
    assert not socket_opens(visitor(), origin=HOME)


@pytest.mark.parametrize("origin", ["https://other.example", "http://127.0.0.1:9999", "null"])
def test_another_origin_cannot_use_a_persons_cookie(signed_in, origin):
    assert not socket_opens(signed_in, origin=origin)
    assert signed_in.post("/account/logout", headers={"Origin": origin}).status_code == 403


def test_the_public_address_is_accepted_when_a_proxy_rewrites_the_host(signed_in, monkeypatch):
    monkeypatch.setenv("NPI_PUBLIC_URL", "https://NPI.example.com:443/")
    assert socket_opens(signed_in, origin="https://npi.example.com")


def test_a_session_cookie_is_no_credential_for_the_api(signed_in):
    assert signed_in.get("/api/programs").status_code == 401


def test_pages_are_neither_cached_nor_framed(signed_in):
    headers = signed_in.get("/overview").headers
    assert (headers["cache-control"], headers["x-frame-options"]) == ("no-store", "DENY")


def test_the_apis_answers_are_not_cached(signed_in):
    assert signed_in.get("/api/health").headers["cache-control"] == "no-store"


def test_a_links_address_is_not_passed_on_as_a_referrer(site):
    assert visitor().get("/account/invitation/secret").headers["referrer-policy"] == "strict-origin"


@pytest.mark.parametrize("host", ["127.0.0.1:8501", "localhost:8501", "[::1]:8501", "[::1]", "localhost"])
def test_the_demo_needs_no_sign_in_on_loopback(demo, host):
    assert visitor().get("/", headers={"Host": host}).text == "dashboard"


@pytest.mark.parametrize(
    ("address", "headers"),
    [
        ("192.0.2.1", {}),
        ("127.0.0.1", {"host": "rebound.example:8501", "origin": "http://rebound.example:8501"}),
        ("127.0.0.1", {"host": "localhost.example"}),
        ("127.0.0.1", {"origin": "https://other.example"}),
    ],
)
def test_the_demo_refuses_other_addresses_hosts_and_origins(demo, address, headers):
    client = visitor(address)
    assert [client.get(path, headers=headers).status_code for path in ("/", "/api/health")] == [403, 403]
    assert not socket_opens(client, **headers)
