import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from npi.connectors import fetching
from npi.model.diagnostics import InputError
from npi.model.program.sources import Health
from npi.services.auth.permissions import Forbidden
from npi.services.evidence import sync
from npi.store.database import StoreUnavailable
from tests.connectors.pulling import NOW, Atlas, put
from tests.support.people import add_result, person, result_line


@pytest.fixture
def files(folder):
    put(folder / "r.jsonl", result_line())
    return {"kind": "files", "path": f"{folder}/r.jsonl"}


def while_fetching(monkeypatch, event):
    def fetch(source, pull, real=fetching.fetch_files):
        for delivery in real(source, pull):
            event()
            yield delivery

    monkeypatch.setattr(fetching, "fetch_files", fetch)


def test_a_source_that_fails_stops_no_other(atlas, files, monkeypatch):
    monkeypatch.setattr(fetching, "fetch_jobs", lambda *_: 1 / 0)
    atlas.connect({"kind": "sinfo"}, {"kind": "sacct"}, files)
    assert [(len(each.failures), each.added) for each in atlas.sync_all()] == [(1, 0), (1, 0), (0, 1)]


def test_a_source_keeps_its_last_success_and_its_last_error(any_store, files, folder, clock):
    atlas, hour = Atlas(any_store), timedelta(hours=1)
    atlas.connect(files)
    assert atlas.health.state == "never_synced"
    atlas.counts()
    clock.shift(hour)
    (folder / "r.jsonl").rename(folder / "away")
    error = atlas.failure()
    assert atlas.health == Health(True, NOW, NOW, NOW + hour, error)
    clock.shift(hour)
    (folder / "away").rename(folder / "r.jsonl")
    assert atlas.counts() == (0, 0, 0)
    assert atlas.health == Health(False, NOW + 2 * hour, NOW, NOW + hour, error)
    assert [atlas.health.is_idle(NOW + hours * hour) for hours in (25, 27)] == [False, True]


def test_a_cursor_does_not_move_if_its_results_are_not_stored(atlas, files, monkeypatch):
    def full(*arguments):
        raise StoreUnavailable("the disk is full")

    atlas.connect(files)
    with monkeypatch.context() as patch, pytest.raises(StoreUnavailable):
        patch.setattr("npi.services.evidence.ingest.add_batch", full)
        atlas.sync()
    assert atlas.counts() == (1, 0, 0)


def test_others_can_write_while_a_source_is_fetched(atlas, files, store, monkeypatch):
    atlas.connect(files)
    while_fetching(monkeypatch, lambda: add_result(store, "fail"))
    assert atlas.counts() == (1, 0, 0)
    assert len(atlas.stored("xid errors")) == 2


def test_two_syncs_at_once_store_each_result_once(any_store, files, monkeypatch):
    atlas, both = Atlas(any_store), threading.Barrier(2, timeout=60)
    atlas.connect(files)
    with monkeypatch.context() as patch, ThreadPoolExecutor(2) as pool:
        while_fetching(patch, both.wait)
        assert sorted(pool.map(lambda _: atlas.counts(), range(2))) == [(0, 1, 0), (1, 0, 0)]
    assert atlas.counts() == (0, 0, 0)


def test_a_source_that_is_changed_in_mid_sync_stores_nothing_under_its_old_terms(atlas, files, monkeypatch):
    atlas.connect(files)
    while_fetching(monkeypatch, lambda: atlas.connect(files | {"stack": "prod"}))
    assert "changed during the sync" in atlas.failure()
    atlas.counts()
    assert [each.stack for each in atlas.stored("xid errors")] == ["prod"]


def test_a_viewer_cannot_make_a_source_be_fetched(atlas, files, store, monkeypatch):
    atlas.connect(files)
    while_fetching(monkeypatch, pytest.fail)
    with pytest.raises(Forbidden):
        sync.sync(person(store, "viewer"), "atlas")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ({"kind": "file", "path": "/x"}, 'Did you mean "files"'),
        ({"kind": "files", "path": "logs/*"}, "not a full path"),
        ({"kind": "files", "path": "/data/../x"}, "not a full path"),
        ({"kind": "files", "path": "/data/"}, "names folders"),
        ({"kind": "files", "path": "/data/{nodes}"}, 'Did you mean "node"'),
        ({"kind": "files", "path": "/{node}/{node}"}, "twice"),
        ({"kind": "prometheus", "url": "http://me:pw@127.0.0.1", "query": "up"}, "no password"),
        ({"kind": "prometheus", "url": "http://127.0.0.1", "query": "up", "step": 15}, "with its unit"),
        ({"kind": "prometheus", "url": "http://127.0.0.1", "query": "up", "step": "0s"}, "out of range"),
        ({"kind": "prometheus", "url": "http://127.0.0.1", "query": "up", "token": "HOME"}, "token"),
        ({"kind": "sacct", "partition": "--help"}, "does not name partitions"),
        ({"kind": "sinfo", "group": "adz"}, 'Did you mean "ads"'),
        ({"kind": "sinfo", "id": "s1"}, "used twice"),
    ],
)
def test_a_bad_source_is_refused_when_the_program_is_loaded(atlas, source, cause):
    with pytest.raises(InputError, match=cause):
        atlas.connect({"kind": "sinfo"}, source)


def test_sync_exits_1_if_a_source_failed_and_sources_shows_it_without_fetching(atlas, files, npi, clock):
    atlas.connect(files, {"kind": "sinfo"})
    assert [each["state"] for each in npi("sources", "atlas", "--json").json] == ["never_synced"] * 2
    run = npi("sync", "atlas", "--json")
    assert run.code == 1
    assert [(each["state"], each["added"]) for each in json.loads(run.out)] == [("ok", 1), ("failing", 0)]
    good, bad = npi("sources", "atlas", "--json").json
    assert (good["last_success"], good["last_error"]) == (NOW.isoformat(), None)
    assert bad["last_success"] is None and "NPI_SINFO" in bad["last_error"]["message"]
    assert "failing" in npi("sources", "atlas").out
    atlas.connect(files)
    run = npi("sync", "atlas")
    assert (run.code, run.out) == (0, "s1: 0 added, 0 already known, 0 rejected\n")


def test_sync_with_no_source_or_a_bad_interval_is_bad_input(atlas, npi):
    atlas.connect()
    for options in ((), ("--every", "5m")):
        assert (run := npi("sync", "atlas", *options)).code == 2 and "has no sources" in run.err
    assert (run := npi("sync", "atlas", "--every", "5")).code == 2 and "interval" in run.err


def test_sync_every_goes_on_after_a_failure_until_it_is_stopped(atlas, folder, npi, monkeypatch):
    pauses = []

    def sleep(seconds):
        pauses.append(seconds)
        put(folder / "r.jsonl", result_line())
        if len(pauses) == 2:
            raise KeyboardInterrupt

    atlas.connect({"kind": "files", "path": f"{folder}/*"})
    monkeypatch.setattr("time.sleep", sleep)
    rounds = map(json.loads, npi("sync", "atlas", "--every", "5m", "--json").out.splitlines())
    assert [(each["state"], each["added"]) for (each,) in rounds] == [("failing", 0), ("ok", 1)]
    assert all(200 < seconds <= 300 for seconds in pauses)
