"""Dates and float beside networkx and MPXJ: `python -m benchmarks.schedule`."""

import sys
import tempfile
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import mpxj_peer, networkx_peer
from benchmarks.plans import START, Row, as_peer, as_plan, deep, wide, write_csv
from benchmarks.timing import against, cpu_seconds, machine, milliseconds, print_markdown, process_usage
from npi.schedule.cpm.passes import Passes
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.network.compiler import compile_plan

SMALL, LARGE = 5_000, 50_000
SHAPES = {"wide": wide, "deep": deep}
MAX_MEGABYTES = 500


class Case(NamedTuple):
    shape: str
    tasks: int
    three_calendars: bool = False

    def rows(self) -> list[Row]:
        return SHAPES[self.shape](self.tasks)

    def __str__(self) -> str:
        return f"{self.shape}, {self.tasks:,}{', three calendars' if self.three_calendars else ''}"


TARGETS: dict[Case, tuple[int | None, int | None]] = {
    Case("wide", LARGE): (20, 100),
    Case("deep", LARGE): (1, None),
    Case("deep", LARGE, three_calendars=True): (1, None),
}
"""How many times faster than networkx, and than MPXJ."""


def recompute(passes: Passes) -> Schedule:
    """Both passes, then every task's four calendar dates, total float and critical flag."""
    schedule = Schedule(passes)
    _ = schedule.dates, schedule.total_float_days, schedule.critical
    return schedule


def _networkx_seconds(rows: list[Row], ours: Schedule, three_calendars: bool) -> float:
    """It knows no calendars, so with three it does less work and gives other dates."""
    peer = as_peer(rows)
    floats = peer.both_passes(peer.durations).total_float
    if not three_calendars and ours.total_float_days.tolist() != [floats[row.id] for row in rows]:
        sys.exit("networkx gives other floats")
    return cpu_seconds(lambda: peer.both_passes(peer.durations))


def _mpxj_seconds(rows: list[Row], ours: Schedule, three_calendars: bool) -> float:
    reschedule = mpxj_peer.scheduler(rows, three_calendars)
    finish = datetime.fromisoformat(reschedule())  # also warms up the compiler
    if not three_calendars and finish != ours.finish:
        sys.exit(f"MPXJ finishes on {finish}, not on {ours.finish}")
    return cpu_seconds(reschedule, repeats=2)


def _recomputing(seconds: dict[Case, float]) -> Iterator[tuple[object, ...]]:
    for case in (
        Case(shape, n, three) for three in (False, True) for shape in SHAPES for n in (SMALL, LARGE)
    ):
        rows = case.rows()
        passes = Passes(compile_plan(as_plan(rows, case.three_calendars)).network)
        schedule = recompute(passes)
        seconds[case] = ours = cpu_seconds(partial(recompute, passes), repeats=7)
        networkx, mpxj = (
            peer(rows, schedule, case.three_calendars) for peer in (_networkx_seconds, _mpxj_seconds)
        )
        targets = TARGETS.get(case, (None, None))
        ratios = (
            against(peer / ours, at_least=least)
            for peer, least in zip((networkx, mpxj), targets, strict=True)
        )
        yield case, *map(milliseconds, (ours, networkx, mpxj)), *ratios


def _whole_process(seconds: dict[Case, float], folder: Path) -> Iterator[tuple[object, ...]]:
    for case in (Case(shape, tasks) for shape in SHAPES for tasks in (SMALL, LARGE)):
        path = write_csv(case.rows(), folder / "plan.csv")
        ours = process_usage([sys.executable, "-m", "npi", "schedule", path, "--json", "--start", START])
        peer = process_usage([sys.executable, "-P", networkx_peer.__file__, path])
        seconds[case] = ours.seconds
        ratio = against(ours.seconds / peer.seconds, at_most=1.5 if case.tasks == LARGE else None)
        memory = f"{ours.megabytes:.0f} MB ({'met' if ours.megabytes < MAX_MEGABYTES else 'MISSED'})"
        yield case, milliseconds(ours.seconds), milliseconds(peer.seconds), ratio, memory


def _growth(name: str, seconds: dict[Case, float]) -> Iterator[tuple[object, ...]]:
    for case, large in seconds.items():
        if case.tasks == LARGE:
            small = seconds[case._replace(tasks=SMALL)]
            yield name, case, against(large / small, at_most=None if case.three_calendars else 12)


def main() -> None:
    print(machine())
    process: dict[Case, float] = {}
    loaded: dict[Case, float] = {}
    with tempfile.TemporaryDirectory() as folder:
        headers = ("Plan", "npi", "networkx script", "Ratio", f"Memory, under {MAX_MEGABYTES} MB")
        print_markdown("npi schedule plan.csv --json", headers, _whole_process(process, Path(folder)))
    peers = ("Plan", "npi", "networkx", "MPXJ", "Faster than networkx", "Faster than MPXJ")
    print_markdown("Recomputing a loaded plan", peers, _recomputing(loaded))
    growth = [*_growth("recomputing", loaded), *_growth("whole process", process)]
    print_markdown("Ten times the tasks", ("Work", "Plan", "Time"), growth)


if __name__ == "__main__":
    main()
