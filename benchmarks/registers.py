"""Status and P80 with many bugs and risks, against the same program with none."""

import argparse
import gc
import os
import random
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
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
from npi.readiness.risk_register import risk_gains
from npi.services.auth.tokens import create_token
from npi.services.bugs.imports import import_bugs
from npi.services.plans.revisions import create_program
from npi.services.plans.task_edits import edit_tasks
from npi.services.state.context import Caller, Context
from npi.services.state.site import open_site
from npi.services.state.snapshots import load_snapshot

TODAY = datetime.now(UTC).date()
RULE = {"kind": "open_bugs", "severity": ["P0", "P1"], "max_age": "7d"}
TARGET, COMMAND_TURNS, TURNS = 1.5, 3, 11

Timer = Callable[[], float]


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


def program_with(name: str, tasks: int, risks: int) -> Program:
    chance, rows = random.Random(1), layered(tasks, 20)
    return Program.model_validate(
        {
            "id": name,
            "start": TODAY - timedelta(7),
            "tpms": ["tpm"],
            "phases": ["dvt", "pvt"],
            "criteria": [{"id": f"{phase}-bugs", "phase": phase, "rule": RULE} for phase in ("dvt", "pvt")],
            "tasks": [
                {"id": row.id, "estimate": f"{row.days}d", "after": row.predecessors, "phase": "dvt"}
                for row in rows
            ],
            "risks": [
                {
                    "id": f"risk-{n}",
                    "probability": chance.choice((0.05, 0.1, 0.25, 0.5)),
                    "impact": chance.randint(1, 20),
                    "task": chance.choice(rows).id,
                }
                for n in range(risks)
            ],
        }
    )


def timers(context: Context, client: TestClient, name: str) -> dict[str, Timer]:
    headers, revisions = {"Authorization": f"Bearer {create_token(context, ['read'], name).secret}"}, count(1)

    def command(word: str) -> Timer:
        return lambda: process_usage([sys.executable, "-m", "npi", word, name, "--json"], 1).seconds

    def status() -> None:
        client.get(f"/programs/{name}/status", headers=headers).raise_for_status()

    def edit_and_status() -> None:
        edit = TaskEdit(id="1", fields={"estimate": f"{11 + (base := next(revisions))}d"})
        edit_tasks(context, name, base, [edit])
        status()

    def p80() -> None:
        assess_risk(load_snapshot(context, name).assessment, "dvt")

    status()
    return {
        "`npi status`": command("status"),
        "`npi risk`": command("risk"),
        "`GET /status`": lambda: cpu_seconds(status, 1),
        "an edit, and `GET /status`": lambda: cpu_seconds(edit_and_status, 1),
        "P80 alone": lambda: cpu_seconds(p80, 1),
    }


def in_turns(pair: Sequence[Timer], turns: int) -> list[float]:
    """So that other load on the machine meets both alike."""
    return [min(times) for times in zip(*([timer() for timer in pair] for _ in range(turns)), strict=True)]


def measured(
    context: Context, client: TestClient, tasks: int, risks: int, bugs: InputFile
) -> Iterator[Sequence[str]]:
    plain, full = f"plain-{tasks}", f"full-{tasks}"
    create_program(context, program_with(plain, tasks, 0))
    create_program(context, program_with(full, tasks, risks))
    imported = cpu_seconds(lambda: import_bugs(context, full, bugs), 1)
    without, ours = timers(context, client, plain), timers(context, client, full)
    gc.freeze()  # as the server does
    for work in ours:
        base, own = in_turns((without[work], ours[work]), COMMAND_TURNS if "npi" in work else TURNS)
        yield work, f"{tasks:,}", milliseconds(base), milliseconds(own), against(own / base, at_most=TARGET)
    ranked = cpu_seconds(lambda: risk_gains(load_snapshot(context, full).assessment, "dvt"), 1)
    for work, seconds in (("importing the bugs", imported), ("ranking the risks", ranked)):
        yield work, f"{tasks:,}", "", milliseconds(seconds), ""


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    for name, default in (("--bugs", 20_000), ("--blocking", 300), ("--risks", 500)):
        options.add_argument(name, type=int, default=default)
    options.add_argument("--tasks", type=int, nargs="+", default=[200, 2000, 10_000])
    given = options.parse_args()
    title = (
        f"{given.bugs:,} bugs, {given.blocking:,} of them blocking, and {given.risks:,} risks ({machine()})"
    )
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NPI_DATABASE_URL"] = url = f"sqlite:///{folder}/npi.db"
        site, bugs = open_site(url), sheet(given.bugs, given.blocking)
        context, client = Context(site.store, Caller("cli", "tpm")), TestClient(api_application())
        rows = (row for tasks in given.tasks for row in measured(context, client, tasks, given.risks, bugs))
        print_markdown(title, ("Work", "Tasks", "Without", "With", "Ratio"), rows)
        site.store.close()


if __name__ == "__main__":
    main()
