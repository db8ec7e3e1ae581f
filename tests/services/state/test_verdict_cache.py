"""Reading only the series that changed gives the verdicts that reading them all would."""

import random
from collections import Counter
from datetime import timedelta

import pytest

from npi.gating.rules.base import MeasuredRule
from npi.model.evidence.results import Result
from npi.model.evidence.vocabulary import KERNEL_LOG_SPAN, LINK_DOWN, LINK_OUTAGE, LINK_UP, SLURM_JOB
from npi.model.program.rules import rule_kinds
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
WINDOWED = [
    {"kind": "threshold", "metric": "bw", "at_least": 3, "statistic": "p10", "per": "node", "max_age": "9h"},
    {"kind": "threshold", "metric": "bw", "at_least": 4, "statistic": "median", "min_runs": 2},
    {"kind": "threshold", "metric": "bw", "at_most": 7, "statistic": "max", "per": "node"},
    {"kind": "outliers", "metric": "bw", "within": "20%"},
    {"kind": "event_rate", "metric": "xid", "at_most": 1, "min_span": "2h"},
    {"kind": "event_rate", "check": "diag", "per": "1000_node_days", "at_most": 900},
    {"kind": "availability", "check": "diag", "at_least": "80%", "min_span": "5h", "max_age": "9h"},
    {"kind": "link_flaps", "at_most": 1},
    {"kind": "job_success", "at_least": "60%", "min_nodes": 2, "max_age": "9h"},
    {"kind": "job_success", "at_least": "60%", "ignore_states": [], "min_gpus": 8},
    {"kind": "failure_rate", "at_most": 9000},
    {"kind": "failure_rate", "at_most": 9000, "states": ["node_fail"]},
    {"kind": "effective_training_time", "at_least": "60%", "min_span": "5h"},
    {"kind": "soak", "hours": 3},
    {"kind": "soak", "hours": 3, "unbroken": True, "per": "run"},
]
RULES += [rule | {"window": "30h"} for rule in WINDOWED] + [
    {"kind": "soak", "hours": 3},
    {"kind": "scaling", "metric": "bw", "from_gpus": 8, "to_gpus": 16, "at_least": "80%", "max_age": "2d"},
]
ENDS = [("pass", "COMPLETED")] * 6 + [
    ("fail", "NODE_FAIL"),
    ("fail", ""),
    ("skipped", "CANCELLED"),
    ("error", ""),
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
        self.now, self.cache = NOW, VerdictCache()
        self.context = self.acting(None)

    def acting(self, name):
        return Context(self.context.store, Caller("cli", name, operator=True), lambda: self.now)

    def kept_verdicts(self):
        with read_program(self.context, self.id) as tx:
            self.cache.fill(tx)
            return tx.evaluation().verdicts


def some_results(chance, now):
    """Some are backfilled, and some are from a clock that is ahead. Their values add up exactly."""
    ran = now - timedelta(hours=chance.choice([0, 0, 0, 5, 23, 50, -0.05]), seconds=chance.randrange(3))
    where = {
        "node": chance.choice(["n1", "n2", "n3", "n[1-3]", "n[1-3]", "n[3,9]", "n9", "N2", None]),
        "device": chance.choice([None] * 9 + ["0"]),
        "gpus": chance.choice([None, 8, 16]),
    }
    status = chance.choice(["pass"] * 8 + ["fail", "error"])
    seconds, job = chance.choice([None, 2, 3600, 9000, 40000]), str(chance.randrange(25))
    match chance.randrange(7):
        case 0 | 1:
            return [Result(ran, None, status, "bw", chance.randrange(2, 9), **where)]
        case 2:
            return [
                Result(
                    ran, "diag", status, job=job, labels={"port": job[1:]} if job[1:] == "0" else {}, **where
                )
            ]
        case 3:
            name = chance.choice([LINK_DOWN, LINK_UP, LINK_OUTAGE, "xid", "xid"])
            event = Result(ran, metric=name, value=chance.randrange(2), **where)
            return [event, Result(ran, None, status, KERNEL_LOG_SPAN, seconds or 0, node="n[1-3]")]
    reports = chance.sample(ENDS, chance.choice([1, 1, 1, 2]))  # two tools may report one job
    return [
        Result(
            ran,
            SLURM_JOB,
            end,
            value=seconds,
            job=job,
            message=f"job {job}",
            labels={"state": state} if state else {},
            **where,
        )
        for end, state in reports
    ]


def random_steps(lab, seed, steps):
    chance = random.Random(seed)
    for step in range(steps):
        for _ in range(chance.choice([0, 0, 1, 2])):
            lab.add(*(each for _ in range(chance.randint(1, 9)) for each in some_results(chance, lab.now)))
        if step == steps // 2:
            asked = request_withdrawal(lab.acting("tpm"), lab.id, lab.ingested.batch, "It ran elsewhere")
            confirm(lab.acting("ads-lead"), lab.id, asked.number)
        lab.now += timedelta(hours=chance.choice([0, 0, 0.02, 0.1, 2, 7, 15]))
        yield step


def test_the_random_test_has_every_kind_that_judges_results():
    assert {rule["kind"] for rule in RULES} == {
        kind for kind, rule in rule_kinds().items() if issubclass(rule, MeasuredRule)
    }


def test_random_results_and_waits_leave_every_verdict_as_a_fresh_judgement(any_store):
    lab, seen = Watched(any_store, RULES[0], PROGRAM), Counter()
    for step in random_steps(lab, seed=1, steps=45):
        verdicts = lab.kept_verdicts()
        assert verdicts == lab.verdicts(), step
        seen.update(each.state for each in verdicts.values())
    assert lab.now.day > 14
    assert seen.keys() == {"met", "failed", "missing", "stale"}


@pytest.mark.parametrize(
    ("limit", "value"),
    [
        ("npi.services.state.result_cache.MAX_CACHED_RESULTS", 40),
        ("npi.services.state.result_cache.MAX_CACHED_SERIES", 30),
        ("npi.store.results.batches.MAX_LISTED_SERIES", 4),
    ],
)
def test_verdicts_stay_right_past_each_limit(store, monkeypatch, limit, value):
    monkeypatch.setattr(limit, value)
    lab = Watched(store, RULES[0], PROGRAM | {"nodes": None})
    for step in random_steps(lab, seed=2, steps=12):
        assert lab.kept_verdicts() == lab.verdicts(), step


def test_a_stray_column_that_comes_again_as_a_label_changes_a_cached_verdict(any_store):
    lab = Watched(any_store, RULES[0], {"nodes": "n1"})
    for names, state in [((), "met"), (("port",), "failed")]:
        lab.add(check("fail", hours=3, labels={"port": "2"}, identifying=names))
        lab.add(check("pass", hours=2 - len(names), labels={"port": "1"}, identifying=names))
        assert lab.kept_verdicts()["c"].state == state


def test_a_window_is_judged_again_only_once_a_result_arrives_or_leaves(store, monkeypatch):
    lab = Watched(store, RULES[2]).add(check("fail", hours=20), *passes("n1", "n2", "n3"))
    judged, judge = [], verdict_cache.judge_criterion
    monkeypatch.setattr(verdict_cache, "judge_criterion", lambda *given: judged.append(1) or judge(*given))
    for hours, share, times in [(0, 0.75, 1), (4, 0.75, 1), (4.1, 1, 2), (9, 1, 2)]:
        lab.now = NOW + timedelta(hours=hours)
        lab.add(check("fail", name="another", hours=-hours))
        assert (lab.kept_verdicts()["c"].value, len(judged)) == (share, times)


def test_a_new_job_has_only_its_own_series_read(store, monkeypatch):
    lab = Watched(store, {"kind": "job_success", "at_least": "90%", "window": "1d"})
    lab.add(*passes("n1", "n[1-2]", "n[2-3]", name=SLURM_JOB, value=60)).kept_verdicts()
    asked, select = [], StoredEvidence._select
    monkeypatch.setattr(
        StoredEvidence, "_select", lambda *given: asked.append(len(given[2].series)) or select(*given)
    )
    assert lab.add(check("fail", "n[1-3]", name=SLURM_JOB, value=60)).kept_verdicts()["c"].value == 0.75
    assert asked == [1]


def test_a_withdrawn_pass_is_not_remembered(store):
    lab = Watched(store, RULES[0]).add(*passes("n1", "n2")).add(*passes("n3"))
    assert lab.kept_verdicts()["c"].state == "met"
    asked = request_withdrawal(lab.acting("tpm"), lab.id, lab.ingested.batch, "It ran on another node")
    confirm(lab.acting("ads-lead"), lab.id, asked.number)
    assert lab.kept_verdicts()["c"].silent == ("n3",)


def test_a_failure_that_is_dated_ahead_counts_only_while_the_clock_is_past_it(store):
    lab = Watched(store, RULES[0]).add(*passes("n1", "n2", "n3"))
    lab.now = NOW + timedelta(minutes=3)  # as on another server, whose clock is ahead
    lab.add(check("fail", hours=-0.05))
    for minutes, state in [(0, "met"), (2, "met"), (4, "failed"), (1, "met")]:
        lab.now = NOW + timedelta(minutes=minutes)
        assert lab.kept_verdicts()["c"].state == state


@pytest.mark.parametrize(("room", "expected"), [(9, [1]), (8, [3])])
def test_one_nodes_new_result_has_only_its_series_read_while_there_is_room(
    store, monkeypatch, room, expected
):
    monkeypatch.setattr(
        verdict_cache, "_MAX_CACHED_ANSWERS", room
    )  # each of three nodes' first and last result, and its failures
    lab = Watched(store, RULES[0]).add(*passes("n1", "n2", "n3", hours=2))
    lab.kept_verdicts()
    asked, latest = [], StoredEvidence.latest
    monkeypatch.setattr(
        StoredEvidence, "latest", lambda *given: asked.append(len(given[1].series)) or latest(*given)
    )
    assert lab.add(*passes("n2")).kept_verdicts()["c"].state == "met"
    assert asked == expected
