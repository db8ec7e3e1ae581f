import json
import os
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from textwrap import dedent

import pytest
import time_machine
import typer
from hypothesis import settings

from npi.cli.main import application, main
from npi.services.state import site as site_module
from npi.store.database import Store

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SECONDS_CLEAR_OF_MIDNIGHT = 120

pytest_plugins = [f"tests.support.{path.stem}" for path in sorted(Path(__file__).parent.glob("support/*.py"))]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    """A process that a test starts has the real clock, and a new day would move its forecasts."""
    left = -time.time() % (24 * 3600)
    if left < SECONDS_CLEAR_OF_MIDNIGHT and not time_machine.escape_hatch.is_travelling():
        time.sleep(left + 1)


@pytest.fixture(autouse=True)
def database_url(tmp_path, monkeypatch):
    """No test touches the user's own store."""
    url = f"sqlite:///{tmp_path / 'npi.db'}"
    monkeypatch.setenv("NPI_DATABASE_URL", url)
    return url


@pytest.fixture(autouse=True)
def site_put_back(monkeypatch):
    """A site that a test opens is the whole process's, and would serve later tests its own store."""
    monkeypatch.setattr(site_module, "_site", site_module._site)


@pytest.fixture(autouse=True)
def wide_terminal(monkeypatch):
    """Tables wrap to COLUMNS, which the terminal or the test runner may have set."""
    monkeypatch.setenv("COLUMNS", "200")


@pytest.fixture
def store(database_url):
    opened = Store(database_url)
    yield opened
    opened.close()


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("other tools' sample files are not at ../shared/data")
    return SHARED_DATA


@pytest.fixture
def clock():
    """Stopped at noon UTC on Monday 8 March 2027, until `clock.move_to` or `clock.shift`."""
    with time_machine.travel(datetime(2027, 3, 8, 12, tzinfo=UTC), tick=False) as traveller:
        yield traveller


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
        return path

    return write


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture(scope="session")
def command_line():
    """Built once, since building it takes longer than most commands."""
    return typer.main.get_command(application())


@pytest.fixture
def npi(capsys, monkeypatch, command_line):
    """Runs the real command line, in this process."""
    monkeypatch.setattr("npi.cli.main.application", lambda _: command_line)

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Run(stopped.value.code or 0, *capsys.readouterr())

    return run


def pytest_sessionfinish(session):
    """CI has every real part, so a skip there means that something went untested."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("NPI_TESTS_MUST_RUN") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("Tests were skipped, and NPI_TESTS_MUST_RUN is set.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
