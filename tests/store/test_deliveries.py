"""Deliveries beside other changes, on SQLite and on PostgreSQL."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from npi.model.diagnostics import InputError
from npi.model.evidence.results import Result
from npi.services.auth.permissions import Forbidden
from npi.services.decisions.evidence import request_withdrawal
from npi.services.evidence import ingest
from npi.services.evidence.overview import batches
from npi.services.evidence.raw import node_records
from npi.services.state.staleness import record_stale_approvals
from npi.store import locks
from npi.store.database import Store, StoreUnavailable
from npi.store.results import writer
from tests.faults.contents import contents, contents_at
from tests.services.decisions.atlas import MINUTE, Atlas
from tests.store.processes import at_once, forking

WAIT_SECONDS = 60


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(ingest, "CHUNK", 2)
    monkeypatch.setattr("npi.store.results.spool._MAX_SPOOL_MEMORY", 100)


def failures(atlas, check="xid"):
    return [Result(atlas.now, check, "fail", node="n1", job=str(job)) for job in range(6)]


def deliver(atlas, results, by="tpm"):
    return ingest.ingest(atlas.context(by), atlas.id, "results.jsonl", results, atlas.now)


def after_chunks(monkeypatch, *actions):
    """Runs one action after each of the next chunks that are written."""
    left, write = list(actions), writer.BatchWriter.write

    def written(*arguments):
        write(*arguments)
        if left:
            left.pop(0)()

    monkeypatch.setattr(writer.BatchWriter, "write", written)


def begin(store, change, *arguments):
    """Returns once the change, in another thread, is done or waits for the delivery."""
    future = ThreadPoolExecutor(1).submit(change, *arguments)
    while not (future.done() or store.others_wait()):
        time.sleep(0.001)
    return future


def test_a_veto_lands_in_the_middle_of_a_delivery_of_which_nothing_shows_yet(any_store, monkeypatch):
    atlas, vetoes, seen = Atlas(any_store).ready(), [], []
    monkeypatch.setattr(locks, "_MAX_YIELD_SECONDS", WAIT_SECONDS)
    after_chunks(
        monkeypatch,
        lambda: vetoes.append(begin(any_store, atlas.veto, "feed")),
        lambda: seen.append((vetoes[0].result(WAIT_SECONDS).event.kind, atlas.state(), atlas.groups())),
    )
    assert deliver(atlas, failures(atlas)).added == 6
    assert seen == [("vetoed", "met", {"ads": "approved", "feed": "vetoed"})]
    assert (atlas.state(), atlas.groups()["ads"]) == ("failed", "stale")
    assert not contents(any_store)["unfinished_delivery"]


def test_no_lock_is_held_while_a_file_is_parsed(any_store):
    atlas = Atlas(any_store)

    def slowly_read():
        yield from failures(atlas)
        atlas.veto("feed")
        assert atlas.check(n2="pass") == 1

    assert deliver(atlas, slowly_read()).batch == 2


def test_a_role_that_is_lost_while_a_file_is_parsed_refuses_it(any_store):
    atlas = Atlas(any_store, viewers=["hw-owner"])

    def slowly_read():
        yield from failures(atlas)
        assert not atlas.revise(axes=[{"id": "hardware", "owners": ["tpm"]}, {"id": "tooling"}]).waiting

    with pytest.raises(Forbidden):
        deliver(atlas, slowly_read(), by="hw-owner")
    assert not contents(any_store)["result"]


def test_a_file_that_turns_out_bad_writes_nothing(any_store):
    atlas = Atlas(any_store)
    with pytest.raises(InputError):
        atlas.add(*failures(atlas), Result(None, "xid", "pass"))
    assert not contents(any_store)["series"]


def test_what_is_withdrawn_during_a_delivery_is_not_its_duplicate(any_store, monkeypatch):
    atlas, confirmed = Atlas(any_store), []
    monkeypatch.setattr(locks, "_MAX_YIELD_SECONDS", WAIT_SECONDS)
    results = failures(atlas)
    asked = atlas.do("tpm", request_withdrawal, atlas.add(*results[:2]), "Wrong rack").number
    after_chunks(
        monkeypatch,
        lambda: confirmed.append(begin(any_store, atlas.confirm, asked, "hw-owner")),
        lambda: confirmed[0].result(WAIT_SECONDS),
    )
    assert deliver(atlas, results).added == 6
    assert len(node_records(atlas.context("tpm"), atlas.id, "n1")) == 6


def killed_after_a_veto(atlas, url):
    atlas.store, vetoes, patch = Store(url), [], pytest.MonkeyPatch()
    patch.setattr(locks, "_MAX_YIELD_SECONDS", WAIT_SECONDS)
    after_chunks(
        patch,
        lambda: vetoes.append(begin(atlas.store, atlas.veto, "feed")),
        lambda: vetoes[0].result(WAIT_SECONDS) and os.kill(os.getpid(), signal.SIGKILL),
    )
    deliver(atlas, [Result(None, "ecc", "fail", node="n2"), *failures(atlas)])


def test_a_killed_delivery_shows_nothing_and_the_next_removes_what_it_left(any_url):
    with closing(Store(any_url)) as store:
        atlas = Atlas(store).ready()
    before = contents_at(any_url)
    process = forking.Process(target=killed_after_a_veto, args=(atlas, any_url))
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL
    assert bool(contents_at(any_url)["unfinished_delivery"]) == any_url.startswith("sqlite")
    with closing(Store(any_url)) as atlas.store:
        for _ in range(2):
            assert (atlas.state(), atlas.groups()) == ("met", {"ads": "approved", "feed": "vetoed"})
            atlas.now += MINUTE
            atlas.check(n3="pass")
        after = contents(atlas.store)
    assert len(after["result"]) == len(before["result"]) + 2
    assert all(after[table] == before[table] for table in ("series", "undated_run", "unfinished_delivery"))


def test_a_delivery_that_gets_no_turn_says_so(any_store, monkeypatch):
    atlas = Atlas(any_store)
    monkeypatch.setattr(locks, "DELIVERY_WAIT_SECONDS", 0.05)
    with any_store.delivering(atlas.id), pytest.raises(StoreUnavailable, match="Nothing was changed"):
        atlas.check(n1="pass")


def test_on_sqlite_a_waiting_decision_goes_ahead_of_a_delivery_that_came_first(store, monkeypatch):
    atlas, parsed, seen = Atlas(store), threading.Event(), []
    monkeypatch.setattr(locks, "_MAX_YIELD_SECONDS", WAIT_SECONDS)

    def results():
        yield from failures(atlas)
        parsed.set()

    with ThreadPoolExecutor() as pool:
        with store.delivering(atlas.id) as session:
            session.connection()
            delivery = pool.submit(deliver, atlas, results())
            assert parsed.wait(WAIT_SECONDS)
            begin(store, atlas.veto, "feed")
            after_chunks(monkeypatch, lambda: seen.append(atlas.groups()["feed"]))
        assert delivery.result().added == 6
    assert seen == ["vetoed"]


def in_process(atlas, url, work):
    with closing(Store(url)) as atlas.store:
        for turn in range(8):
            work(atlas, turn)


def post(atlas, turn):
    status = "fail" if turn == 3 else "pass"
    atlas.add(*(Result(atlas.now - (8 - turn) * MINUTE / 10, "xid", status, node=f"n{n}") for n in (1, 2, 3)))


def catch_up(atlas, _):
    record_stale_approvals(atlas.context("viewer"), atlas.id)


def test_processes_that_deliver_and_catch_up_at_once_record_a_brief_failure_once(any_url):
    with closing(Store(any_url)) as store:
        atlas = Atlas(store).ready()
    atlas.now += MINUTE
    at_once([(in_process, atlas, any_url, work) for work in (post, post, catch_up, catch_up)])
    with closing(Store(any_url)) as atlas.store:
        atlas.now += MINUTE
        assert (atlas.state(), atlas.kinds()[3:]) == ("met", ["went_stale"] * 2)
        assert [each.batch.added for each in batches(atlas.context("tpm"), atlas.id)][:-2] == [3] * 8
