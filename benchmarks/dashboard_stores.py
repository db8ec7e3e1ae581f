"""Stores for the dashboard's benchmarks: the samples, and beside them a large program in mid-DVT."""

import argparse
import random
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from benchmarks import evidence, plans
from npi.formats.evidence import Supplied
from npi.formats.input_file import InputFile
from npi.model.plan.duration import Duration
from npi.model.plan.tasks import Task
from npi.model.program.program import Program
from npi.schedule.cpm.schedule import schedule_plan
from npi.services.admin.demo.replay import as_known_on, replay_samples
from npi.services.decisions.evidence import attest
from npi.services.decisions.vetoes import veto
from npi.services.evidence.ingest import add_evidence
from npi.services.journal.steps import journal_steps
from npi.services.plans.baselines import set_baseline
from npi.services.plans.revisions import create_program, revise
from npi.services.state.context import Caller, Context
from npi.services.state.transaction import write_program
from npi.store.database import Store
from npi.store.schema import MIGRATIONS

TPM, NODES = "tpm", 512
_AXES = ("hardware", "system-software", "tooling", "fleet", "infrastructure", "workloads")
_GROUPS = ("ads", "feed", "genai", "video", "speech")
_PHASES = ("evt",) * 25 + ("dvt",) * 30 + ("pvt",) * 30 + ("mp",) * 15
"""Of each level of the plan."""
_OWNERS, _WEEKLY_UPDATES, _ATTESTATIONS = 200, 6, 300
_AGE = timedelta(weeks=64)


class Size(NamedTuple):
    program: str
    title: str
    tasks: int = 0
    results: int = 0


SAMPLE = Size("kestrel", "The sample")
LARGE = Size("large", "10,000 tasks", 10_000, 1_000_000)
HUGE = Size("huge", "50,000 tasks", 50_000, 100_000)


def add_stores_option(parser: argparse.ArgumentParser) -> None:
    default = Path(tempfile.gettempdir()) / "npi-benchmark-stores"
    parser.add_argument("--stores", type=Path, default=default, help="where to keep the generated stores")


def kept_store(folder: Path, size: Size) -> Path:
    """Made again each day, since results age, and when the tables change."""
    today = datetime.now(UTC).date()
    tables = crc32(b"".join(file.read_bytes() for file in sorted(MIGRATIONS.glob("versions/*.py"))))
    path, draft = folder / f"{size.program}-{today}-{tables:x}.db", folder / f"{size.program}.draft"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        for outdated in (*folder.glob(f"{size.program}-????-??-??-*.db"), *folder.glob(f"{draft.name}*")):
            outdated.unlink()
        if size is not SAMPLE:
            shutil.copy(kept_store(folder, SAMPLE), draft)
        with closing(Store(f"sqlite:///{draft}")) as store:
            if size is SAMPLE:
                replay_samples(store, today)
            else:
                _run_program(store, size, folder / f"{size.program}.jsonl")
        draft.rename(path)
    return path


def _run_program(store: Store, size: Size, results: Path) -> None:
    now = datetime.now(UTC)

    def acting(weeks_ago: int, name: str = TPM) -> Context:
        return Context(store, Caller("cli", name), lambda: now - timedelta(weeks=weeks_ago))

    program = generated_program(size, (now - _AGE).date())
    create_program(acting(_WEEKLY_UPDATES), as_known_on(program, acting(_WEEKLY_UPDATES).clock()))
    set_baseline(acting(_WEEKLY_UPDATES), program.id, Duration(40))
    for weeks_ago in reversed(range(_WEEKLY_UPDATES)):
        context, program = acting(weeks_ago), _slipped(program, seed=weeks_ago)
        for number in range(_ATTESTATIONS // _WEEKLY_UPDATES):
            attest(context, program.id, "report", f"https://reports.example/{weeks_ago}/{number}")
        with write_program(context, program.id) as records:
            revise(records, as_known_on(program, context.clock()), "Weekly progress")
    veto(acting(0, "ads-lead"), program.id, "dvt", "ads", "Tail latency doubles", Duration(10))
    with results.open("w") as file:
        file.writelines(evidence.gcm_lines(size.results, NODES))
    add_evidence(Context(store, Caller("cli", TPM)), program.id, InputFile.of_path(results), Supplied())
    results.unlink()
    journal_steps(acting(0), program.id)  # as the worker has on a site that has run before


def generated_program(size: Size, start: date) -> Program:
    """With the actual dates of all its work, also of that which lies ahead."""
    fleet: dict[str, Any] = evidence.program(NODES)
    criteria = [
        each | {"axis": _AXES[number % len(_AXES)], "rework": "5d", "rerun": "1d"}
        for number, each in enumerate(fleet["criteria"])
    ]
    criteria[: len(_GROUPS)] = (each | {"group": name} for each, name in zip(criteria, _GROUPS, strict=False))
    report = {"id": "report", "phase": "dvt", "rerun": "1d", "rule": {"kind": "attested", "by": [TPM]}}
    settings = {
        "id": size.program,
        "name": size.title,
        "start": start,
        "supplier_ga": start + 2 * _AGE,
        "tpms": [TPM],
        "exited": ["concept", "hack", "por", "evt"],
        "axes": [{"id": axis, "owners": [f"{axis}-lead"]} for axis in _AXES],
        "product_groups": [{"id": name, "signers": [f"{name}-lead"], "review": "3d"} for name in _GROUPS],
        "servers": [{"from": start, "count": size.tasks // 100}],
        "criteria": [*criteria, report],
        "tasks": list(_tasks(size.tasks)),
    }
    program = Program.model_validate(fleet | settings)
    timing = schedule_plan(program, None).timing

    def as_run(task: Task) -> Task:
        ran = timing(task.id)
        actuals = {"actual_start": ran.early_start.date(), "actual_finish": ran.early_finish.date()}
        return task.model_copy(update=actuals) if task.estimate else task

    return program.model_copy(update={"tasks": tuple(map(as_run, program.tasks))})


def _tasks(count: int) -> Iterator[dict[str, object]]:
    """Each level's work on an axis has a summary, and one task in five needs servers."""
    chance, summaries = random.Random(1), set[str]()
    for number, row in enumerate(plans.wide(count)):
        level = number * plans.WIDE_LEVELS // count
        place = {"axis": chance.choice(_AXES), "phase": _PHASES[level]}
        if (summary := f"{place['axis']}-{level}") not in summaries:
            summaries.add(summary)
            yield place | {"id": summary, "name": f"Stage {level} of {place['axis']}"}
        yield place | {
            "id": row.id,
            "name": f"Validate part {row.id} of the {place['axis']} stack",
            "parent": summary,
            "owner": f"engineer-{chance.randrange(_OWNERS)}",
            "estimate": f"{row.days}d",
            "after": row.predecessors,
            "servers": chance.choice((1, 2, 8)) if chance.random() < 0.2 else 0,
        }


def _slipped(program: Program, seed: int) -> Program:
    """One estimate in fifty grows by two days."""
    chance = random.Random(seed)
    tasks = (
        task.model_copy(update={"estimate": Duration(task.estimate.amount + 2)})
        if task.estimate and chance.random() < 0.02
        else task
        for task in program.tasks
    )
    return program.model_copy(update={"tasks": tuple(tasks)})
