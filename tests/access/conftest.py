import sqlite3
from contextlib import closing

import pytest
import time_machine

from npi.store.database import Store
from tests.access.scene import NOW, set_scene


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("access") / "npi.db"
    with time_machine.travel(NOW, tick=False), closing(Store(f"sqlite:///{path}")) as opened:
        yield opened


@pytest.fixture(scope="module")
def scene(store):
    return set_scene(store)


@pytest.fixture(autouse=True)
def mail_settings(tmp_path, monkeypatch):
    """It gives nobody an address, so nothing is ever sent."""
    (path := tmp_path / "notifications.yaml").write_text("mail: {host: 127.0.0.1, from: npi@example.com}")
    monkeypatch.setenv("NPI_NOTIFICATIONS", str(path))


@pytest.fixture
def undo(store, scene):
    """Puts the store back as the test found it, and tells whether anything had been written."""
    with (
        closing(sqlite3.connect(store.engine.url.database)) as live,
        closing(sqlite3.connect(":memory:")) as kept,
    ):
        live.backup(kept)
        before = live.serialize()

        def undo():
            nonlocal before
            if written := live.serialize() != before:
                kept.backup(live)
                before = live.serialize()
            return written

        yield undo
        undo()
