"""The API in this process, and credentials for any name."""

import pytest
from starlette.testclient import TestClient

from npi.api.application import api_application
from npi.services.auth.account_store import write_accounts
from npi.services.auth.accounts import operator_context
from npi.services.auth.sessions import open_session
from npi.services.auth.tokens import create_token
from npi.services.state import site as site_module
from npi.store.identity import find_account


@pytest.fixture
def site(store, monkeypatch):
    """The process-wide site, on the test's store."""
    opened = site_module.Site(store)
    monkeypatch.setattr(site_module, "_site", opened)
    return opened


@pytest.fixture
def api(site):
    with TestClient(api_application()) as client:
        yield client


@pytest.fixture
def bearer(store):
    return lambda name, *scopes, program=None: bearer_for(store, name, *scopes, program=program)


def bearer_for(store, name, *scopes, program=None):
    return {"Authorization": f"Bearer {create_token(operator_context(store, name), scopes, program).secret}"}


def session_for(store, name):
    with write_accounts(operator_context(store, None)) as book:
        return open_session(book, find_account(book.session, name) or book.add(name))
