"""A real server and real Chromium."""

import re
from contextlib import closing
from pathlib import Path

import httpx2
import pytest
import streamlit
from playwright.sync_api import expect

from npi.services.auth.accounts import operator_context, set_disabled
from npi.services.auth.invitations import invite
from npi.store.database import Store
from tests.support.browser import sign_in
from tests.support.people import ATLAS, PASSWORD, join, load_program
from tests.support.provider import running_provider
from tests.support.servers import running_server

DEEP_LINK = "/criteria?program=atlas&criterion=xid-clean"


@pytest.fixture(scope="module")
def provider():
    with running_provider() as running:
        yield running


@pytest.fixture(scope="module")
def served_url(tmp_path_factory):
    return f"sqlite:///{tmp_path_factory.mktemp('site') / 'npi.db'}"


@pytest.fixture(scope="module")
def store(served_url):
    with closing(Store(served_url)) as opened:
        load_program(opened)
        load_program(
            opened,
            ATLAS.replace("id: atlas", "id: secret")
            .replace("Atlas", "Hidden")
            .replace("viewers: [viewer]", ""),
        )
        yield opened


@pytest.fixture(scope="module")
def server(browser, store, served_url, provider):
    with running_server("serve", NPI_DATABASE_URL=served_url, **provider.settings) as running:
        yield running


def heading(page, text):
    return page.get_by_role("heading", name=re.compile(".?".join(text)))  # the dashboard escapes its text


def set_password(page):
    page.get_by_label("New password").fill(PASSWORD)
    page.get_by_label("Repeat it").fill(PASSWORD)
    page.get_by_role("button", name="Save and sign in").click()


def log_in(page, name, password=PASSWORD):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in", exact=True).click()


def expect_signed_in_as(page, name):
    expect(page.get_by_test_id("stSidebar")).to_contain_text(f"{name} · Sign out")


def test_the_link_that_the_first_start_prints_creates_the_administrator(server, page):
    link = re.search(r"http://\S+/account/invitation/\S+", server.output)[0]
    page.goto(link)
    page.get_by_label("Name").fill("admin")
    set_password(page)
    expect_signed_in_as(page, "admin")
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("has been used")


def test_an_invited_person_joins_stays_in_over_a_refresh_and_signs_out(server, store, page):
    page.goto(server.url + invite(operator_context(store, None), "ads-lead").path)
    set_password(page)
    expect_signed_in_as(page, "ads-lead")
    assert "npi_session" not in page.evaluate("document.cookie")
    page.reload()
    expect_signed_in_as(page, "ads-lead")
    page.get_by_role("link", name="Sign out").click()
    page.get_by_role("button", name="Sign out", exact=True).click()
    expect(heading(page, "Sign in")).to_be_visible()
    page.goto(server.url)
    expect(heading(page, "Sign in")).to_be_visible()


def test_a_deep_link_survives_signing_in_and_a_wrong_password(server, store, page):
    join(store, "tpm")
    page.goto(server.url + DEEP_LINK)
    log_in(page, "tpm", "not the password")
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    log_in(page, "tpm")
    expect(heading(page, "Criteria · Atlas")).to_be_visible()
    assert page.url.startswith(server.url + DEEP_LINK)


def test_a_deep_link_survives_single_sign_on(server, provider, page):
    provider.claims = {"sub": "7", "email": "feed-lead@example.com", "email_verified": True}
    page.goto(server.url + DEEP_LINK)
    page.get_by_role("link", name="Use single sign-on").click()
    expect_signed_in_as(page, "feed-lead@example.com")
    assert page.url.startswith(server.url + DEEP_LINK)


def test_an_open_tab_shows_nothing_more_once_its_account_is_disabled(server, store, page):
    sign_in(page, server, store, "hardware-owner")
    page.goto(f"{server.url}/overview?program=atlas")
    expect(heading(page, "Overview · Atlas")).to_be_visible()
    set_disabled(operator_context(store, None), "hardware-owner", True)
    page.get_by_test_id("stSidebarNav").get_by_role("link", name="Plan").click()
    expect(page.get_by_text("You are signed out")).to_be_visible()
    expect(page.locator("body")).not_to_contain_text("Atlas")


def test_a_tab_that_loads_its_scripts_late_still_says_that_it_is_signed_out(server, store, page):
    sign_in(page, server, store, "late-loader")
    page.goto(f"{server.url}/set-up")
    expect_signed_in_as(page, "late-loader")
    set_disabled(operator_context(store, None), "late-loader", True)
    scripts = (Path(streamlit.__file__).parent / "static/static/js").glob("*.js")
    loaded = page.evaluate("performance.getEntriesByType('resource').map(each => each.name).join()")
    unloaded = min(
        (each for each in scripts if each.name not in loaded), key=lambda each: each.stat().st_size
    )
    page.evaluate("path => import(path).then(() => null)", f"/static/js/{unloaded.name}")  # raises if refused
    page.get_by_test_id("stSidebarNav").get_by_role("link", name="Portfolio").click()
    expect(page.get_by_text("You are signed out")).to_be_visible()


def test_a_program_is_invisible_without_a_role_and_the_demos_persona_is_ignored(server, store, page):
    sign_in(page, server, store, "viewer")
    page.goto(f"{server.url}/overview?program=secret&as=tpm")
    expect(page.get_by_text("There is no program")).to_be_visible()
    expect_signed_in_as(page, "viewer")
    expect(page.locator("body")).not_to_contain_text("Hidden")


def test_the_api_shares_the_port(server):
    with httpx2.Client(base_url=server.url, trust_env=False) as client:
        assert "/programs/{program_id}/status" in client.get("/api/openapi.json").json()["paths"]
        assert client.get("/api/nothing").json()["error"] == "Not Found"
