"""A stored program, or any file that npi reads, as a file for another tool."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date

from npi.formats.parsed_plan import ParsedPlan
from npi.formats.plan_export import Computed, Export
from npi.formats.plans.mspdi.writer import write_mspdi
from npi.formats.plans.table.writer import write_csv, write_excel
from npi.formats.program_file.writer import write_json, write_yaml
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.nodes.milestones import AxisNode
from npi.model.plan.calendar import public_holidays
from npi.model.plan.duration import Duration
from npi.model.plan.tasks import Task
from npi.model.plan.worktime import WorkTime, wall_time
from npi.model.program.program import Program
from npi.schedule.cpm.schedule import Schedule
from npi.services.imports.file_schedules import schedule_file
from npi.services.imports.lists import exported_lists
from npi.services.state.context import Context
from npi.services.state.snapshots import snapshot_of
from npi.services.state.transaction import read_program

SUFFIXES = {
    ".xml": "MS Project XML",
    ".xlsx": "Excel",
    ".csv": "CSV",
    ".yaml": "Program file",
    ".json": "Program file (JSON)",
}
YEARS_OF_SLIP = 5
"""A country's holidays are written out this far past the finish."""

_WRITERS: dict[str, Callable[[Export], bytes]] = {
    ".xml": write_mspdi,
    ".xlsx": write_excel,
    ".csv": write_csv,
    ".yaml": write_yaml,
    ".yml": write_yaml,
    ".json": write_json,
}


def export_program(context: Context, program_id: str, suffix: str, as_of: date | None = None) -> bytes:
    write = _writer(suffix)
    with read_program(context, program_id, as_of) as tx:
        assessment, digest = snapshot_of(tx).assessment, tx.revised.digest
        lists = tuple(exported_lists(tx)) if write is write_excel else ()
    export = _export(assessment.program, assessment.schedule, assessment.status_date, digest)
    return write(replace(export, lists=lists))


def export_file(parsed: ParsedPlan, suffix: str, as_of: date | None = None) -> bytes:
    write = _writer(suffix)
    return write(_export(parsed.program, schedule_file(parsed, as_of), as_of, None))


def _writer(suffix: str) -> Callable[[Export], bytes]:
    if suffix.lower() not in _WRITERS:
        message = f'npi does not export "{suffix}" files' if suffix else "The output's name has no extension"
        raise InputError(
            Diagnostic("unknown-format", message, f"End its name with one of {', '.join(SUFFIXES)}.")
        )
    return _WRITERS[suffix.lower()]


def _export(program: Program, schedule: Schedule, status_date: date | None, revision: str | None) -> Export:
    worktimes = {name: WorkTime(calendar, program.start) for name, calendar in program.calendars.items()}

    def worktime(name: str | None) -> WorkTime:
        return worktimes.get(name or "", schedule.calendar)

    left = _counted_down(schedule)
    rows = (
        task.model_copy(update={"remaining" if task.is_task else "estimate": left[task.id]})
        if task.id in left
        else task
        for task in (*program.tasks, *_gate_rows(program, schedule))
    )
    return Export(
        program,
        tuple(rows),
        _computed(schedule),
        status_date,
        revision,
        left,
        as_start=lambda moment, name: wall_time(worktime(name).as_start(moment)),
        as_finish=lambda moment, name: wall_time(worktime(name).as_finish(moment)),
        public_holidays=lambda each: public_holidays(
            each, schedule.start.year - 1, schedule.finish.year + YEARS_OF_SLIP
        ),
    )


def _counted_down(schedule: Schedule) -> dict[str, Duration]:
    """Another tool counts a time left from its status date. A program file keeps what was stated."""
    network, per_day = schedule.network, schedule.network.plan.minutes_per_day

    def work_left(task: Task, minutes: int) -> int:
        return minutes - task.pauses_within(minutes, per_day)

    return {
        task.id: Duration.of_minutes(
            work_left(task, int(schedule.durations[number])), per_day, network.is_elapsed(number)
        )
        for number in network.counted.nonzero()[0].tolist()
        if (task := schedule.tasks[number]).time_left or not task.is_task
    }


def _gate_rows(program: Program, schedule: Schedule) -> list[Task]:
    """There are none where no gate, criterion or sign-off takes time, has a date or is waited for."""
    nodes = [task for task in schedule.tasks if not task.is_task]
    named = {link.predecessor for task in (*program.tasks, *nodes) for link in task.after}
    ids = {node.id for node in nodes}
    awaited = any(link.predecessor in ids for task in program.tasks for link in task.after)
    dated = any(
        node.deadline or node.actual_finish or (node.estimate and node.estimate.amount) for node in nodes
    )
    if not (awaited or dated or program.criteria):
        return []
    return [node for node in nodes if node.after or node.id in named or not isinstance(node, AxisNode)]


def _computed(schedule: Schedule) -> dict[str, Computed]:
    starts, finishes = schedule.dates.early_start, schedule.dates.early_finish
    columns = zip(
        map(wall_time, starts.tolist()),
        map(wall_time, finishes.tolist()),
        schedule.calendar.work_between(starts, finishes).clip(min=0).tolist(),
        schedule.total_float_days.tolist(),
        schedule.critical.tolist(),
        strict=True,
    )
    return {task.id: Computed(*values) for task, values in zip(schedule.tasks, columns, strict=True)}
