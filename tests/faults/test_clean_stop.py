"""People copy a SQLite store's one file, so it must be whole once npi has stopped."""

import shutil
import signal
import subprocess
import sys

import pytest

PROGRAM = "id: atlas\nstart: 2027-03-01\ntasks: [{id: rack, estimate: 5d}]\n"


@pytest.fixture
def copied_ledger(npi, tmp_path, monkeypatch):
    def copied_ledger():
        copy = shutil.copy(tmp_path / "npi.db", tmp_path / "copy.db")
        monkeypatch.setenv("NPI_DATABASE_URL", f"sqlite:///{copy}")
        return [entry["kind"] for entry in npi("ledger", "atlas", "--json").json]

    return copied_ledger


def load(path):
    subprocess.run([sys.executable, "-m", "npi", "load", path], check=True)


def test_the_file_is_whole_after_a_command(write, copied_ledger):
    load(write("atlas.yaml", PROGRAM))
    assert copied_ledger() == ["revised"]


def test_the_file_is_whole_after_the_server_is_stopped(write, copied_ledger, start_server):
    server = start_server("serve")
    load(write("atlas.yaml", PROGRAM))
    server.process.send_signal(signal.SIGTERM)
    server.process.wait()
    assert copied_ledger() == ["revised"]
