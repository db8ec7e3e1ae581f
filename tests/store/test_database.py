import sqlite3
import stat
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, text

from npi.model.diagnostics import InputError, Refused
from npi.store import engines
from npi.store.database import Store, StoreUnavailable
from npi.store.programs import add_program, lock_program, program_ids
from npi.store.tables import all_tables
from tests.store.processes import at_once
from tests.store.releases import later_release


def open_and_add(url, number):
    with closing(Store(url)) as store, store.writing() as session:
        add_program(session, f"p{number}")


def stored_ids(url):
    with closing(Store(url)) as store, store.reading() as session:
        return program_ids(session)


def test_the_migrations_make_exactly_the_declared_tables(any_store):
    with any_store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), all_tables()) == []


def test_several_processes_may_create_a_store_at_once(any_url):
    at_once([(open_and_add, any_url, number) for number in range(4)])
    assert stored_ids(any_url) == ["p0", "p1", "p2", "p3"]


def test_several_processes_may_migrate_an_older_store_at_once(any_url, tmp_path, monkeypatch):
    open_and_add(any_url, 0)
    later_release(tmp_path, monkeypatch)
    at_once([(open_and_add, any_url, number) for number in (1, 2, 3)])
    assert stored_ids(any_url) == ["p0", "p1", "p2", "p3"]
    with closing(Store(any_url)) as store:
        assert inspect(store.engine).has_table("later")


def test_a_migration_that_fails_leaves_the_store_as_it_was(any_store, any_url, tmp_path, monkeypatch):
    later_release(tmp_path, monkeypatch, then="raise ZeroDivisionError")
    with pytest.raises(ZeroDivisionError):
        Store(any_url)
    assert not inspect(any_store.engine).has_table("later")


def test_a_newer_store_is_refused_even_by_a_process_that_had_it_open(any_store, any_url):
    with any_store.writing() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9000'"))
    with pytest.raises(Refused, match="A newer npi"):
        Store(any_url)
    with pytest.raises(Refused, match="A newer npi"), any_store.writing():
        pass


@pytest.mark.parametrize(
    "script",
    [
        "CREATE TABLE alembic_version (version_num); INSERT INTO alembic_version VALUES ('9000')",
        "CREATE TABLE account (x)",
    ],
    ids=["newer", "another application's"],
)
def test_a_refused_store_is_untouched_to_the_byte(tmp_path, script):
    path = tmp_path / "other.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    before = path.read_bytes()
    with pytest.raises(Refused, match="untouched"):
        Store(f"sqlite:///{path}")
    assert (path.read_bytes(), list(tmp_path.glob("other.db?*"))) == (before, [])


def test_a_reader_sees_one_snapshot(any_store):
    with any_store.reading() as reader:
        assert program_ids(reader) == []
        with any_store.writing() as writer:
            add_program(writer, "atlas")
        assert program_ids(reader) == []


def test_a_failed_change_leaves_nothing(any_store, any_url):
    with pytest.raises(ZeroDivisionError), any_store.writing() as session:
        add_program(session, "atlas")
        raise ZeroDivisionError
    assert stored_ids(any_url) == []


def test_a_writer_gives_up_on_a_lock_with_a_plain_message(any_url, monkeypatch):
    monkeypatch.setattr(engines, "LOCK_WAIT_SECONDS", 0.05)
    with closing(Store(any_url)) as store, store.writing() as first:
        lock_program(first, "atlas")
        with pytest.raises(StoreUnavailable, match="Nothing was changed"), store.writing() as second:
            lock_program(second, "atlas")


def test_the_store_and_its_side_files_are_private_to_their_owner(tmp_path):
    with closing(Store(f"sqlite:///{tmp_path}/new/npi.db")):
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("new/*")}
    assert modes == dict.fromkeys(
        (f"npi.db{end}" for end in ("", "-wal", "-shm", "-deliveries", "-waiting")), 0o600
    )


@pytest.mark.parametrize(
    "url", ["npi.db", "sqlite://", "sqlite://npi.db", "mysql://u:hunter2@h/db", "postgresql://h:x/"]
)
def test_a_bad_url_is_named_without_its_password(url):
    with pytest.raises(InputError, match="NPI_DATABASE_URL") as raised:
        Store(url)
    assert "hunter2" not in str(raised.value)


def test_a_file_that_is_no_database_or_a_server_that_is_down_gets_a_message(write, tmp_path):
    for url in (f"sqlite:///{write('notes.txt', 'words ' * 100)}", f"postgresql://npi@/npi?host={tmp_path}"):
        with pytest.raises(StoreUnavailable, match="The store cannot be used"):
            Store(url)
