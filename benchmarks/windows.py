"""Judging windowed and job rules again as results arrive, against judging them afresh."""

import argparse
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from statistics import median
from typing import Any
from unittest.mock import patch

from benchmarks.evidence import JOB_RULES, job_hosts
from benchmarks.timing import against, machine, milliseconds, print_markdown
from npi.gating.verdicts.criterion import judge_criterion
from npi.model.evidence.results import Result, Status
from npi.model.evidence.vocabulary import KERNEL_LOG_SPAN, SLURM_JOB
from npi.model.program.criteria import Criterion, Verdict
from npi.model.program.inputs import EvaluationInput
from npi.model.program.program import Program
from npi.services.evidence.ingest import ingest
from npi.services.plans.revisions import create_program
from npi.services.state.context import Caller, Context
from npi.services.state.transaction import read_program
from npi.services.state.verdict_cache import VerdictCache
from npi.store.database import Store

NODES, BATCHES_A_SECOND, WINDOW = 2000, 33, timedelta(days=7)
START = datetime(2027, 3, 8, tzinfo=UTC)
CHANCE = random.Random(1)


def _status() -> Status:
    return "fail" if CHANCE.random() < 0.002 else "pass"


def _node(number: int) -> str:
    return f"n{number % NODES:04}"


def _check(number: int, end: datetime) -> Result:
    return Result(end, "diag", _status(), node=_node(number))


def _value(number: int, end: datetime) -> Result:
    return Result(end, metric="bw", value=CHANCE.gauss(400, 5), node=_node(number))


def _counter(number: int, end: datetime) -> Result:
    return Result(end, metric="ecc", value=end.toordinal(), node=_node(number))  # it rises once a day


def _log(number: int, end: datetime) -> Result:
    return Result(end, metric=KERNEL_LOG_SPAN, value=1500, node=_node(number))


def _job(number: int, end: datetime) -> Result:
    status, seconds, hosts = _status(), CHANCE.randrange(600, 20000), job_hosts(CHANCE, NODES)
    labels = {"state": "COMPLETED" if status == "pass" else "NODE_FAIL"}
    return Result(end, SLURM_JOB, status, value=seconds, node=hosts, job=str(number), labels=labels)


BAR = {"kind": "threshold", "metric": "bw", "at_least": 300}
CASES: dict[str, tuple[Callable[[int, datetime], Result], dict[str, dict[str, Any]]]] = {
    "checks": (
        _check,
        {
            "pass_rate": {"kind": "pass_rate", "check": "diag", "at_least": "99%"},
            "event_rate": {"kind": "event_rate", "check": "diag", "at_most": 9},
            "availability": {"kind": "availability", "check": "diag", "at_least": "99%", "min_span": "3d"},
        },
    ),
    "values": (
        _value,
        {
            "mean by node": BAR | {"statistic": "mean", "per": "node"},
            "p5 by node": BAR | {"statistic": "p5", "per": "node"},
            "p5 of all": BAR | {"statistic": "p5"},
            "outliers": {"kind": "outliers", "metric": "bw"},
        },
    ),
    "counters": (
        _counter,
        {"event_rate of a counter": {"kind": "event_rate", "counter": "ecc", "at_most": 9}},
    ),
    "logs": (_log, {"link_flaps": {"kind": "link_flaps"}}),
    "jobs": (_job, {rule["kind"]: rule for rule in JOB_RULES}),
}


class Fleet:
    """One program, with a clock that moves only when it is told to."""

    def __init__(self, store: Store, case: str) -> None:
        self.id, self.now, self.cache = case, START, VerdictCache()
        self.result, self.rules = CASES[case]
        self.context = Context(store, Caller("cli", operator=True), lambda: self.now)

    def create(self, size: int) -> None:
        criteria = [
            {"id": name, "phase": "dvt", "rule": rule | {"window": "7d"}} for name, rule in self.rules.items()
        ]
        tree = {"id": self.id, "start": "2027-01-04", "nodes": f"n[0000-{NODES - 1}]", "criteria": criteria}
        create_program(self.context, Program.model_validate(tree))
        self.add(self.result(number, START - WINDOW * (1 - number / size)) for number in range(size))

    def add(self, results: Iterable[Result]) -> None:
        ingest(self.context, self.id, "benchmark", results, None)

    def pass_a_second(self) -> None:
        self.now += timedelta(seconds=1)
        for _ in range(BATCHES_A_SECOND):
            self.add([self.result(CHANCE.randrange(10**9), self.now)])

    def afresh(self) -> Iterator[tuple[str, float]]:
        for name in self.rules:
            with read_program(self.context, self.id) as tx:
                began = time.process_time()
                tx.evaluator().verdict(tx.program.criterion(name))
                yield name, time.process_time() - began

    def again(self) -> dict[str, float]:
        """For each criterion: the time to judge it, plus all the time to read the new batches."""
        judging: dict[str, float] = defaultdict(float)

        def timed(inputs: EvaluationInput, criterion: Criterion) -> Verdict:
            began = time.process_time()
            verdict = judge_criterion(inputs, criterion)
            judging[criterion.id] = time.process_time() - began
            return verdict

        with (
            patch("npi.services.state.verdict_cache.judge_criterion", timed),
            read_program(self.context, self.id) as tx,
        ):
            began = time.process_time()
            self.cache.fill(tx)
            shared = time.process_time() - began - sum(judging.values())
        return {name: judging[name] + shared for name in self.rules}


def measure(fleet: Fleet) -> Iterator[list[str]]:
    fleet.again()
    rounds = []
    for _ in range(5):
        fleet.pass_a_second()
        rounds.append(fleet.again())
    for name, afresh in fleet.afresh():
        again = median(each[name] for each in rounds)
        yield [name, milliseconds(afresh), milliseconds(again), against(afresh / again)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--jobs", type=int, default=100_000)
    given = parser.parse_args()

    def rows() -> Iterator[list[str]]:
        for case in CASES:
            with tempfile.TemporaryDirectory() as folder:
                fleet = Fleet(store := Store(f"sqlite:///{folder}/npi.db"), case)
                fleet.create(given.jobs if case == "jobs" else given.records)
                yield from measure(fleet)
                store.close()

    title = (
        f"{given.records:,} results or {given.jobs:,} jobs in the window, on {NODES:,} nodes ({machine()})"
    )
    print_markdown(title, ["Rule", "Afresh", f"After {BATCHES_A_SECOND} batches", "Faster by"], rows())


if __name__ == "__main__":
    main()
