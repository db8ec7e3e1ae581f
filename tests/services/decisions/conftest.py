from functools import partial

import pytest

from npi.store.database import Store
from npi.store.tables import all_tables
from tests.services.decisions.atlas import Atlas


@pytest.fixture(scope="module")
def shared_store(tmp_path_factory):
    """Opening a store costs more than most of these tests."""
    opened = Store(f"sqlite:///{tmp_path_factory.mktemp('store') / 'npi.db'}")
    yield opened
    opened.close()


@pytest.fixture
def store(shared_store):
    with shared_store.writing() as session:
        for table in reversed(all_tables().sorted_tables):
            session.execute(table.delete())
    return shared_store


@pytest.fixture
def start(store):
    """Loads the program, with these settings changed."""
    return partial(Atlas, store)


@pytest.fixture
def atlas(start):
    return start()
