import pytest

from npi.services.auth.accounts import operator_context
from tests.support.people import load_program


@pytest.fixture
def operator(store, clock):
    load_program(store)
    return operator_context(store, None)
