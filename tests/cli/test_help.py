import subprocess
import sys
from importlib.metadata import version
from itertools import groupby

import typer

from npi.cli.main import ORDER_OF_USE, application

HEAVY = {"numpy", "pandas", "pydantic", "sqlalchemy", "networkx", "ortools", "streamlit", "fastapi"} | {
    "plotly",
    "openpyxl",
    "pptx",
    "typst",
    "httpx",
    "yaml",
    "alembic",
    "holidays",
}


def test_help_loads_none_of_the_heavy_libraries():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "npi", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in run.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & HEAVY


def test_help_lists_every_command_in_the_order_of_use(npi):
    commands = typer.main.get_command(application()).commands
    assert set(commands) == set(ORDER_OF_USE)
    panels = [panel for panel, _ in groupby(commands[name].rich_help_panel for name in ORDER_OF_USE)]
    assert len(panels) == len(set(panels))
    shown = npi("--help").out
    places = [shown.index(f"│ {name} ") for name in ORDER_OF_USE]
    assert places == sorted(places)


def test_help_shows_no_value_after_a_flag(npi):
    for command in ([], ["status"], ["review", "list"]):
        assert "bool" not in npi(*command, "--help").out.lower()


def test_version_is_the_packages(npi):
    assert npi("--version").out == f"npi {version('npi')}\n"
