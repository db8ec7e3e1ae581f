"""A schedule as tables for the terminal."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from npi.cli.output import print_table, say
from npi.model.formatting import format_date, format_days, format_number
from npi.model.nodes.milestones import GateNode
from npi.model.nodes.node import nodes_of
from npi.schedule.cpm.near_paths import NearPath, near_paths
from npi.schedule.cpm.schedule import Days, Schedule, Timing
from npi.schedule.naming import label

MAX_PATH_ROWS = 200


def print_schedule(
    schedule: Schedule, to: str | None, paths: int, drag: Days | None, every_task: bool
) -> None:
    length = format_days(schedule.duration_days, "working")
    dates = f"{format_date(schedule.start)} to {_finish(schedule.start, schedule.finish)}"
    say(f"{dates}: {length}, as if servers were no limit.\n")
    _print_gates(schedule)
    if every_task:
        _print_tasks("Tasks", schedule, [t.id for t in schedule.tasks if t.is_task], drag)
    _print_critical_path(schedule, to, drag)
    if others := near_paths(schedule, to, paths + 1)[1:]:
        rows = ((_days(path.float_days), _chain(path), path.leaves, path.joins) for path in others)
        print_table("Next-longest paths", ("Float", "Tasks", "Leaves", "Joins"), rows)


def _print_gates(schedule: Schedule) -> None:
    gates = [schedule.timing(task.id) for task in nodes_of(schedule.tasks, GateNode)]
    rows = [(gate.task.title, _finish(gate.early_start, gate.early_finish), _float(gate)) for gate in gates]
    if rows:
        print_table("Gates, judged without evidence", ("Gate", "Date", "Float"), rows)


def _print_critical_path(schedule: Schedule, to: str | None, drag: Days | None) -> None:
    path = schedule.path_to(to)
    target = label(schedule.timing(to).task) if to else "the finish"
    if not path:
        say(f"No unfinished work leads to {target}.")
        return
    _print_tasks(f"Critical path to {target}", schedule, path[:MAX_PATH_ROWS], drag)
    if len(path) > MAX_PATH_ROWS:
        say(f"The path has {len(path) - MAX_PATH_ROWS:,} more tasks. --json lists them all.")


def _print_tasks(title: str, schedule: Schedule, ids: Sequence[str], drag: Days | None) -> None:
    headers = ["Id", "Task", "Start", "Finish", "Float", "Free", ""]
    rows = [_cells(schedule.timing(task_id)) for task_id in ids]
    if drag is not None:
        headers.append("Drag")
        for task_id, row in zip(ids, rows, strict=True):
            row.append(_days(drag[schedule.position(task_id)]))
    print_table(title, headers, rows)


def _cells(timing: Timing) -> list[str]:
    notes = {"summary": timing.summary, "critical": timing.critical, "done": timing.done}
    return [
        timing.task.id,
        timing.task.title,
        format_date(timing.early_start),
        _finish(timing.early_start, timing.early_finish),
        _float(timing),
        "" if timing.done else _days(timing.free_float_days),
        ", ".join(note for note, holds in notes.items() if holds),
    ]


def _float(timing: Timing) -> str:
    return "" if timing.done else _days(timing.total_float_days)


def _finish(start: datetime, finish: datetime) -> str:
    """Work that ends at midnight ends on the day before it."""
    return format_date(max(start, finish - timedelta(minutes=1)))


def _days(days: float) -> str:
    return f"{format_number(round(days, 2))}d"


def _chain(path: NearPath) -> str:
    tasks = path.tasks
    return " > ".join(tasks if len(tasks) <= 7 else (*tasks[:3], f"({len(tasks) - 6:,} more)", *tasks[-3:]))
