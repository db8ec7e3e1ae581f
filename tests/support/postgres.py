"""A real, throw-away PostgreSQL."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import psycopg
import pytest

from npi.store.database import Store


@pytest.fixture(scope="session")
def postgres_socket():
    """The folder of its Unix socket. It listens on no port."""
    programs = _programs()
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory(prefix="npi-pg-") as folder:
        if user:
            shutil.chown(folder, user)
        data, quietly = f"{folder}/data", {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        initdb = [
            programs / "initdb",
            data,
            "-U",
            "npi",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
        ]
        subprocess.run(initdb, check=True, **quietly)
        options = ["-D", data, "-k", folder, "-h", "", "-F", "-c", "timezone=Asia/Taipei"]
        server = subprocess.Popen([programs / "postgres", *options], stderr=subprocess.DEVNULL, **quietly)
        try:
            _wait_for(folder)
            yield folder
        finally:
            server.send_signal(signal.SIGQUIT)
            server.wait()


@pytest.fixture
def new_postgres_url(postgres_socket):
    """Each call makes an empty database."""
    names = []

    def create():
        names.append(f"test_{uuid.uuid4().hex}")
        with _connect(postgres_socket) as connection:
            connection.execute(f"CREATE DATABASE {names[-1]}")
        return f"postgresql://npi@/{names[-1]}?host={postgres_socket}"

    yield create
    with _connect(postgres_socket) as connection:
        for name in names:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def postgres_url(new_postgres_url):
    return new_postgres_url()


@pytest.fixture(params=["sqlite", "postgresql"])
def any_url(request, database_url, monkeypatch):
    url = database_url if request.param == "sqlite" else request.getfixturevalue("postgres_url")
    monkeypatch.setenv("NPI_DATABASE_URL", url)
    return url


@pytest.fixture
def any_store(any_url):
    opened = Store(any_url)
    yield opened
    opened.close()


def _programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not (initdb := shutil.which("initdb") or (debian and debian[-1])):
        pytest.skip("PostgreSQL's initdb is not installed")
    return Path(initdb).resolve().parent


def _connect(folder):
    return psycopg.connect(host=folder, user="npi", dbname="postgres", autocommit=True)


def _wait_for(folder):
    for _ in range(1200):
        try:
            return _connect(folder).close()
        except psycopg.OperationalError:
            time.sleep(0.05)
    pytest.fail("PostgreSQL did not start")
