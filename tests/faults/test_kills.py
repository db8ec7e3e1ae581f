"""A process may die at any point of a change."""

import os
import signal
from contextlib import closing, suppress
from itertools import count

from sqlalchemy import Engine, event
from sqlalchemy.orm import Session

from npi.model.diagnostics import Refused
from npi.store.database import Store
from tests.faults.contents import contents_at
from tests.faults.steps import run, verifies
from tests.store.processes import forking


def run_until(point, step, url):
    """Dies at that point. There is one after each write, one inside each commit, and one after it."""
    points = count(1)

    def die(*_):
        if next(points) == point:
            os.kill(os.getpid(), signal.SIGKILL)

    def die_if_written(_connection, _cursor, statement, *_):
        if statement.startswith(("INSERT", "UPDATE", "DELETE")):
            die()

    def die_shortly(*_):
        if next(points) == point:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)  # as abrupt as SIGKILL
            signal.setitimer(signal.ITIMER_REAL, 0.0001)

    event.listen(Engine, "after_cursor_execute", die_if_written)
    event.listen(Engine, "commit", die_shortly)
    event.listen(Session, "after_commit", die)
    retry(step, url)


def retry(step, url):
    with suppress(Refused):  # a second exit, for one, is told that the gate has exited
        run(step, url)


def is_killed(point, step, url):
    process = forking.Process(target=run_until, args=(point, step, url))
    process.start()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL, -signal.SIGALRM)
    return process.exitcode != 0


def test_a_killed_change_is_whole_or_absent_and_its_retry_counts_once(any_url, history):
    kills = 0
    for name, step, _, after in history:
        before = found = contents_at(any_url)
        points = count(1)
        while found != after:
            killed = is_killed(next(points), step, any_url)
            kills, found = kills + killed, contents_at(any_url)
            assert found == after or (killed and found == before), name
        retry(step, any_url)
        # A program file's second load is its first import, and so leaves a base for the next.
        # A list of bugs that comes again is noted as still current.
        noted = {table: after[table] for table in ("import_base", "bug_renewal")}
        assert contents_at(any_url) | noted == after, name
    assert kills >= 50
    with closing(Store(any_url)) as store:
        assert verifies(store)
