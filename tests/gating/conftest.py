from functools import partial

import pytest

from npi.store.database import Store
from tests.gating.lab import Lab


@pytest.fixture(scope="package")
def shared_store(tmp_path_factory):
    """Each lab is a program of its own, so one store serves them all."""
    store = Store(f"sqlite:///{tmp_path_factory.mktemp('rules') / 'npi.db'}")
    yield store
    store.close()


@pytest.fixture
def lab(shared_store):
    return partial(Lab, shared_store)
