import pytest

from npi.api.account.pages import local_path
from npi.services.auth.accounts import operator_context
from npi.services.auth.invitations import invite
from npi.services.state.site import SESSION_COOKIE
from npi.store.identity import find_account
from tests.api.web import submit, visitor
from tests.support.api import session_for
from tests.support.fixed_costs import REAL_HASHER
from tests.support.people import PASSWORD, join

pytestmark = pytest.mark.usefixtures("site")


def log_in(client, **fields):
    return submit(client, "/account/login", **{"name": "tpm", "password": PASSWORD} | fields)


def test_passwords_are_hashed_with_argon2id_at_the_recommended_cost(store, monkeypatch):
    monkeypatch.setattr("npi.services.auth.passwords._hasher", REAL_HASHER)
    join(store, "tpm")
    with store.reading() as session:
        assert find_account(session, "tpm").password_hash.startswith("$argon2id$v=19$m=65536,t=3,p=4$")


@pytest.mark.parametrize(
    ("url", "public", "secure"),
    [
        ("http://npi.test", "", False),
        ("https://npi.test", "", True),
        ("http://npi.test", "https://npi.test", True),
    ],
)
def test_the_cookie_is_hidden_from_scripts_and_secure_behind_https(store, monkeypatch, url, public, secure):
    monkeypatch.setenv("NPI_PUBLIC_URL", public)
    join(store, "tpm")
    form = {"name": "tpm", "password": PASSWORD, "csrf": "a"}
    response = visitor(url=url).post("/account/login", data=form, headers={"Cookie": "npi_csrf=a"})
    flags = response.headers["set-cookie"].split("; ")
    assert {"HttpOnly", "SameSite=lax"} <= set(flags)
    assert ("Secure" in flags) == secure


@pytest.mark.parametrize("path", ["login", "logout", "password", "invitation/any"])
@pytest.mark.parametrize("csrf", ["", "guessed", "é"])
def test_a_form_from_elsewhere_is_refused(store, path, csrf):
    client = visitor()
    client.get("/account/login")
    client.cookies.set(SESSION_COOKIE, session_for(store, "tpm"))
    response = client.post(f"/account/{path}", data={"csrf": csrf})
    assert (response.status_code, "That form has expired" in response.text) == (403, True)
    assert client.get("/").text == "dashboard"


@pytest.mark.parametrize(
    "wanted",
    ["https://other.example", "//other.example", "/\\other.example", "/\t/other.example", "javascript:1", ""],
)
def test_next_never_leaves_the_site(store, wanted):
    client = visitor()
    client.cookies.set(SESSION_COOKIE, session_for(store, "tpm"))
    assert local_path(wanted) == "/"
    assert client.get("/account/login", params={"next": wanted}).headers["location"] == "/"


def test_a_posted_next_is_checked_again(store):
    join(store, "tpm")
    assert log_in(visitor(), next="//other.example").headers["location"] == "/"


def test_a_typed_name_comes_back_as_text(store):
    page = log_in(visitor(), name='"><script>').text
    assert "The name or the password is wrong" in page
    assert "<script>" not in page


def test_a_throttled_sign_in_says_how_long_to_wait(clock):
    client = visitor()
    assert [log_in(client).status_code for _ in range(5)] == [403] * 5
    response = log_in(client)
    assert (response.status_code, response.headers["retry-after"]) == (429, "900")


def test_a_link_survives_previews_and_a_mistyped_password(store):
    client, path = visitor(), invite(operator_context(store, None), "tpm").path
    assert "The two passwords differ" in submit(client, path, password=PASSWORD, again="other").text
    assert submit(client, path, password=PASSWORD, again=PASSWORD).status_code == 303
    assert client.get("/").text == "dashboard"
    assert "has been used" in client.get(path).text


def test_a_person_changes_their_password_and_stays_signed_in(store):
    join(store, "tpm")
    client, new = visitor(), "another long password"
    log_in(client)
    assert submit(client, "/account/password", current=PASSWORD, password=new, again=new).status_code == 303
    assert client.get("/").text == "dashboard"
    assert log_in(visitor(), password=new).status_code == 303


def test_signing_out_ends_the_session_and_not_only_the_cookie(store, site):
    client, secret = visitor(), session_for(store, "tpm")
    client.cookies.set(SESSION_COOKIE, secret)
    submit(client, "/account/logout")
    assert site.session_context(secret) is None


def test_a_huge_form_is_refused():
    assert visitor().post("/account/login", data={"name": "x" * 2**21}).status_code == 413


def test_a_file_in_place_of_a_field_gets_a_page():
    client = visitor()
    client.get("/account/login")
    response = client.post("/account/login", data={"csrf": client.cookies["npi_csrf"]}, files={"name": b"x"})
    assert (response.status_code, response.headers["content-type"]) == (400, "text/html; charset=utf-8")
