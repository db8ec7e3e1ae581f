"""A small stored program, and the people who act on it."""

from datetime import UTC, date, datetime, timedelta

from npi.model.evidence.results import Result
from npi.model.program.program import Program
from npi.services.decisions import approvals, confirmations, exits, vetoes
from npi.services.decisions.waivers import request_waiver
from npi.services.evidence.ingest import ingest
from npi.services.plans.revisions import create_program, revise
from npi.services.reviews.ledger import ledger
from npi.services.state.context import Caller, Context
from npi.services.state.transaction import read_program, write_program

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
NODES = ("n1", "n2", "n3", "n4")
NEXT_WEEK = date(2027, 3, 15)

ADS = {"id": "ads", "name": "Ads", "signers": ["ads-lead", "ads-second"]}
FEED = {"id": "feed", "name": "Feed", "signers": ["feed-lead"]}
XID = {"id": "xid", "axis": "hardware", "phase": "dvt", "rule": {"kind": "all_pass", "check": "xid"}}
SPEED = {
    "id": "speed",
    "phase": "dvt",
    "group": "ads",
    "rule": {"kind": "threshold", "metric": "tokens", "at_least": 380},
}
SOAK = {"id": "soak", "phase": "pvt", "rule": {"kind": "all_pass", "check": "soak"}}
SETTINGS = {
    "id": "atlas",
    "start": "2027-03-01",
    "phases": ["dvt", "pvt"],
    "axes": [{"id": "hardware", "owners": ["hw-owner"]}, {"id": "tooling"}],
    "tpms": ["tpm"],
    "viewers": ["viewer"],
    "build": {"firmware": "1.0", "hardware": "DVT1"},
    "nodes": "n[1-4]",
    "product_groups": [ADS, FEED],
    "criteria": [XID, SPEED, SOAK],
}


class Atlas:
    """Each act takes a minute, from noon UTC on Monday 8 March 2027."""

    def __init__(self, store, **settings):
        self.store, self.now = store, datetime(2027, 3, 8, 12, tzinfo=UTC)
        self.settings = SETTINGS | settings
        self.id = self.settings["id"]
        create_program(self.context("tpm"), Program.model_validate(self.settings))

    def context(self, name):
        return Context(self.store, Caller("api", name, administrator=name == "admin"), lambda: self.now)

    def do(self, name, service, *arguments, **options):
        self.now += MINUTE
        return service(self.context(name), self.id, *arguments, **options)

    def revise(self, reason="", by="tpm", **changes):
        self.now += MINUTE
        with write_program(self.context(by), self.id) as tx:
            revision = revise(tx, Program.model_validate(self.settings | changes), reason)
        if not revision.waiting:
            self.settings |= changes
        return revision

    def add(self, *results):
        """Returns the batch's number."""
        return ingest(self.context("tpm"), self.id, "results.jsonl", results, None).batch

    def check(self, name="xid", **statuses):
        self.now += MINUTE
        return self.add(*(Result(self.now, name, status, node=node) for node, status in statuses.items()))

    def measure(self, tokens):
        self.now += MINUTE
        return self.add(Result(self.now, metric="tokens", value=tokens, group="ads"))

    def green(self):
        self.check(**dict.fromkeys(NODES, "pass"))
        self.measure(400)
        return self

    def ready(self):
        self.green()
        self.approve("ads")
        self.approve("feed")
        return self

    def approve(self, group, phase="dvt", by=None, **options):
        return self.do(by or f"{group}-lead", approvals.approve, phase, group, **options)

    def veto(self, group, phase="dvt", by=None, **options):
        return self.do(by or f"{group}-lead", vetoes.veto, phase, group, "Loss diverges", **options)

    def lift(self, group, phase="dvt", by=None):
        return self.do(by or f"{group}-lead", vetoes.lift, phase, group, "Fixed")

    def exit(self, phase="dvt", by="tpm"):
        return self.do(by, exits.exit_gate, phase)

    def confirm(self, number, by):
        return self.do(by, confirmations.confirm, number)

    def ask_waiver(self, criterion="xid", until=NEXT_WEEK, nodes=None, by="hw-owner", limit=None):
        return self.do(by, request_waiver, criterion, "Board on order", until, nodes, limit).number

    def waive(self, confirmed_by="tpm", **terms):
        number = self.ask_waiver(**terms)
        self.confirm(number, confirmed_by)
        return number

    def read(self, what, as_of=None):
        with read_program(self.context("viewer"), self.id, as_of) as tx:
            return what(tx)

    def evaluation(self, as_of=None):
        return self.read(lambda tx: tx.evaluation(), as_of)

    def gate(self, phase="dvt", as_of=None):
        return self.evaluation(as_of).gate(phase)

    def state(self, criterion="xid"):
        return self.evaluation().verdicts[criterion].state

    def groups(self, phase="dvt", as_of=None):
        return {each.group.id: each.state for each in self.gate(phase, as_of).signoffs}

    def why(self, group):
        return self.gate().signoff(group).reason

    def lines(self, **options):
        return ledger(self.context("viewer"), self.id, **options)

    def kinds(self):
        return [line.entry.event.kind for line in self.lines()]
