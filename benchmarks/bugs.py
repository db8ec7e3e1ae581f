"""Status and P80 with many bugs, against the same program with none."""

import argparse
import gc
import os
import random
import sys
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count

from fastapi.testclient import TestClient

from benchmarks.plans import layered
from benchmarks.timing import against, cpu_seconds, machine, milliseconds, print_markdown, process_usage
from npi.api.application import api_application
from npi.formats.input_file import InputFile
from npi.model.plan.edits import TaskEdit
from npi.model.program.program import Program
from npi.readiness.risk import assess_risk
from npi.services.auth.tokens import create_token
from npi.services.bugs.imports import import_bugs
from npi.services.plans.revisions import create_program
from npi.services.plans.task_edits import edit_tasks
from npi.services.state.context import Caller, Context
from npi.services.state.site import open_site
from npi.services.state.snapshots import load_snapshot

TODAY = datetime.now(UTC).date()
PROGRAMS = ("without", "with")
RULE = {"kind": "open_bugs", "severity": ["P0", "P1"], "max_age": "7d"}


def sheet(bugs: int, blocking: int) -> InputFile:
    """Of those that do not block, a fifth are open. A tenth of those that do have no date."""
    chance, rows = random.Random(1), ["Issue key,Issue id,Summary,Priority,Status,Assignee,Due date"]
    for n in range(bugs):
        is_open, due = n < blocking or n % 5 == 0, TODAY + timedelta(chance.randint(1, 60))
        priority = chance.choice(["Highest", "High"] if n < blocking else ["Medium", "Low"])
        title = f"Tray {n} drops its link under load after a warm reset"
        status = "In Progress" if is_open else "Done"
        rows.append(f"HW-{n},{10_000 + n},{title},{priority},{status},owner-{n % 40},{due if n % 10 else ''}")
    return InputFile.of_bytes("bugs.csv", "\n".join(rows).encode())


def create(context: Context, name: str, tasks: int) -> None:
    rows = [
        {"id": row.id, "estimate": f"{row.days}d", "after": row.predecessors, "phase": "dvt"}
        for row in layered(tasks, 20)
    ]
    criteria = [{"id": f"{phase}-bugs", "phase": phase, "rule": RULE} for phase in ("dvt", "pvt")]
    settings = {"id": name, "start": TODAY - timedelta(7), "tpms": ["tpm"], "phases": ["dvt", "pvt"]}
    create_program(context, Program.model_validate(settings | {"tasks": rows, "criteria": criteria}))


def measure(context: Context, client: TestClient, name: str) -> Iterator[float]:
    token = create_token(context, ["read"], name).secret

    def status() -> None:
        reply = client.get(f"/programs/{name}/status", headers={"Authorization": f"Bearer {token}"})
        reply.raise_for_status()

    revisions = count(1)

    def edit_and_status() -> None:
        edit = TaskEdit(id="1", fields={"estimate": f"{11 + (base := next(revisions))}d"})
        edit_tasks(context, name, base, [edit])
        status()

    yield process_usage([sys.executable, "-m", "npi", "status", name, "--json"], 4).seconds
    status()
    gc.freeze()  # as the server does
    yield cpu_seconds(status, 9)
    yield cpu_seconds(edit_and_status, 9)
    yield cpu_seconds(lambda: assess_risk(load_snapshot(context, name).assessment, "dvt"), 15)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    for name, default in (("--bugs", 20_000), ("--blocking", 300), ("--tasks", 2000)):
        options.add_argument(name, type=int, default=default)
    given = options.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NPI_DATABASE_URL"] = url = f"sqlite:///{folder}/npi.db"
        site = open_site(url)
        context, client = Context(site.store, Caller("cli", "tpm")), TestClient(api_application())
        for name in PROGRAMS:
            create(context, name, given.tasks)
        bugs = sheet(given.bugs, given.blocking)
        imports = [cpu_seconds(lambda: import_bugs(context, "with", bugs), 1) for _ in range(2)]
        figures = zip(*(list(measure(context, client, name)) for name in PROGRAMS), strict=True)
        site.store.close()
    titles = ("`npi status --json`", "GET /status", "An edit, and GET /status", "P80")
    rows = [
        (title, milliseconds(base), milliseconds(own), against(own / base, at_most=1.5))
        for title, (base, own) in zip(titles, figures, strict=True)
    ]
    rows += [
        (what, "", milliseconds(own), "") for what, own in zip(("Import", "Again"), imports, strict=True)
    ]
    title = f"{given.bugs:,} bugs, {given.blocking:,} blocking, and {given.tasks:,} tasks ({machine()})"
    print_markdown(title, ("What", "No bugs", "With bugs", "Ratio"), rows)


if __name__ == "__main__":
    main()
