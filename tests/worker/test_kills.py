"""A worker may die at any point of any job."""

import json
import os
import signal
from contextlib import closing
from datetime import timedelta
from itertools import count

from sqlalchemy import Engine, event
from sqlalchemy.orm import Session

from npi.services.decisions import approvals, vetoes
from npi.services.notifications.channels import read_channels
from npi.services.notifications.job import queue_news
from npi.services.state.context import Caller, Context
from npi.store.database import Store
from npi.worker.jobs import JOBS
from tests.faults import steps
from tests.faults.contents import contents_at
from tests.store.processes import forking
from tests.worker.conftest import FIGURES

IN_ORDER = sorted(
    JOBS, key=lambda job: {"sources": -2, "stale approvals": -1, "notifications": 1}.get(job.name, 0)
)


def run_job(job, url, point=None, later=timedelta()):
    """Dies at that point. There is one after each write, and one after each commit."""
    points = count(1)

    def die(*_):
        if next(points) == point:
            os.kill(os.getpid(), signal.SIGKILL)

    def die_if_written(_connection, _cursor, statement, *_):
        if statement.startswith(("INSERT", "UPDATE", "DELETE")):
            die()

    event.listen(Engine, "after_cursor_execute", die_if_written)
    event.listen(Session, "after_commit", die)
    context = Context(Store(url), Caller("api", operator=True), lambda: steps.NOW + later)
    with context.store.worker_turn() as our_turn:
        for work in job.work(context):
            with context.store.claiming(work.name) as ours:
                assert our_turn and ours, "a dead worker's lock was left behind"
                work.run()


def is_killed(*arguments, **options):
    process = forking.Process(target=run_job, args=arguments, kwargs=options)
    process.start()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


def kills_until_done(job, url):
    """Each worker dies one point later than the last, counted from the last commit that changed something."""
    kills, point, before = 0, 1, contents_at(url)
    while is_killed(job, url, point):
        found = contents_at(url)
        kills, point, before = kills + 1, point + 1 if found == before else 1, found
    return kills


def approved_program(url, path):
    with closing(Store(url)) as store:
        source = {"id": "logs", "kind": "files", "path": str(path), "every": "1h"}
        steps.load_program(
            store, sources=[source], tasks=[{"id": "burnin", "estimate": "5d", "phase": "pvt"}]
        )
        steps.add_results(store, hour=9, each_node=1)
        steps.decide(store, approvals.approve, "ads")


def queue_a_veto(url):
    """Gives the outbox a message that waits."""
    with closing(Store(url)) as store:
        steps.decide(store, vetoes.veto, "feed", "Loss diverges")
        queue_news(Context(store, Caller("api", operator=True), lambda: steps.NOW), read_channels(), "atlas")


def comparable(url):
    """A sync that is killed after its last result does not note that it brought one."""
    return {name: rows for name, rows in contents_at(url).items() if name != "source_health"}


def test_a_worker_killed_in_any_job_loses_nothing_and_stores_nothing_twice(
    any_url,
    tmp_path,
    write,
    monkeypatch,
    all_are_large,
    chat,
    set_up,
):
    failure = {"time": "2027-03-08T10:00:00Z", "check": "xid", "status": "fail", "node": "n1"}
    path = write("logs/health.jsonl", json.dumps(failure) + "\n")
    monkeypatch.setenv("NPI_SOURCE_FOLDERS", str(path.parent))
    set_up({"webhooks": {"room": {"url": f"{chat.url}/hook", "programs": ["atlas"]}}})
    undisturbed, claims_over = f"sqlite:///{tmp_path / 'undisturbed.db'}", timedelta(minutes=11)
    notifications = IN_ORDER[-1]
    for url in (undisturbed, any_url):
        approved_program(url, path)
        assert not is_killed(notifications, url)
        queue_a_veto(url)
    chat.take()

    for job in IN_ORDER:
        assert not is_killed(job, undisturbed)
    news = chat.take()
    for job in IN_ORDER:
        assert kills_until_done(job, any_url) >= 2, job.name
    assert not is_killed(notifications, any_url, later=claims_over)
    assert not is_killed(notifications, undisturbed, later=claims_over)

    assert news and sorted(chat.take()) == sorted(news)
    found = comparable(any_url)
    assert found == comparable(undisturbed)
    assert (len(found["batch"]), len(found["figure"])) == (2, FIGURES + 1)  # and the verdicts
    with closing(Store(any_url)) as store:
        assert steps.verifies(store)
