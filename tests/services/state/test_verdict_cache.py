"""Reading only the series that changed gives the verdicts that reading them all would."""

import random
from collections import Counter
from datetime import timedelta

import pytest

from npi.model.evidence.results import Result
from npi.services.decisions.confirmations import confirm
from npi.services.decisions.evidence import request_withdrawal
from npi.services.state import verdict_cache
from npi.services.state.context import Caller, Context
from npi.services.state.transaction import read_program
from npi.services.state.verdict_cache import VerdictCache
from npi.store.results import StoredEvidence
from tests.gating.lab import NOW, Lab, check, passes

RULES = [
    {"kind": "all_pass", "check": "diag"},
    {"kind": "all_pass", "check": "diag", "max_age": "1d", "in_a_row": 2},
    {"kind": "pass_rate", "check": "diag", "at_least": "70%", "window": "1d"},
    {"kind": "pass_rate", "check": "diag", "at_least": "70%", "first_attempts": True},
    {"kind": "event_rate", "check": "diag", "at_most": 1, "window": "2d"},
    {"kind": "availability", "check": "diag", "at_least": "70%", "window": "2d"},
    {"kind": "threshold", "metric": "bw", "at_least": 3, "per": "node", "max_age": "1d"},
    {"kind": "threshold", "metric": "bw", "at_least": 5, "statistic": "mean", "window": "1d"},
    {"kind": "outliers", "metric": "bw", "within": "50%", "min_peers": 3},
    {"kind": "event_rate", "counter": "bw", "at_most": 9, "window": "1d"},
]
PROGRAM = {
    "criteria": [{"id": f"c{number}", "phase": "dvt", "rule": rule} for number, rule in enumerate(RULES)],
    "build": {"firmware": "1"},
    "builds": [
        {"from": f"2027-03-{day}", "components": {"firmware": name}}
        for day, name in [("12", "2"), ("14", "1")]
    ],
}


class Watched(Lab):
    def __init__(self, store, rule, program=None):
        super().__init__(store, rule, program=program)
        self.now, self.lasting = NOW, VerdictCache()
        self.context = self.acting(None)

    def acting(self, name):
        return Context(self.context.store, Caller("cli", name, operator=True), lambda: self.now)

    def kept_verdicts(self):
        with read_program(self.context, self.id) as tx:
            self.lasting.fill(tx)
            return tx.evaluation().verdicts


def some_result(chance, now):
    """Some are backfilled, and some are from a clock that is ahead."""
    ran = now - timedelta(hours=chance.choice([0, 0, 0, 5, 23, 50, -0.05]), seconds=chance.randrange(60))
    where = {
        "node": chance.choice(["n1", "n2", "n3", "n[1-3]", "n9"]),
        "device": chance.choice([None] * 9 + ["0"]),
    }
    if chance.random() < 0.5:
        return Result(ran, metric="bw", value=chance.randrange(2, 9), **where)
    return Result(ran, "diag", chance.choice(["pass"] * 8 + ["fail", "error"]), **where)


def test_random_results_and_waits_leave_every_verdict_as_a_fresh_judgement(any_store):
    lab, chance, seen = Watched(any_store, RULES[0], PROGRAM), random.Random(1), Counter()
    for step in range(70):
        if chance.random() < 0.7:
            lab.add(*(some_result(chance, lab.now) for _ in range(chance.randint(1, 5))))
        lab.now += timedelta(hours=chance.choice([0, 0, 0.02, 0.1, 2, 7, 15]))
        verdicts = lab.kept_verdicts()
        assert verdicts == lab.verdicts(), step
        seen.update(each.state for each in verdicts.values())
    assert lab.now.day > 14
    assert seen.keys() == {"met", "failed", "missing", "stale"}


def test_a_withdrawn_pass_is_not_remembered(store):
    lab = Watched(store, RULES[0]).add(*passes("n1", "n2")).add(*passes("n3"))
    assert lab.kept_verdicts()["c"].state == "met"
    asked = request_withdrawal(lab.acting("tpm"), lab.id, lab.ingested.batch, "It ran on another node")
    confirm(lab.acting("ads-lead"), lab.id, asked.number)
    assert lab.kept_verdicts()["c"].silent == ("n3",)


def test_a_failure_that_is_dated_ahead_counts_only_while_the_clock_is_past_it(store):
    lab = Watched(store, RULES[0]).add(*passes("n1", "n2", "n3"), check("fail", hours=-0.05))
    for minutes, state in [(0, "met"), (2, "met"), (4, "failed"), (1, "met")]:
        lab.now = NOW + timedelta(minutes=minutes)
        assert lab.kept_verdicts()["c"].state == state


@pytest.mark.parametrize(("room", "expected"), [(6, [1]), (5, [3])])
def test_one_nodes_new_result_has_only_its_series_read_while_there_is_room(
    store, monkeypatch, room, expected
):
    monkeypatch.setattr(
        verdict_cache, "_MAX_CACHED_QUERIES", room
    )  # each of three nodes' first and last result
    lab = Watched(store, RULES[0]).add(*passes("n1", "n2", "n3", hours=2))
    lab.kept_verdicts()
    asked, latest = [], StoredEvidence.latest
    monkeypatch.setattr(
        StoredEvidence, "latest", lambda *given: asked.append(len(given[1].series)) or latest(*given)
    )
    assert lab.add(*passes("n2")).kept_verdicts()["c"].state == "met"
    assert asked == expected
