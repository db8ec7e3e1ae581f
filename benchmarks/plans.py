"""Seeded plans of any size, in the forms that the product and its peers take."""

import csv
import random
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from benchmarks.networkx_peer import Peer
from npi.model.plan.calendar import WEEKDAYS, Calendar
from npi.model.plan.duration import Duration
from npi.model.plan.links import Link
from npi.model.plan.tasks import Plan, Task

START = date(2027, 3, 1)
WIDE_LEVELS, DEEP_LEVELS = 100, 5000
OTHER_CALENDARS = {
    "factory": Calendar(
        week=dict.fromkeys(WEEKDAYS[:6], ("07:00-15:00",)),
        holidays=tuple(date(year, 2, day) for year in range(2028, 2038) for day in range(1, 8)),
    ),
    "lab": Calendar(week=dict.fromkeys(WEEKDAYS, ("06:00-22:00",))),
}


class Row(NamedTuple):
    id: str
    days: int
    predecessors: list[str]


def layered(tasks: int, levels: int, seed: int = 1) -> list[Row]:
    """Tasks of 1 to 10 days, each after three from the level before, or from the nearest that hold three."""
    chance, width = random.Random(seed), max(1, tasks // levels)
    rows = []
    for number in range(tasks):
        level_start = number - number % width
        earlier = range(max(0, level_start - max(3, width)), level_start)
        chosen = chance.sample(earlier, min(3, len(earlier)))
        rows.append(Row(str(number + 1), chance.randint(1, 10), [str(before + 1) for before in chosen]))
    return rows


def wide(tasks: int) -> list[Row]:
    return layered(tasks, WIDE_LEVELS)


def deep(tasks: int) -> list[Row]:
    return layered(tasks, DEEP_LEVELS)


def calendar_of(row: Row, three_calendars: bool) -> str | None:
    return (None, *OTHER_CALENDARS)[int(row.id) % 3] if three_calendars else None


def as_plan(rows: Sequence[Row], three_calendars: bool = False) -> Plan:
    tasks = tuple(
        Task(
            id=row.id,
            name=f"Task {row.id}",
            estimate=Duration(row.days),
            after=tuple(map(Link, row.predecessors)),
            calendar=calendar_of(row, three_calendars),
        )
        for row in rows
    )
    return Plan(start=START, tasks=tasks, calendars=OTHER_CALENDARS if three_calendars else {})


def as_peer(rows: Sequence[Row]) -> Peer:
    links = [(before, row.id) for row in rows for before in row.predecessors]
    return Peer({row.id: row.days for row in rows}, links)


def write_csv(rows: Sequence[Row], path: Path) -> Path:
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(("id", "name", "duration", "predecessors"))
        table.writerows((row.id, f"Task {row.id}", row.days, ",".join(row.predecessors)) for row in rows)
    return path
