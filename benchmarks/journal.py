"""Reading a year's journal of the forecast, against a plain status of the same program."""

import argparse
import os
import random
import sys
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.timing import against, milliseconds, print_markdown, process_usage
from npi.model.evidence.results import Result
from npi.model.plan.edits import TaskEdit
from npi.model.program.program import Program
from npi.services.evidence.ingest import ingest
from npi.services.journal.steps import journal_steps
from npi.services.plans.revisions import create_program
from npi.services.plans.task_edits import edit_tasks
from npi.services.state.cache import clear_cache
from npi.services.state.context import Caller, Context
from npi.store.database import Store

MAX_RATIO = 2
YEAR = timedelta(days=365)
_CHAINS = 10


def program(tasks: int, start: datetime) -> Program:
    cell = {"phase": "dvt", "axis": "hardware"}
    rule = {"kind": "all_pass", "check": "xid errors", "max_age": "7d"}
    work = [
        {"id": f"t{n}", "estimate": "5d", "after": [f"t{n - _CHAINS}"] * (n >= _CHAINS)} | cell
        for n in range(tasks)
    ]
    return Program.model_validate(
        {
            "id": "year",
            "start": start.date(),
            "tpms": ["tpm"],
            "nodes": "n1",
            "phases": ["dvt", "pvt"],
            "axes": [{"id": "hardware"}],
            "tasks": work,
            "criteria": [{"id": "xid", "after": ["t0"], "rework": "5d", "rule": rule} | cell],
        }
    )


def live_a_year(store: Store, tasks: int, edits: int, batches: int) -> None:
    chance, now = random.Random(1), datetime.now(UTC) - YEAR
    context = Context(store, Caller("cli", "tpm"), lambda: now)
    revision = create_program(context, program(tasks, now)).number
    for is_edit in chance.sample([True] * edits + [False] * batches, edits + batches):
        now += YEAR / (edits + batches + 1)
        if is_edit:
            edit = TaskEdit(
                id=f"t{chance.randrange(tasks)}", fields={"estimate": f"{chance.randint(8, 99)}h"}
            )
            revision = edit_tasks(context, "year", revision, [edit], "Estimated again").number
        else:
            failed = chance.random() < 0.05
            result = Result(time=now, check="xid errors", status="fail" if failed else "pass", node="n1")
            ingest(context, "year", "epilog", [result], now)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("--tasks", 200), ("--edits", 2000), ("--batches", 1000)):
        parser.add_argument(name, type=int, default=default)
    size = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        url = os.environ["NPI_DATABASE_URL"] = f"sqlite:///{Path(folder) / 'npi.db'}"
        with closing(Store(url)) as store:
            live_a_year(store, size.tasks, size.edits, size.batches)
            clear_cache()
            began = time.process_time()
            steps = journal_steps(Context(store, Caller("cli", "tpm")), "year")
            first = time.process_time() - began
        status, diff = (
            process_usage([sys.executable, "-m", "npi", command, "year", "--json"]).seconds
            for command in ("status", "diff")
        )
    times = (f"{first:.1f} s", milliseconds(status), milliseconds(diff))
    print_markdown(
        f"A year of {size.edits:,} edits and {size.batches:,} batches, on {size.tasks:,} tasks",
        ("Steps", "First catch-up", "`npi status`", "`npi diff`", "Ratio"),
        [(f"{len(steps):,}", *times, against(diff / status, at_most=MAX_RATIO))],
    )


if __name__ == "__main__":
    main()
