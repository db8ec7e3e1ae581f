"""A program with one criterion on a real store, at a stopped clock."""

import uuid
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from npi.formats.input_file import InputFile
from npi.gating.verdicts.criterion import judge_criterion
from npi.model.evidence.results import Result
from npi.model.program.program import Program
from npi.services.evidence.ingest import ingest
from npi.services.plans.revisions import create_program
from npi.services.state.context import Caller, Context
from npi.services.state.transaction import read_program
from npi.services.units.changes import import_units

NOW = datetime(2027, 3, 8, 12, tzinfo=UTC)
ADS = {"id": "ads", "name": "Ads", "signers": ["ads-lead"], "members": ["ads-eng"], "stack": "prod"}


def ago(hours):
    return NOW - timedelta(hours=hours)


def check(status, node="n1", hours=1, name="diag", **more):
    return Result(ago(hours), name, status, node=node, **more)


def passes(*nodes, hours=1, **more):
    return [check("pass", node, hours, **more) for node in nodes]


def value(number, node=None, hours=1, name="bw", **more):
    return Result(ago(hours), metric=name, value=number, node=node, **more)


class Lab:
    def __init__(self, store, rule, roster="n[1-3]", program=None, **criterion):
        self.id = uuid.uuid4().hex
        self.context = Context(store, Caller("cli", operator=True), lambda: NOW)
        tree = {
            "id": self.id,
            "start": "2027-03-01",
            "nodes": roster,
            "tpms": ["tpm"],
            "product_groups": [ADS],
        }
        tree["criteria"] = [{"id": "c", "phase": "dvt", "rule": rule} | criterion]
        create_program(self.context, Program.model_validate(tree | (program or {})))

    def add(self, *results, time=None):
        self.ingested = ingest(self.context, self.id, "test", results, time)
        return self

    def units(self, *rows, header="serial,node,from"):
        """A number in a row is so many hours ago."""
        cells = ([ago(c).isoformat() if isinstance(c, int | float) else c for c in row] for row in rows)
        sheet = "\n".join([header, *map(",".join, cells)]).encode()
        self.imported = import_units(self.person("tpm"), self.id, InputFile.of_bytes("units.csv", sheet))
        return self

    def person(self, name):
        return replace(self.context, caller=Caller("cli", name))

    def harmful_times(self, since):
        found = self.ask(lambda inputs, it: it.rule.harmful_results(inputs, it, since))
        return sorted({ran for ran, _ in found})

    def ask(self, question, *arguments, **changes):
        with read_program(self.context, self.id) as records:
            criterion = records.program.criterion("c")
            return question(replace(records.evaluator().inputs(criterion), **changes), criterion, *arguments)

    def verdict(self, **changes):
        return self.ask(judge_criterion, **changes)

    def after(self, *results):
        return self.add(*results).verdict()

    def verdicts(self):
        with read_program(self.context, self.id) as records:
            return records.evaluation().verdicts
