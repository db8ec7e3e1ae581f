"""Replays a sample's story.yaml through the same services that people use."""

import csv
import gc
import io
import multiprocessing
import re
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from npi.formats.bundled import BUNDLED
from npi.formats.evidence import Supplied, read_results
from npi.formats.input_file import InputFile
from npi.formats.yaml_tree import read_document
from npi.model.dates import date_of, parse_moment
from npi.model.diagnostics import Refused
from npi.model.evidence.results import Result
from npi.model.plan.edits import TaskEdit
from npi.model.plan.tasks import Task
from npi.model.program.program import Program
from npi.reports.pack.agenda import Agenda
from npi.services.bugs.imports import import_bugs
from npi.services.decisions.approvals import approve
from npi.services.decisions.confirmations import confirm
from npi.services.decisions.evidence import attest
from npi.services.decisions.exits import exit_gate
from npi.services.decisions.vetoes import veto
from npi.services.decisions.waivers import request_waiver
from npi.services.deliveries.updates import promise, receive
from npi.services.evidence.ingest import ingest
from npi.services.imports.files import options_for, read_file
from npi.services.plans.baselines import set_baseline
from npi.services.plans.revisions import create_program, revise
from npi.services.plans.task_edits import save_edits
from npi.services.registers.actions import close_action, raise_action
from npi.services.reviews.packs import freeze_review
from npi.services.state.context import Caller, Context
from npi.services.state.transaction import read_program, write_program
from npi.services.units.changes import import_units
from npi.services.week.answers import report_axis
from npi.store.database import Store

SAMPLES = BUNDLED / "sample_programs"
_MAX_UPDATES = 21
_Tree = dict[str, Any]


_DATE = re.compile(r"\d{4}-\d\d-\d\d(T[\d:]+)?")


def replay_samples(store: Store, today: date, stories: Sequence[Path] = ()) -> None:
    for story in stories or sorted(SAMPLES.glob("*/story.yaml")):
        _Replay(store, story.parent, today).run()


@contextmanager
def replaying_samples(url: str, today: date) -> Iterator[Callable[[], None]]:
    """A child process starts on the longest story. What is yielded replays the others, and waits for it."""
    *others, longest = sorted(SAMPLES.glob("*/story.yaml"), key=lambda story: story.stat().st_size)
    arguments = url, today, longest, gc.get_threshold()
    child = multiprocessing.get_context("spawn").Process(target=_replay_in_child, args=arguments)

    def finish() -> None:
        replay_samples(store, today, others)
        child.join()
        if child.exitcode:
            raise Refused(f"Setting up the samples ended with status {child.exitcode}.")

    with closing(Store(url)) as store:
        child.start()
        try:
            yield finish
        finally:
            child.kill()
            child.join()


