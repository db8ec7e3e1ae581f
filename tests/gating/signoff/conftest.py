from functools import partial

import pytest

from tests.gating.signoff.atlas import Atlas


@pytest.fixture
def start(store):
    """Loads the program, with these settings changed."""
    return partial(Atlas, store)


@pytest.fixture
def atlas(start):
    return start()
