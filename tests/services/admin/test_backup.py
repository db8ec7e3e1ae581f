import gzip
import multiprocessing
import os
import shutil
import signal
import sqlite3
import stat
import tempfile
from contextlib import closing
from datetime import UTC, datetime

import pytest
from sqlalchemy import event

from npi.services.admin import backup as backups
from npi.services.admin.backup import back_up
from npi.services.auth.accounts import operator_context
from npi.services.auth.invitations import first_administrator_link
from npi.services.decisions.approvals import approve
from npi.services.decisions.vetoes import veto
from npi.store.database import Store
from npi.store.locks import try_file_lock
from npi.store.tables import all_tables
from npi.store.tables.identity import AccountEventRow
from tests.faults.steps import WORKBOOK
from tests.store.releases import later_release
from tests.support.api import bearer_for, session_for
from tests.support.people import add_result, load_program, person


def fill(store):
    load_program(store)
    add_result(store)
    approve(person(store, "ads-lead"), "atlas", "dvt", "ads")
    veto(person(store, "feed-lead@example.com"), "atlas", "dvt", "feed", "损失发散 \\ 'quoted'\n\ttwo lines")
    session_for(store, "tpm")
    bearer_for(store, "tpm", "read")


def contents(url):
    with closing(Store(url)) as store, store.reading() as session:
        tables = all_tables().sorted_tables
        return {
            t.name: session.connection().execute(t.select().order_by(*t.primary_key)).all() for t in tables
        }


@pytest.fixture
def backup(npi, store, tmp_path):
    fill(store)
    assert npi("backup", tmp_path / "backup.gz").code == 0
    return tmp_path / "backup.gz"


@pytest.fixture
def new_store(backup, tmp_path, monkeypatch):
    monkeypatch.setenv("NPI_DATABASE_URL", url := f"sqlite:///{tmp_path / 'new.db'}")
    return url


@pytest.mark.parametrize("target", ["sqlite", "postgresql"])
def test_a_restored_store_has_the_same_rows_status_and_newest_hash(
    npi, any_store, any_url, target, new_postgres_url, tmp_path, monkeypatch, clock, write
):
    fill(any_store)
    assert npi("import", "atlas", write("book.xlsx", WORKBOOK), "--as", "tpm").code == 0
    clock.shift(3600)
    assert npi("bugs", "import", "atlas", tmp_path / "book.xlsx", "--as", "tpm").code == 0
    commands = ("status", "audit", "diff", "units list", "bugs list", "deliveries list")
    asked = [(*command.split(), "atlas", "--json") for command in commands]
    before = [npi(*command).json for command in asked]
    filled = {table for table, rows in contents(any_url).items() if rows}
    assert filled >= {"unit_rows", "bug_rows", "bug_renewal", "journal_step"}
    assert before[1]["newest_hash"] in npi("backup", tmp_path / "backup.gz").out
    url = new_postgres_url() if target == "postgresql" else f"sqlite:///{tmp_path / 'new.db'}"
    monkeypatch.setenv("NPI_DATABASE_URL", url)
    assert before[1]["newest_hash"] in npi("restore", tmp_path / "backup.gz").out
    after = [npi(*command).json for command in asked]
    assert {gate["flags"].pop()["kind"] for gate in after[0]["gates"]} == {"restored"}
    assert after == before
    assert contents(url) | {"restore": []} == contents(any_url)
    with closing(Store(url)) as restored:
        assert add_result(restored, time="2020-02-02T00:00:00Z").added == 1


def test_postgresql_numbers_new_rows_after_the_restored_ones(npi, backup, postgres_url, monkeypatch):
    monkeypatch.setenv("NPI_DATABASE_URL", postgres_url)
    assert npi("restore", backup).code == 0
    with closing(Store(postgres_url)) as restored, restored.writing() as session:
        row = AccountEventRow(time=datetime.now(UTC), actor="tpm", via="cli", text="")
        session.add(row)
        session.flush()
        assert row.number == 2


def test_a_backup_is_one_snapshot_while_others_write(any_store, any_url, tmp_path):
    load_program(any_store)
    late = []

    @event.listens_for(any_store.engine, "before_cursor_execute")
    def write_midway(connection, cursor, statement, *_):
        if "FROM ledger_entry" in statement and not late:
            with closing(Store(any_url)) as other:
                late.append(veto(person(other, "ads-lead"), "atlas", "dvt", "ads", "Late"))

    copied = back_up(operator_context(any_store, None), tmp_path / "backup.gz")
    assert copied.newest_hashes["atlas"] != late[0].hash


def test_a_backup_is_private_and_leaves_nothing_beside_it(backup):
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert list(backup.parent.glob(".*")) == []


def test_a_backup_replaces_no_file_and_names_a_missing_folder(npi, backup):
    before = backup.read_bytes()
    assert [npi("backup", path).code for path in (backup, backup.parent / "absent" / "b.gz")] == [2, 2]
    assert backup.read_bytes() == before


