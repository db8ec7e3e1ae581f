"""One fault for each kind of rule is planted in a fleet whose truth is known, and ordinary things happen."""

import random
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import pytest

from npi.formats.units import UnitEdit
from npi.model.diagnostics import InputError
from npi.model.evidence.results import Result
from npi.model.program.rules import rule_kinds
from npi.services.decisions.evidence import attest
from npi.services.units.changes import edit_units
from tests.services.decisions.atlas import DAY, HOUR, MINUTE, Atlas

WINDOW = 3 * DAY
RECENT, POOLED = {"max_age": "3d"}, {"window": "3d"}
BAR = {"kind": "threshold", "at_least": 90}
RULES = {
    "checks": {"kind": "all_pass", **RECENT},
    "checks-ever": {"kind": "all_pass", "in_a_row": 2},
    "latest": {**BAR, "per": "node", **RECENT},
    "lowest": {**BAR, "per": "node", "statistic": "min", **POOLED},
    "run": {**BAR, "per": "run", **RECENT},
    "outliers": {"kind": "outliers", **RECENT},
    "scaling": {"kind": "scaling", "from_gpus": 4, "to_gpus": 8, "at_least": "90%", **RECENT},
    "pass-rate": {"kind": "pass_rate", "at_least": "100%", **POOLED},
    "events": {"kind": "event_rate", **POOLED},
    "flaps": {"kind": "link_flaps", **POOLED},
    "up": {"kind": "availability", "at_least": "100%", **POOLED},
    "soak": {"kind": "soak", "hours": 2, **POOLED},
    "jobs": {"kind": "job_success", "at_least": "100%", **POOLED},
    "failures": {"kind": "failure_rate", "at_most": 2000, **POOLED},
    "goodput": {"kind": "effective_training_time", "at_least": "98%", **POOLED},
    "attested": {"kind": "attested"},
}
MEASURED = ("latest", "lowest", "run", "outliers", "scaling")
OF_RUNS, OF_JOBS = ("run", "scaling"), ("jobs", "failures", "goodput")
PARTS = [(gpu, port) for gpu in "012" for port in "ab"]


def criterion(name):
    subject = (
        {"metric": name} if name in MEASURED else {} if name in ("flaps", "attested") else {"check": name}
    )
    return {"id": name, "axis": "hardware", "phase": "dvt", "rule": RULES[name] | subject}


@dataclass(frozen=True)
class Planted:
    serial: str
    part: tuple[str, str]
    time: datetime


