"""What 500 risks add to a status, to an edit and to P80; and how long ranking them takes."""

import random
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.plans import Row, as_plan, deep, wide
from benchmarks.timing import against, cpu_seconds, machine, milliseconds, print_markdown, process_usage
from npi.model.plan.edits import TaskEdit
from npi.model.program.program import Program
from npi.model.registers.risks import Risk
from npi.readiness.risk import assess_risk
from npi.readiness.risk_register import risk_gains
from npi.services.auth.accounts import operator_context
from npi.services.plans.revisions import create_program
from npi.services.plans.task_edits import edit_tasks
from npi.services.state.context import Context
from npi.services.state.snapshots import load_snapshot
from npi.store.database import Store

RISKS, TARGET = 500, 1.5


def program_with(rows: Sequence[Row], risks: int) -> Program:
    chance = random.Random(1)
    register = (
        Risk.model_validate(
            {
                "id": f"risk-{n}",
                "probability": chance.choice((0.05, 0.1, 0.25, 0.5)),
                "impact": chance.randint(1, 20),
                "task": chance.choice(rows).id,
            }
        )
        for n in range(risks)
    )
    return Program(**dict(as_plan(rows)), id=f"with-{risks}", tpms=("tpm",), risks=tuple(register))


def p80(context: Context, program: Program) -> None:
    assess_risk(load_snapshot(context, program.id).assessment, None)


def edit_and_status(context: Context, revisions: Iterator[int], program: Program) -> None:
    revision = next(revisions)
    edit = TaskEdit(id=program.tasks[-1].id, fields={"estimate": f"{100 + revision}d"})
    edit_tasks(context, program.id, revision, [edit])
    load_snapshot(context, program.id)


def measured(shape: str, rows: Sequence[Row]) -> Iterator[tuple[str, ...]]:
    with ExitStack() as stack:
        url = f"sqlite:///{Path(stack.enter_context(tempfile.TemporaryDirectory()), 'npi.db')}"
        context = operator_context(stack.enter_context(closing(Store(url))), "tpm")
        programs = [program_with(rows, RISKS), program_with(rows, 0)]
        for program in programs:
            create_program(context, program)
        command = ["env", f"NPI_DATABASE_URL={url}", sys.executable, "-m", "npi"]
        times = {
            "`npi status`": [
                process_usage([*command, "status", p.id, "--json"], 2).seconds for p in programs
            ],
            "an edit and the next status": [
                cpu_seconds(partial(edit_and_status, context, count(1), p), 7) for p in programs
            ],
            "P80": [cpu_seconds(partial(p80, context, p)) for p in programs],
        }
        for work, (ours, without) in times.items():
            yield (
                work,
                shape,
                milliseconds(ours),
                milliseconds(without),
                against(ours / without, at_most=TARGET),
            )
        ranking = cpu_seconds(partial(risk_gains, load_snapshot(context, programs[0].id).assessment, None), 1)
        plain = times["P80"][1]
        yield (
            "the ranking, beside P80",
            shape,
            milliseconds(ranking),
            milliseconds(plain),
            against(ranking / plain),
        )


def main() -> None:
    print(machine())
    shapes = (("300 tasks, wide", wide(300)), ("10,000, wide", wide(10_000)), ("10,000, deep", deep(10_000)))
    rows = (row for shape in shapes for row in measured(*shape))
    print_markdown(f"{RISKS} open risks", ("Work", "Plan", "With", "Without", "Ratio"), rows)


if __name__ == "__main__":
    main()