def test_an_empty_store_gives_no_backup(npi, tmp_path):
    run = npi("backup", tmp_path / "backup.gz")
    assert (run.code, "Check NPI_DATABASE_URL" in run.err, (tmp_path / "backup.gz").exists()) == (
        1,
        True,
        False,
    )


def alter(store, statement):
    with store.writing() as session:
        session.connection().exec_driver_sql(statement)


@pytest.mark.parametrize(
    ("statement", "fault"),
    [
        ("UPDATE ledger_entry SET actor = 'tpm' WHERE number = 2", "Entry 2 does not match its hash"),
        ("UPDATE revision SET document = '{}'", "Revision 1, stored by entry 1, was altered"),
        ("DELETE FROM ledger_entry", "Entry 1 is missing"),
    ],
)
def test_an_altered_ledger_is_copied_but_never_passes_for_a_good_backup(
    npi, store, tmp_path, monkeypatch, statement, fault
):
    fill(store)
    alter(store, statement)
    runs = [npi("backup", tmp_path / "backup.gz")]
    monkeypatch.setenv("NPI_DATABASE_URL", f"sqlite:///{tmp_path / 'new.db'}")
    runs.append(npi("restore", tmp_path / "backup.gz"))
    assert [(run.code, fault in run.err) for run in runs] == [(1, True)] * 2
    assert fault in npi("audit", "atlas").out


def test_a_row_that_cannot_be_read_stops_the_backup(npi, store, tmp_path):
    load_program(store)
    alter(store, "UPDATE ledger_entry SET time = 'noon'")
    run = npi("backup", tmp_path / "backup.gz")
    assert (run.code, '"ledger_entry" was changed outside npi' in run.err) == (1, True)
    assert not (tmp_path / "backup.gz").exists()


def test_a_store_in_use_is_never_overwritten(npi, backup, store, database_url):
    add_result(store, time="2020-02-02T00:00:00Z")
    before = contents(database_url)
    assert npi("restore", backup).code == 1
    assert contents(database_url) == before


def test_a_store_that_was_only_served_counts_as_empty(npi, backup, new_store):
    with closing(Store(new_store)) as served:
        first_administrator_link(operator_context(served, None))
    assert npi("restore", backup).code == 0
    assert contents(new_store)["invitation"] == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:-8] + bytes([data[-8] ^ 1]) + data[-7:],
        lambda data: b"",
        lambda data: b"id: atlas\n",
        lambda data: gzip.compress(b"something else"),
    ],
    ids=["cut short", "checksum", "empty", "text", "other gzip"],
)
def test_a_damaged_backup_restores_nothing(npi, backup, new_store, damage):
    backup.write_bytes(damage(backup.read_bytes()))
    run = npi("restore", backup)
    assert (run.code, "damaged, cut short or not a backup" in run.err) == (2, True)
    assert not any(contents(new_store).values())


def test_an_older_backup_is_migrated(npi, backup, new_store, tmp_path, monkeypatch):
    later_release(tmp_path, monkeypatch, then="op.execute(\"UPDATE token SET label = 'migrated'\")")
    assert npi("restore", backup).code == 0
    assert [token["label"] for token in npi("token", "list", "--json").json] == ["migrated"]


def test_a_newer_backup_is_refused(npi, backup, new_store, write):
    plain = write("plain.db", gzip.decompress(backup.read_bytes()))
    with closing(sqlite3.connect(plain)) as connection:
        connection.executescript("UPDATE alembic_version SET version_num = '9000'")
    run = npi("restore", write("newer.gz", gzip.compress(plain.read_bytes())))
    assert (run.code, "A newer npi" in run.err) == (1, True)


def killed_while_copying(command, path):
    def run():
        backups.replace_contents = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
        command(operator_context(Store(os.environ["NPI_DATABASE_URL"]), None), path)

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL


@pytest.mark.parametrize("command", ["backup", "restore"])
def test_the_next_run_clears_what_a_killed_one_left_and_nothing_else(
    npi, backup, tmp_path, monkeypatch, command
):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    prefix, path = (".npi-backup-", folder / "next.gz") if command == "backup" else ("npi-restore-", backup)
    if command == "restore":
        monkeypatch.setenv("NPI_DATABASE_URL", f"sqlite:///{tmp_path / 'new.db'}")
    (own := folder / f"{prefix}notes").mkdir()
    (own / "store").touch()
    killed_while_copying(back_up if command == "backup" else backups.restore, path)
    (left,) = set(folder.iterdir()) - {own}
    running = shutil.copytree(left, folder / f"{prefix}running")
    with try_file_lock(running / "store", "in-use"):
        assert npi(command, path).code == 0
    assert set(folder.iterdir()) - {path} == {own, running}
