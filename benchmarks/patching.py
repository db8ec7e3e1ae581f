"""From an edit to the status, patched and afresh: `python -m benchmarks.patching`."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import partial

from benchmarks.dashboard_stores import HUGE, generated_program
from benchmarks.plans import START, as_plan, deep, wide
from benchmarks.timing import cpu_seconds, machine, milliseconds, print_markdown
from npi.gating.gates.evaluation import without_evidence
from npi.model.ledger.events import Actor, Entry
from npi.model.plan.duration import Duration
from npi.model.program.buffer import Baselined
from npi.model.program.program import Program
from npi.readiness.assessment import Assessment, assess
from npi.reports.schemas.status import status_json
from npi.services.admin.demo.replay import as_known_on

MAX_SECONDS = 0.08
TODAY = START + timedelta(weeks=64)
NOW = datetime.combine(TODAY, time.min, UTC)
EDITS: dict[str, dict[str, object]] = {
    "a note": {"notes": "Waiting for parts"},
    "an estimate": {"estimate": Duration(30)},
    "a start": {"actual_start": TODAY},
    "a finish": {"actual_start": TODAY, "actual_finish": TODAY},
}


def _programs() -> Iterator[tuple[str, Program]]:
    program = as_known_on(generated_program(HUGE, START), NOW)
    yield "in mid-DVT", program
    criteria = tuple(each.model_copy(update={"rerun": None}) for each in program.criteria)
    yield "in mid-DVT, criteria unestimated", program.model_copy(update={"criteria": criteria})
    for name, shape, three in (
        ("wide", wide, False),
        ("deep", deep, False),
        ("deep, three calendars", deep, True),
    ):
        yield name, Program.model_validate(dict(as_plan(shape(HUGE.tasks), three)) | {"id": "p"})


def _status(program: Program, like: Assessment | None) -> Assessment:
    """With a baseline, so that the status includes the buffer."""
    assessment = assess(program, without_evidence(program), TODAY, like=like)
    terms = Baselined(
        phase="pvt",
        forecast=NOW.replace(tzinfo=None),
        commitment=date(2031, 1, 1),
        method="stated",
        chain_days=500,
        evidence=0,
    )
    status_json(
        assessment, [Entry(number=1, time=NOW, actor=Actor(name="tpm", via="cli"), event=terms, hash="")]
    )
    return assessment


def _rows() -> Iterator[tuple[object, ...]]:
    for name, program in _programs():
        like = _status(program, None)
        afresh = cpu_seconds(partial(_status, program, None), repeats=2)
        cells = []
        for changes in EDITS.values():
            tasks = list(program.tasks)
            tasks[30_000] = tasks[30_000].model_copy(update=changes)
            seconds = cpu_seconds(
                partial(_status, program.model_copy(update={"tasks": tuple(tasks)}), like), 5
            )
            verdict = "met" if seconds < MAX_SECONDS else "MISSED"
            cells.append(f"{milliseconds(seconds)}, {afresh / seconds:.0f}x ({verdict})")
        yield name, milliseconds(afresh), *cells


def main() -> None:
    print(machine())
    title = f"The status of {HUGE.tasks:,} tasks after an edit, under {milliseconds(MAX_SECONDS)}"
    print_markdown(title, ("Program", "Afresh", *EDITS), _rows())


if __name__ == "__main__":
    main()
