"""Real workers: alone, side by side, and as a server's child."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from npi.services.auth.accounts import operator_context
from npi.services.evidence.sync import source_health
from npi.worker.jobs import Job, Work
from npi.worker.runner import JobRunner
from tests.faults.contents import contents
from tests.support.people import ATLAS, load_program
from tests.worker.conftest import FIGURES, eventually

# It notes each call with its caller. The partition `hung` never answers the first time.
SINFO = """#!{python}
import os, pathlib, sys, time
log, caller = pathlib.Path({log!r}), os.getppid()
partition = next(name for name in ("hung", "alpha", "beta", "manual") if name in " ".join(sys.argv[1:]))
first = partition not in log.read_text()
with log.open("a") as file:
    print(partition, caller, file=file)
while partition == "hung" and first and os.getppid() == caller:
    time.sleep(0.05)
"""
SOURCES = """
sources:
  - {id: hung, kind: sinfo, partition: hung, every: 1h}
  - {id: alpha, kind: sinfo, partition: alpha, every: 1h}
  - {id: beta, kind: sinfo, partition: beta, every: 1h}
  - {id: manual, kind: sinfo, partition: manual}
"""


@pytest.fixture
def calls(write, monkeypatch):
    log = write("calls", "")
    script = write("sinfo", SINFO.format(python=sys.executable, log=str(log)))
    script.chmod(0o755)
    monkeypatch.setenv("NPI_SINFO", str(script))
    return lambda: [line.split() for line in log.read_text().splitlines()]


def synced(store):
    listed = source_health(operator_context(store, None), "atlas")
    return {source.id for source, health in listed if health.state != "never_synced"}


def is_running(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True
    ).stdout.strip()
    return bool(state) and not state.startswith("Z")


def test_two_workers_pull_each_source_once_and_one_takes_over_from_the_other(any_store, calls):
    load_program(any_store, ATLAS + SOURCES)
    with ExitStack() as stack:
        workers = {}
        for _ in range(2):
            command = [sys.executable, "-m", "npi", "worker"]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE))
            stack.callback(process.kill)
            workers[process.pid] = process
        assert all(b"running" in each.stderr.readline() for each in workers.values())
        # The hung source holds up neither the other sources nor the figures.
        eventually(
            lambda: synced(any_store) == {"alpha", "beta"} and len(contents(any_store)["figure"]) == FIGURES
        )
        (stuck,) = eventually(lambda: [int(pid) for name, pid in calls() if name == "hung"])
        workers[stuck].kill()
        eventually(lambda: "hung" in synced(any_store))
    assert sorted(name for name, _ in calls()) == ["alpha", "beta", "hung", "hung"]


def test_a_server_restarts_its_worker_and_the_worker_ends_with_it(store, calls, start_server):
    load_program(store, ATLAS + SOURCES)
    server = start_server("serve")

    def pullers():
        return [int(pid) for name, pid in calls() if name == "hung"]

    (first,) = eventually(pullers)
    assert first != server.process.pid
    os.kill(first, signal.SIGKILL)
    (second,) = eventually(lambda: pullers()[1:])
    assert is_running(second)
    server.process.kill()
    eventually(lambda: not is_running(second))


def test_the_demo_neither_pulls_nor_sends(store, calls, database_url):
    load_program(store, ATLAS + SOURCES)
    command = [sys.executable, "-m", "npi.worker.child", "--demo"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=Path(__file__).parents[2]):
        eventually(lambda: len(contents(store)["figure"]) == FIGURES)
    assert (calls(), synced(store)) == ([], set())


def test_failed_work_is_logged_and_tried_again_and_finished_work_is_not(store, monkeypatch, caplog):
    runs, versions = [], ["first"]

    def flaky():
        runs.append(versions[-1])
        if len(runs) == 1:
            raise ZeroDivisionError

    def after_some_rounds():
        for _ in range(10):
            runner.start_due_work()
            time.sleep(0.01)
        return runs

    monkeypatch.setattr("npi.worker.runner.RETRY_SECONDS", 0)
    job = Job("test", lambda _: iter([Work("flaky", flaky, versions[-1])]), every_seconds=1)
    runner = JobRunner(operator_context(store, None), job)
    eventually(lambda: len(after_some_rounds()) >= 2)
    versions.append("second")
    eventually(lambda: "second" in after_some_rounds())
    assert runs == ["first", "first", "second"]
    assert "flaky failed" in caplog.text
