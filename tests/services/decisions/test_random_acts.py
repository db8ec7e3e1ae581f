"""Random acts by random people, against a plain model of what should keep the gate shut."""

import random
from collections import Counter
from contextlib import suppress
from datetime import datetime

from npi.model.diagnostics import NpiError
from npi.model.evidence.results import Result
from npi.services.admin.audit import audit
from npi.services.decisions.confirmations import revoke
from npi.services.decisions.delegations import delegate
from npi.services.decisions.exits import reopen
from tests.services.decisions.atlas import ADS, FEED, HOUR, MINUTE, NODES, SETTINGS, SOAK, SPEED, XID, Atlas

GROUPS = ("ads", "feed")
PEOPLE = ("tpm", "admin", "hw-owner", "ads-lead", "feed-lead", "deputy")
WALKS, STEPS = 8, 14
WAYS_ROUND = (
    {"product_groups": [ADS]},
    {"product_groups": [ADS, FEED | {"id": "feed2"}]},
    {"phases": [{"id": "dvt", "signoff": False}, "pvt"]},
    {"phases": ["pvt", "dvt"]},
    {"exited": ["dvt"]},
)


class Walk:
    """The model is told only which acts were accepted, and shares no code with the rules."""

    def __init__(self, store, seed):
        self.atlas, self.random = Atlas(store, id=f"walk{seed}"), random.Random(seed)
        self.results: list[tuple[datetime, str, str]] = []
        self.waivers = {}
        """By number: the node, and from and until when it is excused."""
        self.approved, self.vetoed = {}, set()
        self.build_since = self.atlas.now
        self.seen = Counter()

    def latest(self, moment):
        return {
            name: status for time, name, status in sorted(self.results) if self.build_since <= time <= moment
        }

    def troubled(self, moment, failing_only=False):
        """The nodes, and the workload, that are neither passing nor waived."""
        latest, bad = self.latest(moment), ("fail",) if failing_only else ("fail", "error", None)
        excused = {node for node, since, until in self.waivers.values() if since <= moment < until}
        return {name for name in (*NODES, "speed") if latest.get(name) in bad} - excused

    def stands(self, group):
        if (since := self.approved.get(group)) is None:
            return False
        moments = [
            since,
            *(time for time, _, _ in self.results),
            *(until for *_, until in self.waivers.values()),
        ]
        others = set() if group == "ads" else {"speed"}
        return not any(self.troubled(t, True) - others for t in moments if since <= t <= self.atlas.now)

    def report(self, *outcomes):
        self.atlas.add(
            *(
                Result(time, metric="tokens", value=400 if status == "pass" else 300, group="ads")
                if name == "speed"
                else Result(time, "xid", status, node=name)
                for time, name, status in outcomes
            )
        )
        self.results += outcomes

    def person(self, proper):
        return proper if self.random.random() < 0.75 else self.random.choice(PEOPLE)

    def repair(self):
        self.report(*((self.atlas.now, name, "pass") for name in (*NODES, "speed")))

    def fail(self):
        self.report((self.atlas.now, self.random.choice((*NODES, "speed")), "fail"))

    def fall_silent(self):
        passing = sorted(
            set(NODES) - {name for name, status in self.latest(self.atlas.now).items() if status == "fail"}
        )
        self.report(
            *((self.atlas.now, name, "error") for name in self.random.sample(passing, min(1, len(passing))))
        )

    def upload_a_hidden_failure_late(self):
        name = self.random.choice((*NODES, "speed"))
        ran = self.atlas.now - self.random.uniform(0.1, 5) * MINUTE
        self.report((ran, name, "fail"), (ran + MINUTE / 100, name, "pass"))

    def approve(self):
        for group in GROUPS:
            with suppress(NpiError):
                self.approved[group] = self.atlas.approve(group, by=self.person(f"{group}-lead")).time
                assert group not in self.vetoed

    def veto(self):
        group = self.random.choice(GROUPS)
        self.atlas.veto(group, by=self.person(f"{group}-lead"))
        self.vetoed.add(group)
        self.approved.pop(group, None)

    def lift(self):
        group = self.random.choice(sorted(self.vetoed) or GROUPS)
        person = self.person(f"{group}-lead")
        self.atlas.lift(group, by=person)
        assert person in (f"{group}-lead", "deputy")
        if person != "deputy" or self.atlas.groups()[group] != "vetoed":
            self.vetoed.remove(group)

    def deputise(self):
        self.atlas.do(self.person("feed-lead"), delegate, "feed", "deputy", ["dvt"], self.atlas.now.date())

    def waive(self):
        node, until = (
            self.random.choice(sorted(self.troubled(self.atlas.now) - {"speed"}) or NODES),
            self.atlas.now + HOUR,
        )
        number = self.atlas.waive(self.person("tpm"), nodes=node, until=until)
        self.waivers[number] = node, self.atlas.now, until
        self.approved.clear()

    def revoke_a_waiver(self):
        for number, (node, since, until) in self.waivers.items():
            if self.atlas.now < until:
                self.waivers[number] = node, since, self.atlas.do("tpm", revoke, number, "Enough").time

    def wait(self):
        self.atlas.now += HOUR

    def flash(self):
        self.atlas.revise(build=SETTINGS["build"] | {"firmware": self.atlas.now.isoformat()})
        self.build_since, self.waivers, self.approved = self.atlas.now, {}, {}

    def redefine_and_undo(self):
        self.atlas.revise(criteria=[XID, SPEED | {"rule": SPEED["rule"] | {"at_least": 1}}, SOAK])
        self.atlas.revise(criteria=[XID, SPEED, SOAK])
        self.approved.pop("ads", None)

    def go_round(self):
        proposal = self.atlas.revise(**self.random.choice(WAYS_ROUND))
        assert proposal.waiting
        self.atlas.confirm(proposal.request, "admin" if "feed" in self.vetoed else "tpm")
        raise AssertionError("The revision got round the group")

    def try_to_exit(self):
        self.atlas.now += MINUTE  # as the exit will
        obstacles = {
            "veto": self.vetoed,
            "unmet criterion": self.troubled(self.atlas.now),
            "approval not standing": not all(map(self.stands, GROUPS)),
        }
        found = [name for name, there in obstacles.items() if there]
        self.atlas.now -= MINUTE
        self.seen.update(found[:1] or ["nothing"])
        try:
            self.atlas.exit()
        except NpiError:
            assert found, "A gate with nothing in its way did not exit"
            return
        assert not found
        self.atlas.do("tpm", reopen, "dvt", "Once more")
        self.approved.clear()

    def step(self):
        """Heads for a ready gate and then upsets it, since only then can a single broken rule show."""
        mending = [self.lift, self.repair, self.waive, self.approve]
        upsets = [self.fail, self.fall_silent, self.upload_a_hidden_failure_late, self.veto] * 2
        upsets += [self.waive, self.revoke_a_waiver, self.deputise, self.wait, self.flash]
        upsets += [self.redefine_and_undo, self.go_round, self.repair, self.approve]
        acts = [event for event in mending if self.random.random() < (0.2 if event == self.waive else 0.9)]
        for event in (*acts, *self.random.choices(upsets, k=self.random.choice((1, 1, 2, 3)))):
            self.atlas.now += MINUTE
            with suppress(NpiError):
                event()
        self.try_to_exit()


def test_no_random_acts_exit_a_gate_under_a_veto_a_stale_approval_or_an_unmet_criterion(store):
    seen = Counter()
    for seed in range(WALKS):
        walk = Walk(store, seed)
        for _ in range(STEPS):
            walk.step()
        assert walk.atlas.do("tpm", audit).intact
        seen += walk.seen
    assert len(seen) == 4
    assert min(seen.values()) >= 5, seen
