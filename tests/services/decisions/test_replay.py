"""Catching up, whenever it happens, finds what judging everything around every batch finds."""

import random
from contextlib import suppress

import pytest
from sqlmodel import delete

from npi.gating.signoff.staleness import newly_stale
from npi.model.diagnostics import Refused
from npi.model.evidence.results import Result
from npi.model.ledger.watermark import INSTANT
from npi.services.evidence.ingest import ingest
from npi.services.state.staleness import record_stale_approvals
from npi.store.tables.ledger import StalenessCheckpointRow
from tests.services.decisions.atlas import MINUTE, NODES, SPEED, XID

RATE = {"kind": "pass_rate", "check": "xid", "at_least": "70%", "per": "run"}
CRITERIA = {
    "strict": XID,
    "tolerance": XID | {"tolerance": "25%"},
    "grace": XID | {"grace": "1h"},
    "max_age": XID | {"tolerance": "25%", "rule": XID["rule"] | {"max_age": "2h"}},
    "rate": XID | {"rule": RATE},
    "window": XID | {"rule": RATE | {"window": "2h"}},
    "window and grace": XID | {"grace": "1h", "rule": RATE | {"window": "3h"}},
}


class Eager:
    """Acts on the program, and judges every criterion before and after each act."""

    def __init__(self, atlas):
        self.atlas, self.judged, self.live, self.stale = atlas, atlas.now, {}, []

    def judge(self, by="npi", earliest=None):
        horizon = min(self.judged, earliest - INSTANT) if earliest else self.judged
        approvals = list(self.live.values())
        for event in self.atlas.read(lambda tx: list(newly_stale(tx.evaluator(), horizon, approvals))):
            del self.live[event.group]
            self.stale.append((event.group, by, self.atlas.now))
        self.judged = self.atlas.now

    def deliver(self, by, results):
        self.judge()
        ingest(self.atlas.context(by), self.atlas.id, "results.jsonl", results, None)
        arrived = self.atlas.now - len(results) * INSTANT  # those that are ahead count from just before now
        self.judge(by, min(arrived, *(each.time for each in results)))

    def catch_up(self):
        self.judge()
        record_stale_approvals(self.atlas.context("viewer"), self.atlas.id)

    def approve(self, group):
        with suppress(Refused):
            entry = self.atlas.approve(group)
            self.judge()
            self.live[group] = entry, entry.event


def some_results(chance, now):
    def ran():
        return now + chance.choice([0, 0, 0, -3, -25, -70, 12]) * MINUTE

    if chance.random() < 0.2:
        return [Result(ran(), metric="tokens", value=chance.choice([400, 400, 400, 300]), group="ads")]
    statuses = ["pass"] * 5 + ["fail"]
    nodes = chance.choices(NODES, k=chance.randint(1, 4))
    return [Result(ran(), "xid", chance.choice(statuses), node=node) for node in nodes]


@pytest.mark.parametrize("catch_ups", [0, 0.4])
@pytest.mark.parametrize("name", CRITERIA)
def test_lazy_staleness_equals_judging_around_every_batch(start, store, name, catch_ups):
    went_stale = 0
    for seed in range(3):
        chance = random.Random(f"{name} {catch_ups} {seed}")
        atlas = start(id=f"p{seed}", criteria=[CRITERIA[name], SPEED]).green()
        eager, past = Eager(atlas), []
        for _ in range(22):
            for group in sorted({"ads", "feed"} - set(eager.live)):
                if chance.random() < 0.5:
                    eager.approve(group)
            atlas.now += chance.choice([1, 5, 20, 50]) * MINUTE
            eager.deliver(chance.choice(["tpm", "hw-owner"]), some_results(chance, atlas.now))
            past.append((atlas.read(lambda tx: tx.watermark), set(eager.live)))
            if chance.random() < catch_ups:
                atlas.now += chance.choice([0, 7]) * MINUTE
                eager.catch_up()
            if chance.random() < 0.1:
                with store.writing() as session:
                    session.exec(delete(StalenessCheckpointRow))
        entries = [line.entry for line in atlas.lines() if line.entry.event.kind == "went_stale"]
        assert sorted((each.event.group, each.by, each.time) for each in entries) == sorted(eager.stale), seed
        for marks, live in past[::3]:
            assert {
                group for group, state in atlas.groups(as_of=marks).items() if state == "approved"
            } == live
        went_stale += len(entries)
    assert went_stale
