"""Work that thousands of tests would repeat is done once in each process."""

import gc
import os
import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest
from argon2 import PasswordHasher, profiles
from sqlalchemy import inspect

from npi.services.auth import passwords
from npi.store import database, schema
from npi.store.engines import engine_for

REAL_HASHER = passwords._hasher
_MAX_COMPILED = 5000


def pytest_configure():
    gc.set_threshold(50_000)  # as the commands and the server do


def pytest_collection_finish():
    gc.freeze()  # or each full collection scans every library and test again


@pytest.fixture(scope="session", autouse=True)
def migrated_once(tmp_path_factory):
    """An empty SQLite store gets a dump of what the migrations made. Child processes still run them."""
    migrate, migrations, process, dump = schema._migrate, schema.MIGRATIONS, os.getpid(), []

    def dumped():
        path = tmp_path_factory.mktemp("migrated") / "npi.db"
        engine = engine_for(f"sqlite:///{path}")
        migrate(engine)
        engine.dispose()
        with closing(sqlite3.connect(path)) as connection:
            return list(connection.iterdump())[1:-1]  # without BEGIN and COMMIT

    def migrate_or_load_dump(engine):
        if engine.dialect.name == "sqlite" and (migrations, process) == (schema.MIGRATIONS, os.getpid()):
            dump[:] = dump or dumped()
            with engine.execution_options(write=True).begin() as connection:
                if not inspect(connection).get_table_names():
                    for statement in dump:
                        connection.connection.driver_connection.execute(statement)
                    return
        migrate(engine)

    with patch.object(schema, "_migrate", migrate_or_load_dump):
        yield


class _CompiledStatements(dict):
    """SQLAlchemy's key begins with the dialect, of which each engine has its own instance."""

    def get(self, key):
        return super().get((key[0].name, *key[1:]))

    def __setitem__(self, key, compiled):
        if len(self) >= _MAX_COMPILED:
            self.clear()
        super().__setitem__((key[0].name, *key[1:]), compiled)


@pytest.fixture(scope="session", autouse=True)
def compiled_once():
    """All stores share one cache of compiled SQL."""
    compiled = _CompiledStatements()

    def engine_with_shared_cache(url):
        engine = engine_for(url)
        engine.update_execution_options(compiled_cache=compiled)
        return engine

    with patch.object(database, "engine_for", engine_with_shared_cache):
        yield


@pytest.fixture(scope="session", autouse=True)
def cheap_password_hashes():
    """Still Argon2. Servers, and the test of its cost, run it in full."""
    with patch.object(passwords, "_hasher", PasswordHasher.from_parameters(profiles.CHEAPEST)):
        yield
