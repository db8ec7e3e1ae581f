"""The API in this process, with each response checked against OpenAPI, and credentials for any name."""

import json
import re
from functools import cache

import jsonschema
import pytest
from starlette.testclient import TestClient

from npi.api.application import api_application
from npi.config import Settings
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


@cache
def _application(requests_per_minute):
    """Building its routes takes longer than most tests. That limit is the one setting that it keeps."""
    return api_application()


@cache
def openapi():
    return _application(Settings().requests_per_minute).openapi()


def check_against_openapi(response):
    """Fails unless the operation publishes this status and media type, and the body fits their schema."""
    request, status = response.request, str(response.status_code)
    for path, operations in openapi()["paths"].items():
        operation = operations.get(request.method.lower())
        if operation and re.fullmatch(re.sub(r"{\w+}", "[^/]+", path), request.url.path):
            published = operation["responses"].get(status) or operation["responses"][f"{status[0]}XX"]
            media_type = response.headers["content-type"].partition(";")[0]
            content = {key.partition(";")[0]: value for key, value in published["content"].items()}
            schema = content[media_type]["schema"] | {"components": openapi()["components"]}
            if media_type == "application/json":
                jsonschema.Draft202012Validator(schema).validate(json.loads(response.read()))


@pytest.fixture
def api(site):
    application = _application(Settings().requests_per_minute)
    application.middleware_stack = None  # so that it is built again, and has counted no request
    with TestClient(application) as client:
        client.event_hooks["response"].append(check_against_openapi)
        yield client


@pytest.fixture
def bearer(store):
    return lambda name, *scopes, program=None: bearer_for(store, name, *scopes, program=program)


def bearer_for(store, name, *scopes, program=None):
    return {"Authorization": f"Bearer {create_token(operator_context(store, name), scopes, program).secret}"}


def session_for(store, name):
    with write_accounts(operator_context(store, None)) as book:
        return open_session(book, find_account(book.session, name) or book.add(name))
