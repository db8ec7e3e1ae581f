"""Status with a units table, against status with the same hostnames and none."""

import argparse
import gc
import os
import sys
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count

from benchmarks.timing import against, cpu_seconds, machine, milliseconds, print_markdown, process_usage
from npi.formats.input_file import InputFile
from npi.model.evidence.results import Result
from npi.model.program.program import Program
from npi.reports.schemas.status import status_json
from npi.services.evidence.ingest import ingest
from npi.services.plans.revisions import create_program
from npi.services.state.cache import clear_cache
from npi.services.state.context import Caller, Context
from npi.services.state.snapshots import load_snapshot
from npi.services.units.changes import import_units
from npi.store.database import Store

NOW, RACK = datetime(2027, 3, 8, 12, tzinfo=UTC), 18
RULES = {
    "leak": {"kind": "all_pass", "check": "leak"},
    "bandwidth": {"kind": "threshold", "metric": "bw", "at_least": 300, "per": "node"},
    "soak": {"kind": "soak", "check": "burn-in", "hours": 72},
}
PROGRAMS = ("hostnames", "settled", "churned")


def _node(number: int) -> str:
    return f"t{number:05}"


def _results(units: int) -> Iterator[Result]:
    for ran in (NOW - timedelta(days=9), NOW - timedelta(days=1)):
        for node in map(_node, range(units)):
            yield Result(ran, "leak", "pass", node=node)
            yield Result(ran, metric="bw", value=400, node=node)
        for first in range(0, units, RACK):
            hosts = f"t[{first:05}-{min(first + RACK, units) - 1:05}]"
            yield Result(ran, "burn-in", "pass", value=80, unit="h", node=hosts, job=f"{first} {ran}")


def _sheet(units: int, churned: bool) -> InputFile:
    """With churn, 2% of the trays are swapped over three days, and a quarter get a new BMC."""
    rows = ["serial,node,from,config,rack,slot,bmc"]
    rows += (f"SN-{n},{_node(n)},2027-01-04,{'AB'[n % 2]},r{n // RACK},{n % RACK},0.9" for n in range(units))
    if churned:
        rows += (f"SN-{n},{_node(n)},2027-02-28,,,,1.0" for n in range(units // 4))
        rows += (f"NEW-{n},{_node(n)},2027-03-0{1 + n % 3},A,,,1.0" for n in range(0, units, 50))
    return InputFile.of_bytes("units.csv", "\n".join(rows).encode())


def create(context: Context, name: str, units: int) -> None:
    criteria = [{"id": key, "phase": "dvt", "rule": rule} for key, rule in RULES.items()]
    tree = {"id": name, "start": "2027-01-04", "tpms": ["tpm"], "build": {"bmc": "0.9"}, "criteria": criteria}
    nodes = f"t[00000-{units - 1:05}]" if name == "hostnames" else None
    create_program(context, Program.model_validate(tree | {"nodes": nodes}))
    if name != "hostnames":
        import_units(context, name, _sheet(units, name == "churned"))
    ingest(context, name, "results", _results(units), None)


def status(context: Context, name: str) -> None:
    snapshot = load_snapshot(context, name)
    status_json(snapshot.assessment, snapshot.entries)
    assert all(each.state == "met" for each in snapshot.assessment.evaluation.verdicts.values())


def _times(context: Context, name: str, repeats: int) -> tuple[float, float, float]:
    arrivals = count(1)

    def afresh() -> None:
        clear_cache()
        status(context, name)

    def after_a_result() -> None:
        result = Result(NOW - timedelta(seconds=next(arrivals)), "leak", "pass", node=_node(1))
        ingest(context, name, "one", [result], None)
        status(context, name)

    command = process_usage(
        [sys.executable, "-m", "npi", "status", name, "--as-of", NOW.isoformat()], repeats
    )
    return command.seconds, cpu_seconds(afresh, repeats), cpu_seconds(after_a_result, repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", type=int, default=16_000)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    gc.set_threshold(50_000)  # as the command, the server and the worker do
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NPI_DATABASE_URL"] = url = f"sqlite:///{folder}/npi.db"
        store = Store(url)
        context = Context(store, Caller("cli", "tpm", operator=True), lambda: NOW)
        for name in PROGRAMS:
            create(context, name, given.units)
        plain, *others = (_times(context, name, given.repeats) for name in PROGRAMS)
        store.close()
    rows = (
        (
            f"{case}, {name}",
            milliseconds(own[at]),
            milliseconds(plain[at]),
            against(own[at] / plain[at], at_most=1.5),
        )
        for name, own in zip(PROGRAMS[1:], others, strict=True)
        for at, case in enumerate(("`npi status`", "Empty cache", "After one result"))
    )
    title = f"Status with {given.units:,} units ({machine()})"
    print_markdown(title, ("Case", "With units", "Hostnames only", "Ratio"), rows)


if __name__ == "__main__":
    main()