def _replay_in_child(url: str, today: date, story: Path, gc_threshold: Sequence[int]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends this process
    gc.set_threshold(*gc_threshold)
    with closing(Store(url)) as store:
        replay_samples(store, today, [story])


class _Replay:
    def __init__(self, store: Store, folder: Path, today: date) -> None:
        self.store, self.folder = store, folder
        story = read_document(InputFile.of_path(folder / "story.yaml")).tree
        self.shift = whole_weeks_until(date.fromisoformat(story["today"]), today)
        self.story = shifted(story, self.shift)
        path = folder / "program.yaml"
        self.program = shifted_program(
            read_file(InputFile.of_path(path), options_for(path)).program, self.shift
        )

    def run(self) -> None:
        loaded, last = (
            datetime.combine(date.fromisoformat(self.story[key]), time()) for key in ("loaded", "today")
        )
        create_program(self._as("tpm", loaded), as_known_on(self.program, loaded), "First load")
        every = timedelta(weeks=-(-(last - loaded).days // (7 * _MAX_UPDATES)))
        updates = (last - n * every for n in range(_MAX_UPDATES) if last - n * every > loaded)
        steps: list[_Tree] = [
            {"at": moment.isoformat(), "by": "tpm", "update": {"last": moment == last}} for moment in updates
        ]
        for step in sorted([*steps, *self.story["steps"]], key=lambda step: step["at"]):
            context = self._as(step.pop("by"), datetime.fromisoformat(step.pop("at")))
            ((event, terms),) = step.items()
            self._acts(context, terms)[event]()

    def _as(self, name: str, moment: datetime) -> Context:
        return Context(self.store, Caller("demo", name), lambda: moment.replace(tzinfo=UTC))

    def _acts(self, context: Context, terms: _Tree) -> dict[str, Callable[[], object]]:
        here, get = (context, self.program.id), terms.__getitem__
        reason = terms.get("reason", "")
        return {
            "update": lambda: self._update(context, terms.get("last", False)),
            "evidence": lambda: self._add_evidence(context, terms),
            "units": lambda: import_units(*here, InputFile.of_path(self.folder / get("file")), reason),
            "edit": lambda: self._edit(context, TaskEdit(id=get("task"), fields=get("set")), reason),
            "bugs": lambda: import_bugs(*here, self._bugs_on(context.clock().date())),
            "promise": lambda: promise(*here, get("task"), date.fromisoformat(get("date")), reason),
            "receive": lambda: receive(*here, get("task"), int(get("total")) if "total" in terms else None),
            "action": lambda: raise_action(
                *here, get("text"), get("owner"), date.fromisoformat(get("due")), int(get("review"))
            ),
            "close": lambda: close_action(*here, int(get("action")), reason),
            "axis": lambda: report_axis(*here, get("id"), get("colour"), get("text")),
            "baseline": lambda: set_baseline(
                *here, date.fromisoformat(get("commitment")), phase_id=get("phase")
            ),
            "attest": lambda: attest(*here, get("criterion"), get("link")),
            "waiver": lambda: request_waiver(
                *here, get("criterion"), reason, date.fromisoformat(get("until"))
            ),
            "confirm": lambda: confirm(*here, self._newest_entry(context), reason),
            "approve": lambda: approve(*here, get("phase"), get("group")),
            "veto": lambda: veto(
                *here, get("phase"), get("group"), reason, lifts_when=get("lifts_when"), tasks=get("tasks")
            ),
            "review": lambda: freeze_review(
                *here, get("phase"), agenda=Agenda(get("ask"), get("recommendation"), get("summary"))
            ),
            "exit": lambda: exit_gate(*here, get("phase"), reason),
        }

    def _update(self, context: Context, last: bool) -> None:
        """Adds only progress, so that what the story's steps have changed stays."""
        known = self.program if last else as_known_on(self.program, context.clock())
        with write_program(context, known.id) as tx:
            tasks = tuple(map(_with_progress, tx.program.tasks, known.tasks))
            revise(tx, tx.program.model_copy(update={"tasks": tasks}), "")

    def _edit(self, context: Context, edit: TaskEdit, sentence: str) -> None:
        with write_program(context, self.program.id) as tx:
            save_edits(tx, tx.revised.revision, [edit], sentence)

    def _bugs_on(self, today: date) -> InputFile:
        """The tracker's export of that day."""
        with (self.folder / "bugs.csv").open(encoding="utf-8", newline="") as file:
            bugs = shifted(list(csv.DictReader(file)), self.shift)
        known = []
        for bug in bugs:
            created, resolved = bug.pop("Created"), bug.pop("Resolved")
            if created <= str(today):
                known.append(bug | {"Status": "Closed" if resolved and resolved <= str(today) else "Open"})
        export = io.StringIO()
        csv.writer(export).writerows([known[0], *(bug.values() for bug in known)])
        return InputFile.of_bytes("bugs.csv", export.getvalue().encode())

    def _add_evidence(self, context: Context, terms: _Tree) -> None:
        name, gpus = terms["file"], int(terms["gpus"]) if "gpus" in terms else None
        supplied = Supplied(group=terms.get("group"), workload=terms.get("workload"), gpus=gpus)
        source = InputFile.of_bytes(name, (self.folder / "evidence" / name).read_bytes())
        items = (
            item._replace(time=item.time + self.shift) if isinstance(item, Result) and item.time else item
            for item in read_results(source, supplied)
        )
        ingest(context, self.program.id, name, items, context.clock())

    def _newest_entry(self, context: Context) -> int:
        with read_program(context, self.program.id) as tx:
            return tx.entries[-1].number


def whole_weeks_until(written_for: date, today: date) -> timedelta:
    """Whole weeks keep every date on its weekday."""
    return timedelta(weeks=(today - written_for).days // 7)


def shifted(tree: Any, by: timedelta) -> Any:
    if isinstance(tree, dict):
        return {key: shifted(value, by) for key, value in tree.items()}
    if isinstance(tree, list):
        return [shifted(item, by) for item in tree]
    return (parse_moment(tree) + by).isoformat() if isinstance(tree, str) and _DATE.fullmatch(tree) else tree


def shifted_program(program: Program, by: timedelta) -> Program:
    return Program.model_validate(
        shifted(program.model_dump(mode="json", by_alias=True, exclude_defaults=True), by)
    )


def as_known_on(program: Program, moment: datetime) -> Program:
    """Without the progress that had not happened by then."""
    return program.model_copy(
        update={"tasks": tuple(_as_known_on(task, moment.date()) for task in program.tasks)}
    )


def _as_known_on(task: Task, today: date) -> Task:
    if task.actual_finish and date_of(task.actual_finish) < today:
        return task
    begun = task.actual_start if task.actual_start and date_of(task.actual_start) < today else None
    return task.model_copy(update={"actual_start": begun, "actual_finish": None, "remaining": None})


def _with_progress(stored: Task, known: Task) -> Task:
    if not (known.actual_start or known.actual_finish):
        return stored
    remaining = None if known.actual_finish else known.remaining or stored.remaining
    dates = {"actual_start": known.actual_start, "actual_finish": known.actual_finish}
    return stored.model_copy(update=dates | {"remaining": remaining})
