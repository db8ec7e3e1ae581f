from functools import partial

import pytest

from tests.services.bugs.tracked import Tracked
from tests.services.decisions.conftest import shared_store, store

__all__ = ["shared_store", "store"]


@pytest.fixture
def start(store):
    return partial(Tracked, store)


@pytest.fixture
def atlas(start):
    return start()
