"""Stores that hold the sample programs. Each is made once a run, and shared by all workers."""

import fcntl
from contextlib import closing

import pytest

from npi.services.admin.demo.replay import replay_samples
from npi.store.database import Store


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
                unfinished.rename(path)
        return path

    return samples_on
