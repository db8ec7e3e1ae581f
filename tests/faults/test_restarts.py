"""PostgreSQL may go away under a running server."""

import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

from sqlalchemy import text

from npi.formats.input_file import InputFile
from npi.services.bugs.imports import import_bugs
from npi.services.decisions import vetoes
from npi.services.reviews.ledger import ledger
from npi.services.state.snapshots import load_snapshot
from npi.services.units.changes import import_units
from npi.store.database import Store, StoreUnavailable
from tests.faults.contents import contents
from tests.faults.steps import add_results, context, decide, load_program, verifies


class Client:
    """Sends numbered requests until it is told to stop, each until it is answered."""

    def __init__(self, request):
        self.request, self.answered, self.failures = request, 0, 0

    def work(self, stop):
        while not stop.is_set():
            try:
                self.request(self.answered + 1)
                self.answered += 1
            except StoreUnavailable:
                self.failures += 1
                time.sleep(0.05)
        self.request(self.answered + 1)  # it may be in doubt
        self.answered += 1


def wait_until(holds, running):
    while not holds():
        for future in running:
            assert not future.done(), future.exception()
        time.sleep(0.01)


def each_has_more(counter, clients):
    seen = [getattr(client, counter) for client in clients]
    return lambda: all(getattr(client, counter) > was for client, was in zip(clients, seen, strict=True))


def restart_under(clients, postgres):
    stop = threading.Event()
    with ThreadPoolExecutor(len(clients)) as pool:
        running = [pool.submit(client.work, stop) for client in clients]
        try:
            for how in (signal.SIGQUIT, signal.SIGINT, signal.SIGQUIT):
                wait_until(each_has_more("answered", clients), running)
                all_failed = each_has_more("failures", clients)
                postgres.stop(how)
                try:
                    wait_until(all_failed, running)
                finally:
                    postgres.start()
        finally:
            stop.set()
    for future in running:
        future.result()


def add_one_more_run(store, number):
    """The file grows, so a lost batch would show as too many new results."""
    assert add_results(store, hour=9, each_node=number).added in (0, 4)


def import_lists(store, number):
    """Each sheet has one more row, and so adds one entry."""
    for service, header, row in (
        (import_units, "serial,node\n", "S{0},spare{0}\n"),
        (import_bugs, "id,severity,status\n", "B{0},P3,Open\n"),
    ):
        sheet = header + "".join(map(row.format, range(number)))
        service(context(store), "atlas", InputFile.of_bytes("list.csv", sheet.encode()))


def test_across_restarts_every_answered_request_is_stored_exactly_once(postgres, postgres_url):
    with closing(Store(postgres_url)) as store:
        load_program(store)
        feed = Client(partial(add_one_more_run, store))
        signer = Client(lambda number: decide(store, vetoes.veto, "ads", f"Fault {number}"))
        lists = Client(partial(import_lists, store))
        restart_under(
            [feed, signer, lists, Client(lambda _: load_snapshot(context(store), "atlas"))], postgres
        )
        events = [line.entry.event for line in ledger(context(store), "atlas", since=1)]
        reasons = Counter(event.reason for event in events if event.kind == "vetoed")
        assert [contents(store)[table].total() for table in ("unit_rows", "bug_rows")] == [lists.answered] * 2
        assert len(events) == signer.answered + 2 * lists.answered
        assert reasons == {f"Fault {number + 1}": 1 for number in range(signer.answered)}
        with store.engine.connect() as connection:  # the other rows say which batches also held a result
            counted = connection.scalar(text("SELECT count(*) FROM result WHERE batch > 0"))
        assert (counted, contents(store)["batch"].total()) == (4 * feed.answered, feed.answered)
        assert verifies(store)
