"""Every argument of every command takes odd values without a traceback."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
import typer

from npi.cli import main
from tests.test_main_job import PROGRAM, add_xid_results

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1"))
NEVER_END = {"serve", "demo"}
ODD = [
    *("", " ", ".", "a\udcffb", "x" * 5000, "-1", "0", "9" * 30, "nan", "inf", "1e308", "36000d"),
    *("1900-01-01", "2999-12-31", "1900-01-01T00:00+14:00", "soak=36000d", "soak=\udcff"),
]
USUAL = {
    **dict.fromkeys(("program", "subject", "plan"), "atlas"),
    **dict.fromkeys(("phase", "phases"), "dvt"),
    **dict.fromkeys(("number", "batch"), "1"),
    **{
        "file": "atlas.yaml",
        "files": "r.jsonl",
        "criterion": "xid-clean",
        "task": "soak",
        "--group": "ads",
    },
    **{"--as": "tpm", "--until": "2027-04-01", "--output": "out.xlsx", "--scope": "read"},
}
ALSO = {
    "level": ["--time-limit", "0.1"],
    "risk": ["--runs", "20"],
    "what-if": ["--late", "soak=1d"],
    "token create": ["--as", "tpm"],
}


def commands(group, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        elif name not in NEVER_END:
            yield " ".join((*path, name)), command


def arguments(name, command, odd, value):
    usual = USUAL | ({"file": "r.jsonl"} if name.startswith("evidence") else {})
    options, positional = list(ALSO.get(name, ())), []
    for parameter in command.params:
        if parameter is odd or parameter.required:
            key = parameter.opts[0]
            given = value if parameter is odd else usual.get(key, "other")
            options += [key, given] if key.startswith("-") else []
            positional += [] if key.startswith("-") else [given]
    return [*name.split(), *options, "--", *positional]


COMMANDS = dict(commands(typer.main.get_command(main.application())))


@pytest.fixture
def stored(npi, write, clock, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = PROGRAM.replace("signers: [ads-lead]", "signers: [ads-lead, tpm]").replace(
        "criteria:", "  - {id: soak, phase: dvt, estimate: 9d, servers: 1, after: burnin}\ncriteria:"
    )
    assert npi("load", write("atlas.yaml", text + "servers: [{from: 2027-03-01, count: 2}]")).code == 0
    add_xid_results(npi, write, n01="pass", n02="pass")


def test_an_odd_value_gives_an_answer_or_a_message(npi, stored):
    faults = []
    sys.stderr.reconfigure(errors="backslashreplace")  # as the real one is
    for name, command in COMMANDS.items():
        for parameter in (each for each in command.params if not getattr(each, "is_flag", False)):
            for value in random.Random(name + parameter.name).sample(ODD, min(ROUNDS, len(ODD))):
                try:
                    run = npi(*arguments(name, command, parameter, value))
                    assert run.code == 0 or (run.code in (1, 2) and run.out + run.err)
                except Exception as error:
                    faults.append(f"{name} {parameter.opts[0]} {value[:30]!a}: {error!a:.200}")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    "command",
    ["status a\udcff", "what-if atlas --estimate soak=\udcff", "baseline atlas --as tpm --reason \udcff"],
)
def test_bytes_that_are_not_text_are_bad_input(npi, stored, command):
    run = npi(*command.split())
    assert (run.code, "bytes that are not text" in run.err) == (2, True)


def test_an_empty_name_makes_no_token(npi, stored):
    assert npi("token", "create", "--scope", "read", "--as", "").code == 2


@pytest.mark.parametrize("command", ["load", "schedule", "evidence parse", "evidence add atlas", "restore"])
def test_a_folder_is_not_a_file(npi, stored, tmp_path, command):
    run = npi(*command.split(), tmp_path)
    assert (run.code, str(tmp_path) in run.err) == (2, True)


@pytest.mark.parametrize(
    "place", [".", "atlas.yaml", "atlas.yaml/npi.db", "x" * 300, "~nobody-at-all/npi.db"]
)
def test_a_store_that_cannot_be_one_gets_a_message(npi, stored, monkeypatch, place):
    monkeypatch.setenv("NPI_DATABASE_URL", f"sqlite:///{place}")
    run = npi("load", "atlas.yaml")
    assert run.code in (1, 2)
    assert "NPI_DATABASE_URL" in run.err or "The store cannot be used" in run.err


@pytest.mark.parametrize("harm", ["cut", "zeroed", "table dropped"])
def test_a_damaged_store_gets_a_message(npi, stored, tmp_path, monkeypatch, harm):
    with closing(sqlite3.connect("npi.db")) as connection:
        connection.execute("DROP TABLE result" if harm == "table dropped" else "SELECT 1")
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    copy = shutil.copy(tmp_path / "npi.db", tmp_path / "damaged.db")
    data = copy.read_bytes()
    copy.write_bytes({"cut": data[:9000], "zeroed": data[:9000].ljust(len(data), b"\0")}.get(harm, data))
    monkeypatch.setenv("NPI_DATABASE_URL", f"sqlite:///{copy}")
    run = npi("status", "atlas")
    assert (run.code, "The store cannot be used" in run.err) == (1, True)


def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    return writer


@pytest.mark.parametrize(
    ("output", "message"),
    [(closed_pipe, ""), (lambda: os.open("/dev/full", os.O_WRONLY), "No space left")],
    ids=["closed pipe", "full disk"],
)
@pytest.mark.parametrize("command", ["init", "criteria --json"])
def test_output_that_cannot_be_written_is_a_failure_with_no_traceback(tmp_path, output, message, command):
    with os.fdopen(output()) as stdout:
        command = [sys.executable, "-m", "npi", *command.split()]
        run = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True, cwd=tmp_path)
    assert run.returncode == 1
    assert message in run.stderr
    assert "Error" not in run.stderr
