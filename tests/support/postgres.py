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


class Postgres:
    """It listens on a Unix socket in its folder, and on no port."""

    def __init__(self, folder):
        self.folder, self._programs = folder, _programs()
        user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if user:
            shutil.chown(folder, user)
        self._quietly = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        options = ["-U", "npi", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([self._programs / "initdb", "data", *options], check=True, **self._quietly)

    def start(self):
        options = ["-D", "data", "-k", self.folder, "-h", "", "-F", "-c", "timezone=Asia/Taipei"]
        command = [self._programs / "postgres", *options]
        self._server = subprocess.Popen(command, stderr=subprocess.DEVNULL, **self._quietly)
        wait_for(self.folder)

    def stop(self, how=signal.SIGQUIT):
        """SIGQUIT is as a crash, and SIGINT an orderly end."""
        self._server.send_signal(how)
        self._server.wait()


@pytest.fixture(scope="session")
def postgres():
    with tempfile.TemporaryDirectory(prefix="npi-pg-") as folder:
        server = Postgres(folder)
        try:
            server.start()
            yield server
        finally:
            server.stop()


@pytest.fixture(scope="session")
def postgres_socket(postgres):
    return postgres.folder


@pytest.fixture(scope="session")
def migrated_template(postgres_socket):
    with _connect(postgres_socket) as connection:
        connection.execute("CREATE DATABASE migrated")
    Store(f"postgresql://npi@/migrated?host={postgres_socket}").close()
    return "migrated"


@pytest.fixture
def new_postgres_url(postgres_socket):
    """Each call makes a database, by default an empty one."""
    names = []

    def create(template="template1"):
        names.append(f"test_{uuid.uuid4().hex}")
        with _connect(postgres_socket) as connection:
            connection.execute(f"CREATE DATABASE {names[-1]} TEMPLATE {template}")
        return f"postgresql://npi@/{names[-1]}?host={postgres_socket}"

    yield create
    with _connect(postgres_socket) as connection:
        for name in names:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def postgres_url(request, new_postgres_url):
    if "any_store" in request.fixturenames:  # which would migrate it at once
        return new_postgres_url(request.getfixturevalue("migrated_template"))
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


def _connect(folder, **options):
    return psycopg.connect(host=folder, user="npi", dbname="postgres", autocommit=True, **options)


def wait_for(folder, **options):
    for _ in range(1200):
        try:
            return _connect(folder, **options).close()
        except psycopg.OperationalError:
            time.sleep(0.05)
    pytest.fail("PostgreSQL did not start")
