"""Through a real PgBouncer in transaction mode, which gives each transaction another session."""

import os
import shutil
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from sqlalchemy import make_url, text

from npi.store.database import Store
from tests.support.people import ATLAS, result_line
from tests.support.postgres import wait_for

SETTINGS = """
[databases]
* = host={folder}
[pgbouncer]
unix_socket_dir = {folder}
listen_port = 6432
auth_type = trust
auth_file = {folder}/users.txt
pool_mode = transaction
server_round_robin = 1
"""


@pytest.fixture
def pooled_url(postgres_socket, new_postgres_url, monkeypatch):
    if not (program := shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip("pgbouncer is not installed")
    Path(postgres_socket, "users.txt").write_text('"npi" ""\n')
    Path(postgres_socket, "pgbouncer.ini").write_text(SETTINGS.format(folder=postgres_socket))
    url = make_url(new_postgres_url()).update_query_dict({"port": "6432"}).render_as_string()
    monkeypatch.setenv("NPI_DATABASE_URL", url)
    user = "postgres" if os.geteuid() == 0 else None
    with subprocess.Popen([program, "-q", "pgbouncer.ini"], cwd=postgres_socket, user=user) as pooler:
        try:
            wait_for(postgres_socket, port=6432)
            yield url
        finally:
            pooler.kill()


def in_three_sessions(store, query):
    with ExitStack() as transactions:
        return [transactions.enter_context(store.reading()).scalar(text(query)) for _ in range(3)]


def test_commands_work_and_leave_nothing_in_a_session(pooled_url, npi, write, tmp_path):
    with closing(Store(pooled_url)) as store:
        assert len(set(in_three_sessions(store, "SELECT pg_backend_pid()"))) == 3
        assert npi("load", write("atlas.yaml", ATLAS)).code == 0
        for hour in (1, 2):  # enough results to go by COPY
            times = (f"2020-01-01T0{hour}:{second // 60:02}:{second % 60:02}Z" for second in range(300))
            results = write("results.jsonl", b"".join(result_line("pass", time) for time in times))
            assert "300 added" in npi("evidence", "add", "atlas", results).out
        assert [each["state"] for each in npi("status", "atlas", "--json").json["criteria"]] == ["met"]
        assert npi("backup", tmp_path / "backup.gz").code == 0
        for _ in range(12):  # the driver would prepare a statement at its sixth use
            with store.writing():
                pass
        for left in (
            "pg_prepared_statements",
            "pg_listening_channels()",
            "pg_class WHERE relpersistence = 't'",
            "pg_cursors WHERE is_holdable",
            "pg_settings WHERE source = 'session' AND name !~ '^(lock_timeout|transaction_|client_encoding)'",
        ):
            assert in_three_sessions(store, f"SELECT count(*) FROM {left}") == [0, 0, 0], left


def test_one_worker_at_a_time_has_a_piece_of_work_and_does_not_hold_up_vacuuming(pooled_url):
    holders = "FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory'"
    holders += " AND datname = current_database()"
    with closing(Store(pooled_url)) as first, closing(Store(pooled_url)) as second:
        in_three_sessions(first, "SELECT 1")
        with first.claiming("sources") as ours:
            assert ours
            for _ in range(4):  # each session's turn comes
                with second.claiming("sources") as theirs:
                    assert not theirs
            assert in_three_sessions(second, f"SELECT backend_xmin IS NULL {holders}") == [True] * 3
        assert in_three_sessions(second, f"SELECT count(*) {holders}") == [0] * 3