class Fleet:
    """`planted` is the truth: the faults that have been neither retested, waived nor taken off the roster."""

    def __init__(self, store, seed):
        self.chance = random.Random(seed)
        self.atlas = Atlas(store, id=f"fleet-{seed}", nodes=None, criteria=list(map(criterion, RULES)))
        self.nodes = {f"SN-{n}": f"t{n}" for n in range(4)}
        self.planted, self.retested, self.quiet, self.drift, self.files = {}, set(), set(), {}, []
        self.serials = self.jobs = 10
        self.place(*self.nodes)

    def place(self, *serials):
        self.atlas.now += 3 * HOUR  # no run straddles a move
        edits = [UnitEdit(serial=serial, node=self.nodes[serial]) for serial in serials]
        return self.atlas.do("hw-owner", edit_units, edits, "Service").request

    def results(self, name, serial, part, severity=0):
        """Of one test. A severity of 1 is a mild fault, and 2 a worse one."""
        (gpu, port), drift = part, self.drift.get(serial, timedelta())
        # With a clock that is behind, only the serial can tell which unit was at the node.
        labels = {"serial": serial} if drift < timedelta() or self.chance.random() < 0.3 else {}
        self.jobs += 1
        time = self.atlas.now + (max(drift, timedelta()) if severity else drift)
        shared = Result(time, node=self.nodes[serial], labels=labels, job=str(self.jobs))
        test = shared._replace(device=gpu, labels=labels | {"port": port})
        status, speed = ("pass", "warn", "fail")[severity], (100, 85, 10)[severity]
        if name == "flaps":
            metric = "link_down" if severity else "link_up"
            link = shared._replace(metric=metric, value=1, device=f"eth{gpu}{port}")
            return [link, shared._replace(metric="kernel_log_span", value=3600, unit="s")]
        if name in OF_RUNS:
            run = test._replace(metric=name, device=None, job=None)
            return [run._replace(gpus=4, value=100), run._replace(gpus=8, value=speed)]
        if name in MEASURED:
            return [test._replace(metric=name, value=speed, job=None)]
        if name in OF_JOBS:
            job = shared._replace(check=name, status=status, value=600 if severity else 86400)
            return [job._replace(job=f"{job.job}.{n}") for n in range(1 + 150 * severity**2 // 4)]
        if name == "soak":
            return [test._replace(check=name, status=status, value=7200, device=None)]
        return [test._replace(check=name, status=status)]

    def deliver(self, results):
        self.files.append(results)
        self.atlas.add(*results)

    def spares(self, name, serial, part):
        """Whether running that test leaves the planted fault untested."""
        if not (fault := self.planted.get(name)):
            return True
        if name in (*OF_RUNS, "soak"):
            return part[1] != fault.part[1] or (name == "soak" and serial != fault.serial)
        return (serial, part) != (fault.serial, fault.part)

    def other_tests_pass(self):
        self.atlas.now += HOUR
        self.deliver(
            [
                result
                for name in sorted(RULES.keys() - {"attested"})
                for serial in self.nodes
                for part in (PARTS[:1] if name in OF_JOBS else PARTS)
                if (serial, part[0]) not in self.quiet
                and (name in OF_JOBS or self.spares(name, serial, part))
                for result in self.results(name, serial, part)
            ]
        )
        self.retested.update(OF_JOBS)  # these rules are on all jobs, and on no one test

    def break_one(self, name, serial, part, severity):
        if name != "attested":
            return self.results(name, serial, part, severity)
        if severity == 2:
            self.atlas.do("tpm", attest, name, "https://wiki.example/leak", "It leaks", holds=False)
        return []

    def plant(self):
        self.atlas.now += MINUTE
        faults = {
            name: Planted(self.chance.choice(sorted(self.nodes)), self.chance.choice(PARTS), self.atlas.now)
            for name in RULES
        }
        self.deliver([r for name, it in faults.items() for r in self.break_one(name, it.serial, it.part, 2)])
        self.planted, self.retested = faults, set()

    def other_faults_are_waived(self):
        """Before the fault is planted, all that is wrong. After it, all on another unit."""
        self.atlas.now += MINUTE
        serial, part = self.chance.choice(sorted(self.nodes)), self.chance.choice(PARTS)
        names = [
            name
            for name in self.chance.sample(sorted(RULES), 8)
            if name not in self.planted or (self.planted[name].serial != serial and name not in OF_RUNS)
        ]
        self.deliver([result for name in names for result in self.break_one(name, serial, part, 1)])
        verdicts = self.atlas.evaluation().verdicts
        for name in (each for each in names if verdicts[each].state != "met"):
            with suppress(InputError):  # a criterion may know no such node yet
                nodes = self.nodes[serial] if name in self.planted else None
                self.waive(name, nodes)

    def waive(self, name, nodes=None):
        """Each ends on another day, so that none is taken for a repeat."""
        self.jobs += 1
        self.atlas.waive(criterion=name, nodes=nodes, until=date(2028, 1, 1) + self.jobs * DAY)

    def a_unit_is_swapped(self):
        old, new = self.chance.choice(sorted(self.nodes)), f"SN-{self.serials}"
        self.serials += 1
        self.nodes[new] = self.nodes.pop(old)
        request = self.place(new)
        if request and self.chance.random() < 0.3:
            self.agree_to_removals()

    def agree_to_removals(self):
        for request in self.atlas.evaluation().requests:
            self.atlas.confirm(request.number, "tpm")
        self.planted = {
            name: fault
            for name, fault in self.planted.items()
            if fault.serial in self.nodes or name == "attested"
        }

    def units_move(self):
        one, other = self.chance.sample(sorted(self.nodes), 2)
        self.nodes[one], self.nodes[other] = self.nodes[other], self.nodes[one]
        self.place(one, other)

    def a_device_goes_quiet(self):
        self.quiet.add((self.chance.choice(sorted(self.nodes)), self.chance.choice("12")))

    def a_clock_drifts(self):
        self.drift[self.chance.choice(sorted(self.nodes))] = self.chance.choice([-2, 3, 8]) * HOUR

    def a_file_comes_twice(self):
        self.atlas.now += MINUTE
        self.atlas.add(*self.chance.choice(self.files))

    def days_pass(self):
        self.atlas.now += self.chance.choice([1, 2, 4]) * DAY

    def something_happens(self):
        event = self.chance.choice(
            [
                *[self.other_tests_pass] * 3,
                *[self.days_pass, self.other_faults_are_waived] * 2,
                *(self.a_unit_is_swapped, self.units_move, self.a_device_goes_quiet),
                *(self.a_clock_drifts, self.a_file_comes_twice),
            ]
        )
        event()
        return event.__name__

    def retest_everything(self):
        self.agree_to_removals()
        self.planted, self.quiet, self.drift = {}, set(), {}
        self.atlas.now += WINDOW + DAY
        self.other_tests_pass()
        self.atlas.now += WINDOW + DAY  # a link that came up has ended its outage before the window
        for _ in range(2):
            self.other_tests_pass()
        self.atlas.do("tpm", attest, "attested", "https://wiki.example/fixed", "Fixed")

    def wrongly_green(self):
        verdicts, now = self.atlas.evaluation().verdicts, self.atlas.now
        return {
            name: (fault, verdicts[name].summary)
            for name, fault in self.planted.items()
            if verdicts[name].satisfied and not (name in self.retested and now > fault.time + WINDOW)
        }

    def not_met(self):
        verdicts = self.atlas.evaluation().verdicts
        return {name: verdict.summary for name, verdict in verdicts.items() if verdict.state != "met"}


def test_it_covers_every_kind_of_rule():
    assert {rule["kind"] for rule in RULES.values()} >= rule_kinds().keys() - {"open_bugs"}


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_fault_is_never_green_until_it_is_retested(store, seed):
    fleet = Fleet(store, seed)
    fleet.retest_everything()
    assert fleet.not_met() == {}
    story = [fleet.something_happens() for _ in range(3)]
    fleet.plant()
    for _ in range(10):
        assert fleet.wrongly_green() == {}, story
        story.append(fleet.something_happens())
    fleet.retest_everything()
    assert fleet.not_met() == {}, story


@pytest.mark.parametrize("seed", [100, 101])
def test_a_healthy_fleet_is_met_once_it_is_retested(store, seed):
    fleet = Fleet(store, seed)
    fleet.other_tests_pass()
    story = [fleet.something_happens() for _ in range(14)]
    fleet.retest_everything()
    assert fleet.not_met() == {}, story


def test_waiving_the_planted_faults_themselves_waives_each_criterion(store):
    fleet = Fleet(store, 200)
    fleet.retest_everything()
    fleet.plant()
    for name in RULES:
        fleet.waive(name)
    fleet.units_move()
    assert {verdict.state for verdict in fleet.atlas.evaluation().verdicts.values()} == {"waived"}
