"""Stores that hold the sample programs. Each is made once a run, and shared by all workers."""

import fcntl
from contextlib import closing
from datetime import date

import pytest

from npi.services.admin.demo.replay import replay_samples
from npi.services.state.context import Caller, Context
from npi.store.database import Store
from npi.worker.jobs import JOBS


def catch_up(store, day):
    """As the worker would, or each test of today's pages would work out the journal and the figures again."""
    context = Context(store, Caller("api", operator=True))
    for job in JOBS if day == date.today() else ():
        if job.name in ("journal", "overview figures", "other figures"):
            for work in job.work(context):
                work.run()


@pytest.fixture(scope="session")
def samples_on(tmp_path_factory, worker_id):
    """The file that `npi demo` would make on that day. Copy it before opening it."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder if worker_id == "master" else folder.parent

    def samples_on(day):
        path = folder / f"samples-{day}.db"
        with path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                unfinished = tmp_path_factory.mktemp("samples") / "npi.db"
                with closing(Store(f"sqlite:///{unfinished}")) as store:
                    replay_samples(store, day)
                    catch_up(store, day)
                unfinished.rename(path)
        return path

    return samples_on
