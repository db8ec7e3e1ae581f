import pytest
from argon2 import PasswordHasher, profiles

from npi.services.auth import passwords
from npi.services.auth.accounts import operator_context
from tests.support.people import load_program


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    """Still Argon2. The tests of the account pages run it at its real cost."""
    monkeypatch.setattr(passwords, "_hasher", PasswordHasher.from_parameters(profiles.CHEAPEST))
    monkeypatch.setattr(passwords, "_decoy", passwords._decoy.__wrapped__)


@pytest.fixture
def operator(store, clock):
    load_program(store)
    return operator_context(store, None)
